package scaffold

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	nodeRunner     = lazyre.New(`\b(vitest|jest|mocha|ava|jasmine|tape?|uvu|karma|playwright|cypress)\b`)
	nodeLinter     = lazyre.New(`\b(eslint|oxlint|biome|stylelint|standard|xo|prettier|tsc|vue-tsc|svelte-check)\b`)
	otherSuite     = lazyre.New(`^test:(?:e2e|integration|functional|api|components?)$`)
	noTests        = lazyre.New(`^echo [^&;|]*(?:(?:&&|;) *exit \d)?$|^(?:true|exit \d)$`)
	notForChecks   = lazyre.New(`fix|staged|watch`)
	testsColour    = lazyre.New(`FORCE_COLOR`)
	typeChecker    = lazyre.New(`^(?:tsc|vue-tsc)(?: (?:-b|--build|--noEmit))+$`)
	keepsBuildInfo = lazyre.New(`"(?:incremental|composite|references)"`)
	typeScript     = lazyre.New(`\b(?:tsc|vue-tsc|svelte-check|astro check)\b`)
)

var nodeTestFiles = []string{
	"**/*[._-]{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", "**/{test,tests,spec,__tests__}/**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", "test*.{js,mjs,cjs}",
}

func (n nodePackage) addTests(p *project) {
	names := []string{"test:ci", "test:run", "test", "test:unit"}
	if name := n.firstScript(names...); name == "" || name == "test:unit" {
		n.noteOtherSuites(p)
	}
	for _, name := range names {
		if n.firstScript(name) == "" || noTests().MatchString(n.scripts[name]) {
			continue
		}
		if run := n.checkOrNote(p, name); run != "" {
			n.addTestScript(p, name, run)
			return
		}
	}
	n.addBareRunner(p)
}

// checkOrNote is the command for a script. It is empty, and the user is told why, when no check can be made of it.
func (n nodePackage) checkOrNote(p *project, name string) string {
	run, err := n.checking(name)
	if err != nil {
		p.note("the script %q is in no check: %v", name, err)
		return ""
	}
	return run
}

func (n nodePackage) addTestScript(p *project, name, run string) {
	script := n.scripts[name]
	runner := capture(nodeRunner(), script)
	exist := n.whole().has(nodeTestFiles...)
	switch {
	case exist, script == "node --test", strings.HasPrefix(script, "ng test"):
	case runner == "":
		exist = true
	case run == n.script(name, "") && (script == "vitest" || script == "vitest run" || script == "jest"):
		run = n.script(name, "--passWithNoTests")
	default:
		p.note("the script %q has no test to run; add it to [[tests]] when that changes", name)
		return
	}
	p.addTests(cmp.Or(runner, n.manager+"-test"), run, exist)
	if n.holds(testsColour(), nodeTestFiles...) { // verify sets NO_COLOR, which would win
		p.tests[len(p.tests)-1].env = map[string]string{"NO_COLOR": ""}
	}
	p.generated = append(p.generated, nodeReports(script, n.texts("{jest,vite,vitest}.config.*", "package.json"))...)
}

// noteOtherSuites is for a package with no script that stands for all its tests.
func (n nodePackage) noteOtherSuites(p *project) {
	for _, name := range slices.Sorted(maps.Keys(n.scripts)) {
		if otherSuite().MatchString(name) {
			p.note("the script %q is in no check; add it to [[tests]] if it can run unattended", name)
		}
	}
}

// addBareRunner serves a package that has tests, and no script for them.
func (n nodePackage) addBareRunner(p *project) {
	switch {
	case !n.has(nodeTestFiles...):
	case n.dependsOn("vitest"):
		p.addTests("vitest", n.exec("vitest run"), true)
	case n.dependsOn("jest"):
		p.addTests("jest", n.exec("jest"), true)
	case n.dependsOn("mocha"):
		p.addTests("mocha", n.overriding("mocha", n.exec("mocha")), true)
	case strings.Contains(n.texts(nodeTestFiles...), "node:test"):
		p.addTests("node-test", "node --test", true)
	}
}

