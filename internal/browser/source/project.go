package source

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/textfile"
)

// bundlerPrefix matches what Vite, Turbopack and webpack put before a file's path.
var bundlerPrefix = lazyre.New(`^(?:/@fs|/?\[project\]/|/\([\w-]+\)/\./|/\./|(?:\.\.?/)+)`)

// CleanPath extracts the path from a source's URL or name, such as "src/a.js" from "webpack://shop/./src/a.js".
func CleanPath(source string) string {
	u, err := url.Parse(source)
	if err != nil || len(u.Scheme) < 2 {
		return bundlerPrefix().ReplaceAllString(urls.StripQuery(source), "")
	}
	name := bundlerPrefix().ReplaceAllString(u.Path, "")
	if u.Scheme == "file" || strings.HasPrefix(u.Path, "/@fs/") {
		return name
	}
	return strings.TrimPrefix(name, "/")
}

// Project finds the file for a source's name. The name may be relative to any
// directory, such as the app's or that of its static files.
type Project struct {
	Root, ServerDir string
	dirs            []string
	templates       []string // files that may hold an inline script
}

var templateName = lazyre.New(`\.(?:html?|erb|ejs|hbs|handlebars|mustache|liquid|njk|twig|jinja2?|j2|php|tmpl|gohtml|templ|heex|cshtml|jsp)$`)

// findTemplate finds a line in the project's templates, if it occurs exactly once.
func (p *Project) findTemplate(line string) (found Place) {
	p.scan()
	for _, file := range p.templates {
		text, _ := textfile.Read(filepath.Join(p.Root, file), maxTemplateSize)
		for i, candidate := range strings.Split(text, "\n") {
			if strings.TrimSpace(candidate) != strings.TrimSpace(line) {
				continue
			}
			if found.Path != "" {
				return Place{}
			}
			found = Place{file, i + 1, line}
		}
	}
	return found
}

// findMapped is like Find, but falls back to the name alone, because a plugin may have changed the text in a source map.
func (p *Project) findMapped(at Place) Place {
	if inProject, found := p.Find(at); found {
		return inProject
	}
	at.Path = CleanPath(at.Path)
	if inServer, found := p.read(path.Join(p.relServerDir(), at.Path), at.Line); found {
		return inServer
	}
	return at
}

// Find returns the place in the first file of that name which has the same text on that line.
func (p *Project) Find(at Place) (Place, bool) {
	name := CleanPath(at.Path)
	if inside, err := filepath.Rel(p.Root, filepath.FromSlash(name)); err == nil && filepath.IsLocal(inside) {
		return p.read(filepath.ToSlash(inside), at.Line)
	}
	names := []string{strings.TrimPrefix(name, "/")}
	// A server may mount a directory under another name, such as /static.
	if _, unmounted, _ := strings.Cut(names[0], "/"); at.Text != "" {
		names = append(names, unmounted)
	}
	for _, name := range names {
		for _, dir := range append([]string{p.relServerDir()}, p.scan()...) {
			if found, ok := p.read(path.Join(dir, name), at.Line); ok && strings.Contains(found.Text, strings.TrimSpace(at.Text)) {
				return found, true
			}
		}
	}
	return Place{}, false
}

func (p *Project) relServerDir() string {
	dir, _ := filepath.Rel(p.Root, p.ServerDir)
	return filepath.ToSlash(dir)
}

// read returns a line of a file within the project.
func (p *Project) read(file string, line int) (Place, bool) {
	full := filepath.Join(p.Root, file)
	if info, err := os.Stat(full); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(file) {
		return Place{}, false
	}
	text, err := textfile.Read(full, tab.MaxBody)
	return Place{file, line, lineOf(text, line)}, err == nil
}

const (
	maxDirDepth     = 4
	maxDirs         = 3000
	maxTemplates    = 3000
	maxTemplateSize = 1 << 20
)

// scan collects the project's directories and templates once. It returns the directories, shallowest first.
func (p *Project) scan() []string {
	if p.dirs != nil || p.Root == "" {
		return p.dirs
	}
	p.dirs = []string{"."}
	for i := 0; i < len(p.dirs); i++ {
		entries, _ := fs.ReadDir(os.DirFS(p.Root), p.dirs[i])
		for _, entry := range entries {
			switch name, file := entry.Name(), path.Join(p.dirs[i], entry.Name()); {
			case name[0] == '.' || name == "node_modules" || name == "vendor":
			case entry.IsDir() && strings.Count(file, "/") < maxDirDepth && len(p.dirs) < maxDirs:
				p.dirs = append(p.dirs, file)
			case entry.Type().IsRegular() && templateName().MatchString(name) && len(p.templates) < maxTemplates:
				p.templates = append(p.templates, file)
			}
		}
	}
	return p.dirs
}
