package routes

import (
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
	nextTrailingSlash = lazyre.New(`\btrailingSlash:\s*true`)
	nextHandler       = lazyre.New(`export\s+(?:async\s+)?(?:function|const)\s+GET\b|\bas GET\b`)
)

// Next reads the app and pages routers of Next.js. routes includes the pages.
func Next(f *source.Folder) (routes, pages []Route) {
	settings := source.StripComments(f.Texts("next.config.*"), "//")
	base := basePath(f, "next.config.*", "basePath")
	for _, file := range f.Glob("{,src/}{app,pages}/**/*.{js,jsx,ts,tsx,mdx}") {
		r, isPage, ok := nextRoute(f, file)
		if !ok {
			continue
		}
		if r = base.join(r.path, r.needsLogin); nextTrailingSlash().MatchString(settings) {
			r = r.joinKeepingSlash("", false)
		}
		if routes = append(routes, r); isPage {
			pages = append(pages, r)
		}
	}
	return routes, pages
}

func nextRoute(f *source.Folder, file string) (r Route, isPage, ok bool) {
	router, rest, _ := strings.Cut(strings.TrimPrefix(file, "src/"), "/")
	rest = "/" + strings.TrimSuffix(rest, path.Ext(rest))
	if strings.Contains(rest, "/_") || strings.Contains(rest, "/@") || strings.Contains(rest, "/(.") || source.MatchesAny(source.JSTestFiles[:1], file) {
		return Route{}, false, false // a private folder, parallel slot, intercepting route or test
	}
	text := f.Text(file)
	r = Route{folderPath(path.Dir(rest)), jsLoginCheck().MatchString(text) || nextLayoutNeedsLogin(f, file)}
	switch name := path.Base(rest); {
	case router == "app" && name == "route":
		return r, false, nextHandler().MatchString(text) && !strings.Contains(text, "searchParams")
	case router == "app":
		return r, true, name == "page"
	default: // skip pages/api, whose handlers accept any method
		r.path = folderPath(strings.TrimSuffix(rest, "/index"))
		return r, true, !strings.HasPrefix(rest, "/api/") && !strings.HasSuffix(rest, ".d")
	}
}

// nextLayoutNeedsLogin checks the layouts above a file. It skips the root layout, which often reads
// the session for public pages too.
func nextLayoutNeedsLogin(f *source.Folder, file string) bool {
	for dir := source.Parent(file); path.Base(dir) != "app" && dir != ""; dir = source.Parent(dir) {
		if jsLoginCheck().MatchString(f.Text(dir+"/layout.tsx") + f.Text(dir+"/layout.jsx") + f.Text(dir+"/layout.js")) {
			return true
		}
	}
	return false
}
