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

var (
	viteOpens      = lazyre.New(`--open\b|\bopen:\s*(?:true|["'])`)
	otherDevServer = lazyre.New(`\b(?:(?:astro|nuxt|nuxi|remix|react-router|vinxi|vite) (?:vite:)?dev|ng serve|nest start|gatsby develop|webpack(?: serve|-dev-server)|vue-cli-service serve)\b`)

	expressApp       = lazyre.New(`\b(\w+)(?:\s*:\s*[\w.]+)?\s*=\s*(?:express|[Ff]astify|require\(["'](?:express|fastify)["']\))\(`)
	expressListens   = lazyre.New(`\.listen\(`)
	expressPort      = lazyre.New(`process\.env(?:\.PORT\b|\[["']PORT["']\])|\bPORT\b[^}\n]*\}\s*=\s*process\.env`)
	expressFixedPort = lazyre.New(`(?i)\.listen\(\s*(\d{2,5})\b|\bport\s*[=:]\s*(\d{4,5})\b`)
	startsFrontEnd   = lazyre.New(`(?:^|\s)(?:vite|next|react-scripts|ng|nuxt|astro)(?:$| [^b])|\b(?:concurrently|run-p|npm-run-all)\b.*(?:client|front|web|vite)`)
	servesFrontEnd   = lazyre.New(`["'](?:vite|vite-express|next|@react-router/express|@angular/ssr[\w/]*)["']`)
	runsBuildOutput  = lazyre.New(`\b(?:dist|build|out)/`)
)

const (
	loopbackFlags = "--host 127.0.0.1 --port $PORT"
	vitePort      = "5173"
)

var nodeCode = []string{"**/*." + source.JSExtensions, "**/*.{vue,svelte,astro}", "{,src/}proxy.conf*.json", "bin/www"}

// frontEnds has each framework's dev server, and the port that it takes by default.
var frontEnds = map[string]struct{ tool, port string }{
	"Next.js": {"next", "3000"}, "SvelteKit": {"vite", vitePort}, "Nuxt": {"nuxt", "3000"}, "Astro": {"astro", "4321"},
	"React Router": {"react-router", vitePort}, "Angular": {"ng", "4200"}, "Vite": {"vite", vitePort}, "Create React App": {"react-scripts", "3000"},
}

func (n nodePackage) addSite(p *project) {
	n.addFrontEnd(p)
	hasAPI := n.manifest.Get("dependencies.express").Exists() || n.manifest.Get("dependencies.fastify").Exists()
	switch {
	case p.site != nil:
		framework := frontEnds[p.label]
		p.site.role, p.site.defaultPort, p.site.script = frontEnd, framework.port, n.scripts[n.devScript(framework.tool)]
		if proxy := n.manifest.Get("proxy"); proxy.Exists() {
			p.site.script += "\n\"proxy\": " + proxy.Raw
		}
		if hasAPI {
			n.addCompanion(p)
		}
	case n.dependsOn("@nestjs/core") && n.Has("src/main.ts") && strings.HasPrefix(n.scripts["start"], "nest start"):
		p.label, p.site = "NestJS", n.nodeServer(p, "nest", "src/main.ts", n.scriptCommand("start", ""))
		p.generated = append(p.generated, "/dist/")
	case hasAPI:
		n.addExpress(p)
	case otherDevServer().MatchString(n.scripts["dev"] + " " + n.scripts["start"]):
		p.addNote("its dev server is not one that init knows; to check its pages, add [[servers]] and [[dom]] tables")
	}
}

// addCompanion drafts an API in the package of a front end. One that serves the front end itself is left out.
func (n nodePackage) addCompanion(p *project) {
	var other project
	entry := n.addExpress(&other)
	if other.site == nil || servesFrontEnd().MatchString(n.Text(entry)) {
		return
	}
	if public, private := routes.Select(other.site.routes); len(private) == 0 && !slices.ContainsFunc(public, func(path string) bool { return path != "/" }) {
		return
	}
	p.companion, p.site.notCode = &other, []string{escapeGlob(entry)}
	if dir := source.Parent(entry); dir != "" && dir != "src" {
		p.site.notCode = []string{escapeGlob(dir) + "/**"}
	}
	other.site.notCode = append([]string{"**/*.{jsx,tsx,vue,svelte}"}, devServerConfigs...)
}

