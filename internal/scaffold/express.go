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
	expressApp     = lazyre.New(`\b(\w+)(?:\s*:\s*[\w.]+)?\s*=\s*(?:express|[Ff]astify|require\(["'](?:express|fastify)["']\))\(`)
	expressListens = lazyre.New(`\.listen\(`)
	expressPort    = lazyre.New(`process\.env(?:\.PORT\b|\[["']PORT["']\])|\bPORT\b[^}\n]*\}\s*=\s*process\.env`)
	expressFixed   = lazyre.New(`(?i)\.listen\(\s*(\d{2,5})\b|\bport\s*[=:]\s*(\d{4,5})\b`)
	expressCall    = lazyre.New("\\b(\\w+)\\s*\\.(get|use|route)\\(\\s*(?:[\"'`](/[^\"'`]*)[\"'`])?")
	expressImport  = lazyre.New(`\b(\w+)\s*\}?\s*(?:=\s*require\(|from\s+)["'](\.[^"']*)["']`)
	inlineRequire  = lazyre.New(`require\(["'](\.[^"']*)["']\)`)
	inlineHandler  = lazyre.New(`=>|\bfunction\b`)
	routerMade     = lazyre.New(`\b(\w+)(?:\s*:\s*[\w.]+)?\s*=\s*(?:new )?(?:express\.|require\(["']express["']\)\.)?Router\(`)
	statementEnd   = lazyre.New(`;|\n\s*\n|\n\w|=>|\bfunction\b`)
	runsBuilt      = lazyre.New(`\b(?:dist|build|out)/`)
)

func (n nodePackage) addExpress(p *project) {
	sources := slices.DeleteFunc(shallowest(n.glob("**/*."+sourceEndings, "bin/www")), func(file string) bool {
		return isSample(parent(file)) || matchesAny(nodeTestFiles, file)
	})
	app, entry := n.firstWith(expressApp(), sources), n.firstWith(expressListens(), sources)
	if app == "" || entry == "" {
		return
	}
	s := &site{name: "express", run: n.expressCommand(entry)}
	if p.label = "Express"; !n.dependsOn("express") {
		p.label, s.name = "Fastify", "fastify"
	}
	if n.firstWith(expressPort(), sources) == "" {
		s.port = capture(expressFixed(), n.text(entry))
		if s.port == "" {
			s.run = ""
		}
	}
	if s.run == "" {
		p.note("how to start %s on a given port could not be told; add a [[servers]] table", entry)
		return
	}
	s.routes = n.expressRoutes(app, capture(expressApp(), n.text(app)), route{}, 0)
	p.site = s
}

func (n nodePackage) expressCommand(entry string) string {
	start := n.scripts["start"]
	switch {
	case start != "" && !runsBuilt().MatchString(start):
		return n.script("start", "")
	case n.scripts["dev"] != "":
		return n.script("dev", "")
	case start != "" && n.scripts["build"] != "":
		return n.script("build", "") + " && " + n.script("start", "")
	case !strings.Contains(path.Ext(entry), "ts"):
		return "node " + shell.Quote(entry)
	default:
		return ""
	}
}

// expressRoutes reads the calls on one router of a file.
func (n nodePackage) expressRoutes(file, router string, base route, depth int) []route {
	if depth > maxNesting {
		return nil
	}
	var routes []route
	text := withoutComments(n.text(file), "//", "/*", "*")
	for _, at := range expressCall().FindAllStringSubmatchIndex(text, -1) {
		on, method, rest := text[at[2]:at[3]], text[at[4]:at[5]], text[at[1]:]
		literal := text[max(at[6], 0):max(at[7], 0)]
		if on != router {
			continue
		}
		args := arguments(rest)
		guarded := guard().MatchString(before(inlineHandler(), args))
		switch {
		case method == "use":
			mounted := n.mounted(file, text, args)
			if mounted.file == "" && literal == "" {
				base.guarded = base.guarded || guarded && !strings.Contains(args, ".")
			} else if mounted.file != "" {
				middleware := args[:max(strings.LastIndex(args, ","), 0)]
				routes = append(routes, n.expressRoutes(mounted.file, mounted.name, base.below(literal, guard().MatchString(middleware)), depth+1)...)
			}
		case literal == "":
		case method == "get" && strings.HasPrefix(strings.TrimSpace(args), ",") && !strings.Contains(args, ".redirect("):
			routes = append(routes, base.below(literal, guarded))
		case method == "route" && strings.Contains(before(statementEnd(), rest), ".get("):
			routes = append(routes, base.below(literal, guard().MatchString(before(statementEnd(), rest))))
		}
	}
	return routes
}

// expressRouter is a variable of a file.
type expressRouter struct{ file, name string }

// mounted finds the router that is the last argument of a call of use.
func (n nodePackage) mounted(file, text, args string) expressRouter {
	name := strings.TrimSpace(args[strings.LastIndex(args, ",")+1:])
	module := capture(inlineRequire(), name)
	for _, m := range expressImport().FindAllStringSubmatch(text, -1) {
		if m[1] == name {
			module = cmp.Or(module, m[2])
		}
	}
	if module == "" {
		if slices.ContainsFunc(routerMade().FindAllStringSubmatch(text, -1), func(m []string) bool { return m[1] == name }) {
			return expressRouter{file, name}
		}
		return expressRouter{}
	}
	module = strings.TrimSuffix(path.Join(parent(file), module), ".js")
	for _, ending := range []string{"", ".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"} {
		if n.lists(module + ending) {
			if router := capture(routerMade(), n.text(module+ending)); router != "" {
				return expressRouter{module + ending, router}
			}
		}
	}
	return expressRouter{}
}
