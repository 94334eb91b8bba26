package routes

import (
	"cmp"
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
	djangoSettings   = lazyre.New(`DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)`)
	djangoURLConf    = lazyre.New(`ROOT_URLCONF\s*=\s*["']([\w.]+)`)
	djangoPath       = lazyre.New(`\b(path|re_path|url)\(\s*r?["']([^"']*)["']\s*,\s*`)
	djangoInclude    = lazyre.New(`^include\(\s*\(?\s*["']([\w.]+)["']`)
	djangoView       = lazyre.New(`^(?:\w+\.)*?(?:(\w+)\.)?(\w+?)(?:\.as_view\(|\s*,|\s*$)`) // module and name, as in views.index
	docstring        = lazyre.New(`(?s)""".*?"""`)
	pythonDefinition = lazyre.New(`(?m)^((?:@.*\n)*)(?:async )?(?:def|class) (\w+)\b(.*)((?:\n+[ \t)].*)*)`) // decorators, name, signature, body
	rejectsGet       = lazyre.New(`RedirectView|require_POST|(?:require_http_methods|api_view)\(\[(?:["'](?:POST|PUT|PATCH|DELETE)["'],? ?)+\]|\bCreateAPIView`)
	// These base classes handle only the HTTP methods that the subclass defines.
	bareView   = lazyre.New(`\((?:\w+RequiredMixin, *)*(?:\w+\.)*(?:Generic)?(?:API)?View\):`)
	getMethod  = lazyre.New(`\bdef (?:get|dispatch)\(|\bget *=`)
	needsQuery = lazyre.New(`(?m)^ {4}\w+ = request\.GET\[`)
)

// DjangoSettings returns the text of the settings that manage.py names.
func DjangoSettings(f *source.Folder) string {
	module := moduleFile(f, "", source.FirstGroup(djangoSettings(), f.Text("manage.py")))
	if strings.Contains(path.Base(source.Parent(module)), "settings") {
		return f.Text(module) + f.Texts(source.Parent(module)+"/*.py")
	}
	return f.Text(module)
}

// Django reads the URLconf that the settings name. While the admin site is the only
// URL, Django serves a welcome page, and the routes include that.
func Django(f *source.Folder, settings string) (routes []Route, hasWelcomePage bool) {
	urls := moduleFile(f, "", source.FirstGroup(djangoURLConf(), settings))
	routes = djangoRoutes(f, urls, Route{"/", strings.Contains(settings, "LoginRequiredMiddleware")}, 0)
	if text := pythonCode(f, urls); strings.Contains(text, "admin.site.urls") && len(djangoPath().FindAllString(text, 2)) == 1 {
		return append(routes, Route{path: "/"}), true
	}
	return routes, false
}

func pythonCode(f *source.Folder, file string) string {
	return source.StripComments(docstring().ReplaceAllString(f.Text(file), ""), "#")
}

func djangoRoutes(f *source.Folder, file string, base Route, depth int) []Route {
	var routes []Route
	text := pythonCode(f, file)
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
		switch included := source.FirstGroup(djangoInclude(), args); {
		case strings.HasPrefix(args, "admin.site.urls"):
			routes = append(routes, Route{path: here.path + "login/"})
		case included != "":
			routes = append(routes, djangoRoutes(f, moduleFile(f, file, included), here, depth+1)...)
		case strings.HasPrefix(args, "include("):
		default:
			call, _, _ := strings.Cut(args, "name=")
			heading, body := findView(f, file, args)
			if view := call + heading; answersGet(view, body) {
				here.needsLogin = here.needsLogin || authCheck().MatchString(strings.TrimPrefix(view, "auth_views.Login"))
				routes = append(routes, here)
			}
		}
	}
	return routes
}

// findView finds the view named at the start of args. The heading is its decorators and base classes.
func findView(f *source.Folder, file, args string) (heading, body string) {
	m := djangoView().FindStringSubmatch(args)
	if m == nil {
		return "", ""
	}
	view := resolve(f, file, m[1], m[2])
	for _, d := range pythonDefinition().FindAllStringSubmatch(f.Text(cmp.Or(view.file, file)), -1) {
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
