package scaffold

import (
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	htmlPage    = lazyre.New(`(?i)<html\b|<!doctype html`)
	phpRedirect = lazyre.New(`(?i)header\(\s*["']Location`)
	laravelGet  = lazyre.New(`(?m)^Route::(?:get|view)\(\s*["']([^"']*)["']`) // indented routes are inside a group
)

func inspectPHP(f *Folder) project {
	p := project{label: "PHP"}
	tested := f.Has("{test,tests}/**/*Test.php")
	composer := f.Text("composer.json")
	tool := func(name string) string {
		if !f.Exists("vendor/bin/"+name) && !strings.Contains(composer, "/"+name+`"`) && isOnPath(name) {
			return name
		}
		return "vendor/bin/" + name
	}
	switch configured := f.Has("phpunit{,.dist}.xml", "phpunit.xml.dist"); {
	case !tested:
	case strings.Contains(composer, `"pestphp/pest"`):
		p.addTests("pest", tool("pest"), true)
	case configured:
		p.addTests("phpunit", tool("phpunit"), true)
	default:
		dir, _, _ := strings.Cut(f.Glob("{test,tests}/**/*Test.php")[0], "/")
		p.addTests("phpunit", tool("phpunit")+" "+dir, true)
	}
	if tested {
		p.generated = []string{".phpunit.result.cache", ".phpunit.cache/"}
	}
	addPHPLinters(f, &p, tool)
	addPHPSite(f, &p)
	if !p.isEmpty() && strings.Contains(composer, `"require-dev"`) && !f.Exists("vendor") {
		p.addNote("its dependencies are not installed; run `composer install`")
	}
	return p
}

func addPHPLinters(f *Folder, p *project, tool func(string) string) {
	if f.Has("phpstan{,.dist}.neon", "phpstan.neon.dist") {
		p.addLint("phpstan", tool("phpstan")+" analyse --no-progress")
	}
	if f.Has("psalm.xml{,.dist}") {
		p.addLint("psalm", tool("psalm"))
	}
	if f.Has("{,.}phpcs.xml{,.dist}") {
		p.addLint("phpcs", tool("phpcs"))
	}
	if strings.Contains(f.Text("composer.json"), `"laravel/pint"`) {
		p.addLint("pint", "vendor/bin/pint --test")
	}
	if len(p.lint) == 0 && f.Has("**/*.php") {
		// Before PHP 8.3, php -l checks only its first file.
		run := `for file in {files}; do php -d display_errors=stderr -d log_errors=0 -l "$file" >/dev/null || failed=1; done; exit ${failed:-0}`
		p.lint = append(p.lint, command{name: "php-syntax", run: run, inputs: []string{"**/*.php", "!vendor/**"}})
	}
}

func addPHPSite(f *Folder, p *project) {
	if f.Has("artisan") {
		p.label = "Laravel"
		p.site = &site{name: "laravel", run: "php artisan serve --host 127.0.0.1 --port $PORT", routes: Laravel(f)}
		return
	}
	index := SortByDepth(f.Glob("{,public/,web/}index.php"))
	if len(index) == 0 {
		return
	}
	dir := Parent(index[len(index)-1])
	// display_errors puts warnings on the page as well as in the log.
	p.site = &site{name: "php", run: "php -d display_errors=1 -S 127.0.0.1:$PORT", routes: []Route{{path: "/"}}}
	if dir != "" {
		p.site.run += " -t " + dir
	}
	// Only complete HTML pages count. Other scripts may be includes, or have side effects.
	for _, file := range f.Glob(prefixed(dir, "/", "*.php")) {
		if text := f.Text(file); file != index[len(index)-1] && htmlPage().MatchString(text) && strings.Contains(strings.ToLower(text), "</html>") {
			p.site.routes = append(p.site.routes, Route{"/" + strings.TrimPrefix(file, dir+"/"), phpRedirect().MatchString(text)})
		}
	}
}

// Laravel reads routes/web.php.
func Laravel(f *Folder) []Route {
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
