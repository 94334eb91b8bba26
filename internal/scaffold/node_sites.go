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
	// mayChoose matches what lets a configuration give the dev server another base than the one that stands in it.
	mayChoose      = lazyre.New(`\?|\bif\b|&&|\|\||\.\.\.|\bbase\b(?s:.*)\bbase\b|\bplugins\b[^\]]*\bbase\b`)
	viteOpens      = lazyre.New(`--open\b|\bopen:\s*(?:true|["'])`)
	otherDevServer = lazyre.New(`\b(?:(?:astro|nuxt|nuxi|remix|react-router|vinxi|vite) (?:vite:)?dev|ng serve|nest start|gatsby develop|webpack(?: serve|-dev-server)|vue-cli-service serve)\b`)
	sendsAway      = lazyre.New(`\b(?:redirect|permanentRedirect|unauthorized|getServerSession|auth|currentUser)\(`)
	// The path of a <Route> element or a route object, as React Router and Vue Router write it.
	clientRoute  = lazyre.New(`<Route\b[^>]*?\bpath=\{?["'](/[^"']*)["'](.*)|\bpath:\s*["'](/[^"']*)["'](.*(?:\n[^{}\n]*){0,3}(?:\{.*)?)`)
	clientRouter = lazyre.New(`<Route\b|\bcreate(?:Browser)?Router\(`)
)

const sourceEndings = "{js,jsx,mjs,cjs,ts,tsx,mts,cts}"

func (n nodePackage) addSite(p *project) {
	switch {
	case n.dependsOn("next") && n.has("{,src/}{app,pages}/**"):
		n.addNext(p)
	case n.dependsOn("@sveltejs/kit") && n.has("src/routes/**"):
		p.label, p.site = "SvelteKit", n.viteSite(n.basePath("svelte.config.*", "base"), "", n.svelteKitPages())
		p.generated = append(p.generated, "/.svelte-kit/")
	case n.dependsOn("nuxt") && n.has("nuxt.config.*"):
		n.addNuxt(p)
	case n.dependsOn("astro") && n.has("src/pages/**"):
		n.addAstro(p)
	case n.dependsOn("@react-router/dev") && n.has("app/routes.{js,ts}"):
		n.addReactRouter(p)
	case n.dependsOn("@angular/cli") && n.has("src/index.html"):
		n.addAngular(p)
	case n.dependsOn("vite") && n.has("index.html"):
		base, flag := n.viteBase("vite.config.*", "vite")
		p.label, p.site = "Vite", n.viteSite(base, flag, n.clientPages())
	case n.dependsOn("react-scripts"):
		p.label = "Create React App"
		p.site = &site{name: "web", run: n.devServer("react-scripts start", ""), pages: n.clientPages(), slow: true}
		p.site.env = map[string]string{"BROWSER": "none", "HOST": "127.0.0.1"}
	case n.manifest.Get("dependencies.express").Exists(), n.manifest.Get("dependencies.fastify").Exists():
		n.addExpress(p)
	case otherDevServer().MatchString(n.scripts["dev"] + " " + n.scripts["start"]):
		p.note("its dev server is not one that init knows; to check its pages, add [[servers]] and [[dom]] tables")
	}
}

