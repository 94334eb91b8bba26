package dom

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/textfile"
)

// bundlerPrefix is what bundlers put before a file's path.
var bundlerPrefix = lazyre.New(`^(?:/@fs|/?\[project\]/|/\([\w-]+\)/\./|/\./|(?:\.\.?/)+)`)

// cleanSource gives the path within a source's name.
func cleanSource(source string) string {
	u, err := url.Parse(source)
	if err != nil || len(u.Scheme) < 2 {
		return bundlerPrefix().ReplaceAllString(withoutQuery(source), "")
	}
	name := bundlerPrefix().ReplaceAllString(u.Path, "")
	if u.Scheme == "file" || strings.HasPrefix(u.Path, "/@fs/") {
		return name
	}
	return strings.TrimPrefix(name, "/")
}

// projectFiles finds the file behind a source's name. A name is relative to the
// app's folder or to that of its static files, and neither need be the root.
type projectFiles struct {
	// root is the project's folder, and server the one that its server runs in.
	root, server string
	folders      []string
	// templates are the files that may hold a page's inline script.
	templates []string
}

var templateName = lazyre.New(`\.(?:html?|erb|ejs|hbs|handlebars|mustache|liquid|njk|twig|jinja2?|j2|php|tmpl|gohtml|templ|heex|cshtml|jsp)$`)

// findTemplate gives the one place in the project's templates that has a line, if there is just one.
func (p *projectFiles) findTemplate(line string) (found place) {
	p.list()
	for _, file := range p.templates {
		text, _ := textfile.Read(filepath.Join(p.root, file), maxTemplateSize)
		for i, candidate := range strings.Split(text, "\n") {
			if strings.TrimSpace(candidate) != strings.TrimSpace(line) {
				continue
			}
			if found.path != "" {
				return place{}
			}
			found = place{file, i + 1, line}
		}
	}
	return found
}

// findMapped finds what a source map names. A plugin may have changed the text that the map holds.
func (p *projectFiles) findMapped(at place) place {
	if inProject, found := p.find(at); found {
		return inProject
	}
	at.path = cleanSource(at.path)
	if inServer, found := p.read(path.Join(p.serverFolder(), at.path), at.line); found {
		return inServer
	}
	return at
}

// find takes the nearest file of that name which has the place's text on that line.
func (p *projectFiles) find(at place) (place, bool) {
	name := cleanSource(at.path)
	if inside, err := filepath.Rel(p.root, filepath.FromSlash(name)); err == nil && filepath.IsLocal(inside) {
		return p.read(filepath.ToSlash(inside), at.line)
	}
	names := []string{strings.TrimPrefix(name, "/")}
	// A server may mount a folder under another name, such as /static.
	if _, unmounted, _ := strings.Cut(names[0], "/"); at.text != "" {
		names = append(names, unmounted)
	}
	for _, name := range names {
		for _, folder := range append([]string{p.serverFolder()}, p.list()...) {
			if found, ok := p.read(path.Join(folder, name), at.line); ok && strings.Contains(found.text, strings.TrimSpace(at.text)) {
				return found, true
			}
		}
	}
	return place{}, false
}

func (p *projectFiles) serverFolder() string {
	folder, _ := filepath.Rel(p.root, p.server)
	return filepath.ToSlash(folder)
}

// read gives a line of a file within the project.
func (p *projectFiles) read(file string, line int) (place, bool) {
	full := filepath.Join(p.root, file)
	if info, err := os.Stat(full); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(file) {
		return place{}, false
	}
	text, err := textfile.Read(full, maxBody)
	return place{file, line, lineOf(text, line)}, err == nil
}

const (
	maxFolderDepth  = 4
	maxFolders      = 3000
	maxTemplates    = 3000
	maxTemplateSize = 1 << 20
)

// list gives the project's folders, the shallowest first.
func (p *projectFiles) list() []string {
	if p.folders != nil || p.root == "" {
		return p.folders
	}
	p.folders = []string{"."}
	for i := 0; i < len(p.folders); i++ {
		entries, _ := fs.ReadDir(os.DirFS(p.root), p.folders[i])
		for _, entry := range entries {
			switch name, file := entry.Name(), path.Join(p.folders[i], entry.Name()); {
			case name[0] == '.' || name == "node_modules" || name == "vendor":
			case entry.IsDir() && strings.Count(file, "/") < maxFolderDepth:
				p.folders = appendUpTo(p.folders, file, maxFolders)
			case entry.Type().IsRegular() && templateName().MatchString(name):
				p.templates = appendUpTo(p.templates, file, maxTemplates)
			}
		}
	}
	return p.folders
}
