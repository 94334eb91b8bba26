package routes

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
	jsLoginCheck       = lazyre.New(`\b(?:redirect|permanentRedirect|unauthorized|getServerSession|auth|currentUser)\(`)
	nuxtLoginCheck     = lazyre.New(`\b(?:middleware|redirect):|\bnavigateTo\(`)
	astroTrailingSlash = lazyre.New(`\btrailingSlash:\s*["']always`)
	reactRoute         = lazyre.New(`\broute\(\s*["']([^"']+)["'],\s*["']([^"']+\.[jt]sx)["']`)
	reactNesting       = lazyre.New(`\bprefix\(|\broute\([^()]*,\s*\[`)
	// clientRoute matches the path of a <Route> element or route object, in React Router and Vue Router.
	clientRoute  = lazyre.New(`<Route\b[^>]*?\bpath=\{?["'](/[^"']*)["'](.*)|\bpath:\s*["'](/[^"']*)["'](.*(?:\n[^{}\n]*){0,3}(?:\{.*)?)`)
	clientRouter = lazyre.New(`<Route\b|\bcreate(?:Browser)?Router\(`)
)

// SinglePageApp reads the pages of a client-side router, and lists them under base.
func SinglePageApp(f *source.Folder, base Route) []Route {
	pages := []Route{base.joinKeepingSlash("/", false)}
	for _, file := range f.Glob("src/**/*." + source.JSExtensions) {
		text := f.Text(file)
		if !clientRouter().MatchString(text) || source.MatchesAny(source.JSTestFiles, file) {
			continue
		}
		if strings.Contains(text, "Hash") { // a hash router's paths come after #
			return pages[:1]
		}
		for _, m := range clientRoute().FindAllStringSubmatch(source.StripComments(text, "//", "{/*"), -1) {
			if rest := m[2] + m[4]; !strings.Contains(rest, "redirect") && !strings.Contains(rest, "<Navigate") {
				pages = append(pages, base.joinKeepingSlash(m[1]+m[3], authCheck().MatchString(rest) || strings.Contains(rest, "Private")))
			}
		}
	}
	return pages
}

// SvelteKit reads the pages under src/routes.
func SvelteKit(f *source.Folder) (pages []Route) {
	base := basePath(f, "svelte.config.*", "base")
	for _, file := range f.Glob("src/routes/**/+page.svelte") {
		dir := source.Parent(file)
		loaders := f.Text(dir+"/+page.server.ts") + f.Text(dir+"/+page.server.js")
		pages = append(pages, base.joinKeepingSlash(folderPath(strings.TrimPrefix(dir, "src/routes")), jsLoginCheck().MatchString(loaders)))
	}
	return pages
}

// Nuxt reads the pages folder. Without one, app.vue is the only page.
func Nuxt(f *source.Folder) (pages []Route) {
	base := basePath(f, "nuxt.config.*", "baseURL")
	for _, file := range f.Glob("{,app/,src/}pages/**/*.vue") {
		pages = append(pages, base.joinKeepingSlash(pagePath(file), nuxtLoginCheck().MatchString(f.Text(file))))
	}
	if len(pages) == 0 {
		return []Route{base.joinKeepingSlash("/", false)}
	}
	return pages
}

// Astro reads src/pages, and lists them under base.
func Astro(f *source.Folder, base Route) (pages []Route) {
	settings := source.StripComments(f.Texts("astro.config.*"), "//")
	for _, file := range f.Glob("src/pages/**/*.{astro,md,mdx,html}") {
		page := pagePath(file)
		if strings.Contains(page, "/_") || page == "/404" || page == "/500" {
			continue
		}
		r := base.join(page, jsLoginCheck().MatchString(f.Text(file)))
		if astroTrailingSlash().MatchString(settings) {
			r = r.joinKeepingSlash("", false)
		}
		pages = append(pages, r)
	}
	return pages
}

// ReactRouter reads app/routes.ts. If that nests routes it lists only /, because a nested path lacks its prefix.
func ReactRouter(f *source.Folder) []Route {
	pages := Home()
	if text := source.StripComments(f.Texts("app/routes.{js,ts}"), "//"); !reactNesting().MatchString(text) {
		for _, m := range reactRoute().FindAllStringSubmatch(text, -1) {
			pages = append(pages, Route{path.Join("/", m[1]), jsLoginCheck().MatchString(f.Text(path.Join("app", m[2])))})
		}
	}
	return pages
}

// pagePath returns the URL path of a file under pages/.
func pagePath(file string) string {
	_, rest, _ := strings.Cut(file, "pages")
	return folderPath(strings.TrimSuffix(strings.TrimSuffix(rest, path.Ext(rest)), "/index"))
}

// folderPath drops (group) folders, which are not part of the URL.
func folderPath(dir string) string {
	names := slices.DeleteFunc(strings.Split(dir, "/"), func(name string) bool { return name == "" || name[0] == '(' })
	return "/" + strings.Join(names, "/")
}
