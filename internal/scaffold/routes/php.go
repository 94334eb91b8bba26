package routes

import (
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
	htmlPage    = lazyre.New(`(?i)<html\b|<!doctype html`)
	phpRedirect = lazyre.New(`(?i)header\(\s*["']Location`)
	laravelGet  = lazyre.New(`(?m)^Route::(?:get|view)\(\s*["']([^"']*)["']`) // indented routes are inside a group
)

// PHP lists / and the complete HTML pages beside the index file. Other scripts may
// be includes, or have side effects.
func PHP(f *source.Folder, index string) []Route {
	routes, dir := Home(), source.Parent(index)
	for _, file := range f.Glob(path.Join(dir, "*.php")) {
		if text := f.Text(file); file != index && htmlPage().MatchString(text) && strings.Contains(strings.ToLower(text), "</html>") {
			routes = append(routes, Route{"/" + strings.TrimPrefix(file, dir+"/"), phpRedirect().MatchString(text)})
		}
	}
	return routes
}

// Laravel reads routes/web.php.
func Laravel(f *source.Folder) []Route {
	var routes []Route
	text := f.Text("routes/web.php")
	for _, at := range laravelGet().FindAllStringSubmatchIndex(text, -1) {
		rest := text[at[1]:]
		args := callArguments(rest)
		chained, _, _ := strings.Cut(rest[len(args):], ";")
		if !strings.Contains(args, "redirect(") {
			routes = append(routes, Route{}.join(text[at[2]:at[3]], authCheck().MatchString(chained)))
		}
	}
	if strings.Contains(f.Text("bootstrap/app.php"), "health: '/up'") {
		routes = append(routes, Route{path: "/up"})
	}
	return routes
}
