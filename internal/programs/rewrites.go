package programs

import (
	"errors"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// fixFlag matches the flags that make any program edit files.
var fixFlag = lazyre.New(`(?i)^--(?:fix(?:-(?:unsafe|unsafely|only|layout|suggestions|dangerously))?|(?:safe-)?auto-?(?:correct|fix)(?:-all)?|` +
	`write|in-place|(?:test-)?update-?snapshots?|snapshot-update)(?:=(?:true|lax|strict|all|changed|missing|new))?$`)

// Rewrites reports whether a call, without its launchers, plainly edits files.
func Rewrites(words []string) bool {
	if len(words) == 0 || slices.Contains([]string{"[", "test", "echo", "printf", "grep"}, words[0]) {
		return false
	}
	if slices.ContainsFunc(words, fixFlag().MatchString) {
		return true
	}
	for i := range words {
		// A tool may also follow `python -m`, `find -exec` or a package manager.
		if t, length := Find(words[i:]); length > 0 && (i == 0 || slices.Contains([]string{"-m", "-exec", "yarn", "pnpm", "tool"}, words[i-1])) {
			return t.rewrites(words[i+length:])
		}
	}
	// A package manager passes the words after -- to a script, which is a call of its own.
	return Name(words[0]) == "npm" && slices.Contains(words, "--") && slices.Contains(words, "-u") || words[0] == "yarn" && slices.Contains(words, "-u")
}

func (t Tool) rewrites(args []string) bool {
	has := func(flags string) bool {
		return slices.ContainsFunc(args, func(arg string) bool {
			name, _, _ := strings.Cut(arg, "=")
			return slices.ContainsFunc(strings.Fields(flags), func(flag string) bool {
				inGroup := len(flag) == 2 && len(arg) <= 4 && strings.LastIndex(arg, "-") == 0 && strings.Contains(arg, flag[1:])
				return arg == flag || name == strings.TrimSuffix(flag, "=") && arg != name+"=false" || inGroup
			})
		})
	}
	fixesByDefault := t.CheckFlags != "" && !t.PrintsCode && !t.waits && !has(t.CheckFlags+" "+t.reportFlags)
	return errors.Is(t.Unusable, ErrRewrites) || has(t.fixFlags+" "+t.WriteFlags) || fixesByDefault || t.Subcommand != "" && !t.waits
}
