package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/routes"
	"github.com/verify/verify/internal/scaffold/source"
	"github.com/verify/verify/internal/shell"
)

var pythonApp = lazyre.New(`(?m)^([ \t]*)(\w+)(?:\s*:\s*\w+)?\s*=\s*(?:\w+\.)?(Flask|FastAPI)\(`)

// framework returns the web framework's module, if any, and the function that adds its site.
func (y pythonProject) framework() (module string, addSite func(pythonProject, *project)) {
	if strings.Contains(y.Text("manage.py"), "DJANGO_SETTINGS_MODULE") {
		return "django", pythonProject.addDjango
	}
	sources := slices.DeleteFunc(source.SortByDepth(y.Glob("**/*.py")), func(file string) bool {
		return source.IsSample(source.Parent(file)) || source.MatchesAny(pythonTestFiles, file) || path.Base(file) == "conftest.py"
	})
	file := y.FirstContaining(pythonApp(), sources)
	if file == "" {
		return "", nil
	}
	m := pythonApp().FindStringSubmatch(y.Text(file))
	return strings.ToLower(m[3]), func(y pythonProject, p *project) { y.addApp(p, m[3], file, m[2], m[1] != "") }
}

func (y pythonProject) addApp(p *project, framework, file, app string, inFactory bool) {
	module := strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
	s := &site{name: strings.ToLower(framework), routes: routes.FlaskOrFastAPI(y.Folder, file, app, framework == "Flask"), defaultPort: "8000"}
	switch {
	case framework == "Flask":
		// Flask 2.2's reloader serves old code for a moment after an edit.
		s.run = y.python + " -m flask --app " + shell.Quote(module) + " --debug run -p $PORT --no-reload"
		s.defaultPort = "5000"
		p.generated = append(p.generated, "/instance/")
	case inFactory:
		p.addNote("%s makes its app in a function; add a [[servers]] table that runs uvicorn with --factory", file)
		return
	default:
		module, inSrc := strings.CutPrefix(module, "src/")
		s.run = y.python + " -m uvicorn " + shell.Quote(strings.ReplaceAll(module, "/", ".")+":"+app) + " --port $PORT"
		if inSrc {
			s.run += " --app-dir src"
		}
	}
	p.label, p.site = framework, s
}

func (y pythonProject) addDjango(p *project) {
	p.label = "Django"
	p.addLint("django-check", y.python+" manage.py check")
	settings := routes.DjangoSettings(y.Folder)
	if strings.Contains(settings, "db.sqlite3") {
		p.generated = append(p.generated, "db.sqlite3", "db.sqlite3-journal")
	}
	found, hasWelcomePage := routes.Django(y.Folder, settings)
	// With Django 3.2's reloader, a syntax error leaves a live process that never listens.
	p.site = &site{name: "django", run: y.python + " manage.py runserver 127.0.0.1:$PORT --noreload", routes: found, defaultPort: "8000"}
	if hasWelcomePage {
		p.addNote("/ is Django's welcome page, which goes away with your first URL; list that one in its place")
	}
}
