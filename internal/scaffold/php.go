package scaffold

import (
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	htmlPage     = lazyre.New(`(?i)<html\b|<!doctype html`)
	phpSendsAway = lazyre.New(`(?i)header\(\s*["']Location`)
	laravelGet   = lazyre.New(`(?m)^Route::(?:get|view)\(\s*["']([^"']*)["']`) // an indented one is in a group
)

func inspectPHP(f *folder) project {
	p := project{label: "PHP"}
	tested := f.has("{test,tests}/**/*Test.php")
	composer := f.text("composer.json")
	tool := func(name string) string {
		if !f.exists("vendor/bin/"+name) && !strings.Contains(composer, "/"+name+`"`) && installed(name) {
			return name
		}
		return "vendor/bin/" + name
	}
	switch configured := f.has("phpunit{,.dist}.xml", "phpunit.xml.dist"); {
	case !tested:
	case strings.Contains(composer, `"pestphp/pest"`):
		p.addTests("pest", tool("pest"), true)
	case configured:
		p.addTests("phpunit", tool("phpunit"), true)
	default:
		dir, _, _ := strings.Cut(f.glob("{test,tests}/**/*Test.php")[0], "/")
		p.addTests("phpunit", tool("phpunit")+" "+dir, true)
	}
	if tested {
		p.generated = []string{".phpunit.result.cache", ".phpunit.cache/"}
	}
	addPHPLinters(f, &p, tool)
	addPHPSite(f, &p)
	if !p.empty() && strings.Contains(composer, `"require-dev"`) && !f.exists("vendor") {
		p.note("its dependencies are not installed; run `composer install`")
	}
	return p
}

func addPHPLinters(f *folder, p *project, tool func(string) string) {
	if f.has("phpstan{,.dist}.neon", "phpstan.neon.dist") {
		p.addLint("phpstan", tool("phpstan")+" analyse --no-progress")
	}
	if f.has("psalm.xml{,.dist}") {
		p.addLint("psalm", tool("psalm"))
	}
	if f.has("{,.}phpcs.xml{,.dist}") {
		p.addLint("phpcs", tool("phpcs"))
	}
	if strings.Contains(f.text("composer.json"), `"laravel/pint"`) {
		p.addLint("pint", "vendor/bin/pint --test")
	}
	if len(p.lint) == 0 && f.has("**/*.php") {
		// Before 8.3, php -l reads its first file alone.
		run := `for file in {files}; do php -d display_errors=stderr -d log_errors=0 -l "$file" >/dev/null || failed=1; done; exit ${failed:-0}`
		p.lint = append(p.lint, command{name: "php-syntax", run: run, inputs: []string{"**/*.php", "!vendor/**"}})
	}
}

func addPHPSite(f *folder, p *project) {
	if f.has("artisan") {
		p.label = "Laravel"
		p.site = &site{name: "laravel", run: "php artisan serve --host 127.0.0.1 --port $PORT", routes: laravelRoutes(f)}
		return
	}
	index := shallowest(f.glob("{,public/,web/}index.php"))
	if len(index) == 0 {
		return
	}
	dir := parent(index[len(index)-1])
	// With errors shown, a warning is on the page, and not only in the log.
	p.site = &site{name: "php", run: "php -d display_errors=1 -S 127.0.0.1:$PORT", routes: []route{{path: "/"}}}
	if dir != "" {
		p.site.run += " -t " + dir
	}
	// A script that is no page may be a part of one, or may act when it is requested.
	for _, file := range f.glob(prefixed(dir, "/", "*.php")) {
		if text := f.text(file); file != index[len(index)-1] && htmlPage().MatchString(text) && strings.Contains(strings.ToLower(text), "</html>") {
			p.site.routes = append(p.site.routes, route{"/" + strings.TrimPrefix(file, dir+"/"), phpSendsAway().MatchString(text)})
		}
	}
}

func laravelRoutes(f *folder) []route {
	var routes []route
	text := f.text("routes/web.php")
	for _, at := range laravelGet().FindAllStringSubmatchIndex(text, -1) {
		rest := text[at[1]:]
		args := arguments(rest)
		chained, _, _ := strings.Cut(rest[len(args):], ";")
		if !strings.Contains(args, "redirect(") {
			routes = append(routes, route{}.below(text[at[2]:at[3]], guard().MatchString(chained)))
		}
	}
	if strings.Contains(f.text("bootstrap/app.php"), "health: '/up'") {
		routes = append(routes, route{path: "/up"})
	}
	return routes
}
