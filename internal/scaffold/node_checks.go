package scaffold

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

var (
	nodeRunner     = lazyre.New(`\b(vitest|jest|mocha|ava|jasmine|tape?|uvu|karma|playwright|cypress)\b`)
	nodeLinter     = lazyre.New(`\b(eslint|oxlint|biome|stylelint|standard|xo|prettier|tsc|vue-tsc|svelte-check)\b`)
	otherSuite     = lazyre.New(`^test:(?:e2e|integration|functional|api|components?)$`)
	noTests        = lazyre.New(`^echo [^&;|]*(?:(?:&&|;) *exit \d)?$|^(?:true|exit \d)$`) // npm init's placeholder, and the like
	notForChecks   = lazyre.New(`fix|staged|watch`)
	forceColor     = lazyre.New(`FORCE_COLOR`)
	typeChecker    = lazyre.New(`^(?:tsc|vue-tsc)(?: (?:-b|--build|--noEmit))+$`)
	keepsBuildInfo = lazyre.New(`"(?:incremental|composite|references)"`)
	typeScript     = lazyre.New(`\b(?:tsc|vue-tsc|svelte-check|astro check)\b`)
)

func (n nodePackage) addTests(p *project) {
	names := []string{"test:ci", "test:run", "test", "test:unit"}
	if name := n.firstScript(names...); name == "" || name == "test:unit" {
		n.noteOtherSuites(p)
	}
	for _, name := range names {
		if n.firstScript(name) == "" || noTests().MatchString(n.scripts[name]) {
			continue
		}
		if run := n.checkCommandOrNote(p, name); run != "" {
			n.addTestScript(p, name, run)
			return
		}
	}
	n.addTestRunner(p)
}

// checkCommandOrNote returns the command for a script. If the script cannot be a check, it adds a note and returns "".
func (n nodePackage) checkCommandOrNote(p *project, name string) string {
	run, err := n.checkCommand(name)
	if err != nil {
		p.addNote("the script %q is in no check: %v", name, err)
		return ""
	}
	return run
}

func (n nodePackage) addTestScript(p *project, name, run string) {
	script := n.scripts[name]
	runner := source.FirstGroup(nodeRunner(), script)
	hasTests := n.WithNested().Has(source.JSTestFiles...)
	switch {
	case hasTests, script == "node --test", strings.HasPrefix(script, "ng test"):
	case runner == "":
		hasTests = true
	case run == n.scriptCommand(name, "") && (script == "vitest" || script == "vitest run" || script == "jest"):
		run = n.scriptCommand(name, "--passWithNoTests")
	default:
		p.addNote("the script %q has no test to run; add it to [[tests]] when that changes", name)
		return
	}
	p.addTests(cmp.Or(runner, n.manager+"-test"), run, hasTests)
	if n.Contains(forceColor(), source.JSTestFiles...) { // verify sets NO_COLOR, which would override it
		p.tests[len(p.tests)-1].env = map[string]string{"NO_COLOR": ""}
	}
	p.generated = append(p.generated, nodeReportFolders(script, n.Texts("{jest,vite,vitest}.config.*", "package.json"))...)
}

func (n nodePackage) noteOtherSuites(p *project) {
	for _, name := range slices.Sorted(maps.Keys(n.scripts)) {
		if otherSuite().MatchString(name) {
			p.addNote("the script %q is in no check; add it to [[tests]] if it can run unattended", name)
		}
	}
}

// addTestRunner calls the runner directly, for a package with tests but no test script.
func (n nodePackage) addTestRunner(p *project) {
	switch {
	case !n.Has(source.JSTestFiles...):
	case n.dependsOn("vitest"):
		p.addTests("vitest", n.toolCommand("vitest run"), true)
	case n.dependsOn("jest"):
		p.addTests("jest", n.toolCommand("jest"), true)
	case n.dependsOn("mocha"):
		p.addTests("mocha", withOverrides(n.Folder, "mocha", n.toolCommand("mocha")), true)
	case strings.Contains(n.Texts(source.JSTestFiles...), "node:test"):
		p.addTests("node-test", "node --test", true)
	}
}

func nodeReportFolders(script, settings string) []string {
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
	case n.dependsOn("eslint") && n.Has("eslint.config.*", ".eslintrc*"):
		p.addLint("eslint", n.toolCommand("eslint ."))
	case n.dependsOn("@biomejs/biome") && n.Has("biome.json{,c}"):
		p.addLint("biome", n.toolCommand("biome check"))
	}
	if name := n.firstScript("format:check", "fmt:check", "prettier:check", "check-format"); name != "" {
		n.addLintScript(p, name, "format")
	}
}

func (n nodePackage) addLintScript(p *project, name, label string) {
	run := n.checkCommandOrNote(p, name)
	if run != "" && !slices.ContainsFunc(p.lint, func(c command) bool { return c.run == run }) {
		p.addLint(cmp.Or(source.FirstGroup(nodeLinter(), n.scripts[name]), label), run)
	}
	if strings.Contains(n.scripts[name]+run, "--cache") {
		p.generated = append(p.generated, ".eslintcache")
	}
}

// lintScripts returns the lint script, or else the lint:* scripts. A script such as `run-p "lint:*"`
// that needs rewriting is replaced by the scripts it runs.
func (n nodePackage) lintScripts(p *project) []string {
	name := n.firstScript("lint:ci", "lint:check", "lint")
	if words := strings.Fields(n.scripts[name]); len(words) == 2 && strings.HasPrefix(words[0], "run-") && n.firstScript("pre"+name, "post"+name) == "" {
		if run, err := n.checkCommand(name); err != nil || run != n.scriptCommand(name, "") {
			return slices.Sorted(slices.Values(n.runAllScripts(strings.Trim(words[1], `"'`))))
		}
	}
	if name != "" && n.checkCommandOrNote(p, name) != "" {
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
	run := n.defaultTypeCheck()
	if name != "" {
		run = n.checkCommandOrNote(p, name)
	} else if typeScript().MatchString(n.scripts["lint"]) {
		return
	}
	if run != "" && !slices.ContainsFunc(p.lint, func(c command) bool { return c.run == run }) {
		p.addLint("types", run)
		if settings := n.Texts("tsconfig*.json"); keepsBuildInfo().MatchString(settings) && !strings.Contains(settings, "tsBuildInfoFile") {
			p.generated = append(p.generated, "*.tsbuildinfo")
		}
	}
}

// defaultTypeCheck returns the command for a package that has no type-check script.
func (n nodePackage) defaultTypeCheck() string {
	settings, err := readJSON(n.Folder, "tsconfig.json")
	if err != nil || !n.dependsOn("typescript") {
		return ""
	}
	first, _, _ := strings.Cut(n.scripts["build"], " && ")
	switch {
	case n.dependsOn("vite") && typeChecker().MatchString(first):
		return n.toolCommand(first)
	case settings.Get("references").Exists(), n.isWorkspace(), n.Has("**/*.{vue,svelte,astro}"):
		return "" // tsc alone would pass without reading the sources
	case n.versionAtLeast("next", 15, 5):
		return n.toolCommand("next typegen") + " && " + n.toolCommand("tsc --noEmit")
	default:
		return n.toolCommand("tsc --noEmit")
	}
}
