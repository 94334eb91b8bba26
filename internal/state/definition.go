package state

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/toolchain"
)

// definition says what a check's fingerprint is made of. It includes the inputs and
// setups of the check's needs, because a test of a build's output depends on the build's sources.
type definition struct {
	hash string
	// inputs are distinct lists of globs, each with its own exclusions.
	inputs [][]string
	setups []*setup
	// readsIndex is set if the check's own command looks at what is staged.
	readsIndex bool
}

// setup holds the programs, packages and variables that one command depends on.
// A snapshot stores their current values, called facts, under group.
type setup struct {
	*toolchain.Setup
	group string
}

func (d definition) fingerprint(snapshot *inputs.Snapshot) store.Fingerprint {
	files, facts := make([]string, len(d.inputs)), make([]string, len(d.setups))
	for i, globs := range d.inputs {
		files[i] = snapshot.Digest(globs)
	}
	for i, s := range d.setups {
		facts[i] = snapshot.FactsDigest(s.group)
	}
	return store.Fingerprint{Definition: d.hash, Inputs: strings.Join(files, " "), Setup: strings.Join(facts, " ")}
}

func (d *definition) addInputs(lists ...[]string) {
	for _, globs := range lists {
		if !slices.ContainsFunc(d.inputs, func(known []string) bool { return slices.Equal(known, globs) }) {
			d.inputs = append(d.inputs, globs)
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

// definitionBuilder makes the definitions of a configuration's checks.
type definitionBuilder struct {
	config      *config.Config
	version     string
	analyzer    *toolchain.Analyzer
	isOutput    func(file string) bool
	definitions map[*config.Check]definition
	// setups and globLists hold those of all checks, each once.
	setups    map[string]*setup
	globLists map[string][]string
}

// tableKey is equal for the checks of one table, which differ only in their path.
type tableKey struct {
	settings any
	server   *config.Server
}

func (b *definitionBuilder) defineAll() error {
	tables := map[tableKey]definition{}
	for _, check := range config.WithNeeds(b.config.Checks) {
		d, known := tables[tableKey{check.Settings, check.Server}]
		if !known {
			var err error
			if d, err = b.defineTable(check); err != nil {
				return fmt.Errorf("%s: %s: %w", config.FileName, check.Name, err)
			}
			tables[tableKey{check.Settings, check.Server}] = d
		}
		if script := check.Source.PathsFrom; script != "" {
			d.setups = append(slices.Clip(d.setups), b.analyze("paths_from "+script, toolchain.Command{Script: script, Dir: b.config.Root}, nil))
		}
		d.hash = digest.Of(d.hash, check.Source.Path, check.Source.Sitemap, check.Source.PathsFrom)
		b.definitions[check] = d
	}
	return nil
}

func (b *definitionBuilder) defineTable(check *config.Check) (definition, error) {
	var d definition
	parts := []any{b.version, check.Kind, check.Settings, check.Inputs, check.Files, check.Login != nil}
	if check.Retries > 0 {
		parts = append(parts, check.Retries)
	}
	if check.Server != nil {
		expanded, _ := expand.String(fmt.Sprint(check.Server.URL, check.Server.Env), os.LookupEnv) // PORT may stay unset
		parts = append(parts, check.Server, expanded)
	}
	if check.Command() == nil {
		parts = append(parts, b.config.Browser)
	}
	b.addOwnInputs(&d, check)
	for _, globs := range d.inputs {
		b.globLists[strings.Join(globs, "\x00")] = globs
	}
	for _, need := range check.Needs {
		parts = append(parts, b.definitions[need].hash)
		d.addInputs(b.definitions[need].inputs...)
		d.addSetups(b.definitions[need].setups...)
	}
	encoded, err := json.Marshal(parts)
	d.hash = digest.Of(string(encoded))
	return d, err
}

// addOwnInputs adds the check's inputs, and the setup of its command or server.
func (b *definitionBuilder) addOwnInputs(d *definition, check *config.Check) {
	root, dir := b.config.Root, workingDir(b.config.Root, check)
	globs := inputs.Widen(root, relative(root, dir), check.Inputs)
	d.addInputs(globs)
	if !slices.Equal(check.Files, check.Inputs) {
		d.addInputs(check.Files)
	}
	exclusions := slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return !strings.HasPrefix(glob, "!") })
	var sources []string
	for _, base := range inputs.Bases(globs) {
		sources = append(sources, filepath.Join(root, base))
	}
	var own *setup
	switch command, server := check.Command(), check.Server; {
	case command != nil:
		own = b.analyze(string(check.Kind)+" "+check.Name, toolchain.Command{Script: command.Run, Dir: dir, Env: command.Env, Sources: sources}, exclusions)
		d.readsIndex = own.ReadsIndex
	case server != nil && server.Run != "":
		env := map[string]string{"PORT": ""}
		maps.Copy(env, server.Env)
		c := toolchain.Command{Script: server.Run, Dir: dir, Env: env}
		if sources != nil {
			c.Sources = []string{dir} // so that a thousand routes with inputs of their own share one analysis
		}
		own = b.analyze(fmt.Sprint("server ", slices.Index(b.config.Servers, server), c.Sources != nil, exclusions), c, exclusions)
	default:
		return
	}
	d.addSetups(own)
	// Each folder has a list of its own, so that checks which share it share its digest.
	for _, folder := range slices.Concat(own.Siblings, own.BuildFolders) {
		if name := relative(root, folder); sources != nil || !filepath.IsLocal(name) || slices.Contains(own.BuildFolders, folder) {
			d.addInputs(slices.Concat([]string{inputs.Escape(name) + "/**"}, exclusions))
		}
	}
}

// analyze finds a command's setup, once for each name. A file that the user excludes stays out, even if the command names it.
func (b *definitionBuilder) analyze(name string, command toolchain.Command, exclusions []string) *setup {
	if b.setups[name] == nil {
		found := b.analyzer.Analyze(command)
		excluded := inputs.Excluded(exclusions)
		found.Exclude(func(file string) bool { return b.isOutput(file) || excluded(file) })
		b.setups[name] = &setup{found, digest.Of(name)}
	}
	return b.setups[name]
}

// workingDir is where the check's command or server runs.
func workingDir(root string, check *config.Check) string {
	dir := root
	if command := check.Command(); command != nil {
		dir = proc.Command{Root: root, Dir: command.Dir}.WorkDir()
	} else if check.Server != nil {
		dir = check.Server.WorkDir(root)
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
