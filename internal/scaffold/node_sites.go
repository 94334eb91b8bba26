package scaffold

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	viteBase       = lazyre.New(`\bbase:\s*["'](/[^"']*)["']`)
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
		p.label, p.site = "SvelteKit", n.viteSite(n.svelteKitPages())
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
		p.label, p.site = "Vite", n.viteSite(n.clientPages())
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
	for _, name := range []string{"dev", "start", "serve"} {
		steps := strings.Split(n.scripts[name], "&&")
		words := slices.DeleteFunc(strings.Fields(steps[len(steps)-1]), func(word string) bool {
			return word == "cross-env" || word[0] != '-' && strings.Contains(word, "=")
		})
		last := strings.Join(words, " ") + " "
		if strings.HasPrefix(last, tool+" ") && !strings.ContainsAny(last, ";&|") && !slices.Contains(words, "preview") && !slices.Contains(words, "build") {
			return n.script(name, args)
		}
	}
	return strings.TrimSpace(n.exec(tool) + " " + args)
}

func (n nodePackage) viteSite(pages []route) *site {
	args := onLoopback + " --strictPort"
	if n.atLeast("vite", 8, 4) { // which refuses to run beside the developer's; older ones refuse the flag
		args += " --bypass-lock"
	}
	settings := withoutComments(n.texts("vite.config.*"), "//")
	s := &site{name: "vite", run: n.devServer("vite", args)}
	if viteOpens().MatchString(settings + n.scripts["dev"] + n.scripts["start"]) {
		s.env = map[string]string{"BROWSER": "none"}
	}
	base := route{path: capture(viteBase(), settings)}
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
