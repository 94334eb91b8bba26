package install

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

// The block that verify keeps in a pre-commit script. It stands first, where no
// exit or exec can skip it, yet has the rest of the script run before verify:
// a formatter there may still change what is committed. The variable holds the
// folder, so that the hook of another repository, further in, is not skipped.
const (
	blockStart = "# >>> verify: `verify uninstall git` removes this block\n"
	blockHead  = `if [ "${VERIFY_HOOK_IN:-}" != "$PWD" ]; then
	VERIFY_HOOK_IN=$PWD "$0" "$@" || exit # the rest of this file runs first
`
	blockTail = "\texit 0\nfi\n"
	blockEnd  = "# <<< verify\n"
)

const (
	newShebang = "#!/bin/sh\n"
	// asideSuffix names an earlier hook that cannot take the block.
	asideSuffix = ".before-verify"
	asideFile   = `"$0` + asideSuffix + `"`
	asideStart  = "[ ! -x " + asideFile + " ] || exec "
)

var (
	readsItsName = lazyre.New(`(?i)basename.*(\$\{?0|BASH_SOURCE|argv\[[01]\]|__file|PROGRAM_NAME)|\$\{0##`)
	findsItsFile = lazyre.New(`readlink|realpath|BASH_SOURCE`)
)

// runAside is the line that runs an earlier hook from its new place. One script
// may serve every event and go by its own name, which only a shell can keep for it.
func runAside(earlier string) (line string, possible bool) {
	if !readsItsName().MatchString(earlier) {
		return asideStart + asideFile + ` "$@"` + "\n", true
	}
	shebang, _, _ := strings.Cut(earlier, "\n")
	words := append(strings.Fields(strings.TrimPrefix(shebang, "#!")), "-c", ". "+asideFile)
	return asideStart + shell.Quote(words...) + ` "$0" "$@"` + "\n", isShell(earlier) && !findsItsFile().MatchString(earlier)
}

// script is a pre-commit hook, cut around the block.
type script struct {
	before, after string
	// lines are those between the block's marks: a call for each project of the
	// repository, what surrounds the calls, and whatever the user has added.
	lines []string
}

// parseScript reports whether the text has the block, and else gives it one without calls.
func parseScript(text string) (s script, found bool) {
	before, rest, started := strings.Cut(text, blockStart)
	block, after, ended := strings.Cut(rest, blockEnd)
	if found = started && ended; !found {
		before, after, _ = strings.Cut(text, "\n")
		before, block = before+"\n", blockHead+blockTail
	}
	return script{before, after, slices.Collect(strings.Lines(block))}, found
}

func (s script) String() string {
	block := strings.Join(s.lines, "")
	if block == blockHead+blockTail {
		return s.before + s.after
	}
	return s.before + blockStart + block + blockEnd + s.after
}

// add puts a call before the exit that ends the block, or last if the user has removed that.
func (s *script) add(call string) {
	at := len(s.lines)
	for i, line := range s.lines {
		if strings.TrimSpace(line) == "exit 0" {
			at = i
		}
	}
	s.lines = slices.Insert(s.lines, at, call)
}

// isShell reports whether a script's first line names a shell that can read the block.
func isShell(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	interpreter, ok := strings.CutPrefix(line, "#!")
	words := strings.Fields(interpreter)
	if len(words) > 1 && path.Base(words[0]) == "env" {
		words = words[1:]
	}
	return ok && len(words) > 0 && !strings.HasSuffix(line, "\r") &&
		slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "zsh"}, path.Base(words[0]))
}
