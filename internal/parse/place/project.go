package place

import (
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
)

// project turns the paths that tools print into paths from the project's root.
type Project struct {
	Root string
	// dir is where the tool works, which changes as make enters folders.
	dir       string
	outerDirs []string
	files     *fileIndex
}

func NewProject(root, dir string, files fs.FS) *Project {
	root = strings.TrimSuffix(filepath.ToSlash(root), "/")
	return &Project{Root: root, dir: cmp.Or(filepath.ToSlash(dir), root), files: &fileIndex{fs: files}}
}

func (p *Project) Clone() *Project {
	return &Project{Root: p.Root, dir: p.dir, files: p.files}
}

var servedFile = pattern.New(`^(?:http://[^/]+/(?:@fs)?|webpack(?:-internal)?:///?(?:\([\w-]+\)/)?)([^?]+)`)

// locate gives a place's path from the root, or in full if it lies outside.
func (p *Project) Locate(at Place) Place {
	name := strings.ReplaceAll(at.Path, `\`, "/")
	if rest, ok := strings.CutPrefix(name, "file://"); ok {
		name, _, _ = strings.Cut(rest, "?")
		if plain, err := url.PathUnescape(name); err == nil {
			name = plain
		}
		if len(name) > 1 && IsAbsolute(name[1:]) {
			name = name[1:]
		}
	}
	if name = cmp.Or(servedFile.Group(name), name); name == "" {
		return Place{}
	}
	// Vite starts a path from the project's folder with a slash.
	if IsAbsolute(name) && (strings.HasPrefix(name, p.Root+"/") || !p.Exists(p.fromRoot(path.Join(p.dir, name)))) {
		return Place{Path: p.fromRoot(path.Clean(name)), Line: at.Line}
	}
	inDir := p.fromRoot(path.Join(p.dir, name))
	if at.Scope == "" && (p.Exists(inDir) || IsLibrary(inDir)) {
		return Place{Path: inDir, Line: at.Line}
	}
	return Place{Path: cmp.Or(p.files.closest(parentDirs.Replace(path.Clean(name), ""), at.Scope, inDir), inDir), Line: at.Line}
}

// upward starts the paths of a compiler that ran in a build folder.
var parentDirs = pattern.New(`^(?:\.\./)+`)

func (p *Project) fromRoot(full string) string {
	if p.Root == "" {
		return full
	}
	return strings.TrimPrefix(full, p.Root+"/")
}

// relative shortens the absolute paths in a text. Under the root /app, src/app/page.tsx stays whole.
func (p *Project) Relative(s string) string {
	if p.Root == "" || !strings.Contains(s, p.Root) {
		return s
	}
	for _, root := range []string{"file:///" + p.Root + "/", "file://" + p.Root + "/", p.Root + "/"} {
		parts := strings.Split(s, root)
		for i, before := range parts[:len(parts)-1] {
			if endsInPath.Matches(before[max(0, len(before)-2):]) {
				parts[i] += root
			}
		}
		s = strings.Join(parts, "")
	}
	return s
}

// endsInPath leaves out a compiler's flag, as in -I/app/include.
var endsInPath = pattern.New(`^[^-]?[\pL\d_.)\]]$`)

func (p *Project) Exists(name string) bool {
	if p.files.fs == nil {
		return false
	}
	_, err := fs.Stat(p.files.fs, name)
	return err == nil
}
