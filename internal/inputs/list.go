package inputs

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/store"
)

const maxFiles = 1_000_000

var errTooMany = fmt.Errorf("the project has more than %d files\nhint: have git ignore generated folders, or move checks.toml into the project itself", maxFiles)

// List returns the project's own files below dir, without reading them.
func List(ctx context.Context, dir string) ([]string, error) {
	names, _, err := list(ctx, dir, maxFiles)
	if len(names) > maxFiles {
		return nil, errTooMany
	}
	return names, err
}

// list returns the files that git tracks or would track below dir, and below the other given
// directories. Outside git it walks dir, and stops just past limit.
func list(ctx context.Context, dir string, limit int, others ...string) (names []string, isFromGit bool, err error) {
	if git.FindWorkTree(dir) != "" {
		names, err = git.Files(ctx, dir, others...)
		if err != nil || slices.ContainsFunc(names, func(name string) bool { return !isOutside(name) }) {
			return names, true, err
		}
	}
	// Either dir is outside git, or its repository ignores it.
	w := walker{root: dir, limit: limit, names: names, skips: isToolOutput, readsIgnores: true}
	w.walk(ctx, "", nil)
	return w.names, false, ctx.Err()
}

func isOutside(name string) bool {
	return name == ".." || strings.HasPrefix(name, "../")
}

// walker lists files where git does not.
type walker struct {
	root  string
	limit int
	// skips, if set, leaves out entries by name. Caches and Python virtual environments are then left out too.
	skips        func(name string) bool
	readsIgnores bool
	names        []string
}

func (w *walker) walk(ctx context.Context, dir string, rules ignoreRules) {
	entries, _ := os.ReadDir(filepath.Join(w.root, dir))
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == name })
	}
	if w.skips != nil && dir != "" && (has("CACHEDIR.TAG") || has("pyvenv.cfg")) {
		return
	}
	if w.readsIgnores && has(".gitignore") {
		rules = slices.Concat(rules, readIgnores(w.root, dir))
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		isEnv := strings.HasPrefix(entry.Name(), ".env") && !entry.IsDir()
		switch {
		case ctx.Err() != nil, len(w.names) > w.limit, entry.Name() == ".git", isVerifyFile(name):
		case !isEnv && rules.ignores(name, entry.IsDir(), w.skips != nil && w.skips(entry.Name())):
		case entry.IsDir():
			w.walk(ctx, name, rules)
		default:
			w.names = append(w.names, name)
		}
	}
}

var toolOutputs = []string{
	"node_modules", "__pycache__", ".next", ".nuxt", ".svelte-kit", ".turbo", ".cache", ".gradle", ".tox",
	".coverage", ".eslintcache", ".phpunit.cache", ".phpunit.result.cache", ".DS_Store",
}

// isToolOutput recognises the files and directories that tools install or cache in any project.
func isToolOutput(name string) bool {
	return slices.Contains(toolOutputs, name)
}

// isVerifyFile reports whether verify writes the file, for this project or a nested one.
func isVerifyFile(name string) bool {
	base := path.Base(name)
	return base == store.DirName || store.IsDotfile(base) ||
		strings.HasPrefix(name, store.DirName+"/") || strings.Contains(name, "/"+store.DirName+"/")
}
