package focus

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
)

var (
	rspecFlags = flagTable{
		switches: "-b -w -c --backtrace --warnings --color --colour --force-color --tty --fail-fast --dry-run --only-failures -n --next-failure",
		valued:   "-I -r --require -O --options -f --format -o --out --deprecation-out -P --pattern --exclude-pattern --default-path -e --example -E --example-matches -t --tag --order --seed",
		optional: "-p --profile",
	}
	railsFlags = flagTable{
		switches: "-v -b -d -f -c -p -w --verbose --backtrace --defer-output --fail-fast --color --pride --warnings",
		valued:   "-n --name -i --include --exclude -e --environment -s --seed",
	}
)

func rubyCall(p place, words []word) *call {
	at := 0
	if programs.Name(words[0].text) == "ruby" && len(words) > 1 {
		at = 1
	}
	switch name := programs.Name(words[at].text); {
	case name == "rspec":
		return p.callOf(runner{flags: rspecFlags, choosers: "-P --pattern", narrow: narrowRSpec, finder: findSpecs, prepare: withoutSimpleCov}, words, at+1)
	case name == "rails" && at+1 < len(words):
		task := words[at+1].text
		folder, isTask := map[string]string{"test:system": "test/system", "test:all": "test", "test:models": "test/models", "test:controllers": "test/controllers", "test:integration": "test/integration"}[task]
		if !isTask && !inList("test t", task) {
			return nil
		}
		if isTask {
			words = slices.Concat(words[:at+1], literals([]string{"test", folder + "/"}), words[at+2:])
		}
		c := p.callOf(runner{flags: railsFlags, narrow: narrowRails, finder: findRailsTests, spell: spellRails, prepare: withoutSimpleCov}, words, at+2)
		c.rewritten = isTask
		return c
	}
	return nil
}

// withOptionsFile returns the call with the arguments of .rspec before its own.
func (c *call) withOptionsFile() *call {
	added := splitWords(c.read(cmp.Or(c.value("-O --options"), ".rspec")) + "\n" + c.getenv("SPEC_OPTS"))
	return c.callOf(c.runner, append(literals(added), c.words()...), 0)
}

func narrowRSpec(c *call) bool {
	// RSpec adds all that a pattern matches to the files that it is given, unless the pattern starts with **.
	all := c.withOptionsFile()
	if all.has("-P --pattern") {
		c.add("--pattern '**/*_spec.rb'")
	}
	if c.dropValued("-f --format", "p progress"); len(c.values("-f --format")) <= len(c.values("-o --out")) {
		c.add("--format documentation")
	}
	return len(all.paths()) == len(c.paths()) && !all.has("--only-failures -n --next-failure --bisect") && !c.namesLines()
}

func (c *call) namesLines() bool {
	return slices.ContainsFunc(c.paths(), func(w word) bool { return strings.Contains(w.text, ":") })
}

func findSpecs(c *call) finder {
	words, known := c.literalPaths()
	if !known {
		return nil
	}
	return func(files []string) []string {
		all, paths := c.withOptionsFile(), c.expand(words)
		if len(paths) == 0 {
			paths = []string{c.local(cmp.Or(all.value("--default-path"), "spec"))}
		}
		pattern := cmp.Or(all.value("-P --pattern"), "**/*_spec.rb")
		if !strings.HasPrefix(pattern, "**") {
			paths = append(paths, ".")
		}
		included, excluded := rspecGlobs(pattern), rspecGlobs(all.value("--exclude-pattern"))
		return filter(files, within(paths, func(folder, rest string) bool {
			file := path.Join(folder, rest)
			return (included.match(rest) || included.match(file)) && !excluded.match(rest) && !excluded.match(file)
		}))
	}
}

// rspecGlobs reads a list of patterns with commas between them.
func rspecGlobs(patterns string) globs {
	return globs{"{" + strings.NewReplacer(", ", ",", "./", "").Replace(patterns) + "}"}
}

// assetGems add their build to the task test:prepare.
var assetGems = lazyre.New(`(?m)^ {4}(?:jsbundling|cssbundling|tailwindcss|dartsass)-rails \(`)

func narrowRails(c *call) bool {
	if !c.has("-v --verbose") {
		c.add("-v")
	}
	// Since 7.1, Rails runs that task before the tests, but only if it is given no path.
	if (len(c.paths()) == 0 || c.rewritten) && assetGems().MatchString(c.read("Gemfile.lock")) {
		prepare := typed(slices.Concat(c.assignments, c.launch[:len(c.launch)-1])) + " test:prepare"
		c.before, c.appendable = append(slices.Clip(c.before), simpleStep(prepare)), ""
	}
	return !c.namesLines()
}

func findRailsTests(c *call) finder {
	words, known := c.literalPaths()
	if !known || slices.ContainsFunc(words, func(w word) bool { return !strings.Contains(w.text, "/") }) { // another task
		return nil
	}
	return func(files []string) []string {
		if len(words) > 0 {
			return filter(files, within(c.expand(words), func(_, rest string) bool { return strings.HasSuffix(rest, "_test.rb") }))
		}
		return filter(files, globs{
			cmp.Or(c.getenv("DEFAULT_TEST"), "test/**/*_test.rb"),
			"!" + cmp.Or(c.getenv("DEFAULT_TEST_EXCLUDE"), "test/{system,dummy,fixtures}/**/*_test.rb"),
		}.match)
	}
}

var railsPath = lazyre.New(`^\w+/`)

// spellRails gives globs. Rails 6 ignores an argument that does not start with a plain folder name, and then runs all tests.
func spellRails(c *call, files []string) [][]string {
	return [][]string{mapped(files, func(file string) string {
		if !railsPath().MatchString(file) {
			file = c.locate(file)
		}
		return withoutWildcards(file)
	})}
}

// noSimpleCov is loaded before the tests. SimpleCov has no flag or variable that turns it off.
const noSimpleCov = `module SimpleCov
  singleton_class.prepend(Module.new do
    def start(*); end
    def run_exit_tasks!; end
  end)
end
`

// withoutSimpleCov keeps a partial run from overwriting coverage/, and from failing for minimum_coverage.
func withoutSimpleCov(c *call, s *command.Settings) {
	if c.exists(".simplecov") || strings.Contains(c.read("spec/spec_helper.rb")+c.read("spec/rails_helper.rb")+c.read("test/test_helper.rb")+c.read("Gemfile.lock"), "simplecov") {
		s.Part.Support = map[string]string{"verify_no_simplecov.rb": noSimpleCov}
		s.Run = `export RUBYLIB="$VERIFY_SUPPORT${RUBYLIB:+:$RUBYLIB}" RUBYOPT="-rverify_no_simplecov${RUBYOPT:+ $RUBYOPT}"` + "\n" + s.Run
	}
}