func (n nodePackage) addFrontEnd(p *project) {
	switch {
	case n.dependsOn("next") && n.Has("{,src/}{app,pages}/**"):
		n.addNext(p)
	case n.dependsOn("@sveltejs/kit") && n.Has("src/routes/**"):
		p.label, p.site = "SvelteKit", n.viteSite("", routes.SvelteKit(n.Folder))
		p.generated = append(p.generated, "/.svelte-kit/")
	case n.dependsOn("nuxt") && n.Has("nuxt.config.*"):
		p.label, p.site = "Nuxt", &site{name: "nuxt", run: n.devCommand("nuxt dev", loopbackFlags), pages: routes.Nuxt(n.Folder), slowStart: true}
		p.site.env = map[string]string{"NUXT_IGNORE_LOCK": "1"} // to run beside the developer's server (nuxt/cli#1265)
		p.generated = append(p.generated, "/.nuxt/")
	case n.dependsOn("astro") && n.Has("src/pages/**"):
		base, flag := routes.ViteBase(n.Folder, "astro.config.*", n.scripts[n.devScript("astro dev")])
		p.label, p.site = "Astro", &site{name: "astro", run: n.devCommand("astro dev", loopbackFlags+" --ignore-lock"+flag), pages: routes.Astro(n.Folder, base)}
		p.generated = append(p.generated, "/.astro/")
	case n.dependsOn("@react-router/dev") && n.Has("app/routes.{js,ts}"):
		p.label, p.site = "React Router", &site{name: "web", run: n.devCommand("react-router dev", loopbackFlags), pages: routes.ReactRouter(n.Folder)}
		p.generated = append(p.generated, "/.react-router/")
	case n.dependsOn("@angular/cli") && n.Has("src/index.html"):
		p.label, p.site = "Angular", &site{name: "web", run: n.devCommand("ng serve", loopbackFlags), pages: routes.Home(), slowStart: true}
		p.generated = append(p.generated, "/.angular/")
	case n.dependsOn("vite") && n.Has("index.html"):
		base, flag := routes.ViteBase(n.Folder, "vite.config.*", n.scripts[n.devScript("vite")])
		p.label, p.site = "Vite", n.viteSite(flag, routes.SinglePageApp(n.Folder, base))
	case n.dependsOn("react-scripts"):
		p.label = "Create React App"
		p.site = &site{name: "web", run: n.devCommand("react-scripts start", ""), pages: routes.SinglePageApp(n.Folder, routes.Route{}), slowStart: true}
		p.site.env = map[string]string{"BROWSER": "none", "HOST": "127.0.0.1"}
	}
}

// devCommand prefers a script whose last command is the tool, to keep the project's flags and setup
// steps. Through any other script, args would not reach the tool.
func (n nodePackage) devCommand(tool, args string) string {
	if name := n.devScript(tool); name != "" {
		return n.scriptCommand(name, args)
	}
	return strings.TrimSpace(n.toolCommand(tool) + " " + args)
}

func (n nodePackage) devScript(tool string) string {
	for _, name := range []string{"dev", "start", "serve"} {
		steps := strings.Split(n.scripts[name], "&&")
		words := slices.DeleteFunc(strings.Fields(steps[len(steps)-1]), func(word string) bool {
			return word == "cross-env" || word[0] != '-' && strings.Contains(word, "=")
		})
		last := strings.Join(words, " ") + " "
		if strings.HasPrefix(last, tool+" ") && !strings.ContainsAny(last, ";&|") && !slices.Contains(words, "preview") && !slices.Contains(words, "build") {
			return name
		}
	}
	return ""
}

