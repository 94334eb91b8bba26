package scaffold

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/textfile"
)

const maxSourceSize = 1 << 20

// folder is one stack's view of a project or sub-project.
type folder struct {
	ctx context.Context
	// root is absolute, and dir is relative to it: empty for the root itself.
	root, dir string
	// files are relative to dir. They leave out the same stack's nested projects.
	files []string
	// outer is the nearest project of the same stack that holds this one.
	outer *folder
	// all are the files of the root in sorted order, whoever they belong to.
	all []string
	// problems say which manifests could not be read.
	problems []string
	// The rest keep answers, since each member of a workspace asks again.
	globbed    map[string][]string
	withNested *folder
	rewritings map[string]rewriting
	inners     map[string]*folder
}

func parent(name string) string {
	dir, _ := path.Split(name)
	return strings.TrimSuffix(dir, "/")
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// glob lists the files that match any of the globs.
func (f *folder) glob(globs ...string) []string {
	return slices.Clone(f.matches(globs))
}

func (f *folder) has(globs ...string) bool {
	return len(f.matches(globs)) > 0
}

func (f *folder) matches(globs []string) []string {
	key := strings.Join(globs, "\n")
	found, known := f.globbed[key]
	if known {
		return found
	}
	for _, file := range f.files {
		if matchesAny(globs, file) {
			found = append(found, file)
		}
	}
	if f.globbed == nil {
		f.globbed = map[string][]string{}
	}
	f.globbed[key] = found
	return found
}

// lists reports whether a name, brackets and all, is among the files.
func (f *folder) lists(name string) bool {
	_, found := slices.BinarySearch(f.files, name)
	return found
}

func (f *folder) abs(name string) string {
	return filepath.Join(f.root, f.dir, name)
}

// exists also sees what git ignores, such as installed dependencies.
func (f *folder) exists(name string) bool {
	_, err := os.Stat(f.abs(name))
	return err == nil
}

// text is empty for a file that is missing, unreadable or too large to be hand-written.
func (f *folder) text(name string) string {
	if info, err := os.Stat(f.abs(name)); err != nil || !info.Mode().IsRegular() || f.ctx.Err() != nil {
		return "" // a pipe would block
	}
	text, _ := textfile.Read(f.abs(name), maxSourceSize)
	return text
}

// texts joins the texts of the files that match.
func (f *folder) texts(globs ...string) string {
	var all strings.Builder
	for _, file := range f.glob(globs...) {
		all.WriteString(f.text(file) + "\n")
	}
	return all.String()
}

// holds reports whether any of the files that match the globs holds the pattern.
func (f *folder) holds(pattern *regexp.Regexp, globs ...string) bool {
	return f.firstWith(pattern, f.glob(globs...)) != ""
}

// firstWith returns the first of the files that holds the pattern.
func (f *folder) firstWith(pattern *regexp.Regexp, files []string) string {
	for _, file := range files {
		if pattern.MatchString(f.text(file)) {
			return file
		}
	}
	return ""
}

// shallowest sorts files by their depth, keeping their order otherwise.
func shallowest(files []string) []string {
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return files
}

// whole is the folder with the files of its nested projects.
func (f *folder) whole() *folder {
	if f.withNested == nil {
		f.withNested = &folder{ctx: f.ctx, root: f.root, dir: f.dir}
		prefix := prefixed(f.dir, "/", "")
		first, _ := slices.BinarySearch(f.all, prefix)
		for _, file := range f.all[first:] {
			rest, inside := strings.CutPrefix(file, prefix)
			if !inside {
				break
			}
			f.withNested.files = append(f.withNested.files, rest)
		}
	}
	return f.withNested
}

// inner is a folder at a path from this one, without a list of its files.
func (f *folder) inner(dir string) *folder {
	if dir = path.Clean(dir); dir == "." || strings.HasPrefix(dir, "..") {
		return &folder{ctx: f.ctx, root: os.DevNull} // an empty one, so that no search goes in circles
	}
	if f.inners == nil {
		f.inners = map[string]*folder{}
	}
	f.inners[dir] = cmp.Or(f.inners[dir], &folder{ctx: f.ctx, root: f.root, dir: path.Join(f.dir, dir), all: f.all})
	return f.inners[dir]
}

// lineage is the folder, and the projects around it from the inside out.
func (f *folder) lineage() []*folder {
	var all []*folder
	for ; f != nil; f = f.outer {
		all = append(all, f)
	}
	return all
}

// automation is the text of the scripts that show how the project checks itself.
func (f *folder) automation() string {
	top := folder{ctx: f.ctx, root: f.root}
	workflows, _ := doublestar.Glob(os.DirFS(f.root), ".github/workflows/*.{yml,yaml}")
	texts := []string{f.texts("Makefile", "justfile", "tox.ini")}
	for _, name := range append(workflows, ".gitlab-ci.yml", ".pre-commit-config.yaml") {
		texts = append(texts, top.text(name))
	}
	return strings.Join(texts, "\n")
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
