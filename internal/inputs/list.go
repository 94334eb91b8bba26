package inputs

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/textfile"
)

const maxFiles = 1_000_000

var errTooMany = fmt.Errorf("the project has more than %d files\nhint: have git ignore generated folders, or move checks.toml into the project itself", maxFiles)

// List names the project's own files below dir, without reading them.
func List(ctx context.Context, dir string) ([]string, error) {
	names, err := list(ctx, dir)
	if len(names) > maxFiles {
		return nil, errTooMany
	}
	return names, err
}

// list names the project's own files below dir: git's view, or else the folder's.
func list(ctx context.Context, dir string) ([]string, error) {
	names, err := git.Files(ctx, dir)
	if err == nil && len(names) > 0 { // none is a project that its repository ignores
		return names, nil
	}
	w := walker{root: dir, prune: true}
	w.walk(ctx, "", nil)
	return w.names, ctx.Err()
}

// walker lists files where git cannot.
type walker struct {
	root string
	// prune leaves out what a project generates, lest each run outdate itself.
	prune bool
	names []string
}

var generated = []string{
	"node_modules", "__pycache__", ".next", ".nuxt", ".svelte-kit", ".turbo", ".cache", ".gradle", ".tox",
	".coverage", ".eslintcache", ".phpunit.cache", ".phpunit.result.cache", ".DS_Store",
}

func (w *walker) walk(ctx context.Context, dir string, ignored patterns) {
	entries, _ := os.ReadDir(filepath.Join(w.root, dir))
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == name })
	}
	if w.prune && dir != "" && (has("CACHEDIR.TAG") || has("pyvenv.cfg")) {
		return
	}
	if w.prune && has(".gitignore") {
		ignored = slices.Concat(ignored, w.readIgnores(dir))
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		isEnv := strings.HasPrefix(entry.Name(), ".env") && !entry.IsDir()
		switch {
		case ctx.Err() != nil, len(w.names) > maxFiles, entry.Name() == ".git", isOwn(name):
		case w.prune && !isEnv && (slices.Contains(generated, entry.Name()) || ignored.match(name)):
		case entry.IsDir():
			w.walk(ctx, name, ignored)
		default:
			w.names = append(w.names, name)
		}
	}
}

// readIgnores reads a .gitignore as globs: one without an inner slash holds at any depth.
func (w *walker) readIgnores(dir string) patterns {
	text, _ := textfile.Read(filepath.Join(w.root, dir, ".gitignore"), 1<<20)
	var ignored patterns
	for line := range strings.Lines(text) {
		glob, keeps := strings.CutPrefix(strings.TrimRight(line, "/ \n"), "!")
		if glob == "" || glob[0] == '#' || !doublestar.ValidatePattern(glob) {
			continue
		}
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		ignored = append(ignored, pattern{strings.TrimPrefix(path.Join(dir, glob), "/"), keeps})
	}
	return ignored
}

// isOwn reports whether verify writes the file, for this project or one inside it.
func isOwn(name string) bool {
	switch path.Base(name) {
	case ".verify", ".route-summary", ".test-summary", ".lint-summary", ".dom-summary":
		return true
	}
	return strings.HasPrefix(name, ".verify/") || strings.Contains(name, "/.verify/")
}

// beyond lists what the globs name outright although it is ignored or outside
// the project. A glob like **/*.js names nothing, so it leaves node_modules out.
func beyond(ctx context.Context, root string, globs [][]string, listed []file) []string {
	var names []string
	for _, p := range compile(slices.Concat(globs...)) {
		base := p.base()
		if p.excludes || base == "." || holds(listed, base) {
			continue
		}
		found := []string{""}
		if info, err := os.Stat(filepath.Join(root, base)); err == nil && info.IsDir() {
			found = listBeyond(ctx, filepath.Join(root, base), strings.HasPrefix(base, ".."))
		}
		for _, name := range found {
			names = append(names, path.Join(base, name))
		}
	}
	return names
}

func listBeyond(ctx context.Context, dir string, isProject bool) []string {
	if isProject {
		names, _ := list(ctx, dir) // the caller sees to ctx
		return names
	}
	w := walker{root: dir}
	w.walk(ctx, "", nil)
	return w.names
}

// holds reports whether a sorted list has a file in the folder dir. One such as
// .gitkeep, which stands in for an ignored folder's content, does not count.
func holds(sorted []file, dir string) bool {
	i, _ := slices.BinarySearchFunc(sorted, file{name: dir + "/"}, byName)
	for ; i < len(sorted) && strings.HasPrefix(sorted[i].name, dir+"/"); i++ {
		if base := path.Base(sorted[i].name); base[0] != '.' && !strings.HasPrefix(base, "README") {
			return true
		}
	}
	return false
}
