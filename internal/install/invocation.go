package install

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

// invocation is how a hook starts verify: the program, and the flags that select the project.
type invocation []string

func (v invocation) String() string {
	return shell.Quote(v...)
}

// Installed hooks can be quoted differently from shell.Quote, such as 'café' or an
// apostrophe after a backslash. These patterns accept any quoting without expansions.
const (
	quotedWord  = `(?:'[^']*'|\\')+|"[^"$\x60]*'[^"$\x60]*"`
	literalWord = `(?:'[^']*'|\\'|"[^"$\x60]*['‘’‚‛][^"$\x60]*"|[^\s"'$\x60\\;&|()<>#{}~*?[\]=])+`
)

var literalWords = lazyre.New(`^` + literalWord + `(?: ` + literalWord + `)*$`)

// parseInvocation returns nil for a text that install cannot have written.
func parseInvocation(text string) invocation {
	calls := shell.Calls(strings.ReplaceAll(text, `'\''`, `'"'"'`)) // Calls does not unescape \'
	if len(calls) != 1 || !literalWords().MatchString(text) || !invocation(calls[0].Words).isWellFormed() {
		return nil
	}
	return calls[0].Words
}

func stripQuotes(text string) string {
	return strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(text)
}

var drivePath = lazyre.New(`^[A-Za-z]:/`)

func (v invocation) isWellFormed() bool {
	for i := 1; i < len(v); i += 2 {
		if v[i] != "-C" && v[i] != "--config" {
			return false
		}
	}
	return len(v)%2 == 1 && (v[0] == programName || strings.HasPrefix(v[0], "/") || drivePath().MatchString(v[0]))
}

// canReplace reports whether v may overwrite an installed invocation. The program's
// path may differ, and so may the file after --config if v has one. Any other flag,
// or a script in place of the program, is the user's edit.
func (v invocation) canReplace(old invocation) bool {
	if !old.isWellFormed() || old[0] != programName && isScript(old[0]) {
		return false
	}
	if i := slices.Index(v, "--config"); i > 0 {
		return len(old) >= i && len(old) <= len(v) && slices.Equal(old[1:i], v[1:i]) && (len(old) == i || old[i] == v[i])
	}
	return slices.Equal(old[1:], v[1:])
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}

// looseWords splits a line of shell, YAML, TOML or JSON, and drops the quotes and punctuation.
func looseWords(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(space+`"'\,=[]();&|`, r) })
}

// runsHook reports whether a command runs `verify hook EVENT`, even after the user's edits.
func runsHook(command, event string) bool {
	words := looseWords(command)
	program := slices.IndexFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(word), programName) })
	hook := slices.Index(words, "hook")
	return program >= 0 && hook > program && slices.Contains(words[hook:], event)
}

// runsOtherCommands reports whether a command does anything besides running the event's hook.
func runsOtherCommands(command, event string) bool {
	calls := shell.Calls(command)
	return len(calls) == 0 || slices.ContainsFunc(calls, func(call shell.Call) bool {
		return !slices.Contains([]string{"[", "exit", "true"}, call.Program()) && !slices.Contains(call.Words, event)
	})
}

func (in *installer) reportKept(file userFile, entry string) {
	in.say("note: kept your edit of %s in %s; delete it to have install write its own", entry, in.displayPath(file.path))
}
