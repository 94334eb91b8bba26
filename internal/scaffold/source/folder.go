// Package source finds the projects in a repository and reads their files, for verify init.
package source

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/verify/verify/internal/textfile"
)

// Folder is a project or sub-project of one language.
type Folder struct {
	Ctx context.Context
	// Root is absolute. Dir is relative to Root, and empty for Root itself.
	Root, Dir string
	// files are relative to Dir, without those of nested projects in the same language.
	files []string
	// Outer is the nearest enclosing project in the same language.
	Outer *Folder
	// allFiles lists every file under Root, sorted.
	allFiles []string
	// Caches, because each member of a workspace repeats the same queries.
	globCache  map[string][]string
	withNested *Folder
	memos      map[string]memo
	subs       map[string]*Folder
}

// New returns the root as one project that holds all the files.
func New(ctx context.Context, root string, files []string) *Folder {
	f := newFolder(ctx, root, "", files)
	f.files = files
	return f
}

func newFolder(ctx context.Context, root, dir string, allFiles []string) *Folder {
	return &Folder{Ctx: ctx, Root: root, Dir: dir, allFiles: allFiles, globCache: map[string][]string{}, memos: map[string]memo{}, subs: map[string]*Folder{}}
}

// Parent is path.Dir, but empty at the top level.
func Parent(name string) string {
	dir, _ := path.Split(name)
	return strings.TrimSuffix(dir, "/")
}

// MatchesAny reports whether the name matches one of the globs.
func MatchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// Glob lists the files that match any of the globs.
func (f *Folder) Glob(globs ...string) []string {
	return slices.Clone(f.cachedGlob(globs))
}

// Has reports whether any file matches one of the globs.
func (f *Folder) Has(globs ...string) bool {
	return len(f.cachedGlob(globs)) > 0
}

func (f *Folder) cachedGlob(globs []string) []string {
	key := strings.Join(globs, "\n")
	found, known := f.globCache[key]
	if known {
		return found
	}
	for _, file := range f.files {
		if MatchesAny(globs, file) {
			found = append(found, file)
		}
	}
	f.globCache[key] = found
	return found
}

// HasFile is Has for a literal name, such as pages/[id].js.
func (f *Folder) HasFile(name string) bool {
	_, found := slices.BinarySearch(f.files, name)
	return found
}

// Abs returns the absolute path of a file in the folder.
func (f *Folder) Abs(name string) string {
	return filepath.Join(f.Root, f.Dir, name)
}

// Exists checks the disk, so it also finds ignored files such as installed dependencies.
func (f *Folder) Exists(name string) bool {
	_, err := os.Stat(f.Abs(name))
	return err == nil
}

// Text returns a file's content, or "" if it is missing, unreadable or too large to be source code.
func (f *Folder) Text(name string) string {
	if f.Ctx.Err() != nil {
		return ""
	}
	return textfile.ReadRegular(f.Abs(name))
}

// Texts joins the contents of the files that match the globs.
func (f *Folder) Texts(globs ...string) string {
	var all strings.Builder
	for _, file := range f.Glob(globs...) {
		all.WriteString(f.Text(file) + "\n")
	}
	return all.String()
}

// Contains reports whether the pattern occurs in any file that matches the globs.
func (f *Folder) Contains(pattern *regexp.Regexp, globs ...string) bool {
	return f.FirstContaining(pattern, f.Glob(globs...)) != ""
}

// FirstContaining returns the first of the files in which the pattern occurs.
func (f *Folder) FirstContaining(pattern *regexp.Regexp, files []string) string {
	for _, file := range files {
		if pattern.MatchString(f.Text(file)) {
			return file
		}
	}
	return ""
}

// SortByDepth sorts files stably, shallowest first.
func SortByDepth(files []string) []string {
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return files
}

// WithNested returns the folder including the files of its nested projects.
func (f *Folder) WithNested() *Folder {
	if f.withNested == nil {
		f.withNested = newFolder(f.Ctx, f.Root, f.Dir, nil)
		prefix := strings.TrimPrefix(f.Dir+"/", "/")
		first, _ := slices.BinarySearch(f.allFiles, prefix)
		for _, file := range f.allFiles[first:] {
			rest, inside := strings.CutPrefix(file, prefix)
			if !inside {
				break
			}
			f.withNested.files = append(f.withNested.files, rest)
		}
	}
	return f.withNested
}

// Sub returns a subfolder, without a file list.
func (f *Folder) Sub(dir string) *Folder {
	if dir = path.Clean(dir); dir == "." || strings.HasPrefix(dir, "..") {
		return New(f.Ctx, os.DevNull, nil) // an empty folder, which prevents endless recursion
	}
	f.subs[dir] = cmp.Or(f.subs[dir], newFolder(f.Ctx, f.Root, path.Join(f.Dir, dir), f.allFiles))
	return f.subs[dir]
}

// At returns the folder at dir, which is relative to the root, with all the files in it.
func (f *Folder) At(dir string) *Folder {
	return newFolder(f.Ctx, f.Root, dir, f.allFiles).WithNested()
}

// SelfAndOuter returns the folder and its enclosing projects, innermost first.
func (f *Folder) SelfAndOuter() []*Folder {
	var all []*Folder
	for ; f != nil; f = f.Outer {
		all = append(all, f)
	}
	return all
}

// CIScripts joins the Makefile, CI workflows and similar files that show how the project is checked.
func (f *Folder) CIScripts() string {
	top := New(f.Ctx, f.Root, nil)
	workflows, _ := doublestar.Glob(os.DirFS(f.Root), ".github/workflows/*.{yml,yaml}")
	texts := []string{f.Texts("Makefile", "justfile", "tox.ini")}
	for _, name := range append(workflows, ".gitlab-ci.yml", ".pre-commit-config.yaml") {
		texts = append(texts, top.Text(name))
	}
	return strings.Join(texts, "\n")
}

type memo struct {
	text string
	err  error
}

// Memoize caches the result of compute for a script and its arguments. A recursive call for the same
// script returns "", which ends cycles.
func (f *Folder) Memoize(name, args string, compute func() (string, error)) (string, error) {
	key, running := name+"\n"+args, "running "+name
	r, known := f.memos[key]
	if _, cyclic := f.memos[running]; !known && !cyclic {
		f.memos[running] = memo{}
		r.text, r.err = compute()
		delete(f.memos, running)
		f.memos[key] = r
	}
	return r.text, r.err
}
