// Package focus says how a check runs only some of its tests. It reads the check's command and the
// runner's configuration, and runs neither.
//
// A command gets no derived focus if it runs two suites, cleans up afterwards, goes through make, a script
// file or a container, or chooses tests in another way, as with --shard.
package focus

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/proc"
)

// Focus runs some of a test check's files. Its methods take and return paths relative to the root.
type Focus struct {
	// Inferred is set if the check has no `focus` key.
	Inferred bool
	// ByFolder is set if a file runs with its whole folder or package.
	ByFolder bool

	root     string
	settings command.Settings
	// script is the given or inferred `focus`, and part is its call that has the placeholder.
	script string
	part   *call
	// whole is the runner's call in `run`, or nil.
	whole *call
}

// Of says how to run some of a test check's files: by its `focus`, or else because its command is plainly
// a known runner. It returns nil if neither.
func Of(root string, s command.Settings) *Focus {
	f := newFocus(root, s)
	if f == nil || f.Inferred && s.TestFiles == nil && f.whole.runner.finder(f.whole) == nil {
		return nil
	}
	return f
}

// newFocus is Of, without asking whether the check's test files can be told.
func newFocus(root string, s command.Settings) *Focus {
	f := &Focus{Inferred: s.Focus == "", root: root, settings: s, script: s.Focus}
	start := newPlace(root, s)
	if f.whole = start.findRunner(s.Script()); f.Inferred && f.whole != nil {
		f.script = f.whole.focusScript()
	}
	if f.script == "" || (command.Settings{Run: ":", Focus: f.script}).Validate() != nil {
		return nil
	}
	f.part = start.findPlaceholder(f.script)
	if f.whole != nil && f.whole.runner.flags == f.part.runner.flags {
		f.part.whole = f.whole
	}
	f.ByFolder = command.FocusPlaceholder(f.script) == command.PackagesPlaceholder || f.part.runner.byFolder
	return f
}

// Suggest returns a `focus` for a check that has none, or "".
func Suggest(root string, s command.Settings) string {
	if f := Of(root, s); f != nil {
		return f.script
	}
	return ""
}

func workDir(root string, s command.Settings) string {
	return proc.Command{Root: root, Dir: s.Dir}.WorkDir()
}

// TestFiles returns those of the check's sorted inputs that hold its tests.
func (f *Focus) TestFiles(all []string) []string {
	s := f.settings
	if s.UsesFiles() {
		all = filter(all, inputs.Matcher(s.Files))
	}
	var tests []string
	if s.TestFiles != nil {
		tests = filter(all, inputs.Matcher(s.TestFiles))
	} else {
		c, find := f.finder()
		tests = f.fromRoot(c, find(f.fromDir(c, all)))
	}
	f.part.tests = f.fromDir(f.part, tests)
	return tests
}

// finder goes by the check's own command if it can, since only that names the check's paths.
func (f *Focus) finder() (*call, finder) {
	for _, c := range []*call{f.whole, f.part} {
		if c != nil && c.runner.finder != nil {
			if find := c.runner.finder(c); find != nil {
				return c, find
			}
		}
	}
	return f.part, func(files []string) []string { return filter(files, IsUsualTestName) }
}

// Covered returns the files of all that really run when the chosen ones are asked for, sorted.
func (f *Focus) Covered(chosen, all []string) []string {
	covers := f.part.runner.covers
	if f.ByFolder {
		covers = coversFolders
	}
	covered := slices.Clone(chosen)
	if covers != nil {
		covered = append(covered, f.fromRoot(f.part, filter(f.fromDir(f.part, all), covers(f.part, f.fromDir(f.part, chosen))))...)
	}
	return sortedSet(covered)
}

func coversFolders(_ *call, chosen []string) func(file string) bool {
	folders := map[string]bool{}
	for _, file := range chosen {
		folders[path.Dir(file)] = true
	}
	return func(file string) bool { return folders[path.Dir(file)] }
}

// Run returns the settings that run these files.
func (f *Focus) Run(tests []string) command.Settings {
	return f.withArguments(command.AllArguments, f.batches(f.fromDir(f.part, tests)))
}

// withArguments returns the settings that run the script once for each batch, with text in the placeholder's place.
func (f *Focus) withArguments(text string, batches [][]string) command.Settings {
	s := partOf(f.settings, command.Replace(f.script, command.FocusPlaceholder(f.script), text), batches)
	if prepare := f.part.runner.prepare; prepare != nil {
		prepare(f.part, &s)
	}
	return s
}

func partOf(s command.Settings, script string, batches [][]string) command.Settings {
	s.Run, s.Args, s.Part = script, slices.Concat(batches...), &command.Part{Batches: batches}
	s.AllowEmpty, s.Focus, s.TestFiles = false, "", nil
	return s
}

func (f *Focus) batches(files []string) [][]string {
	spell := f.part.runner.spell
	if f.ByFolder {
		files, spell = sortedSet(mapped(files, folderArgument)), nil
	}
	return inBatches(files, func(names []string) [][]string {
		batches := [][]string{mapped(names, command.PlainPath)}
		if spell != nil {
			batches = spell(f.part, names)
		}
		for i, args := range batches {
			if f.part.endsFlags {
				args = filter(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
			}
			if batches[i] = args; f.part.expandsBrackets(f.script) {
				batches[i] = mapped(args, f.part.escapeBrackets)
			}
		}
		return batches
	})
}

// inBatches halves the names until the arguments for each half fit into one command.
func inBatches(names []string, spell func([]string) [][]string) [][]string {
	if len(names) == 0 {
		return nil
	}
	batches := spell(names)
	if len(names) == 1 || !slices.ContainsFunc(batches, func(args []string) bool { return !command.FitsOneRun(args) }) {
		return batches
	}
	return append(inBatches(names[:len(names)/2], spell), inBatches(names[len(names)/2:], spell)...)
}

func folderArgument(file string) string {
	if dir := path.Dir(file); dir == "." || isOutside(dir) {
		return dir
	}
	return "./" + path.Dir(file)
}

// fromDir makes paths relative to the call's folder, and fromRoot undoes that.
func (f *Focus) fromDir(c *call, files []string) []string {
	return rebase(files, f.root, c.dir)
}

func (f *Focus) fromRoot(c *call, files []string) []string {
	return rebase(files, c.dir, f.root)
}

func rebase(files []string, from, to string) []string {
	if from == to {
		return files
	}
	return mapped(files, func(file string) string { return relative(to, filepath.Join(from, file)) })
}

func relative(dir, location string) string {
	if rel, err := filepath.Rel(dir, location); err == nil {
		location = rel
	}
	return filepath.ToSlash(location)
}

func isOutside(name string) bool {
	return name == ".." || strings.HasPrefix(name, "../")
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func mapped[T any](items []T, change func(T) string) []string {
	changed := make([]string, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

func sortedSet(items []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}
