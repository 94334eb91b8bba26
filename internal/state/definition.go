package state

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/server"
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
	// reloads are the globs of the files that a server reloads by itself.
	reloads []string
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
	servers     map[*config.Server]definition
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
	for _, s := range b.config.Servers {
		b.defineServer(s)
	}
	return nil
}

func (b *definitionBuilder) defineTable(check *config.Check) (definition, error) {
	var d definition
	parts := []any{b.version, check.Kind, check.Settings, check.Inputs, check.Files, check.Login != nil}
	if check.Retries > 0 {
		parts = append(parts, check.Retries)
	}
	for _, name := range check.Variables { // what the run does not set comes from the environment
		parts = append(parts, os.Getenv(name))
	}
	if check.Command() == nil {
		parts = append(parts, b.config.Browser)
	}
	b.addOwnInputs(&d, check)
	for _, s := range check.Servers() {
		parts = append(parts, serverParts(s)...)
		// The inputs of a route or page stand for those of its own server, unless that has some too.
		if s != check.Server || check.Command() != nil || s.Inputs != nil {
			b.addServerInputs(&d, s, s.Inputs)
		}
	}
	b.noteGlobs(d.inputs...)
	for _, need := range check.Needs {
		parts = append(parts, b.definitions[need].hash)
		d.addInputs(b.definitions[need].inputs...)
		d.addSetups(b.definitions[need].setups...)
	}
	encoded, err := json.Marshal(parts)
	d.hash = digest.Of(string(encoded))
	return d, err
}

func (b *definitionBuilder) noteGlobs(lists ...[]string) {
	for _, globs := range lists {
		b.globLists[strings.Join(globs, "\x00")] = globs
	}
}

// addOwnInputs adds the check's inputs, and the setup of its command or server.
func (b *definitionBuilder) addOwnInputs(d *definition, check *config.Check) {
	dir := workingDir(b.config.Root, check)
	switch command := check.Command(); {
	case command != nil:
		own := b.addCommand(d, string(check.Kind)+" "+check.Name, toolchain.Command{Script: command.Run, Dir: dir, Env: command.Env}, check.Inputs, false)
		d.readsIndex = own.ReadsIndex
	case check.Server != nil:
		b.addServerInputs(d, check.Server, check.Inputs)
	default:
		d.addInputs(b.withExclude(inputs.Widen(b.config.Root, ".", check.Inputs)))
	}
	if !slices.Equal(check.Files, check.Inputs) {
		d.addInputs(check.Files)
	}
}

// addCommand adds the inputs that a table lists, and the setup of its command. With isShared, tables that
// differ only in which files they include have one analysis, as a thousand routes on one server do.
func (b *definitionBuilder) addCommand(d *definition, name string, command toolchain.Command, listed []string, isShared bool) *setup {
	root := b.config.Root
	globs := inputs.Widen(root, relative(root, command.Dir), listed)
	isNone := listed != nil && len(listed) == 0
	if !isNone {
		d.addInputs(b.withExclude(globs))
	}
	exclusions := slices.DeleteFunc(slices.Clone(globs), func(glob string) bool { return !strings.HasPrefix(glob, "!") })
	for _, base := range inputs.Bases(globs) {
		command.Sources = append(command.Sources, filepath.Join(root, base))
	}
	if isShared && (command.Sources != nil || isNone) {
		command.Sources = []string{command.Dir}
	}
	command.Env = withRunVariables(command.Env)
	own := b.analyze(fmt.Sprint(name, isShared && command.Sources != nil, exclusions), command, exclusions)
	d.addSetups(own)
	// Each folder has a list of its own, so that checks which share it share its digest.
	for _, folder := range slices.Concat(own.Siblings, own.BuildFolders) {
		if name := relative(root, folder); command.Sources != nil || !filepath.IsLocal(name) || slices.Contains(own.BuildFolders, folder) {
			d.addInputs(slices.Concat([]string{inputs.Escape(name) + "/**"}, exclusions))
		}
	}
	return own
}

// withExclude applies the top-level exclude to globs that start from the default inputs.
func (b *definitionBuilder) withExclude(globs []string) []string {
	if len(b.config.Exclude) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return !strings.HasPrefix(glob, "!") }) {
		return globs
	}
	return slices.Concat([]string{"**"}, inputs.Negate(b.config.Exclude), globs)
}

// withRunVariables marks the variables that a run sets as unknown, so that "$VERIFY_TMP/db" is not read as /db.
func withRunVariables(env map[string]string) map[string]string {
	all := map[string]string{server.TmpVariable: toolchain.Unknown}
	for name, value := range env {
		all[name] = strings.ReplaceAll(value, "${"+server.TmpVariable+"}", toolchain.Unknown)
	}
	return all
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
	return realDir(root, dir)
}

func realDir(root, dir string) string {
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
