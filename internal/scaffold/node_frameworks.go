package scaffold

import (
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

const onLoopback = "--host 127.0.0.1 --port $PORT"

var (
	nuxtBase     = lazyre.New(`\bbaseURL:\s*["'](/[^"']*)["']`)
	nuxtGuard    = lazyre.New(`\b(?:middleware|redirect):|\bnavigateTo\(`)
	astroSlash   = lazyre.New(`\btrailingSlash:\s*["']always`)
	routerModule = lazyre.New(`\broute\(\s*["']([^"']+)["'],\s*["']([^"']+\.[jt]sx)["']`)
	routerNests  = lazyre.New(`\bprefix\(|\broute\([^()]*,\s*\[`)
)

func (n nodePackage) addNuxt(p *project) {
	p.label = "Nuxt"
	// Without the variable it refuses to run beside the developer's own.
	p.site = &site{name: "nuxt", run: n.devServer("nuxt dev", onLoopback), slow: true, env: map[string]string{"NUXT_IGNORE_LOCK": "1"}}
	base := route{path: capture(nuxtBase(), withoutComments(n.texts("nuxt.config.*"), "//"))}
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
	p.label, p.site = "Astro", &site{name: "astro", run: n.devServer("astro dev", onLoopback+" --ignore-lock")}
	settings := withoutComments(n.texts("astro.config.*"), "//")
	base := route{path: capture(viteBase(), settings)}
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
