package scaffold

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

var (
	expressApp       = lazyre.New(`\b(\w+)(?:\s*:\s*[\w.]+)?\s*=\s*(?:express|[Ff]astify|require\(["'](?:express|fastify)["']\))\(`)
	expressListens   = lazyre.New(`\.listen\(`)
	expressPort      = lazyre.New(`process\.env(?:\.PORT\b|\[["']PORT["']\])|\bPORT\b[^}\n]*\}\s*=\s*process\.env`)
	expressFixedPort = lazyre.New(`(?i)\.listen\(\s*(\d{2,5})\b|\bport\s*[=:]\s*(\d{4,5})\b`)
	expressCall      = lazyre.New("\\b(\\w+)\\s*\\.(get|use|route)\\(\\s*(?:[\"'`](/[^\"'`]*)[\"'`])?")
	expressImport    = lazyre.New(`\b(\w+)\s*\}?\s*(?:=\s*require\(|from\s+)["'](\.[^"']*)["']`)
	inlineRequire    = lazyre.New(`require\(["'](\.[^"']*)["']\)`)
	inlineHandler    = lazyre.New(`=>|\bfunction\b`)
	expressNewRouter = lazyre.New(`\b(\w+)(?:\s*:\s*[\w.]+)?\s*=\s*(?:new )?(?:express\.|require\(["']express["']\)\.)?Router\(`)
	statementEnd     = lazyre.New(`;|\n\s*\n|\n\w|=>|\bfunction\b`)
	runsBuildOutput  = lazyre.New(`\b(?:dist|build|out)/`)
)

func (n nodePackage) addExpress(p *project) {
	sources := slices.DeleteFunc(SortByDepth(n.Glob("**/*."+JSExtensions, "bin/www")), func(file string) bool {
		return IsSample(Parent(file)) || MatchesAny(JSTestFiles, file)
	})
	app, entry := n.FirstContaining(expressApp(), sources), n.FirstContaining(expressListens(), sources)
	if app == "" || entry == "" {
		return
	}
	s := &site{name: "express", run: n.expressCommand(entry)}
	if p.label = "Express"; !n.dependsOn("express") {
		p.label, s.name = "Fastify", "fastify"
	}
	if n.FirstContaining(expressPort(), sources) == "" {
		s.fixedPort = FirstGroup(expressFixedPort(), n.Text(entry))
		if s.fixedPort == "" {
			s.run = ""
		}
	}
	if s.run == "" {
		p.addNote("how to start %s on a given port could not be told; add a [[servers]] table", entry)
		return
	}
	s.routes = n.expressRoutes(app, FirstGroup(expressApp(), n.Text(app)), Route{}, 0)
	p.site = s
}

func (n nodePackage) expressCommand(entry string) string {
	start := n.scripts["start"]
	switch {
	case start != "" && !runsBuildOutput().MatchString(start):
		return n.scriptCommand("start", "")
	case n.scripts["dev"] != "":
		return n.scriptCommand("dev", "")
	case start != "" && n.scripts["build"] != "":
		return n.scriptCommand("build", "") + " && " + n.scriptCommand("start", "")
	case !strings.Contains(path.Ext(entry), "ts"):
		return "node " + shell.Quote(entry)
	default:
		return ""
	}
}

// expressRoutes reads the routes of one router variable in a file, and of the routers mounted on it.
func (n nodePackage) expressRoutes(file, router string, base Route, depth int) []Route {
	if depth > maxNesting {
		return nil
	}
	var routes []Route
	text := StripComments(n.Text(file), "//", "/*", "*")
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
			mounted := n.mountedRouter(file, text, args)
			if mounted.file == "" && literal == "" {
				base.needsLogin = base.needsLogin || needsLogin && !strings.Contains(args, ".")
			} else if mounted.file != "" {
				middleware := args[:max(strings.LastIndex(args, ","), 0)]
				routes = append(routes, n.expressRoutes(mounted.file, mounted.name, base.join(literal, authCheck().MatchString(middleware)), depth+1)...)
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

// expressRouter is a variable that holds a router.
type expressRouter struct{ file, name string }

// mountedRouter finds the router passed as the last argument of use().
func (n nodePackage) mountedRouter(file, text, args string) expressRouter {
	name := strings.TrimSpace(args[strings.LastIndex(args, ",")+1:])
	module := FirstGroup(inlineRequire(), name)
	for _, m := range expressImport().FindAllStringSubmatch(text, -1) {
		if m[1] == name {
			module = cmp.Or(module, m[2])
		}
	}
	if module == "" {
		if slices.ContainsFunc(expressNewRouter().FindAllStringSubmatch(text, -1), func(m []string) bool { return m[1] == name }) {
			return expressRouter{file, name}
		}
		return expressRouter{}
	}
	module = strings.TrimSuffix(path.Join(Parent(file), module), ".js")
	for _, ending := range []string{"", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"} {
		if n.HasFile(module + ending) {
			if router := FirstGroup(expressNewRouter(), n.Text(module+ending)); router != "" {
				return expressRouter{module + ending, router}
			}
		}
	}
	return expressRouter{}
}
