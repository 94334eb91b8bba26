package install

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

// verify's block in a pre-commit script. It comes first, so that no exit or exec can
// skip it, but it runs the rest of the script before verify, because a formatter there
// may change the commit. VERIFY_HOOK_IN stops the recursion. It holds the directory, so
// that the hook of a nested repository still runs.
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
	// movedSuffix is added to the name of an existing hook to which the block cannot be added.
	movedSuffix    = ".before-verify"
	movedFile      = `"$0` + movedSuffix + `"`
	movedCallStart = "[ ! -x " + movedFile + " ] || exec "
)

var (
	readsOwnName    = lazyre.New(`(?i)basename.*(\$\{?0|BASH_SOURCE|argv\[[01]\]|__file|PROGRAM_NAME)|\$\{0##`)
	resolvesOwnPath = lazyre.New(`readlink|realpath|BASH_SOURCE`)
)

// callMovedHook returns the line that runs a renamed hook. A script that serves several
// events reads its own name; only a shell script can be run under the old one.
func callMovedHook(hook string) (line string, canMove bool) {
	if !readsOwnName().MatchString(hook) {
		return movedCallStart + movedFile + ` "$@"` + "\n", true
	}
	shebang, _, _ := strings.Cut(hook, "\n")
	words := append(strings.Fields(strings.TrimPrefix(shebang, "#!")), "-c", ". "+movedFile)
	return movedCallStart + shell.Quote(words...) + ` "$0" "$@"` + "\n", isShell(hook) && !resolvesOwnPath().MatchString(hook)
}

// script is a pre-commit hook, split around the block.
type script struct {
	before, after string
	// lines are between the block's markers: its head and tail, a call for each
	// project in the repository, and whatever the user has added.
	lines []string
}

// parseScript reports whether text has the block. If not, it adds one without calls.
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

// add inserts a call before the block's last exit, or at its end if the user has removed that.
func (s *script) add(call string) {
	at := len(s.lines)
	for i, line := range s.lines {
		if strings.TrimSpace(line) == "exit 0" {
			at = i
		}
	}
	s.lines = slices.Insert(s.lines, at, call)
}

// isShell reports whether a script's shebang names a shell that can run the block.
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
