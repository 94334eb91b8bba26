package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/markdown"
)

// Dirs are the directories in which an agent looks for its files.
type Dirs struct {
	// Start is where the agent starts: the repository's root, Repo, or a directory below it.
	Repo, Start, Home string
}

// downFrom lists the directories from top down to Start. An empty top is the file system's root.
func (d Dirs) downFrom(top string) []string {
	dirs := []string{d.Start}
	for dir := d.Start; dir != top && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
}

// user returns the directory in the environment variable, or else the named one in Home.
func (d Dirs) user(variable, name string) string {
	return cmp.Or(os.Getenv(variable), filepath.Join(d.Home, name))
}

// Resolve expands ~/ in name, and joins a relative name to dir.
func (d Dirs) Resolve(dir, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(d.Home, rest)
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// Shorten makes a path relative to Repo or to ~, if it is inside one of them.
func (d Dirs) Shorten(path string) (name string, inRepo bool) {
	if name, err := filepath.Rel(d.Repo, path); err == nil && filepath.IsLocal(name) {
		return filepath.ToSlash(name), true
	}
	if name, err := filepath.Rel(d.Home, path); err == nil && filepath.IsLocal(name) {
		return "~/" + filepath.ToSlash(name), false
	}
	return path, false
}

// glob lists the regular files that match the patterns in each directory.
func glob(dirs []string, patterns ...string) []string {
	var files []string
	for _, dir := range dirs {
		for _, pattern := range patterns {
			base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
			names, _ := doublestar.Glob(os.DirFS(filepath.Join(dir, base)), rest) // a bad pattern matches nothing
			slices.Sort(names)
			for _, name := range names {
				files = append(files, filepath.Join(dir, base, name))
			}
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !isFile(file) })
}

// firstInEach returns the first of the named files that exists in each directory.
func firstInEach(dirs []string, names ...string) []string {
	var files []string
	for _, dir := range dirs {
		found := glob([]string{dir}, names...)
		files = append(files, found[:min(len(found), 1)]...)
	}
	return files
}

// skillsIn lists the skills in the named folders of each directory.
func skillsIn(dirs []string, folders ...string) []string {
	var files []string
	for _, folder := range folders {
		files = append(files, glob(dirs, folder+"/*/SKILL.md")...)
	}
	return files
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

var frontMatterBlock = lazyre.New(`(?s)\A---[ \t]*\n(.*?)\n---`)

// FrontMatter returns the YAML at the start of a Markdown file, with its delimiters.
func FrontMatter(file string) string {
	text, _ := markdown.ReadFile(file) // the budget reports an unreadable file
	return frontMatterBlock().FindString(text)
}
