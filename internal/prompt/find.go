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

// fileFinder expands globs to file names, relative to the project's root.
type fileFinder struct {
	root string
	// listed caches the files of each directory that a ** searched.
	listed map[string][]string
	// listErr is the first error from listing such a directory.
	listErr error
}

// find returns the files in the order of the globs, and the globs that match nothing.
func (f *fileFinder) find(ctx context.Context, globs []string) (files, unmatched []string) {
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

// expand includes files that git ignores, such as generated notes, but ** skips
// ignored directories. As in a shell, a wildcard does not match dotfiles.
func (f *fileFinder) expand(ctx context.Context, glob string) []string {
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

func (f *fileFinder) match(ctx context.Context, dir, pattern string) []string {
	if !strings.Contains(pattern, "**") {
		names, _ := doublestar.Glob(os.DirFS(dir), pattern) // config has validated the pattern
		return names
	}
	if _, known := f.listed[dir]; !known {
		names, err := inputs.List(ctx, dir)
		f.listed[dir], f.listErr = names, cmp.Or(f.listErr, err)
	}
	return slices.DeleteFunc(slices.Clone(f.listed[dir]), func(name string) bool {
		return !doublestar.MatchUnvalidated(pattern, name)
	})
}

func (f *fileFinder) isFile(name string) bool {
	info, err := os.Stat(filepath.Join(f.root, name))
	return err == nil && info.Mode().IsRegular()
}
