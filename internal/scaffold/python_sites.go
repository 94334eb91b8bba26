package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

var (
	pythonApp      = lazyre.New(`(?m)^([ \t]*)(\w+)(?:\s*:\s*\w+)?\s*=\s*(?:\w+\.)?(Flask|FastAPI)\(`)
	pythonRouter   = lazyre.New(`(?m)^(\w+)\s*=\s*(?:\w+\.)?(?:Blueprint|APIRouter)\(`)
	pythonInclude  = lazyre.New(`\b(\w+)\.(?:register_blueprint|include_router)\(\s*(?:(\w+)\.)?(\w+)`)
	pythonPrefix   = lazyre.New(`\b(?:url_)?prefix\s*=\s*(?:["']([^"']*)["']|([^,\s]+))`)
	pythonRoute    = lazyre.New(`(?m)^[ \t]*@(\w+)\.(?:route|get)\(\s*["']([^"']*)["']`)
	pythonDef      = lazyre.New(`\bdef \w+\(`)
	pythonRedirect = lazyre.New(`return \w*[Rr]edirect\w*\(`)
	otherMethods   = lazyre.New(`methods\s*=\s*[\[(]([^\])]*)`)
	// A parameter that has no default, and is not the request.
	wantsValue = lazyre.New(`(?:^|,)\s*(?:\w+)\s*(?::\s*(?:str|int|float|bool)\s*)?(?:,|$)`)
	blockEnd   = lazyre.New(`\n[ \t]*@|\n\n\n`)
)

// pythonFramework is the module that a project serves with, and how to add its site.
type pythonFramework struct {
	module string
	add    func(pythonProject, *project)
}

func (y pythonProject) framework() pythonFramework {
	if strings.Contains(y.text("manage.py"), "DJANGO_SETTINGS_MODULE") {
		return pythonFramework{"django", pythonProject.addDjango}
	}
	sources := slices.DeleteFunc(shallowest(y.glob("**/*.py")), func(file string) bool {
		return isSample(parent(file)) || matchesAny(pythonTestFiles, file) || path.Base(file) == "conftest.py"
	})
	file := y.firstWith(pythonApp(), sources)
	if file == "" {
		return pythonFramework{}
	}
	m := pythonApp().FindStringSubmatch(y.text(file))
	app := pythonName{file, m[2]}
	return pythonFramework{strings.ToLower(m[3]), func(y pythonProject, p *project) { y.addApp(p, m[3], app, m[1] != "") }}
}

func (y pythonProject) addApp(p *project, framework string, app pythonName, inFactory bool) {
	module := strings.TrimSuffix(strings.TrimSuffix(app.file, ".py"), "/__init__")
	s := &site{name: strings.ToLower(framework), routes: y.appRoutes(app, route{}, framework == "Flask", 0)}
	switch {
	case framework == "Flask":
		// The reloader serves old code for a moment after an edit.
		s.run = y.python + " -m flask --app " + shell.Quote(module) + " --debug run -p $PORT --no-reload"
		p.generated = append(p.generated, "/instance/")
	case inFactory:
		p.note("%s makes its app in a function; add a [[servers]] table that runs uvicorn with --factory", app.file)
		return
	default:
		module, inSrc := strings.CutPrefix(module, "src/")
		s.run = y.python + " -m uvicorn " + shell.Quote(strings.ReplaceAll(module, "/", ".")+":"+app.name) + " --port $PORT"
		if inSrc {
			s.run += " --app-dir src"
		}
	}
	p.label, p.site = framework, s
}

// appRoutes reads the decorators of an app, a blueprint or a router, and of those that it includes.
func (y pythonProject) appRoutes(router pythonName, base route, isFlask bool, depth int) []route {
	text := withoutComments(y.text(router.file), "#")
	routes := decoratedRoutes(text, router.name, base, isFlask)
	for _, file := range y.glob(prefixed(parent(router.file), "/", "{routes,views}.py")) {
		if file != router.file && !pythonRouter().MatchString(y.text(file)) { // it imports the router
			routes = append(routes, decoratedRoutes(withoutComments(y.text(file), "#"), router.name, base, isFlask)...)
		}
	}
	for _, at := range pythonInclude().FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] != router.name || depth >= maxNesting {
			continue
		}
		inner := y.resolve(router.file, text[max(at[4], 0):max(at[5], 0)], text[at[6]:at[7]])
		given, own := arguments(text[at[1]:]), y.routerArguments(inner)
		under := base.below(prefixIn(given), guard().MatchString(afterWord(given+own, "dependencies")))
		if !isFlask || prefixIn(given) == "" { // in Flask the given prefix replaces the blueprint's own
			under = under.below(prefixIn(own), false)
		}
		routes = append(routes, y.appRoutes(inner, under, isFlask, depth+1)...)
	}
	return routes
}

func (y pythonProject) routerArguments(router pythonName) string {
	text := y.text(router.file)
	for _, at := range pythonRouter().FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] == router.name {
			return arguments(text[at[1]:])
		}
	}
	return "prefix=unknown"
}

func prefixIn(args string) string {
	m := pythonPrefix().FindStringSubmatch(args)
	switch {
	case m == nil:
		return ""
	case m[2] != "":
		return unknowable
	default:
		return m[1]
	}
}

func decoratedRoutes(text, router string, base route, isFlask bool) []route {
	var routes []route
	for _, at := range pythonRoute().FindAllStringSubmatchIndex(text, -1) {
		rest := text[at[1]:]
		def := pythonDef().FindStringIndex(rest)
		if text[at[2]:at[3]] != router || def == nil {
			continue
		}
		methods, params := otherMethods().FindStringSubmatch(arguments(rest)), arguments(rest[def[1]:])
		body := before(blockEnd(), rest[def[1]:])
		if methods != nil && !strings.Contains(strings.ToUpper(methods[1]), "GET") || !isFlask && wantsValue().MatchString(params) ||
			strings.Contains(body, "request.args[") || onlyRedirects(body) {
			continue
		}
		guarded := guard().MatchString(rest[len(arguments(rest)):def[0]] + afterWord(arguments(rest), "dependencies") + params)
		if path := text[at[4]:at[5]]; path == "" {
			routes = append(routes, base.below("", guarded))
		} else {
			routes = append(routes, base.then(path, guarded))
		}
	}
	return routes
}

func onlyRedirects(body string) bool {
	return strings.Contains(body, "return ") && strings.Count(body, "return ") == len(pythonRedirect().FindAllString(body, -1))
}
