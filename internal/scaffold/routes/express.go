package routes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
	expressCall      = lazyre.New("\\b(\\w+)\\s*\\.(get|use|route)\\(\\s*(?:[\"'`](/[^\"'`]*)[\"'`])?")
	expressImport    = lazyre.New(`\b(\w+)\s*\}?\s*(?:=\s*require\(|from\s+)["'](\.[^"']*)["']`)
	inlineRequire    = lazyre.New(`require\(["'](\.[^"']*)["']\)`)
	inlineHandler    = lazyre.New(`=>|\bfunction\b`)
	expressNewRouter = lazyre.New(`\b(\w+)(?:\s*:\s*[\w.]+)?\s*=\s*(?:new )?(?:express\.|require\(["']express["']\)\.)?Router\(`)
	statementEnd     = lazyre.New(`;|\n\s*\n|\n\w|=>|\bfunction\b`)
)

// Express reads the routes of the Express or Fastify app that the file keeps in the named variable.
func Express(f *source.Folder, file, app string) []Route {
	return expressRoutes(f, file, app, Route{}, 0)
}

// expressRoutes reads the routes of one router variable in a file, and of the routers mounted on it.
func expressRoutes(f *source.Folder, file, router string, base Route, depth int) []Route {
	if depth > maxNesting {
		return nil
	}
	var routes []Route
	text := source.StripComments(f.Text(file), "//", "/*", "*")
	for _, at := range expressCall().FindAllStringSubmatchIndex(text, -1) {
		on, method, rest := text[at[2]:at[3]], text[at[4]:at[5]], text[at[1]:]
		literal := text[max(at[6], 0):max(at[7], 0)]
		if on != router {
			continue
		}
		args := callArguments(rest)
		needsLogin := authCheck().MatchString(before(inlineHandler(), args))
		switch {
		case method == "use":
			mounted := mountedRouter(f, file, text, args)
			if mounted.file == "" && literal == "" {
				base.needsLogin = base.needsLogin || needsLogin && !strings.Contains(args, ".")
			} else if mounted.file != "" {
				middleware := args[:max(strings.LastIndex(args, ","), 0)]
				routes = append(routes, expressRoutes(f, mounted.file, mounted.name, base.join(literal, authCheck().MatchString(middleware)), depth+1)...)
			}
		case literal == "":
		case method == "get" && strings.HasPrefix(strings.TrimSpace(args), ",") && !strings.Contains(args, ".redirect("):
			routes = append(routes, base.join(literal, needsLogin))
		case method == "route" && strings.Contains(before(statementEnd(), rest), ".get("):
			routes = append(routes, base.join(literal, authCheck().MatchString(before(statementEnd(), rest))))
		}
	}
	return routes
}

// mountedRouter finds the router passed as the last argument of use().
func mountedRouter(f *source.Folder, file, text, args string) symbol {
	name := strings.TrimSpace(args[strings.LastIndex(args, ",")+1:])
	module := source.FirstGroup(inlineRequire(), name)
	for _, m := range expressImport().FindAllStringSubmatch(text, -1) {
		if m[1] == name {
			module = cmp.Or(module, m[2])
		}
	}
	if module == "" {
		if slices.ContainsFunc(expressNewRouter().FindAllStringSubmatch(text, -1), func(m []string) bool { return m[1] == name }) {
			return symbol{file, name}
		}
		return symbol{}
	}
	module = strings.TrimSuffix(path.Join(source.Parent(file), module), ".js")
	for _, ending := range []string{"", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"} {
		if f.HasFile(module + ending) {
			if router := source.FirstGroup(expressNewRouter(), f.Text(module+ending)); router != "" {
				return symbol{module + ending, router}
			}
		}
	}
	return symbol{}
}
