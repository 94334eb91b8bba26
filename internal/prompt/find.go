package prompt

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/inputs"
)

// finder turns globs into the names of files, relative to the project's root.
type finder struct {
	root string
	// listed remembers the folders that a ** went through.
	listed map[string][]string
	// unlisted is why git could not list one of them.
	unlisted error
}

func newFinder(root string) *finder {
	return &finder{root: root, listed: map[string][]string{}}
}

// find gives the files in the order of the globs, and the globs that match none.
func (f *finder) find(ctx context.Context, globs []string) (files, unmatched []string) {
	selected, seen := inputs.Matcher(globs), map[string]bool{}
	for _, glob := range globs {
		if strings.HasPrefix(glob, "!") {
			continue
		}
		matches := f.expand(ctx, strings.TrimPrefix(path.Clean(glob), "/"))
		if len(matches) == 0 {
			unmatched = append(unmatched, glob)
		}
		for _, file := range matches {
			if selected(file) && !seen[file] {
				files, seen[file] = append(files, file), true
			}
		}
	}
	return files, unmatched
}

// expand finds what git ignores too, as compiled notes often are, but a ** keeps
// out of ignored folders. As in a shell, a wildcard passes over .env and its like.
func (f *finder) expand(ctx context.Context, glob string) []string {
	if f.isFile(glob) {
		return []string{glob}
	}
	base, rest := doublestar.SplitPattern(glob)
	if info, err := os.Stat(filepath.Join(f.root, glob)); err == nil && info.IsDir() {
		base, rest = glob, "**"
	}
	var files []string
	for _, name := range f.match(ctx, filepath.Join(f.root, base), rest) {
		hidden := strings.HasPrefix(path.Base(name), ".") && !strings.HasPrefix(path.Base(rest), ".")
		if file := path.Join(base, name); !hidden && f.isFile(file) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}

func (f *finder) match(ctx context.Context, dir, pattern string) []string {
	if !strings.Contains(pattern, "**") {
		names, _ := doublestar.Glob(os.DirFS(dir), pattern) // the configuration has vouched for it
		return names
	}
	if _, known := f.listed[dir]; !known {
		names, err := inputs.List(ctx, dir)
		f.listed[dir], f.unlisted = names, cmp.Or(f.unlisted, err)
	}
	return slices.DeleteFunc(slices.Clone(f.listed[dir]), func(name string) bool {
		return !doublestar.MatchUnvalidated(pattern, name)
	})
}

func (f *finder) isFile(name string) bool {
	info, err := os.Stat(filepath.Join(f.root, name))
	return err == nil && info.Mode().IsRegular()
}
