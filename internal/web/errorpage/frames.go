package errorpage

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse"
)

// frame is a place in a trace, as the page wrote it.
type frame struct {
	file string
	line int
}

const sourceFile = `[^\s"'<>:,=]+\.(?:rb|ru|erb|haml|slim|jbuilder|py|html?|jinja2?|j2|txt|php|phtml|twig|[cm]?[jt]sx?|vue|svelte|astro|mdx?|s?css|less|json|ya?ml|ejs|pug|hbs|njk|go|java|kt|jsp|cs|cshtml|razor|exs?|heex|rs|pl|pm)`

var (
	framePattern = lazyre.New(`(` + sourceFile + `)(?::|:line |"?,\s+(?:error at )?line\s+|\s+on line\s+|\s+where line #|\s+\(line |\()(\d{1,7})`)
	// Rails shortens a gem's path to its name and version.
	gemFrame = lazyre.New(`(?m)^\s*[\w-]+ \(\d[\w.-]*\) \S+`)
	// Dependencies, a language's own library, and what a build writes.
	notOurs = lazyre.New(`(?:^|/)(?:node_modules|vendor|(?:site|dist)-packages|gems|deps|\.next|\.nuxt|\.svelte-kit|\.?venv|pkg/mod|lib/(?:ruby|python[\d.]*)|storage/framework|var/cache)/|^/usr/(?:lib|share|local)/`)
)

// framesIn lists the places that a text names, in its order.
func (p project) framesIn(text string) []frame {
	var frames []frame
	for _, m := range framePattern().FindAllStringSubmatch(gemFrame().ReplaceAllString(p.relative(text), ""), 2000) {
		file := m[1]
		if strings.Count(file, "(") > strings.Count(file, ")") { // as in total(lib/cart.js:4), but not app/(shop)/page.tsx
			_, file, _ = strings.Cut(file, "(")
		}
		line, _ := strconv.Atoi(m[2])
		frames = append(frames, frame{file, line})
	}
	return frames
}

// project tells its own files from others.
type project struct {
	// dir is the server's folder. Both are absolute.
	root, dir string
}

// relative drops the root from the paths in a text.
func (p project) relative(text string) string {
	if filepath.Separator != '/' {
		text = strings.ReplaceAll(text, p.root+string(filepath.Separator), "")
	}
	return parse.Options{Root: p.root}.Relative(text)
}

// own gives the name of a file of the project's.
func (p project) own(file string) (string, bool) {
	file = path.Clean(strings.ReplaceAll(p.relative(file), `\`, "/"))
	if notOurs().MatchString(file) || file == "." || strings.HasPrefix(file, "<") {
		return "", false
	}
	if !path.IsAbs(file) {
		return cmp.Or(p.existing(file), file), true
	}
	// A server in a container sees the project under another root.
	for rest, more := file, true; more; {
		if _, rest, more = strings.Cut(rest, "/"); more && p.existing(rest) != "" {
			return p.existing(rest), true
		}
	}
	return "", false
}

// existing gives the path from the root of a file that is named from the server's folder or the root.
func (p project) existing(file string) string {
	for _, folder := range []string{p.dir, p.root} {
		whole := filepath.Join(folder, file)
		if info, err := os.Stat(whole); err == nil && !info.IsDir() {
			return filepath.ToSlash(p.relative(whole))
		}
	}
	return ""
}

const maxCallers = 2

// locate puts the innermost of the project's frames in the failure, and its callers in the detail.
func (p project) locate(f *checks.Failure, innermostFirst []frame) {
	var places []checks.Failure
	for _, fr := range innermostFirst {
		file, ok := p.own(fr.file)
		if ok && !slices.ContainsFunc(places, func(known checks.Failure) bool { return known.Path == file && known.Line == fr.line }) {
			places = append(places, checks.Failure{Path: file, Line: fr.line})
		}
		if len(places) > maxCallers {
			break
		}
	}
	if len(places) == 0 {
		places = p.elsewhere(innermostFirst)
	}
	for i, place := range places {
		if i == 0 {
			f.Path, f.Line = place.Path, place.Line
		} else {
			f.Detail = append(f.Detail, "from "+place.Place())
		}
	}
}

// elsewhere settles for a frame outside the project, as when the server runs from another folder.
func (project) elsewhere(innermostFirst []frame) []checks.Failure {
	for _, fr := range innermostFirst {
		if path.IsAbs(fr.file) && !strings.HasPrefix(fr.file, "//") && !notOurs().MatchString(fr.file) {
			return []checks.Failure{{Path: fr.file, Line: fr.line}}
		}
	}
	return nil
}

// findFile looks for a file of which an error gives the name alone: beside
// the innermost frame, and then near the root.
func (p project) findFile(name string, innermostFirst []frame) string {
	patterns := []string{name, "*/" + name, "*/*/" + name}
	for _, fr := range innermostFirst {
		if importer, ok := p.own(fr.file); ok {
			patterns = slices.Insert(patterns, 0, path.Join(path.Dir(importer), name))
			break
		}
	}
	for _, pattern := range patterns {
		files, _ := fs.Glob(os.DirFS(p.root), pattern)
		if files = slices.DeleteFunc(files, notOurs().MatchString); len(files) == 1 {
			return files[0]
		}
	}
	return name
}
