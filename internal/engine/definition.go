package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/toolchain"
)

// definition says what a check's fingerprint is made of. It includes the inputs and
// setups of the check's needs: a test of what a build made depends on that build's sources.
type definition struct {
	hash   string
	inputs globLists
	setups []*setup
	// readsIndex is set if the check's own command looks at what is staged.
	readsIndex bool
}

// setup is what one command rests on, and the group under which snapshots keep its facts.
type setup struct {
	*toolchain.Setup
	group string
}

// globLists holds distinct lists of globs, each with its own exclusions.
type globLists [][]string

func (g *globLists) add(lists ...[]string) {
	for _, globs := range lists {
		if !slices.ContainsFunc(*g, func(known []string) bool { return slices.Equal(known, globs) }) {
			*g = append(*g, globs)
		}
	}
}

func (d *definition) addSetups(setups ...*setup) {
	for _, s := range setups {
		if !slices.Contains(d.setups, s) {
			d.setups = append(d.setups, s)
		}
	}
}

// definer makes the definitions of a configuration's checks.
type definer struct {
	config      *config.Config
	version     string
	surveyor    *toolchain.Surveyor
	never       func(file string) bool
	definitions map[*config.Check]definition
	// setups and lists hold those of all checks, each once.
	setups map[string]*setup
	lists  map[string][]string
}

// sharedBy identifies the checks that differ in nothing but their path.
type sharedBy struct {
	settings any
	server   *config.Server
}

func (f *definer) defineAll() error {
	tables := map[sharedBy]definition{}
	for _, check := range config.WithNeeds(f.config.Checks) {
		d, known := tables[sharedBy{check.Settings, check.Server}]
		if !known {
			var err error
			if d, err = f.defineTable(check); err != nil {
				return fmt.Errorf("%s: %s: %w", config.FileName, check.Name, err)
			}
			tables[sharedBy{check.Settings, check.Server}] = d
		}
		if script := check.Source.PathsFrom; script != "" {
			d.setups = append(slices.Clip(d.setups), f.survey("paths_from "+script, toolchain.Command{Script: script, Dir: f.config.Root}, nil))
		}
		d.hash = digest([]byte(strings.Join([]string{d.hash, check.Source.Path, check.Source.Sitemap, check.Source.PathsFrom}, "\x00")))
		f.definitions[check] = d
	}
	return nil
}

func (f *definer) defineTable(check *config.Check) (definition, error) {
	var d definition
	parts := []any{f.version, check.Kind, check.Settings, check.Inputs, check.Files, check.Login != nil}
	if check.Server != nil {
		expanded, _ := expand.String(fmt.Sprint(check.Server.URL, check.Server.Env), os.LookupEnv) // PORT may stay unset
		parts = append(parts, check.Server, expanded)
	}
	if check.Command() == nil {
		parts = append(parts, f.config.Browser)
	}
	f.addOwn(&d, check)
	for _, globs := range d.inputs {
		f.lists[strings.Join(globs, "\x00")] = globs
	}
	for _, need := range check.Needs {
		parts = append(parts, f.definitions[need].hash)
		d.inputs.add(f.definitions[need].inputs...)
		d.addSetups(f.definitions[need].setups...)
	}
	encoded, err := json.Marshal(parts)
	d.hash = digest(encoded)
	return d, err
}

// addOwn adds the check's inputs, and what its command or its server rests on.
func (f *definer) addOwn(d *definition, check *config.Check) {
	root, dir := f.config.Root, folderOf(f.config.Root, check)
	globs := inputs.Widen(root, relative(root, dir), check.Inputs)
	d.inputs.add(globs)
	if !slices.Equal(check.Files, check.Inputs) {
		d.inputs.add(check.Files)
	}
	exclusions := slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return !strings.HasPrefix(glob, "!") })
	var sources []string
	for _, base := range inputs.Bases(globs) {
		sources = append(sources, filepath.Join(root, base))
	}
	var own *setup
	switch command, server := check.Command(), check.Server; {
	case command != nil:
		own = f.survey(string(check.Kind)+" "+check.Name, toolchain.Command{Script: command.Run, Dir: dir, Env: command.Env, Sources: sources}, exclusions)
		d.readsIndex = own.ReadsIndex
	case server != nil && server.Run != "":
		env := map[string]string{"PORT": ""}
		maps.Copy(env, server.Env)
		c := toolchain.Command{Script: server.Run, Dir: dir, Env: env}
		if sources != nil {
			c.Sources = []string{dir} // so that a thousand routes with inputs of their own share one survey
		}
		own = f.survey(fmt.Sprint("server ", slices.Index(f.config.Servers, server), c.Sources != nil, exclusions), c, exclusions)
	default:
		return
	}
	d.addSetups(own)
	// Each folder has a list of its own, so that checks which share it share its digest.
	for _, folder := range slices.Concat(own.Siblings, own.Built) {
		if name := relative(root, folder); sources != nil || !filepath.IsLocal(name) || slices.Contains(own.Built, folder) {
			d.inputs.add(slices.Concat([]string{inputs.Escape(name) + "/**"}, exclusions))
		}
	}
}

// survey reads a command, once for each name. What the user excludes is no input, although the command names it.
func (f *definer) survey(name string, command toolchain.Command, exclusions []string) *setup {
	if f.setups[name] == nil {
		found := f.surveyor.Survey(command)
		excluded := inputs.Excluded(exclusions)
		found.Forget(func(file string) bool { return f.never(file) || excluded(file) })
		f.setups[name] = &setup{found, digest([]byte(name))}
	}
	return f.setups[name]
}

// folderOf is where the check's command or server runs.
func folderOf(root string, check *config.Check) string {
	dir := root
	if command := check.Command(); command != nil {
		dir = proc.Command{Root: root, Dir: command.Dir}.Folder()
	} else if check.Server != nil {
		dir = check.Server.Folder(root)
	}
	if dir == root {
		return root
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}

func relative(root, location string) string {
	name, _ := filepath.Rel(root, location)
	return filepath.ToSlash(name)
}

func digest(data []byte) string {
	hash := sha256.Sum256(data)
	return hex.EncodeToString(hash[:16])
}
