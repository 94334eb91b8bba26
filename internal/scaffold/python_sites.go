package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

var (
	pythonApp       = lazyre.New(`(?m)^([ \t]*)(\w+)(?:\s*:\s*\w+)?\s*=\s*(?:\w+\.)?(Flask|FastAPI)\(`)
	pythonRouter    = lazyre.New(`(?m)^(\w+)\s*=\s*(?:\w+\.)?(?:Blueprint|APIRouter)\(`)
	pythonInclude   = lazyre.New(`\b(\w+)\.(?:register_blueprint|include_router)\(\s*(?:(\w+)\.)?(\w+)`)
	pythonPrefix    = lazyre.New(`\b(?:url_)?prefix\s*=\s*(?:["']([^"']*)["']|([^,\s]+))`)
	pythonRoute     = lazyre.New(`(?m)^[ \t]*@(\w+)\.(?:route|get)\(\s*["']([^"']*)["']`)
	pythonDef       = lazyre.New(`\bdef \w+\(`)
	pythonRedirect  = lazyre.New(`return \w*[Rr]edirect\w*\(`)
	methodsArgument = lazyre.New(`methods\s*=\s*[\[(]([^\])]*)`)
	// requiredParam matches a FastAPI parameter that has no default and is not the request.
	requiredParam = lazyre.New(`(?:^|,)\s*(?:\w+)\s*(?::\s*(?:str|int|float|bool)\s*)?(?:,|$)`)
	blockEnd      = lazyre.New(`\n[ \t]*@|\n\n\n`)
)

// pythonFramework is a web framework's module, and the function that adds its site.
type pythonFramework struct {
	module string
	add    func(pythonProject, *project)
}

func (y pythonProject) framework() pythonFramework {
	if strings.Contains(y.Text("manage.py"), "DJANGO_SETTINGS_MODULE") {
		return pythonFramework{"django", pythonProject.addDjango}
	}
	sources := slices.DeleteFunc(SortByDepth(y.Glob("**/*.py")), func(file string) bool {
		return IsSample(Parent(file)) || MatchesAny(pythonTestFiles, file) || path.Base(file) == "conftest.py"
	})
	file := y.FirstContaining(pythonApp(), sources)
	if file == "" {
		return pythonFramework{}
	}
	m := pythonApp().FindStringSubmatch(y.Text(file))
	app := pythonName{file, m[2]}
	return pythonFramework{strings.ToLower(m[3]), func(y pythonProject, p *project) { y.addApp(p, m[3], app, m[1] != "") }}
}

func (y pythonProject) addApp(p *project, framework string, app pythonName, inFactory bool) {
	module := strings.TrimSuffix(strings.TrimSuffix(app.file, ".py"), "/__init__")
	s := &site{name: strings.ToLower(framework), routes: y.decoratorRoutes(app, Route{}, framework == "Flask", 0)}
	switch {
	case framework == "Flask":
		// Flask's reloader serves old code for a moment after an edit.
		s.run = y.python + " -m flask --app " + shell.Quote(module) + " --debug run -p $PORT --no-reload"
		p.generated = append(p.generated, "/instance/")
	case inFactory:
		p.addNote("%s makes its app in a function; add a [[servers]] table that runs uvicorn with --factory", app.file)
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

// decoratorRoutes reads the routes of an app, blueprint or router, and of those that it includes.
func (y pythonProject) decoratorRoutes(router pythonName, base Route, isFlask bool, depth int) []Route {
	text := StripComments(y.Text(router.file), "#")
	routes := decoratorsIn(text, router.name, base, isFlask)
	for _, file := range y.Glob(prefixed(Parent(router.file), "/", "{routes,views}.py")) {
		if file != router.file && !pythonRouter().MatchString(y.Text(file)) { // the file imports the router
			routes = append(routes, decoratorsIn(StripComments(y.Text(file), "#"), router.name, base, isFlask)...)
		}
	}
	for _, at := range pythonInclude().FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] != router.name || depth >= maxNesting {
			continue
		}
		inner := y.resolve(router.file, text[max(at[4], 0):max(at[5], 0)], text[at[6]:at[7]])
		given, own := callArguments(text[at[1]:]), y.routerArguments(inner)
		under := base.join(prefixIn(given), authCheck().MatchString(afterWord(given+own, "dependencies")))
		if !isFlask || prefixIn(given) == "" { // in Flask the given prefix replaces the blueprint's own
			under = under.join(prefixIn(own), false)
		}
		routes = append(routes, y.decoratorRoutes(inner, under, isFlask, depth+1)...)
	}
	return routes
}

func (y pythonProject) routerArguments(router pythonName) string {
	text := y.Text(router.file)
	for _, at := range pythonRouter().FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] == router.name {
			return callArguments(text[at[1]:])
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
		return dynamicPart
	default:
		return m[1]
	}
}

func decoratorsIn(text, router string, base Route, isFlask bool) []Route {
	var routes []Route
	for _, at := range pythonRoute().FindAllStringSubmatchIndex(text, -1) {
		rest := text[at[1]:]
		def := pythonDef().FindStringIndex(rest)
		if text[at[2]:at[3]] != router || def == nil {
			continue
		}
		methods, params := methodsArgument().FindStringSubmatch(callArguments(rest)), callArguments(rest[def[1]:])
		body := before(blockEnd(), rest[def[1]:])
		if methods != nil && !strings.Contains(strings.ToUpper(methods[1]), "GET") || !isFlask && requiredParam().MatchString(params) ||
			strings.Contains(body, "request.args[") || onlyRedirects(body) {
			continue
		}
		needsLogin := authCheck().MatchString(rest[len(callArguments(rest)):def[0]] + afterWord(callArguments(rest), "dependencies") + params)
		if path := text[at[4]:at[5]]; path == "" {
			routes = append(routes, base.join("", needsLogin))
		} else {
			routes = append(routes, base.joinKeepingSlash(path, needsLogin))
		}
	}
	return routes
}

func onlyRedirects(body string) bool {
	return strings.Contains(body, "return ") && strings.Count(body, "return ") == len(pythonRedirect().FindAllString(body, -1))
}
