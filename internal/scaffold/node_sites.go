package scaffold

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

var (
	baseFlag = lazyre.New(`--base[= ]["']?([^\s"']+)`)
	// mayOverrideBase matches code that may give the dev server a base other than the literal one.
	mayOverrideBase = lazyre.New(`\?|\bif\b|&&|\|\||\.\.\.|\bbase\b(?s:.*)\bbase\b|\bplugins\b[^\]]*\bbase\b`)
	viteOpens       = lazyre.New(`--open\b|\bopen:\s*(?:true|["'])`)
	otherDevServer  = lazyre.New(`\b(?:(?:astro|nuxt|nuxi|remix|react-router|vinxi|vite) (?:vite:)?dev|ng serve|nest start|gatsby develop|webpack(?: serve|-dev-server)|vue-cli-service serve)\b`)
	jsLoginCheck    = lazyre.New(`\b(?:redirect|permanentRedirect|unauthorized|getServerSession|auth|currentUser)\(`)
	// clientRoute matches the path of a <Route> element or route object, in React Router and Vue Router.
	clientRoute  = lazyre.New(`<Route\b[^>]*?\bpath=\{?["'](/[^"']*)["'](.*)|\bpath:\s*["'](/[^"']*)["'](.*(?:\n[^{}\n]*){0,3}(?:\{.*)?)`)
	clientRouter = lazyre.New(`<Route\b|\bcreate(?:Browser)?Router\(`)
)

const JSExtensions = "{js,jsx,mjs,cjs,ts,tsx,mts,cts}"

