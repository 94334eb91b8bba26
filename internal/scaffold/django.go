package scaffold

import (
	"cmp"
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	djangoSettings   = lazyre.New(`DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)`)
	djangoURLConf    = lazyre.New(`ROOT_URLCONF\s*=\s*["']([\w.]+)`)
	djangoPath       = lazyre.New(`\b(path|re_path|url)\(\s*r?["']([^"']*)["']\s*,\s*`)
	djangoInclude    = lazyre.New(`^include\(\s*\(?\s*["']([\w.]+)["']`)
	djangoView       = lazyre.New(`^(?:\w+\.)*?(?:(\w+)\.)?(\w+?)(?:\.as_view\(|\s*,|\s*$)`)
	docstring        = lazyre.New(`(?s)""".*?"""`)
	pythonDefinition = lazyre.New(`(?m)^((?:@.*\n)*)(?:async )?(?:def|class) (\w+)\b(.*)((?:\n+[ \t)].*)*)`)
	rejectsGet       = lazyre.New(`RedirectView|require_POST|(?:require_http_methods|api_view)\(\[(?:["'](?:POST|PUT|PATCH|DELETE)["'],? ?)+\]|\bCreateAPIView`)
	// These base classes handle only the HTTP methods that the subclass defines.
	bareView   = lazyre.New(`\((?:\w+RequiredMixin, *)*(?:\w+\.)*(?:Generic)?(?:API)?View\):`)
	getMethod  = lazyre.New(`\bdef (?:get|dispatch)\(|\bget *=`)
	needsQuery = lazyre.New(`(?m)^ {4}\w+ = request\.GET\[`)
)

func (y pythonProject) addDjango(p *project) {
	p.label = "Django"
	// With Django 3.2's reloader, a syntax error leaves a live process that never listens.
	p.site = &site{name: "django", run: y.python + " manage.py runserver 127.0.0.1:$PORT --noreload"}
	p.addLint("django-check", y.python+" manage.py check")

	module := y.moduleFile("", FirstGroup(djangoSettings(), y.Text("manage.py")))
	settings := y.Text(module)
	if strings.Contains(path.Base(Parent(module)), "settings") {
		settings += y.Texts(Parent(module) + "/*.py")
	}
	if strings.Contains(settings, "db.sqlite3") {
		p.generated = append(p.generated, "db.sqlite3", "db.sqlite3-journal")
	}
	urls := y.moduleFile("", FirstGroup(djangoURLConf(), settings))
	p.site.routes = y.djangoRoutes(urls, Route{"/", strings.Contains(settings, "LoginRequiredMiddleware")}, 0)
	// Django serves its welcome page while the admin site is the only URL.
	if text := y.code(urls); strings.Contains(text, "admin.site.urls") && len(djangoPath().FindAllString(text, 2)) == 1 {
		p.site.routes = append(p.site.routes, Route{path: "/"})
		p.addNote("/ is Django's welcome page, which goes away with your first URL; list that one in its place")
	}
}

func (y pythonProject) code(file string) string {
	return StripComments(docstring().ReplaceAllString(y.Text(file), ""), "#")
}

func (y pythonProject) djangoRoutes(file string, base Route, depth int) []Route {
	var routes []Route
	text := y.code(file)
	if depth > maxNesting || strings.Contains(text, "i18n_patterns(") {
		return nil
	}
	end := 0
	for _, at := range djangoPath().FindAllStringSubmatchIndex(text, -1) {
		if at[0] < end {
			continue // nested in the previous call's include([...])
		}
		pattern, args := text[at[4]:at[5]], callArguments(text[at[1]:])
		if end = at[1] + len(args); text[at[2]:at[3]] != "path" {
			pattern = strings.TrimSuffix(strings.TrimPrefix(pattern, "^"), "$")
		}
		here := Route{base.path + pattern, base.needsLogin}
		switch included := FirstGroup(djangoInclude(), args); {
		case strings.HasPrefix(args, "admin.site.urls"):
			routes = append(routes, Route{path: here.path + "login/"})
		case included != "":
			routes = append(routes, y.djangoRoutes(y.moduleFile(file, included), here, depth+1)...)
		case strings.HasPrefix(args, "include("):
		default:
			call, _, _ := strings.Cut(args, "name=")
			heading, body := y.findView(file, args)
			if view := call + heading; answersGet(view, body) {
				here.needsLogin = here.needsLogin || authCheck().MatchString(strings.TrimPrefix(view, "auth_views.Login"))
				routes = append(routes, here)
			}
		}
	}
	return routes
}

// findView finds the view named at the start of args. The heading is its decorators and base classes.
func (y pythonProject) findView(file, args string) (heading, body string) {
	m := djangoView().FindStringSubmatch(args)
	if m == nil {
		return "", ""
	}
	view := y.resolve(file, m[1], m[2])
	for _, d := range pythonDefinition().FindAllStringSubmatch(y.Text(cmp.Or(view.file, file)), -1) {
		if d[2] == view.name {
			return d[1] + d[3], d[4]
		}
	}
	return "", ""
}

// answersGet reports whether a view may render a page for a GET without a query.
func answersGet(heading, body string) bool {
	lacksGet := bareView().MatchString(heading) && !getMethod().MatchString(body)
	return !rejectsGet().MatchString(heading) && !onlyRedirects(body) && !lacksGet && !needsQuery().MatchString(body)
}