func nodeReports(script, settings string) []string {
	var generated []string
	if strings.Contains(script, "coverage") || strings.Contains(settings, "collectCoverage") || strings.Contains(script, "c8 ") {
		generated = append(generated, "/coverage/")
	}
	if strings.Contains(script, "nyc ") {
		generated = append(generated, "/coverage/", "/.nyc_output/")
	}
	if strings.Contains(script, "playwright") {
		generated = append(generated, "/test-results/", "/playwright-report/")
	}
	return generated
}

func (n nodePackage) addLinters(p *project) {
	for _, name := range n.lintScripts(p) {
		n.addLintScript(p, name, n.manager+"-"+name)
	}
	switch {
	case len(p.lint) > 0:
	case n.dependsOn("eslint") && n.has("eslint.config.*", ".eslintrc*"):
		p.addLint("eslint", n.exec("eslint ."))
	case n.dependsOn("@biomejs/biome") && n.has("biome.json{,c}"):
		p.addLint("biome", n.exec("biome check"))
	}
	if name := n.firstScript("format:check", "fmt:check", "prettier:check", "check-format"); name != "" {
		n.addLintScript(p, name, "format")
	}
}

func (n nodePackage) addLintScript(p *project, name, label string) {
	run := n.checkOrNote(p, name)
	if run != "" && !slices.ContainsFunc(p.lint, func(c command) bool { return c.run == run }) {
		p.addLint(cmp.Or(capture(nodeLinter(), n.scripts[name]), label), run)
	}
	if strings.Contains(n.scripts[name]+run, "--cache") {
		p.generated = append(p.generated, ".eslintcache")
	}
}

// lintScripts is the lint script, or else the scripts named as its parts. One
// that only runs others, and must be rewritten, gives a check for each of those.
func (n nodePackage) lintScripts(p *project) []string {
	name := n.firstScript("lint:ci", "lint:check", "lint")
	if words := strings.Fields(n.scripts[name]); len(words) == 2 && strings.HasPrefix(words[0], "run-") && n.firstScript("pre"+name, "post"+name) == "" {
		if run, err := n.checking(name); err != nil || run != n.script(name, "") {
			return slices.Sorted(slices.Values(n.runAllScripts(strings.Trim(words[1], `"'`))))
		}
	}
	if name != "" && n.checkOrNote(p, name) != "" {
		return []string{name}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n.scripts)), func(part string) bool {
		return part == name || !strings.HasPrefix(part, "lint:") || notForChecks().MatchString(part)
	})
}

func (n nodePackage) addTypeCheck(p *project) {
	name := n.firstScript("typecheck", "type-check", "check-types", "check:types", "lint:types", "types:check")
	if name == "" && typeScript().MatchString(n.scripts["check"]) {
		name = "check"
	}
	run := n.bareTypeCheck()
	if name != "" {
		run = n.checkOrNote(p, name)
	} else if typeScript().MatchString(n.scripts["lint"]) {
		return
	}
	if run != "" && !slices.ContainsFunc(p.lint, func(c command) bool { return c.run == run }) {
		p.addLint("types", run)
		if settings := n.texts("tsconfig*.json"); keepsBuildInfo().MatchString(settings) && !strings.Contains(settings, "tsBuildInfoFile") {
			p.generated = append(p.generated, "*.tsbuildinfo")
		}
	}
}

// bareTypeCheck serves a package that checks its types only as it builds.
func (n nodePackage) bareTypeCheck() string {
	settings, err := n.json("tsconfig.json")
	if err != nil || !n.dependsOn("typescript") {
		return ""
	}
	first, _, _ := strings.Cut(n.scripts["build"], " && ")
	switch {
	case n.dependsOn("vite") && typeChecker().MatchString(first):
		return n.exec(first)
	case settings.Get("references").Exists(), n.isWorkspace(), n.has("**/*.{vue,svelte,astro}"):
		return "" // tsc alone would pass without reading the sources
	case n.atLeast("next", 15, 5):
		return n.exec("next typegen") + " && " + n.exec("tsc --noEmit")
	default:
		return n.exec("tsc --noEmit")
	}
}
