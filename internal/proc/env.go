package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/git"
)

const (
	activeVariable = "VERIFY_ACTIVE"
	// outerVariable lists the roots of the enclosing runs, when one project's check runs verify on another.
	outerVariable = "VERIFY_OUTER"
)

func (c Command) environment(inherited []string) []string {
	env := git.WithoutRepositoryEnv(inherited)
	if !c.NotACheck {
		env = append(env, "CI=true", "NO_COLOR=1", activeVariable+"="+c.Root)
		if outer := activeRoots(); len(outer) > 0 {
			env = append(env, outerVariable+"="+strings.Join(outer, string(filepath.ListSeparator)))
		}
	}
	for name, value := range c.Env {
		env = append(env, name+"="+value) // os/exec uses the last value of a name
	}
	return env
}

func activeRoots() []string {
	roots := filepath.SplitList(os.Getenv(outerVariable))
	if root := os.Getenv(activeVariable); root != "" {
		roots = append(roots, root)
	}
	return roots
}

// InsideCheck reports whether this process descends from a check of the project at root.
func InsideCheck(root string) bool {
	return slices.ContainsFunc(activeRoots(), func(active string) bool { return active == root || isSameFolder(active, root) })
}

// isSameFolder sees through the spellings that macOS and Windows allow, such as another case.
func isSameFolder(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
