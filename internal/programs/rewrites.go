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

// otherEdit matches calls that edit files, of programs that are not in the table. A package manager passes -u on to a test runner.
var otherEdit = lazyre.New(`^(?:go (?:generate|mod tidy$|test .*-update\b)|(?:sed|perl) (?:.* )?-p?i|(?:npm .* --|pnpm|yarn) (?:.* )?-u(?: |$))`)

// Rewrites reports whether a call, without its launchers, plainly edits files.
func Rewrites(words []string) bool {
	if len(words) == 0 || slices.Contains([]string{"[", "test", "echo", "printf", "grep"}, words[0]) {
		return false
	}
	if slices.ContainsFunc(words, fixFlag().MatchString) || otherEdit().MatchString(strings.Join(words, " ")) {
		return true
	}
	for i := range words {
		// A tool may also follow `python -m`, `find -exec` or a package manager.
		if t, length := Find(words[i:]); length > 0 && (i == 0 || slices.Contains([]string{"-m", "-exec", "yarn", "pnpm", "tool"}, words[i-1])) {
			return t.rewrites(words[i+length:])
		}
	}
	return false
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
