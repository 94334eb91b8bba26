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
	root    string
	folders []string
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

// find takes the nearest file of that name which has the place's text on that line.
func (p *projectFiles) find(at place) (string, bool) {
	name := cleanSource(at.path)
	if inside, err := filepath.Rel(p.root, filepath.FromSlash(name)); err == nil && filepath.IsLocal(inside) {
		name = filepath.ToSlash(inside)
	}
	name = strings.TrimPrefix(name, "/")
	// A server may mount a folder under another name, such as /static.
	_, unmounted, _ := strings.Cut(name, "/")
	for _, name := range []string{name, unmounted} {
		for _, folder := range p.list() {
			if file := path.Join(folder, name); filepath.IsLocal(name) && p.holds(file, at) {
				return file, true
			}
		}
		if at.text == "" {
			break
		}
	}
	return "", false
}

func (p *projectFiles) holds(file string, at place) bool {
	full := filepath.Join(p.root, file)
	if info, err := os.Stat(full); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, err := textfile.Read(full, maxBody)
	return err == nil && strings.Contains(lineOf(text, at.line), strings.TrimSpace(at.text))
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
