package scaffold

import (
	"strings"

	"github.com/verify/verify/internal/scaffold/routes"
	"github.com/verify/verify/internal/scaffold/source"
)

func inspectPHP(f *source.Folder) project {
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

func addPHPLinters(f *source.Folder, p *project, tool func(string) string) {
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

func addPHPSite(f *source.Folder, p *project) {
	if f.Has("artisan") {
		p.label = "Laravel"
		p.site = &site{name: "laravel", run: "php artisan serve --host 127.0.0.1 --port $PORT", routes: routes.Laravel(f), defaultPort: "8000"}
		return
	}
	index := source.SortByDepth(f.Glob("{,public/,web/}index.php"))
	if len(index) == 0 {
		return
	}
	deepest := index[len(index)-1]
	// display_errors puts warnings on the page as well as in the log.
	p.site = &site{name: "php", run: "php -d display_errors=1 -S 127.0.0.1:$PORT", routes: routes.PHP(f, deepest)}
	if dir := source.Parent(deepest); dir != "" {
		p.site.run += " -t " + dir
	}
}
