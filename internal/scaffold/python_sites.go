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
	switch hosts := allowedHosts(settings); {
	case len(hosts) == 0, slices.Contains(hosts, "localhost"), slices.Contains(hosts, ".localhost"), slices.Contains(hosts, "*"):
	case slices.Contains(hosts, "127.0.0.1"):
		p.site.host = "127.0.0.1"
	default:
		p.addNote("Django will refuse every route, because ALLOWED_HOSTS lacks localhost; add it there")
	}
	if hasWelcomePage {
		p.addNote("/ is Django's welcome page, which goes away with your first URL; list that one in its place")
	}
}

var (
	hostsStatement = lazyre.New(`(?m)^[ \t]*ALLOWED_HOSTS\b[^=\n(]*[=(]\s*((?:[\[(][^\])]*[\])])?.*)`)
	pythonComment  = lazyre.New(`#.*`)
	hostLiteral    = lazyre.New(`"([^"]*)"|'([^']*)'`)
)

// allowedHosts returns every host that Django's settings allow anywhere. It returns none if one is computed, or
// if a list is empty, which allows the local ones.
func allowedHosts(settings string) (hosts []string) {
	for _, statement := range hostsStatement().FindAllStringSubmatch(pythonComment().ReplaceAllString(settings, ""), -1) {
		literals := hostLiteral().FindAllStringSubmatch(statement[1], -1)
		if len(literals) == 0 || strings.Trim(hostLiteral().ReplaceAllString(statement[1], ""), "[](), \t\r\n") != "" {
			return nil
		}
		for _, m := range literals {
			hosts = append(hosts, m[1]+m[2])
		}
	}
	return hosts
}