func (n nodePackage) viteSite(baseFlag string, pages []routes.Route) *site {
	args := loopbackFlags + " --strictPort" + baseFlag
	if n.viteLocksProject() {
		args += " --bypass-lock"
	}
	settings := source.StripComments(n.Texts("vite.config.*"), "//")
	s := &site{name: "vite", run: n.devCommand("vite", args), pages: pages}
	if viteOpens().MatchString(settings + n.scripts["dev"] + n.scripts["start"]) {
		s.env = map[string]string{"BROWSER": "none"}
	}
	return s
}

// viteLocksProject reports whether Vite allows one dev server per project. Older versions reject --bypass-lock.
func (n nodePackage) viteLocksProject() bool {
	return n.versionAtLeast("vite", 8, 4)
}

func (n nodePackage) addNext(p *project) {
	// Without -H, next dev listens on every interface.
	p.label, p.site = "Next.js", &site{name: "next", run: n.devCommand("next dev", "-H 127.0.0.1 -p $PORT"), slowStart: true}
	p.site.routes, p.site.pages = routes.Next(n.Folder)
	p.generated = append(p.generated, "/.next/", "next-env.d.ts")
	if n.versionAtLeast("next", 16, 2) && !strings.Contains(n.Text("AGENTS.md"), "nextjs-agent-rules") {
		p.toolEdited = append(p.toolEdited, "AGENTS.md", "CLAUDE.md") // next dev edits them when an agent starts it
	}
}

func (n nodePackage) serverSources() []string {
	return slices.DeleteFunc(source.SortByDepth(n.Glob("**/*."+source.JSExtensions, "bin/www")), func(file string) bool {
		return source.IsSample(source.Parent(file)) || source.MatchesAny(source.JSTestFiles, file)
	})
}

// addExpress returns the file that listens.
func (n nodePackage) addExpress(p *project) (entry string) {
	sources := n.serverSources()
	app, entry := n.FirstContaining(expressApp(), sources), n.FirstContaining(expressListens(), sources)
	if app == "" || entry == "" {
		return ""
	}
	if p.label = "Express"; !n.dependsOn("express") {
		p.label = "Fastify"
	}
	if p.site = n.nodeServer(p, strings.ToLower(p.label), entry, n.expressCommand(entry)); p.site != nil {
		p.site.routes = routes.Express(n.Folder, app, source.FirstGroup(expressApp(), n.Text(app)))
	}
	return entry
}

// nodeServer drafts a server that reads PORT or has a fixed port. For any other it adds a note and returns nil.
func (n nodePackage) nodeServer(p *project, name, entry, run string) *site {
	s := &site{name: name, run: run}
	readsPort := n.FirstContaining(expressPort(), n.serverSources()) != ""
	if !readsPort {
		s.fixedPort = source.FirstGroup(expressFixedPort(), n.Text(entry))
	}
	if run == "" || !readsPort && s.fixedPort == "" {
		p.addNote("how to start %s on a given port could not be told; add a [[servers]] table", entry)
		return nil
	}
	return s
}

func (n nodePackage) expressCommand(entry string) string {
	startsOnlyAPI := func(name string) bool { return n.scripts[name] != "" && !startsFrontEnd().MatchString(n.scripts[name]) }
	for _, name := range []string{"start", "dev", "server", "dev:server", "server:dev", "start:server", "dev:api", "api", "dev:backend", "backend"} {
		if startsOnlyAPI(name) && (name == "dev" || !runsBuildOutput().MatchString(n.scripts[name])) {
			return n.scriptCommand(name, "")
		}
	}
	switch {
	case startsOnlyAPI("start") && n.scripts["build"] != "":
		return n.scriptCommand("build", "") + " && " + n.scriptCommand("start", "")
	case !strings.Contains(path.Ext(entry), "ts"):
		return "node " + shell.Quote(entry)
	default:
		return ""
	}
}