func (n nodePackage) addSite(p *project) {
	switch {
	case n.dependsOn("next") && n.Has("{,src/}{app,pages}/**"):
		n.addNext(p)
	case n.dependsOn("@sveltejs/kit") && n.Has("src/routes/**"):
		p.label, p.site = "SvelteKit", n.viteSite(n.basePath("svelte.config.*", "base"), "", n.SvelteKit())
		p.generated = append(p.generated, "/.svelte-kit/")
	case n.dependsOn("nuxt") && n.Has("nuxt.config.*"):
		n.addNuxt(p)
	case n.dependsOn("astro") && n.Has("src/pages/**"):
		n.addAstro(p)
	case n.dependsOn("@react-router/dev") && n.Has("app/routes.{js,ts}"):
		n.addReactRouter(p)
	case n.dependsOn("@angular/cli") && n.Has("src/index.html"):
		n.addAngular(p)
	case n.dependsOn("vite") && n.Has("index.html"):
		base, flag := n.ViteBase("vite.config.*", "vite")
		p.label, p.site = "Vite", n.viteSite(base, flag, n.SinglePageApp())
	case n.dependsOn("react-scripts"):
		p.label = "Create React App"
		p.site = &site{name: "web", run: n.devCommand("react-scripts start", ""), pages: n.SinglePageApp(), slowStart: true}
		p.site.env = map[string]string{"BROWSER": "none", "HOST": "127.0.0.1"}
	case n.manifest.Get("dependencies.express").Exists(), n.manifest.Get("dependencies.fastify").Exists():
		n.addExpress(p)
	case otherDevServer().MatchString(n.scripts["dev"] + " " + n.scripts["start"]):
		p.addNote("its dev server is not one that init knows; to check its pages, add [[servers]] and [[dom]] tables")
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

// basePath returns the dev server's base path, from a key of a JavaScript configuration.
func (n nodePackage) basePath(files, key string) Route {
	value, _ := devSetting(StripComments(n.Texts(files), "//", "/*", "*"), key)
	return parseBase(value)
}

// parseBase follows Vite's dev server, which uses only the path of a URL and serves a relative base at /.
func parseBase(base string) Route {
	address, err := url.Parse(base)
	if err != nil || strings.HasPrefix(base, ".") {
		return Route{}
	}
	return Route{}.join(address.Path, false)
}

// ViteBase returns the base path of Vite or Astro. If the configuration computes it, flag pins the dev
// server to the returned base.
func (n nodePackage) ViteBase(files, tool string) (base Route, flag string) {
	if value := FirstGroup(baseFlag(), n.scripts[n.devScript(tool)]); value != "" && !strings.Contains(value, "$") {
		return parseBase(value), ""
	}
	settings := StripComments(n.Texts(files), "//", "/*", "*")
	value, literal := devSetting(settings, "base")
	base = parseBase(value)
	if strings.Contains(settings, "mergeConfig(") || keyPattern("base").MatchString(settings) && (!literal || base.path > "/" && mayOverrideBase().MatchString(settings)) {
		flag = " --base " + shell.Quote(base.joinKeepingSlash("", false).path)
	}
	return base, flag
}

func (n nodePackage) viteSite(base Route, baseFlag string, pages []Route) *site {
	args := loopbackFlags + " --strictPort" + baseFlag
	if n.versionAtLeast("vite", 8, 4) { // Vite 8.4 allows one dev server per project; older versions reject the flag
		args += " --bypass-lock"
	}
	settings := StripComments(n.Texts("vite.config.*"), "//")
	s := &site{name: "vite", run: n.devCommand("vite", args)}
	if viteOpens().MatchString(settings + n.scripts["dev"] + n.scripts["start"]) {
		s.env = map[string]string{"BROWSER": "none"}
	}
	for _, page := range pages {
		s.pages = append(s.pages, base.joinKeepingSlash(page.path, page.needsLogin))
	}
	return s
}

// SinglePageApp reads the pages of a client-side router.
func (n nodePackage) SinglePageApp() []Route {
	pages := []Route{{path: "/"}}
	for _, file := range n.Glob("src/**/*." + JSExtensions) {
		text := n.Text(file)
		if !clientRouter().MatchString(text) || MatchesAny(JSTestFiles, file) {
			continue
		}
		if strings.Contains(text, "Hash") { // a hash router's paths come after #
			return pages[:1]
		}
		for _, m := range clientRoute().FindAllStringSubmatch(StripComments(text, "//", "{/*"), -1) {
			if rest := m[2] + m[4]; !strings.Contains(rest, "redirect") && !strings.Contains(rest, "<Navigate") {
				pages = append(pages, Route{m[1] + m[3], authCheck().MatchString(rest) || strings.Contains(rest, "Private")})
			}
		}
	}
	return pages
}

// SvelteKit reads the pages under src/routes.
func (n nodePackage) SvelteKit() []Route {
	var pages []Route
	for _, file := range n.Glob("src/routes/**/+page.svelte") {
		loaders := n.Text(path.Join(Parent(file), "+page.server.ts")) + n.Text(path.Join(Parent(file), "+page.server.js"))
		pages = append(pages, Route{folderPath(strings.TrimPrefix(Parent(file), "src/routes")), jsLoginCheck().MatchString(loaders)})
	}
	return pages
}

// folderPath drops (group) folders, which are not part of the URL.
func folderPath(dir string) string {
	names := slices.DeleteFunc(strings.Split(dir, "/"), func(name string) bool { return name == "" || name[0] == '(' })
	return "/" + strings.Join(names, "/")
}

const loopbackFlags = "--host 127.0.0.1 --port $PORT"

var (
	nuxtLoginCheck     = lazyre.New(`\b(?:middleware|redirect):|\bnavigateTo\(`)
	astroTrailingSlash = lazyre.New(`\btrailingSlash:\s*["']always`)
	reactRoute         = lazyre.New(`\broute\(\s*["']([^"']+)["'],\s*["']([^"']+\.[jt]sx)["']`)
	reactNesting       = lazyre.New(`\bprefix\(|\broute\([^()]*,\s*\[`)
)

func (n nodePackage) addNuxt(p *project) {
	p.label = "Nuxt"
	// Without the variable, Nuxt refuses to run beside the developer's server.
	p.site = &site{name: "nuxt", run: n.devCommand("nuxt dev", loopbackFlags), slowStart: true, env: map[string]string{"NUXT_IGNORE_LOCK": "1"}}
	base := n.basePath("nuxt.config.*", "baseURL")
	files := n.Glob("{,app/,src/}pages/**/*.vue")
	if len(files) == 0 { // app.vue is the only page
		p.site.pages = []Route{base.joinKeepingSlash("/", false)}
	}
	for _, file := range files {
		p.site.pages = append(p.site.pages, base.joinKeepingSlash(pagePath(file), nuxtLoginCheck().MatchString(n.Text(file))))
	}
	p.generated = append(p.generated, "/.nuxt/")
}

func (n nodePackage) addAstro(p *project) {
	base, flag := n.ViteBase("astro.config.*", "astro dev")
	p.label, p.site = "Astro", &site{name: "astro", run: n.devCommand("astro dev", loopbackFlags+" --ignore-lock"+flag)}
	settings := StripComments(n.Texts("astro.config.*"), "//")
	for _, file := range n.Glob("src/pages/**/*.{astro,md,mdx,html}") {
		page := pagePath(file)
		if strings.Contains(page, "/_") || page == "/404" || page == "/500" {
			continue
		}
		r := base.join(page, jsLoginCheck().MatchString(n.Text(file)))
		if astroTrailingSlash().MatchString(settings) {
			r = r.joinKeepingSlash("", false)
		}
		p.site.pages = append(p.site.pages, r)
	}
	p.generated = append(p.generated, "/.astro/")
}

// pagePath returns the URL path of a file under pages/.
func pagePath(file string) string {
	_, rest, _ := strings.Cut(file, "pages")
	return folderPath(strings.TrimSuffix(strings.TrimSuffix(rest, path.Ext(rest)), "/index"))
}

func (n nodePackage) addReactRouter(p *project) {
	p.label, p.site = "React Router", &site{name: "web", run: n.devCommand("react-router dev", loopbackFlags), pages: []Route{{path: "/"}}}
	if routes := StripComments(n.Texts("app/routes.{js,ts}"), "//"); !reactNesting().MatchString(routes) { // a nested route's path lacks its prefix
		for _, m := range reactRoute().FindAllStringSubmatch(routes, -1) {
			p.site.pages = append(p.site.pages, Route{path.Join("/", m[1]), jsLoginCheck().MatchString(n.Text(path.Join("app", m[2])))})
		}
	}
	p.generated = append(p.generated, "/.react-router/")
}

func (n nodePackage) addAngular(p *project) {
	p.label, p.site = "Angular", &site{name: "web", run: n.devCommand("ng serve", loopbackFlags), slowStart: true, pages: []Route{{path: "/"}}}
	p.generated = append(p.generated, "/.angular/")
}
