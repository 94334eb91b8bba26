package scaffold

import (
	"fmt"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	rubyTest        = lazyre.New(`(?m)^\s*(?:def test_|(?:test|it|specify|scenario)[ (]+["'{d])`)
	rakeTestTask    = lazyre.New(`\bTestTask\b|\btask[ (]+:?["']?test\b`)
	minitestRequire = lazyre.New(`(?m)^require[ (]+["']minitest/autorun`)
	gemName         = lazyre.New(`(?m)^\s*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w-]+)`)
)

func inspectRuby(f *folder) project {
	gems := map[string]bool{}
	for _, m := range gemName().FindAllStringSubmatch(f.texts("Gemfile", "*.gemspec"), -1) {
		gems[m[1]] = true
	}
	bundled := ""
	if f.has("Gemfile") {
		bundled = "bundle exec "
	}
	p := project{label: "Ruby"}
	isRails := f.has("bin/rails") && f.has("config/application.rb")
	addRubyTests(f, &p, bundled, isRails)
	if gems["simplecov"] {
		p.generated = append(p.generated, "/coverage/")
	}
	switch {
	case gems["standard"]:
		p.addLint("standard", f.overriding("standardrb", bundled+"standardrb"))
	case f.has(".rubocop.yml") && bundled != "" && !strings.Contains(f.texts("Gemfile*", "*.gemspec"), "rubocop"):
		p.addLint("rubocop", "rubocop") // bundler would refuse a gem outside the bundle
	case f.has(".rubocop.yml"), gems["rubocop"]:
		p.addLint("rubocop", bundled+"rubocop")
	}
	if isRails {
		addRails(f, &p)
	}
	return p
}

func addRubyTests(f *folder, p *project, bundled string, isRails bool) {
	specs := f.holds(rubyTest(), "spec/**/*_spec.rb")
	if specs && !f.has(".rspec") && f.holds(minitestRequire(), "spec/**/*.rb") {
		p.addTests("minitest-spec", bundled+loadRuby("spec", "*_spec.rb"), true)
	} else if specs || f.has(".rspec") {
		p.addTests("rspec", bundled+"rspec", specs)
		if strings.Contains(f.text("spec/spec_helper.rb"), `".rspec_status"`) {
			p.generated = append(p.generated, ".rspec_status")
		}
	}
	tests := f.holds(rubyTest(), "test/**/{*_test,test_*}.rb")
	switch {
	case isRails && (tests || len(p.tests) == 0 && f.has("test/test_helper.rb")):
		p.addTests("minitest", "bin/rails test", tests)
	case tests && f.holds(rakeTestTask(), "Rakefile"):
		p.addTests("minitest", bundled+"rake test", true)
	case tests:
		p.addTests("minitest", bundled+loadRuby("test", "{*_test,test_*}.rb"), true)
	}
}

// loadRuby is the command that loads the files of those names in a folder, which has minitest run them.
func loadRuby(dir, names string) string {
	return fmt.Sprintf(`ruby -Ilib -I%s -e 'Dir["%[1]s/**/%s"].each { |file| require "./#{file}" }'`, dir, names)
}

func addRails(f *folder, p *project) {
	p.label = "Rails"
	// Without a pid file of its own it refuses to run beside the developer's server.
	p.site = &site{name: "rails", run: "bin/rails server -p $PORT -P tmp/pids/verify-$PORT.pid", routes: railsRoutes(f)}
	if strings.Contains(f.text("Gemfile.lock"), " zeitwerk (") {
		p.addLint("zeitwerk", "bin/rails zeitwerk:check") // loads every file
	}
	p.generated = append(p.generated, "/log/*.log", "/tmp/*")
	if strings.Contains(f.text("config/database.yml"), "sqlite3") {
		p.generated = append(p.generated, "/"+sqliteFolder(f)+"/*.sqlite3", "/"+sqliteFolder(f)+"/*.sqlite3-*")
	}
	if f.has("Gemfile") && !f.exists("Gemfile.lock") {
		p.note("its gems are not installed; run `bundle install`")
	}
}

func sqliteFolder(f *folder) string {
	if strings.Contains(f.text("config/database.yml"), "storage/") {
		return "storage"
	}
	return "db"
}
