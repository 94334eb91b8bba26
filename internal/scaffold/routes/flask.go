package routes

import (
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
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

// FlaskOrFastAPI reads the routes of the app that the file keeps in the named variable.
func FlaskOrFastAPI(f *source.Folder, file, app string, isFlask bool) []Route {
	return decoratorRoutes(f, symbol{file, app}, Route{}, isFlask, 0)
}

// decoratorRoutes reads the routes of an app, blueprint or router, and of those that it includes.
func decoratorRoutes(f *source.Folder, router symbol, base Route, isFlask bool, depth int) []Route {
	text := source.StripComments(f.Text(router.file), "#")
	routes := decoratorsIn(text, router.name, base, isFlask)
	for _, file := range f.Glob(path.Join(source.Parent(router.file), "{routes,views}.py")) {
		if file != router.file && !pythonRouter().MatchString(f.Text(file)) { // the file imports the router
			routes = append(routes, decoratorsIn(source.StripComments(f.Text(file), "#"), router.name, base, isFlask)...)
		}
	}
	for _, at := range pythonInclude().FindAllStringSubmatchIndex(text, -1) {
		if text[at[2]:at[3]] != router.name || depth >= maxNesting {
			continue
		}
		inner := resolve(f, router.file, text[max(at[4], 0):max(at[5], 0)], text[at[6]:at[7]])
		given, own := callArguments(text[at[1]:]), routerArguments(f, inner)
		under := base.join(prefixIn(given), authCheck().MatchString(afterWord(given+own, "dependencies")))
		if !isFlask || prefixIn(given) == "" { // in Flask the given prefix replaces the blueprint's own
			under = under.join(prefixIn(own), false)
		}
		routes = append(routes, decoratorRoutes(f, inner, under, isFlask, depth+1)...)
	}
	return routes
}

func routerArguments(f *source.Folder, router symbol) string {
	text := f.Text(router.file)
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
