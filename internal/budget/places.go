package budget

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/git"
)

// places are the folders in which agents look for their files.
type places struct {
	// root is the repository's, and dir the folder at or below it where the agent starts.
	root, dir, home string
}

func locate(ctx context.Context, options Options) places {
	at := places{root: options.Dir, dir: options.Dir, home: options.Home}
	if top, err := git.Top(ctx, at.dir); err == nil {
		at.root = filepath.Clean(top)
	} else if options.Config != nil {
		at.root = options.Config.Root
	}
	if _, inside := below(at.root, at.dir); !inside {
		at.dir = at.root
	}
	return at
}

// folders leads from top down to where the agent starts. With no top, it begins at the file system's root.
func (at places) folders(top string) []string {
	folders := []string{at.dir}
	for dir := at.dir; dir != top && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	slices.Reverse(folders)
	return folders
}

// user is an agent's own folder: the one that a variable names, or else the usual one at home.
func (at places) user(variable, usual string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(at.home, usual))
}

// resolve finds a path that a file in dir names.
func (at places) resolve(dir, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(at.home, rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// short spells a path as its user would.
func (at places) short(file string) string {
	if name, inside := below(at.root, file); inside {
		return name
	}
	if name, inside := below(at.home, file); inside {
		return "~/" + name
	}
	return file
}

func below(dir, file string) (name string, inside bool) {
	name, err := filepath.Rel(dir, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// matching lists the files that the globs match in each of the folders.
func matching(folders []string, globs ...string) []string {
	var files []string
	for _, dir := range folders {
		for _, glob := range globs {
			base, rest := doublestar.SplitPattern(filepath.ToSlash(glob))
			names, _ := doublestar.Glob(os.DirFS(filepath.Join(dir, base)), rest) // a bad glob loads nothing
			slices.Sort(names)
			for _, name := range names {
				files = append(files, filepath.Join(dir, base, name))
			}
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !isFile(file) })
}

// firstOf gives, for each folder, the first of the names that is there.
func firstOf(folders []string, names ...string) []string {
	var files []string
	for _, dir := range folders {
		found := matching([]string{dir}, names...)
		files = append(files, found[:min(len(found), 1)]...)
	}
	return files
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
