package focus

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
)

// runner is what is known of one test runner. Its functions take and return paths relative to the call's folder.
type runner struct {
	flags flagTable
	// choosers are the flags that choose tests as paths do. The placeholder takes their place too.
	choosers string
	// byFolder is set if it runs only whole folders.
	byFolder bool
	// narrow changes the flags for a run of a few tests. It returns false if the call chooses its tests in another way.
	narrow func(*call) bool
	// finder returns nil if it cannot tell which files the call runs.
	finder func(*call) finder
	// spell, if set, returns the arguments that run the files, for each run that it takes.
	spell func(c *call, files []string) [][]string
	// covers, if set, says which other files run with the chosen ones.
	covers func(c *call, chosen []string) func(file string) bool
	// prepare, if set, completes the settings of a partial run.
	prepare func(*call, *command.Settings)
	// flagsFirst is set if it reads no flag after a path.
	flagsFirst bool
	// takesNames is set if a word that is no flag names tests, and not files.
	takesNames bool
}

// finder picks the test files from a sorted list.
type finder func(files []string) []string

// call is one call of a runner.
type call struct {
	place
	runner runner
	// before holds the steps that must run first, and launch the words up to the runner's arguments.
	before              []step
	assignments, launch []word
	args                []argument
	// added are the flags that narrow has added.
	added []word
	// appendable is the check's command, if words after it reach the runner. needsManager is set if the
	// runner cannot be called without that command.
	appendable   string
	needsManager bool
	// endsFlags is set if its arguments hold --, after which the runner takes every word for a path.
	endsFlags bool
	// rewritten is set if launch is not what the check's command says.
	rewritten bool
	// In a `focus`, whole is the same runner's call in `run`, or nil. tests are the check's test files, once they are known.
	whole *call
	tests []string
}

// newCall returns nil unless the words, which have no launcher, call a known runner.
func (p place) newCall(words []word) *call {
	for _, recognise := range []func(place, []word) *call{goCall, nodeCall, pythonCall, rubyCall, cargoCall} {
		if c := recognise(p, words); c != nil {
			return c
		}
	}
	return nil
}

// callOf returns the call of a runner whose arguments begin at an index.
func (p place) callOf(r runner, words []word, at int) *call {
	return &call{place: p, runner: r, launch: words[:at], args: r.flags.parse(p, words[at:]), endsFlags: r.flags.tail != "--" && slices.Contains(texts(words[at:]), "--")}
}

// has reports whether the call has any flag of a space-separated list.
func (c *call) has(flags string) bool {
	return slices.ContainsFunc(c.args, func(a argument) bool { return listsFlag(flags, a.flag) })
}

func (c *call) values(flags string) (values []string) {
	for _, a := range c.args {
		if listsFlag(flags, a.flag) {
			values = append(values, a.values...)
		}
	}
	return values
}

// value returns the last value of the flags, or "".
func (c *call) value(flags string) string {
	return last(c.values(flags))
}

func last(values []string) string {
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// paths returns the words that choose the tests, without a placeholder.
func (c *call) paths() (paths []word) {
	for _, a := range c.args {
		if a.flag == "" && !a.words[0].isPlaceholder() {
			paths = append(paths, a.words[0])
		}
	}
	return paths
}

func (c *call) isDoubtful() bool {
	return slices.ContainsFunc(c.args, func(a argument) bool { return a.doubtful })
}

func (c *call) hasPlaceholder() bool {
	return slices.ContainsFunc(c.words(), word.isPlaceholder)
}

func (c *call) words() (words []word) {
	for _, a := range c.args {
		words = append(words, a.words...)
	}
	return words
}

func (c *call) drop(flags string) {
	c.dropIf(func(a argument) bool { return listsFlag(flags, a.flag) })
}

// dropValued drops the flags that have one of the values.
func (c *call) dropValued(flags, values string) {
	c.dropIf(func(a argument) bool { return listsFlag(flags, a.flag) && inList(values, last(a.values)) })
}

func (c *call) dropIf(matches func(argument) bool) {
	if slices.ContainsFunc(c.args, matches) {
		c.args, c.appendable = filter(c.args, func(a argument) bool { return !matches(a) }), ""
	}
}

// add adds flags, which are shell text.
func (c *call) add(flags string) {
	c.added = append(c.added, simpleStep(": " + flags).words[1:]...)
}

// focusScript returns the command that runs some of the call's tests, or "".
func (c *call) focusScript() string {
	part := *c
	if part.drop(c.runner.choosers); c.isDoubtful() || !c.runner.narrow(&part) {
		return ""
	}
	placeholder := command.TestsPlaceholder
	if c.runner.byFolder {
		placeholder = command.PackagesPlaceholder
	}
	part.drop(c.runner.flags.tail)
	part.dropIf(func(a argument) bool { return a.flag == "" })
	return part.render(placeholder, c.tail())
}

func (c *call) tail() []word {
	if n := len(c.args); n > 0 && c.args[n-1].flag != "" && c.args[n-1].flag == c.runner.flags.tail {
		return c.args[n-1].words
	}
	return nil
}

func (c *call) render(placeholder string, tail []word) string {
	inserted := append(slices.Clip(c.added), word{typed: placeholder})
	// go test reads no package after a flag of the test's own.
	at := slices.IndexFunc(c.args, func(a argument) bool { return a.unknown && c.runner.flags.oneDash })
	if at < 0 {
		at = len(c.args)
	}
	switch {
	case c.appendable != "" && at == len(c.args):
		return c.appendable + " " + typed(inserted)
	case c.needsManager:
		return ""
	}
	head, rest := call{args: c.args[:at]}, call{args: c.args[at:]}
	return joinSteps(c.before) + strings.TrimSpace(typed(slices.Concat(c.assignments, c.launch, head.words(), inserted, rest.words(), tail)))
}