// devServer runs the script that ends in the tool, so that its flags and what
// precedes it hold. Arguments would not reach the tool through any other script.
func (n nodePackage) devServer(tool, args string) string {
	if name := n.devScript(tool); name != "" {
		return n.script(name, args)
	}
	return strings.TrimSpace(n.exec(tool) + " " + args)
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

// basePath is the path that a key of a configuration gives the dev server.
func (n nodePackage) basePath(files, key string) route {
	value, _ := settingInDevelopment(withoutComments(n.texts(files), "//", "/*", "*"), key)
	return servedAt(value)
}

// servedAt follows Vite, whose dev server takes the path of a URL, and serves a relative base at /.
func servedAt(base string) route {
	address, err := url.Parse(base)
	if err != nil || strings.HasPrefix(base, ".") {
		return route{}
	}
	return route{}.below(address.Path, false)
}

// viteBase is the base of Vite or Astro. Where the configuration computes it,
// the flag has the dev server use the value that the pages are listed under.
func (n nodePackage) viteBase(files, tool string) (base route, flag string) {
	if value := capture(baseFlag(), n.scripts[n.devScript(tool)]); value != "" && !strings.Contains(value, "$") {
		return servedAt(value), ""
	}
	settings := withoutComments(n.texts(files), "//", "/*", "*")
	value, literal := settingInDevelopment(settings, "base")
	base = servedAt(value)
	if strings.Contains(settings, "mergeConfig(") || setsKey("base").MatchString(settings) && (!literal || base.path > "/" && mayChoose().MatchString(settings)) {
		flag = " --base " + shell.Quote(base.then("", false).path)
	}
	return base, flag
}

func (n nodePackage) viteSite(base route, baseFlag string, pages []route) *site {
	args := onLoopback + " --strictPort" + baseFlag
	if n.atLeast("vite", 8, 4) { // which refuses to run beside the developer's; older ones refuse the flag
		args += " --bypass-lock"
	}
	settings := withoutComments(n.texts("vite.config.*"), "//")
	s := &site{name: "vite", run: n.devServer("vite", args)}
	if viteOpens().MatchString(settings + n.scripts["dev"] + n.scripts["start"]) {
		s.env = map[string]string{"BROWSER": "none"}
	}
	for _, page := range pages {
		s.pages = append(s.pages, base.then(page.path, page.guarded))
	}
	return s
}

// clientPages reads a single-page app's router.
func (n nodePackage) clientPages() []route {
	pages := []route{{path: "/"}}
	for _, file := range n.glob("src/**/*." + sourceEndings) {
		text := n.text(file)
		if !clientRouter().MatchString(text) || matchesAny(nodeTestFiles, file) {
			continue
		}
		if strings.Contains(text, "Hash") { // its paths follow a #
			return pages[:1]
		}
		for _, m := range clientRoute().FindAllStringSubmatch(withoutComments(text, "//", "{/*"), -1) {
			if rest := m[2] + m[4]; !strings.Contains(rest, "redirect") && !strings.Contains(rest, "<Navigate") {
				pages = append(pages, route{m[1] + m[3], guard().MatchString(rest) || strings.Contains(rest, "Private")})
			}
		}
	}
	return pages
}

func (n nodePackage) svelteKitPages() []route {
	var pages []route
	for _, file := range n.glob("src/routes/**/+page.svelte") {
		loaders := n.text(path.Join(parent(file), "+page.server.ts")) + n.text(path.Join(parent(file), "+page.server.js"))
		pages = append(pages, route{folderPath(strings.TrimPrefix(parent(file), "src/routes")), sendsAway().MatchString(loaders)})
	}
	return pages
}

// folderPath drops the (groups), which are no part of a URL.
func folderPath(dir string) string {
	names := slices.DeleteFunc(strings.Split(dir, "/"), func(name string) bool { return name == "" || name[0] == '(' })
	return "/" + strings.Join(names, "/")
}

const onLoopback = "--host 127.0.0.1 --port $PORT"

var (
	nuxtGuard    = lazyre.New(`\b(?:middleware|redirect):|\bnavigateTo\(`)
	astroSlash   = lazyre.New(`\btrailingSlash:\s*["']always`)
	routerModule = lazyre.New(`\broute\(\s*["']([^"']+)["'],\s*["']([^"']+\.[jt]sx)["']`)
	routerNests  = lazyre.New(`\bprefix\(|\broute\([^()]*,\s*\[`)
)

func (n nodePackage) addNuxt(p *project) {
	p.label = "Nuxt"
	// Without the variable it refuses to run beside the developer's own.
	p.site = &site{name: "nuxt", run: n.devServer("nuxt dev", onLoopback), slow: true, env: map[string]string{"NUXT_IGNORE_LOCK": "1"}}
	base := n.basePath("nuxt.config.*", "baseURL")
	files := n.glob("{,app/,src/}pages/**/*.vue")
	if len(files) == 0 { // then app.vue is the one page
		p.site.pages = []route{base.then("/", false)}
	}
	for _, file := range files {
		p.site.pages = append(p.site.pages, base.then(pagePath(file), nuxtGuard().MatchString(n.text(file))))
	}
	p.generated = append(p.generated, "/.nuxt/")
}

func (n nodePackage) addAstro(p *project) {
	base, flag := n.viteBase("astro.config.*", "astro dev")
	p.label, p.site = "Astro", &site{name: "astro", run: n.devServer("astro dev", onLoopback+" --ignore-lock"+flag)}
	settings := withoutComments(n.texts("astro.config.*"), "//")
	for _, file := range n.glob("src/pages/**/*.{astro,md,mdx,html}") {
		page := pagePath(file)
		if strings.Contains(page, "/_") || page == "/404" || page == "/500" {
			continue
		}
		r := base.below(page, sendsAway().MatchString(n.text(file)))
		if astroSlash().MatchString(settings) {
			r = r.then("", false)
		}
		p.site.pages = append(p.site.pages, r)
	}
	p.generated = append(p.generated, "/.astro/")
}

// pagePath is the path of a file under a folder named pages.
func pagePath(file string) string {
	_, rest, _ := strings.Cut(file, "pages")
	return folderPath(strings.TrimSuffix(strings.TrimSuffix(rest, path.Ext(rest)), "/index"))
}

func (n nodePackage) addReactRouter(p *project) {
	p.label, p.site = "React Router", &site{name: "web", run: n.devServer("react-router dev", onLoopback), pages: []route{{path: "/"}}}
	if routes := withoutComments(n.texts("app/routes.{js,ts}"), "//"); !routerNests().MatchString(routes) { // or a path may be only the end of one
		for _, m := range routerModule().FindAllStringSubmatch(routes, -1) {
			p.site.pages = append(p.site.pages, route{path.Join("/", m[1]), sendsAway().MatchString(n.text(path.Join("app", m[2])))})
		}
	}
	p.generated = append(p.generated, "/.react-router/")
}

func (n nodePackage) addAngular(p *project) {
	p.label, p.site = "Angular", &site{name: "web", run: n.devServer("ng serve", onLoopback), slow: true, pages: []route{{path: "/"}}}
	p.generated = append(p.generated, "/.angular/")
}
