package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/programs"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/toolchain"
)

// formatter is the call that writes what one of a check's calls only reports.
type formatter struct {
	programs.Tool
	// name is the program, with its launcher and the flag that makes it write.
	name, args []string
	dir        string
	// needsFiles is set if the check chooses the files at run time.
	needsFiles bool
}

// maxFixCommand keeps a suggested command short enough for one line of a summary.
const maxFixCommand = 200

// adviseFormatting adds to a failed linter's note how to format the files, if its command or its output names a formatter.
func adviseFormatting(report *parse.Report, root, dir string, calls []toolchain.Call) {
	var files []string
	for _, f := range report.Failures {
		if lint.IsUnformatted(f) {
			files = append(files, f.Path)
		}
	}
	if len(files) == 0 && (report.Understood || slices.ContainsFunc(report.Failures, isOtherError)) {
		return
	}
	onlyListed := len(files) > 0 && report.Failures[0].Message == lint.Listed
	inDoubt := onlyListed && slices.ContainsFunc(calls, listsOtherFiles)
	commands := fixCommands(findFormatters(calls), root, files)
	if named := report.Formatter; len(commands) == 0 && len(files) > 0 && !inDoubt {
		if inDoubt = onlyListed; onlyListed {
			named = "gofmt -l {files}" // any Go project may use it
		}
		commands = fixCommands(findFormatters([]toolchain.Call{{Words: strings.Fields(named), Dir: dir}}), root, files)
	}
	switch {
	case len(commands) == 0:
	case len(files) == 0 && !slices.ContainsFunc(calls, mayFailOtherwise) && !slices.ContainsFunc(report.Failures, saysOtherThings):
		report.Note = "files are not formatted; run " + strings.Join(commands, " and ")
	case len(files) == 0 || inDoubt:
		report.Note += "; if files are not formatted, run " + strings.Join(commands, " and ")
	default:
		report.Note += "; to format, run " + strings.Join(commands, " and ")
		for i, f := range report.Failures {
			if f.Message == lint.Listed {
				report.Failures[i].Message = lint.NotFormatted
			}
		}
	}
}

// isOtherError reports whether an excerpt states an error that has nothing to do with formatting.
func isOtherError(f checks.Failure) bool {
	return slices.ContainsFunc(append([]string{f.Message}, f.Detail...), func(line string) bool {
		return (explain.StatedError.Matches(line) || explain.FailureWord.Matches(line)) && !text.ContainsAny(strings.ToLower(line), "format", "fmt")
	})
}

// saysOtherThings reports whether an excerpt quotes output that does not mention formatting.
func saysOtherThings(f checks.Failure) bool {
	quoted := strings.ToLower(strings.Join(f.Output, " "))
	return quoted != "" && !text.ContainsAny(quoted, "format", "fmt")
}

const maxFixCommands = 3

// fixCommands returns the commands of the formatters that take any of the files, or of all if there are none.
func fixCommands(formatters []formatter, root string, files []string) []string {
	var commands []string
	for _, f := range formatters {
		own := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !f.Formats(file) })
		if len(own) == 0 && len(files) > 0 || len(commands) == maxFixCommands {
			continue
		}
		if command := f.command(root, slices.Compact(own)); !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}

// mayFailOtherwise is false for a formatter, and for what a script needs to test a formatter's output.
func mayFailOtherwise(call toolchain.Call) bool {
	return !slices.Contains([]string{"test", "[", "echo", "exit", "wc"}, call.Words[0]) && len(findFormatters([]toolchain.Call{call})) == 0
}

// listsOtherFiles reports whether a call may have printed the list of files, in place of a formatter.
func listsOtherFiles(call toolchain.Call) bool {
	has := func(words ...string) bool {
		return slices.ContainsFunc(call.Words, func(word string) bool { return slices.Contains(words, word) })
	}
	listsMatches := slices.ContainsFunc(call.Words, func(word string) bool {
		return strings.HasPrefix(word, "--files-with") || len(word) < 6 && strings.HasPrefix(word, "-") && strings.ContainsAny(word, "lL")
	})
	return has("grep", "rg") && listsMatches || has("git") && has("--exit-code", "status") || has("find") && has("-size", "-empty", "-perm")
}

func findFormatters(calls []toolchain.Call) []formatter {
	var found []formatter
	for _, call := range calls {
		if len(call.Words) == 0 || call.Words[0] == "echo" || call.Words[0] == "printf" || strings.Contains(call.Dir, toolchain.Unknown) {
			continue
		}
		for i := range call.Words {
			if t, name, args := programs.Fix(call.Words[i:]); name != nil {
				found = append(found, newFormatter(formatter{Tool: t, name: name, args: args, dir: call.Dir}, call, call.Words[:i]))
				break
			}
		}
	}
	return found
}

// newFormatter completes a formatter with the words before its name, and drops the arguments that stand for files.
func newFormatter(f formatter, call toolchain.Call, launcher []string) formatter {
	if f.needsFiles = slices.Contains(launcher, "xargs") || slices.Contains(launcher, "-exec"); f.needsFiles || slices.ContainsFunc(launcher, isUnknown) {
		launcher = slices.DeleteFunc(slices.Clone(launcher), func(word string) bool { return word != "npx" })
	} else if call.IsNodePackage {
		launcher = slices.Concat([]string{"npx"}, launcher)
	}
	if isUnknown(f.name[0]) {
		f.name[0] = programs.Name(f.name[0])
	}
	f.name = slices.Concat(launcher, f.name)
	for len(f.args) > 0 && standsForFiles(f.args) {
		f.args, f.needsFiles = f.args[:len(f.args)-1], true
	}
	f.needsFiles = f.needsFiles || f.PrintsCode && !slices.ContainsFunc(f.args, func(word string) bool { return !strings.HasPrefix(word, "-") })
	return f
}

func isUnknown(word string) bool {
	return strings.Contains(word, toolchain.Unknown)
}

// standsForFiles reports whether the last argument is replaced by files before the tool sees it. A tool
// expands ** itself, and a wildcard after a long option may be that option's value.
func standsForFiles(args []string) bool {
	last := args[len(args)-1]
	afterOption := len(args) > 1 && strings.HasPrefix(args[len(args)-2], "--") && !strings.Contains(args[len(args)-2], "=")
	return isUnknown(last) || slices.Contains([]string{FilesPlaceholder, "{}", "+", ";"}, last) ||
		strings.ContainsAny(last, "*?") && !strings.Contains(last, "**") && !strings.HasPrefix(last, "-") && !afterOption
}

// command returns the command as run from the root, or as much of it as is known and fits.
func (f formatter) command(root string, files []string) string {
	quote := func(words ...[]string) string {
		command := shell.Quote(slices.Concat(words...)...)
		if dir := asArgument(root, f.dir); dir != "." {
			command = "cd " + shell.Quote(dir) + " && " + command
		}
		return "`" + command + "`"
	}
	if slices.ContainsFunc(f.args, isUnknown) || len(quote(f.name, f.args)) > maxFixCommand {
		return quote(f.name) + " with the check's other arguments"
	}
	if !f.needsFiles {
		return quote(f.name, f.args)
	}
	var operands []string
	for _, file := range files {
		location := filepath.Join(root, file)
		if _, err := os.Stat(location); err != nil {
			location = filepath.Join(f.dir, file) // the tool printed it after a cd
		}
		operands = append(operands, asArgument(f.dir, location))
	}
	if command := quote(f.name, f.args, operands); len(operands) > 0 && len(command) <= maxFixCommand {
		return command
	}
	return quote(f.name, f.args) + " on each file"
}
