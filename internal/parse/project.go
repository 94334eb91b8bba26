package parse

import (
	"cmp"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// maxIndexed bounds the search for a file that a tool names without its folder.
const maxIndexed = 200_000

// project turns the paths that tools print into paths from the project's root.
type project struct {
	// dir is where the tool works, which changes as make enters folders.
	root, dir string
	files     *fileIndex
}

func newProject(o Options) project {
	root := strings.TrimSuffix(filepath.ToSlash(o.Root), "/")
	return project{root: root, dir: cmp.Or(filepath.ToSlash(o.Dir), root), files: &fileIndex{fs: o.Files}}
}

// enter moves to the folder that a tool says it works in.
func (p *project) enter(dir string) {
	if dir = strings.ReplaceAll(dir, `\`, "/"); !isAbsolute(dir) {
		dir = path.Join(p.dir, dir)
	}
	p.dir = dir
}

var servedFile = re(`^(?:http://[^/]+/(?:@fs)?|webpack(?:-internal)?:///?(?:\([\w-]+\)/)?)([^?]+)`)

// locate gives a place's path from the root, or in full if it lies outside.
func (p *project) locate(at place) place {
	name := strings.ReplaceAll(at.path, `\`, "/")
	if rest, ok := strings.CutPrefix(name, "file://"); ok {
		name, _, _ = strings.Cut(rest, "?")
		if plain, err := url.PathUnescape(name); err == nil {
			name = plain
		}
		if len(name) > 1 && isAbsolute(name[1:]) {
			name = name[1:]
		}
	}
	if name = cmp.Or(servedFile.group(name), name); name == "" {
		return place{}
	}
	// Vite starts a path from the project's folder with a slash.
	if isAbsolute(name) && (strings.HasPrefix(name, p.root+"/") || !p.files.has(p.fromRoot(path.Join(p.dir, name)))) {
		return place{path: p.fromRoot(path.Clean(name)), line: at.line}
	}
	here := p.fromRoot(path.Join(p.dir, name))
	if at.scope == "" && (p.files.has(here) || isLibrary(here)) {
		return place{path: here, line: at.line}
	}
	return place{path: cmp.Or(p.files.closest(upward.replace(path.Clean(name), ""), at.scope, here), here), line: at.line}
}

// upward starts the paths of a compiler that ran in a build folder.
var upward = re(`^(?:\.\./)+`)

func (p *project) fromRoot(full string) string {
	if p.root == "" {
		return full
	}
	return strings.TrimPrefix(full, p.root+"/")
}

// relative shortens the absolute paths in a text. Under the root /app, src/app/page.tsx stays whole.
func (p *project) relative(text string) string {
	if p.root == "" || !strings.Contains(text, p.root) {
		return text
	}
	for _, root := range []string{"file:///" + p.root + "/", "file://" + p.root + "/", p.root + "/"} {
		parts := strings.Split(text, root)
		for i, before := range parts[:len(parts)-1] {
			if endsInPath.matches(before[max(0, len(before)-2):]) {
				parts[i] += root
			}
		}
		text = strings.Join(parts, "")
	}
	return text
}

// endsInPath leaves out a compiler's flag, as in -I/app/include.
var endsInPath = re(`^[^-]?[\pL\d_.)\]]$`)

var (
	libraryFolder = re(`(?:^|/)(?:node_modules|site-packages|dist-packages|vendor|\.venv|\.tox|\.next|\.yarn|\.bundle|\.cargo|_deps|pandas/_libs|sysdeps|csu|libsanitizer)/`)
	runtimeFile   = re(`(?:^|/)(?:node:|ext:|https:|<|-e$|_testmain\.go$|internal/(?:modules|process|timers|main)\b.*\.js$)`)
	systemFolder  = re(`^/(?:usr|opt|lib|rustc|nix|System|Library|var/lib)/|/(?:gems|pkg/mod|go/src|lib/python[\d.]+|lib/ruby)/`)
)

func isLibrary(name string) bool {
	return libraryFolder.matches(name) || runtimeFile.matches(name) || isAbsolute(name) && systemFolder.matches(name)
}

// own returns the frames that lie in the project's code, located and in their order.
func (p *project) own(frames []place) []place {
	var existing, likely []place
	for _, frame := range frames {
		at := p.locate(frame)
		if at.path == "" || isAbsolute(at.path) || isLibrary(at.path) || slices.Contains(likely, at) {
			continue
		}
		if likely = append(likely, at); p.files.has(at.path) {
			existing = append(existing, at)
		}
	}
	if existing != nil {
		return existing
	}
	return likely
}

// fileIndex answers which files the project has. Without a file system it knows none.
type fileIndex struct {
	fs     fs.FS
	byName map[string][]string
	// packages holds the name in each package.json that was read.
	packages map[string]string
}

func (x *fileIndex) has(name string) bool {
	if x.fs == nil {
		return false
	}
	_, err := fs.Stat(x.fs, name)
	return err == nil
}

// closest finds the one file whose path ends in name and whose folder ends most
// like scope. The file at here wins a tie.
func (x *fileIndex) closest(name, scope, here string) string {
	best, bestScore, tied := "", -1, false
	for _, candidate := range x.named(path.Base(name)) {
		if !strings.HasSuffix("/"+candidate, "/"+name) {
			continue
		}
		score := 2 * sharedEnd(path.Dir(candidate), scope)
		if candidate == here {
			score++
		}
		if score >= bestScore {
			best, bestScore, tied = candidate, score, score == bestScore
		}
	}
	if tied {
		return ""
	}
	return best
}

func sharedEnd(a, b string) (folders int) {
	for a != "." && b != "." && b != "" && path.Base(a) == path.Base(b) {
		a, b, folders = path.Dir(a), path.Dir(b), folders+1
	}
	return folders
}

func (x *fileIndex) named(base string) []string {
	if x.byName != nil || x.fs == nil {
		return x.byName[base]
	}
	x.byName = map[string][]string{}
	seen := 0
	_ = fs.WalkDir(x.fs, ".", func(name string, entry fs.DirEntry, _ error) error { // an unreadable folder has no files
		switch seen++; {
		case entry == nil || seen > maxIndexed:
			return fs.SkipAll
		case !entry.IsDir():
			x.byName[entry.Name()] = append(x.byName[entry.Name()], name)
		case name != "." && (entry.Name()[0] == '.' || entry.Name() == "target" || isLibrary(name+"/")):
			return fs.SkipDir
		}
		return nil
	})
	return x.byName[base]
}
