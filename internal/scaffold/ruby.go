package scaffold

import (
	"fmt"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/routes"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
	rubyTest        = lazyre.New(`(?m)^\s*(?:def test_|(?:test|it|specify|scenario)[ (]+["'{d])`)
	rakeTestTask    = lazyre.New(`\bTestTask\b|\btask[ (]+:?["']?test\b`)
	minitestRequire = lazyre.New(`(?m)^require[ (]+["']minitest/autorun`)
	gemName         = lazyre.New(`(?m)^\s*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w-]+)`)
)

func inspectRuby(f *source.Folder) project {
	gems := map[string]bool{}
	for _, m := range gemName().FindAllStringSubmatch(f.Texts("Gemfile", "*.gemspec"), -1) {
		gems[m[1]] = true
	}
	bundleExec := ""
	if f.Has("Gemfile") {
		bundleExec = "bundle exec "
	}
	p := project{label: "Ruby"}
	isRails := f.Has("bin/rails") && f.Has("config/application.rb")
	addRubyTests(f, &p, bundleExec, isRails)
	if gems["simplecov"] {
		p.generated = append(p.generated, "/coverage/")
	}
	switch {
	case gems["standard"]:
		p.addLint("standard", withOverrides(f, "standardrb", bundleExec+"standardrb"))
	case f.Has(".rubocop.yml") && bundleExec != "" && !strings.Contains(f.Texts("Gemfile*", "*.gemspec"), "rubocop"):
		p.addLint("rubocop", "rubocop") // bundler refuses a gem outside the bundle
	case f.Has(".rubocop.yml"), gems["rubocop"]:
		p.addLint("rubocop", bundleExec+"rubocop")
	}
	if isRails {
		addRails(f, &p)
	}
	return p
}

func addRubyTests(f *source.Folder, p *project, bundleExec string, isRails bool) {
	specs := f.Contains(rubyTest(), "spec/**/*_spec.rb")
	if specs && !f.Has(".rspec") && f.Contains(minitestRequire(), "spec/**/*.rb") {
		p.addTests("minitest-spec", bundleExec+requireFiles("spec", "*_spec.rb"), true)
	} else if specs || f.Has(".rspec") {
		p.addTests("rspec", bundleExec+"rspec", specs)
		if strings.Contains(f.Text("spec/spec_helper.rb"), `".rspec_status"`) {
			p.generated = append(p.generated, ".rspec_status")
		}
	}
	tests := f.Contains(rubyTest(), "test/**/{*_test,test_*}.rb")
	switch {
	case isRails && (tests || len(p.tests) == 0 && f.Has("test/test_helper.rb")):
		p.addTests("minitest", "bin/rails test", tests)
	case tests && f.Contains(rakeTestTask(), "Rakefile"):
		p.addTests("minitest", bundleExec+"rake test", true)
	case tests:
		p.addTests("minitest", bundleExec+requireFiles("test", "{*_test,test_*}.rb"), true)
	}
}

// requireFiles returns a command that requires the matching files in dir, which makes minitest run them.
func requireFiles(dir, names string) string {
	return fmt.Sprintf(`ruby -Ilib -I%s -e 'Dir["%[1]s/**/%s"].each { |file| require "./#{file}" }'`, dir, names)
}

func addRails(f *source.Folder, p *project) {
	p.label = "Rails"
	// Without its own pid file, Rails 6.1 refuses to run beside the developer's server.
	p.site = &site{name: "rails", run: "bin/rails server -p $PORT -P tmp/pids/verify-$PORT.pid", routes: routes.Rails(f), defaultPort: "3000"}
	if strings.Contains(f.Text("Gemfile.lock"), " zeitwerk (") {
		p.addLint("zeitwerk", "bin/rails zeitwerk:check") // loads every file
	}
	p.generated = append(p.generated, "/log/*.log", "/tmp/*")
	if database := f.Text("config/database.yml"); strings.Contains(database, "sqlite3") {
		dir := "/db"
		if strings.Contains(database, "storage/") {
			dir = "/storage"
		}
		p.generated = append(p.generated, dir+"/*.sqlite3", dir+"/*.sqlite3-*")
	}
	if f.Has("Gemfile") && !f.Exists("Gemfile.lock") {
		p.addNote("its gems are not installed; run `bundle install`")
	}
}
