package focus

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/programs"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/toolchain"
)

// WithArgs returns the settings that run a check with the runner's own arguments: in the place of the placeholder
// of its `focus`, or else after `run`.
func WithArgs(root string, s command.Settings, args []string) (command.Settings, error) {
	start := newPlace(root, s)
	if s.UsesFiles() && s.Focus == "" {
		return start.withFileArgs(s, args)
	}
	if f := newFocus(root, s); f != nil {
		return f.withArguments(f.aroundArguments(args), [][]string{args}), nil
	}
	script, err := start.appendArguments(s.Script())
	if err != nil {
		return s, fmt.Errorf("cannot tell which command takes the arguments: %w\nhint: mark their place with focus = \"COMMAND {tests}\" in [[tests]] or {files} in [[lint]], or split the check", err)
	}
	return partOf(s, script, [][]string{args}), nil
}

// aroundArguments returns the text for the placeholder. Arguments that are only flags apply to the check's own paths.
func (f *Focus) aroundArguments(args []string) string {
	given := f.part.callOf(f.part.runner, literals(args), 0)
	if !given.runner.takesNames && (len(given.paths()) > 0 || given.isDoubtful()) {
		return command.AllArguments
	}
	var paths string
	if whole := f.part.whole; whole != nil && whole.dir == f.part.dir {
		paths = typed(whole.choice(given))
	} else if f.part.runner.byFolder {
		paths = "./..."
	}
	if f.part.runner.flagsFirst {
		return strings.TrimSpace(command.AllArguments + " " + paths)
	}
	return strings.TrimSpace(paths + " " + command.AllArguments)
}

// choice returns the arguments that choose the call's tests, unless the given ones choose others.
func (c *call) choice(given *call) []word {
	if given.has(c.runner.choosers) {
		return nil
	}
	return (&call{args: filter(c.args, func(a argument) bool {
		return listsFlag(c.runner.choosers, a.flag) || a.flag == "" && !a.words[0].isPlaceholder()
	})}).words()
}

// withFileArgs puts the arguments in the place of {files} if they name a file, and otherwise before the files.
func (p place) withFileArgs(s command.Settings, args []string) (command.Settings, error) {
	for i, arg := range args {
		if p.exists(arg) && (i == 0 || !listsFlag(fileOptions, args[i-1])) {
			return partOf(s, command.Replace(s.Run, command.FilesPlaceholder, command.AllArguments), [][]string{args}), nil
		}
	}
	calls := filter(shell.Calls(s.Run), func(c shell.Call) bool { return slices.Contains(c.Words, command.FilesPlaceholder) })
	if len(calls) != 1 || strings.Count(s.Run, command.FilesPlaceholder) > 1 || inList("printf echo", calls[0].Program()) {
		return s, errors.New("cannot tell which command takes the flags, since {files} does not go straight to one\nhint: name only files, or split the check")
	}
	const marker = "\x00"
	script, files := command.Replace(s.Run, command.FilesPlaceholder, marker), command.FilesPlaceholder
	if _, isScript := p.packageScript(literals(calls[0].Words)); !isScript && strings.Contains(script, " -- "+marker) {
		script, files = strings.Replace(script, " -- "+marker, " "+marker, 1), "-- "+files
	}
	if needsDashes(calls[0].Innermost()) {
		args = slices.Insert(slices.Clip(args), 0, "--")
	}
	return partOf(s, strings.Replace(script, marker, shell.Quote(args...)+" "+files, 1), nil), nil
}

// fileOptions are linters' options whose value is a file that is not to be checked.
const fileOptions = "-c --config* --rcfile --ignore-path --ignore-pattern --exclude --project -o --output-file --cache-location --rulesdir"

// appendArguments puts "$@" after the script's only command.
func (p place) appendArguments(script string) (string, error) {
	steps := parseSteps(script)
	for len(steps) > 1 && steps[0].isSetup() {
		p, _ = p.after(steps[0])
		steps = steps[1:]
	}
	if len(steps) != 1 || len(steps[0].words) == 0 || steps[0].piped {
		return "", fmt.Errorf("`%.80s` is not one plain command", strings.Join(strings.Fields(script), " "))
	}
	s, added := steps[0], " "+command.AllArguments
	inner := shell.Call{Words: texts(s.words)}.Innermost()
	if inner.InlineScriptIndex() > 0 {
		return "", fmt.Errorf("`%.80s` runs a script of its own", s.text)
	}
	if needsDashes(inner) || takesAllFlags().MatchString(typed(s.words)) && !inList(s.text, "--") {
		added = " --" + added
	}
	if named, ok := p.packageScript(s.innermost()); ok && named.depth < maxDepth {
		// The manager adds the arguments to the very end of its script.
		if appended, err := named.appendArguments(named.text()); err != nil {
			return "", err
		} else if appended != named.text()+" "+command.AllArguments {
			return "", fmt.Errorf("`%.80s` would not pass them on", named.text())
		}
	}
	return script[:s.end] + added + script[s.end:], nil
}

// needsDashes reports whether the program would keep for itself the flags that are meant for its script.
func needsDashes(c shell.Call) bool {
	return (c.Program() == "npm" || c.Program() == "node" && slices.Contains(c.Words, "--run")) && !slices.Contains(c.Words, "--")
}

// RewritesSources reports whether the command plainly edits the project's files, as eslint --fix does.
func RewritesSources(root string, s command.Settings) bool {
	setup := toolchain.NewAnalyzer(root).Analyze(toolchain.Command{Script: s.Script(), Dir: workDir(root, s), Env: s.Env})
	return slices.ContainsFunc(setup.Calls, func(c toolchain.Call) bool { return programs.Rewrites(shell.Call{Words: c.Words}.Innermost().Words) })
}
