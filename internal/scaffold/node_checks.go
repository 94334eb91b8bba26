package scaffold

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	nodeRunner = lazyre.New(`\b(vitest|jest|mocha|ava|jasmine|tape?|uvu|karma|playwright|cypress)\b`)
	nodeLinter = lazyre.New(`\b(eslint|oxlint|biome|stylelint|standard|xo|prettier|tsc|vue-tsc|svelte-check)\b`)
	otherSuite = lazyre.New(`^test:(?:e2e|integration|functional|api|components?)$`)
	noTests    = lazyre.New(`^echo [^&;|]*(?:(?:&&|;) *exit \d)?$|^(?:true|exit \d)$`)
	// A check must neither wait for changes nor make any.
	watchOrFix     = lazyre.New(`\s--(?:watch(?:All)?(?:=true)?|fix(?:-unsafe)?|write|apply(?:-unsafe)?|unsafe|ui)(\s|$)`)
	otherScript    = lazyre.New(`(?:\brun(?:-[sp])?|npm-run-all2?|yarn|pnpm)\s+(?:--?[\w-]+\s+)*["']?([\w:-]+)`)
	typeChecker    = lazyre.New(`^(?:tsc|vue-tsc)(?: (?:-b|--build|--noEmit))+$`)
	keepsBuildInfo = lazyre.New(`"(?:incremental|composite|references)"`)
	typeScript     = lazyre.New(`\b(?:tsc|vue-tsc|svelte-check|astro check)\b`)
)

var nodeTestFiles = []string{
	"**/*[._-]{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", "**/{test,tests,spec,__tests__}/**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", "test*.{js,mjs,cjs}",
}

func (n nodePackage) addTests(p *project) {
	name := n.firstScript("test:ci", "test:run", "test", "test:unit")
	if name == "" || name == "test:unit" {
		n.noteOtherSuites(p)
	}
	if name == "" || noTests().MatchString(n.scripts[name]) {
		n.addBareRunner(p)
		return
	}
	script := n.scripts[name]
	runner := capture(nodeRunner(), script)
	exist := n.whole().has(nodeTestFiles...)
	var run string
	switch {
	case strings.HasPrefix(script, "ng test"):
		run = n.script(name, "--watch=false")
	case !exist && script == "node --test":
		run = n.script(name, "")
	case exist, runner == "":
		run, exist = n.checking(name), true
	case script == "vitest", script == "vitest run", script == "jest":
		run = n.script(name, "--passWithNoTests")
	}
	if run == "" {
		p.note("the script %q has no test to run, or would not end; add it to [[tests]] when that changes", name)
	} else {
		p.addTests(cmp.Or(runner, n.manager+"-test"), run, exist)
		p.generated = append(p.generated, nodeReports(script, n.texts("{jest,vite,vitest}.config.*", "package.json"))...)
	}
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
		p.addTests("mocha", n.exec("mocha"), true)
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
	for _, name := range n.lintScripts() {
		if run := n.checking(name); run != "" {
			p.addLint(cmp.Or(capture(nodeLinter(), n.scripts[name]), n.manager+"-"+name), run)
		}
		if strings.Contains(n.scripts[name], "--cache") {
			p.generated = append(p.generated, ".eslintcache")
		}
	}
	switch {
	case len(p.lint) > 0:
	case n.dependsOn("eslint") && n.has("eslint.config.*", ".eslintrc*"):
		p.addLint("eslint", n.exec("eslint ."))
	case n.dependsOn("@biomejs/biome") && n.has("biome.json{,c}"):
		p.addLint("biome", n.exec("biome check"))
	}
	if name := n.firstScript("format:check", "fmt:check", "prettier:check", "check-format"); name != "" {
		p.addLint(cmp.Or(capture(nodeLinter(), n.scripts[name]), "format"), n.script(name, ""))
	}
}

// lintScripts is the lint script, or its parts when running it whole would fix files.
func (n nodePackage) lintScripts() []string {
	name := n.firstScript("lint:ci", "lint:check", "lint")
	if name != "" && n.checking(name) != "" {
		return []string{name}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n.scripts)), func(name string) bool {
		return !strings.HasPrefix(name, "lint:") || strings.Contains(name, "fix") || strings.Contains(name, "staged")
	})
}

// checking is the command for a script, less its flags that watch or fix. It is
// empty when they cannot be taken out.
func (n nodePackage) checking(name string) string {
	script := n.scripts[name]
	for _, m := range otherScript().FindAllStringSubmatch(script, -1) {
		for other, text := range n.scripts {
			if (other == m[1] || strings.HasSuffix(m[1], ":") && strings.HasPrefix(other, m[1])) && watchOrFix().MatchString(text) {
				return ""
			}
		}
	}
	if !watchOrFix().MatchString(script) {
		return n.script(name, "")
	}
	if tool, _, _ := strings.Cut(script, " "); strings.ContainsAny(script, ";&|\n") || strings.Contains(tool, "=") {
		return ""
	}
	script = strings.Replace(script, "prettier --write", "prettier --check", 1)
	for watchOrFix().MatchString(script) {
		script = watchOrFix().ReplaceAllString(script, "$1")
	}
	if strings.HasPrefix(script, "node ") {
		return script
	}
	return n.exec(script)
}

func (n nodePackage) addTypeCheck(p *project) {
	name := n.firstScript("typecheck", "type-check", "check-types", "check:types", "lint:types", "types:check")
	if name == "" && typeScript().MatchString(n.scripts["check"]) {
		name = "check"
	}
	run := n.bareTypeCheck()
	if name != "" {
		run = n.checking(name)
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
