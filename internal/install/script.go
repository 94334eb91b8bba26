package install

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/phrase"
)

// The block that verify keeps in a pre-commit script. It stands first, where no
// exit or exec can skip it, yet has the rest of the script run before verify:
// a formatter there may still change what is committed. The variable holds the
// folder, so that the hook of another repository, further in, is not skipped.
const (
	blockStart = "# >>> verify: `verify uninstall git` removes this block\n"
	blockHead  = blockStart + `if [ "${VERIFY_HOOK_IN:-}" != "$PWD" ]; then
	VERIFY_HOOK_IN=$PWD "$0" "$@" || exit # the rest of this file runs first
`
	blockEnd  = "# <<< verify\n"
	blockTail = "\texit 0\nfi\n" + blockEnd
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
	return asideStart + phrase.Shell(words...) + ` "$0" "$@"` + "\n", isShell(earlier) && !findsItsFile().MatchString(earlier)
}

// script is a pre-commit hook, cut around the block.
type script struct {
	before, after string
	// calls are the block's lines, one for each project of the repository.
	calls []string
}

// parseScript reports whether the text has the block, and else finds its place.
func parseScript(text string) (s script, found bool) {
	before, rest, started := strings.Cut(text, blockStart)
	block, after, ended := strings.Cut(rest, blockEnd)
	if !started || !ended {
		shebang, rest, _ := strings.Cut(text, "\n")
		return script{before: shebang + "\n", after: rest}, false
	}
	s = script{before: before, after: after}
	for line := range strings.Lines(block) {
		if strings.Contains(line, preCommitWords) {
			s.calls = append(s.calls, line)
		}
	}
	return s, true
}

func (s script) String() string {
	if len(s.calls) == 0 {
		return s.before + s.after
	}
	return s.before + blockHead + strings.Join(s.calls, "") + blockTail + s.after
}

// set replaces the call that starts with guard, or adds it. An empty call removes it.
func (s *script) set(guard, call string) {
	i := slices.IndexFunc(s.calls, func(line string) bool { return strings.HasPrefix(line, guard) })
	switch {
	case i < 0 && call != "":
		s.calls = append(s.calls, call)
	case i >= 0 && call != "":
		s.calls[i] = call
	case i >= 0:
		s.calls = slices.Delete(s.calls, i, i+1)
	}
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
