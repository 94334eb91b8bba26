package place

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// Project converts the paths that tools print to paths from the project root.
type Project struct {
	Root string
	// dir is the tool's working directory. outerDirs are the ones that make will return to.
	dir       string
	outerDirs []string
	files     *fileIndex
	// ReadPage may be nil.
	ReadPage PageReader
}

// PageReader reads a response body that a test quotes. It returns the exception that the body shows, or else
// what it tells a visitor, with the part nearest to the wanted text as detail.
type PageReader func(body, wanted string) (f checks.Failure, isException bool)

// NewProject returns the project at root, for a tool that runs in dir. files holds the files under root, or is nil.
func NewProject(root, dir string, files fs.FS) *Project {
	root = strings.TrimSuffix(filepath.ToSlash(root), "/")
	return &Project{Root: root, dir: cmp.Or(filepath.ToSlash(dir), root), files: &fileIndex{fs: files, packages: map[string]string{}, generated: map[string]bool{}}}
}

// Clone returns a copy with its own working directory. The file index is shared.
func (p *Project) Clone() *Project {
	return &Project{Root: p.Root, dir: p.dir, files: p.files, ReadPage: p.ReadPage}
}

var servedFile = pattern.New(`^(?:http://[^/]+/(?:@fs)?|webpack(?:-internal)?:///?(?:\([\w-]+\)/)?)([^?]+)`) // a URL of Vite or webpack

// Locate returns a place with its path from the root, or with an absolute path if it is outside the project.
func (p *Project) Locate(at Place) Place {
	name := strings.ReplaceAll(at.Path, `\`, "/")
	if rest, ok := strings.CutPrefix(name, "file://"); ok {
		name, _, _ = strings.Cut(rest, "?")
		if name = text.Unescape(name); len(name) > 1 && IsAbsolute(name[1:]) {
			name = name[1:]
		}
	}
	if name = cmp.Or(servedFile.Group(name), name); name == "" {
		return Place{}
	}
	// Vite prints paths within the project with a leading slash.
	if IsAbsolute(name) && (strings.HasPrefix(name, p.Root+"/") || !p.Exists(p.fromRoot(path.Join(p.dir, name)))) {
		return Place{Path: p.fromRoot(path.Clean(name)), Line: at.Line}
	}
	inDir := p.fromRoot(path.Join(p.dir, name))
	if at.Scope == "" && (p.Exists(inDir) || IsLibrary(inDir)) {
		return Place{Path: inDir, Line: at.Line}
	}
	return Place{Path: cmp.Or(p.files.closest(parentDirs.Replace(path.Clean(name), ""), at.Scope, inDir), inDir), Line: at.Line}
}

// parentDirs matches the start of a path from a compiler that ran in a build directory.
var parentDirs = pattern.New(`^(?:\.\./)+`)

func (p *Project) fromRoot(full string) string {
	if p.Root == "" {
		return full
	}
	return strings.TrimPrefix(full, p.Root+"/")
}

// Relative removes the root from the absolute paths in s. With the root /app, src/app/page.tsx is unchanged.
func (p *Project) Relative(s string) string {
	if IsAbsolute(p.Root) && p.Root[0] != '/' && strings.Contains(s, `\`) {
		s = p.withSlashes(p.withSlashes(s, `\\`), `\`) // a quoted string doubles them
	}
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

// withSlashes rewrites the project's paths that have another separator, so that a message is the same on Windows.
func (p *Project) withSlashes(s, separator string) string {
	parts := strings.Split(s, strings.ReplaceAll(p.Root+"/", "/", separator))
	for i := 1; i < len(parts); i++ {
		end := strings.IndexAny(parts[i]+" ", " \t\n\"'`:,")
		parts[i] = strings.ReplaceAll(parts[i][:end], separator, "/") + parts[i][end:]
	}
	return strings.Join(parts, p.Root+"/")
}

// endsInPath matches the two bytes before the root if a longer path contains it, but not a flag, as in -I/app/include.
var endsInPath = pattern.New(`^[^-]?[\pL\d_.)\]]$`)

// Exists reports whether the project has a regular file at this path from the root.
func (p *Project) Exists(name string) bool {
	if p.files.fs == nil {
		return false
	}
	info, err := fs.Stat(p.files.fs, name)
	return err == nil && info.Mode().IsRegular()
}
