package errorpage

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/place"
)

// frame is a stack frame, with its path as the page printed it.
type frame struct {
	file string
	line int
}

const sourceFile = `[^\s"'<>:,=]+\.(?:rb|ru|erb|haml|slim|jbuilder|py|html?|jinja2?|j2|txt|php|phtml|twig|[cm]?[jt]sx?|vue|svelte|astro|mdx?|s?css|less|json|ya?ml|ejs|pug|hbs|njk|go|java|kt|jsp|cs|cshtml|razor|exs?|heex|rs|pl|pm)`

var (
	framePattern = lazyre.New(`(` + sourceFile + `)(?::|:line |"?,\s+(?:error at )?line\s+|\s+on line\s+|\s+where line #|\s+\(line |\()(\d{1,7})`)
	// Rails 6.1 shortens a gem's path to its name and version.
	gemFrame = lazyre.New(`(?m)^\s*[\w-]+ \(\d[\w.-]*\) \S+`)
)

// framesIn lists the file:line references in a text, in order.
func (p project) framesIn(text string) []frame {
	var frames []frame
	for _, m := range framePattern().FindAllStringSubmatch(gemFrame().ReplaceAllString(p.relative(text), ""), 2000) {
		if strings.Count(m[1], "(") > strings.Count(m[1], ")") { // as in total(lib/cart.js:4), but not app/(shop)/page.tsx
			_, m[1], _ = strings.Cut(m[1], "(")
		}
		frames = append(frames, frameOf(m))
	}
	return frames
}

// project resolves the paths of stack frames to the project's files.
type project struct {
	// dir is the server's working directory. Both are absolute.
	root, dir string
}

// relative strips the project root from the paths in a text.
func (p project) relative(text string) string {
	return place.NewProject(p.root, "", nil).Relative(text)
}

// projectPath returns a file's path relative to the root, or false if it is not a project file.
func (p project) projectPath(file string) (string, bool) {
	file = path.Clean(strings.ReplaceAll(p.relative(file), `\`, "/"))
	if place.ErrorPageLibrary.Matches(file) || file == "." || strings.HasPrefix(file, "<") {
		return "", false
	}
	if !place.IsAbsolute(file) {
		return cmp.Or(p.findExisting(file), file), true
	}
	// A server in a container has a different root, so drop leading directories until the file exists.
	for rest, more := file, true; more; {
		if _, rest, more = strings.Cut(rest, "/"); more && p.findExisting(rest) != "" {
			return p.findExisting(rest), true
		}
	}
	return "", false
}

// findExisting looks for a file in the server's directory and then in the root. It returns the path
// relative to the root, or "".
func (p project) findExisting(file string) string {
	for _, dir := range []string{p.dir, p.root} {
		fullPath := filepath.Join(dir, file)
		if info, err := os.Stat(fullPath); err == nil && !info.IsDir() {
			return filepath.ToSlash(p.relative(fullPath))
		}
	}
	return ""
}

const maxCallers = 2

// setPlace sets the failure's place to the innermost project frame, and adds its callers to the detail.
func (p project) setPlace(f *checks.Failure, innermostFirst []frame) {
	var places []checks.Failure
	for _, fr := range innermostFirst {
		file, ok := p.projectPath(fr.file)
		if ok && !slices.ContainsFunc(places, func(known checks.Failure) bool { return known.Path == file && known.Line == fr.line }) {
			places = append(places, checks.Failure{Path: file, Line: fr.line})
		}
		if len(places) > maxCallers {
			break
		}
	}
	if len(places) == 0 {
		places = p.outsideFrame(innermostFirst)
	}
	for i, place := range places {
		if i == 0 {
			f.Path, f.Line = place.Path, place.Line
		} else {
			f.Detail = append(f.Detail, "from "+place.Place())
		}
	}
}

// outsideFrame returns the innermost frame that is outside the project but not in a library. It is the
// fallback for a server that runs from another directory.
func (project) outsideFrame(innermostFirst []frame) []checks.Failure {
	for _, fr := range innermostFirst {
		if path.IsAbs(fr.file) && !strings.HasPrefix(fr.file, "//") && !place.ErrorPageLibrary.Matches(fr.file) {
			return []checks.Failure{{Path: fr.file, Line: fr.line}}
		}
	}
	return nil
}

// findFile finds a file by its base name: next to the innermost project frame, or up to two levels below the root.
func (p project) findFile(name string, innermostFirst []frame) string {
	patterns := []string{name, "*/" + name, "*/*/" + name}
	for _, fr := range innermostFirst {
		if importer, ok := p.projectPath(fr.file); ok {
			patterns = slices.Insert(patterns, 0, path.Join(path.Dir(importer), name))
			break
		}
	}
	for _, pattern := range patterns {
		files, _ := fs.Glob(os.DirFS(p.root), pattern)
		if files = slices.DeleteFunc(files, place.ErrorPageLibrary.Matches); len(files) == 1 {
			return files[0]
		}
	}
	return name
}
