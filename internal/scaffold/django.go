package scaffold

import (
	"cmp"
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	djangoSettings = lazyre.New(`DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)`)
	djangoURLConf  = lazyre.New(`ROOT_URLCONF\s*=\s*["']([\w.]+)`)
	djangoPath     = lazyre.New(`\b(path|re_path|url)\(\s*r?["']([^"']*)["']\s*,\s*`)
	djangoInclude  = lazyre.New(`^include\(\s*\(?\s*["']([\w.]+)["']`)
	djangoView     = lazyre.New(`^(?:\w+\.)*?(?:(\w+)\.)?(\w+?)(?:\.as_view\(|\s*,|\s*$)`)
	docstring      = lazyre.New(`(?s)""".*?"""`)
	topLevel       = lazyre.New(`(?m)^((?:@.*\n)*)(?:async )?(?:def|class) (\w+)\b(.*)((?:\n+[ \t)].*)*)`)
	notForGet      = lazyre.New(`RedirectView|require_POST|(?:require_http_methods|api_view)\(\[(?:["'](?:POST|PUT|PATCH|DELETE)["'],? ?)+\]|\bCreateAPIView`)
	// These bases answer only the methods that a class defines.
	bareView   = lazyre.New(`\((?:\w+RequiredMixin, *)*(?:\w+\.)*(?:Generic)?(?:API)?View\):`)
	getMethod  = lazyre.New(`\bdef (?:get|dispatch)\(|\bget *=`)
	needsQuery = lazyre.New(`(?m)^ {4}\w+ = request\.GET\[`)
)

func (y pythonProject) addDjango(p *project) {
	p.label = "Django"
	// With the reloader, a syntax error leaves a live process that never listens.
	p.site = &site{name: "django", run: y.python + " manage.py runserver 127.0.0.1:$PORT --noreload"}
	p.addLint("django-check", y.python+" manage.py check")

	module := y.moduleFile("", capture(djangoSettings(), y.text("manage.py")))
	settings := y.text(module)
	if strings.Contains(path.Base(parent(module)), "settings") {
		settings += y.texts(parent(module) + "/*.py")
	}
	if strings.Contains(settings, "db.sqlite3") {
		p.generated = append(p.generated, "db.sqlite3", "db.sqlite3-journal")
	}
	urls := y.moduleFile("", capture(djangoURLConf(), settings))
	p.site.routes = y.djangoRoutes(urls, route{"/", strings.Contains(settings, "LoginRequiredMiddleware")}, 0)
	// The welcome page stands in as long as there is nothing but the admin site.
	if text := y.code(urls); strings.Contains(text, "admin.site.urls") && len(djangoPath().FindAllString(text, 2)) == 1 {
		p.site.routes = append(p.site.routes, route{path: "/"})
		p.note("/ is Django's welcome page, which goes away with your first URL; list that one in its place")
	}
}

func (y pythonProject) code(file string) string {
	return withoutComments(docstring().ReplaceAllString(y.text(file), ""), "#")
}

func (y pythonProject) djangoRoutes(file string, base route, depth int) []route {
	var routes []route
	text := y.code(file)
	if depth > maxNesting || strings.Contains(text, "i18n_patterns(") {
		return nil
	}
	end := 0
	for _, at := range djangoPath().FindAllStringSubmatchIndex(text, -1) {
		if at[0] < end {
			continue // in a list that the call around it includes
		}
		pattern, args := text[at[4]:at[5]], arguments(text[at[1]:])
		if end = at[1] + len(args); text[at[2]:at[3]] != "path" {
			pattern = strings.TrimSuffix(strings.TrimPrefix(pattern, "^"), "$")
		}
		here := route{base.path + pattern, base.guarded}
		switch included := capture(djangoInclude(), args); {
		case strings.HasPrefix(args, "admin.site.urls"):
			routes = append(routes, route{path: here.path + "login/"})
		case included != "":
			routes = append(routes, y.djangoRoutes(y.moduleFile(file, included), here, depth+1)...)
		case strings.HasPrefix(args, "include("):
		default:
			call, _, _ := strings.Cut(args, "name=")
			heading, body := y.view(file, args)
			if view := call + heading; answersGet(view, body) {
				here.guarded = here.guarded || guard().MatchString(strings.TrimPrefix(view, "auth_views.Login"))
				routes = append(routes, here)
			}
		}
	}
	return routes
}

// view finds the view that args start with. Its heading is its decorators and its bases.
func (y pythonProject) view(file, args string) (heading, body string) {
	m := djangoView().FindStringSubmatch(args)
	if m == nil {
		return "", ""
	}
	view := y.resolve(file, m[1], m[2])
	for _, d := range topLevel().FindAllStringSubmatch(y.text(cmp.Or(view.file, file)), -1) {
		if d[2] == view.name {
			return d[1] + d[3], d[4]
		}
	}
	return "", ""
}

// answersGet reports whether a view's code leaves room for a page at a GET without a query.
func answersGet(heading, body string) bool {
	lacksGet := bareView().MatchString(heading) && !getMethod().MatchString(body)
	return !notForGet().MatchString(heading) && !onlyRedirects(body) && !lacksGet && !needsQuery().MatchString(body)
}
