package scaffold

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/internal/scaffold/routes"
)

const (
	preamble = "# `verify` runs these checks; `verify tests`, `lint`, `routes` or `dom` runs one kind.\n"

	testsExample = `
# No tests were found. Any shell command will do:
# [[tests]]
# run = "make test"
`
	serverExample = `
# For a web app:
# [[servers]]
# run = "./serve --port $PORT"
#
# [[routes]]
# paths = ["/"]
`
	lintExample = `
# No linter was found.
# [[lint]]
# run = "make lint"
`
	promptHook = `
[hooks]
prompt = [%s]  # in place of tests and linters, of which there are none
`
	// The example uses an exclusion, because listing a package's own files would miss its imports.
	monorepoAdvice = `# Any change runs every check again. A check can skip a folder that it neither reads nor
# imports from, as with inputs = ["**", "!docs/**"]
`
)

// writer formats checks.toml itself, because TOML encoders cannot write comments.
type writer struct {
	strings.Builder
	names names
	// exclusions are globs of the files that tools edit, which no check should take as inputs.
	exclusions  []string
	serverCount int
	// hasSuite is set when a command names a server.
	hasSuite bool
	// webKinds lists "routes" or "dom" for each such table written.
	webKinds []string
}

func render(projects []project) string {
	w := &writer{names: names{}}
	var tested, linted bool
	for _, p := range projects {
		tested, linted = tested || len(p.tests) > 0, linted || len(p.lint) > 0
		w.hasSuite = w.hasSuite || slices.ContainsFunc(p.tests, func(c command) bool { return c.server != nil })
		for _, file := range p.toolEdited {
			w.exclusions = append(w.exclusions, "!"+path.Join(p.dir, file))
		}
		if p.site != nil {
			w.serverCount++
			w.names[p.site.name] = true
		}
	}
	w.WriteString(preamble)
	if len(projects) > 1 && projects[len(projects)-1].dir != "" {
		w.WriteString(monorepoAdvice)
	}
	for _, p := range projects {
		if len(projects) > 1 {
			w.WriteString("\n# --- " + p.title() + "\n")
		}
		w.writeProject(p)
	}
	w.writeUnless(tested, testsExample)
	w.writeUnless(linted, lintExample)
	w.writeUnless(len(projects) > 0, serverExample)
	if !tested && !linted && len(w.webKinds) > 0 { // otherwise the agent's prompt would be empty
		slices.Sort(w.webKinds)
		fmt.Fprintf(w, promptHook, strings.Join(quoteAll(slices.Compact(w.webKinds)), ", "))
	}
	return w.String()
}

func (w *writer) writeUnless(found bool, example string) {
	if !found {
		w.WriteString(example)
	}
}

func (w *writer) writeProject(p project) {
	for _, c := range p.tests {
		w.writeCommand("tests", p.dir, c)
	}
	for _, c := range p.lint {
		w.writeCommand("lint", p.dir, c)
	}
	if p.site != nil {
		w.writeServer(p.dir, *p.site, w.serverCount > 1 || w.hasSuite)
		if p.site.role != assets {
			w.writeVisits(*p.site)
		}
	}
}

func (w *writer) writeCommand(table, dir string, c command) (name string) {
	if c.disabled != "" {
		inner, reason := &writer{names: w.names, exclusions: w.exclusions}, c.disabled
		c.disabled = ""
		name = inner.writeCommand(table, dir, c)
		w.WriteString("\n# " + reason + strings.ReplaceAll(strings.TrimSuffix(inner.String(), "\n"), "\n", "\n# ") + "\n")
		return name
	}
	name = w.uniqueName(dir, c.name)
	w.writeTable(table, "")
	w.writeValue("name", name, "")
	w.writeValue("run", c.run, "")
	w.writeValue("focus", c.focus, "for verify --quick")
	w.writeValue("dir", dir, "")
	if c.server != nil {
		w.writeValue("server", c.server.name, "")
	}
	w.writeNeeds(c.needs)
	w.writeEnv(c.env)
	if c.files != nil {
		w.writeList("", "files", globsFromRoot(dir, c.files))
	}
	if c.inputs == nil {
		w.writeDefaultInputs()
	} else {
		w.writeList("", "inputs", globsFromRoot(dir, c.inputs))
	}
	if c.failOnOutput {
		w.writeLine("fail_on_output = true", "")
	}
	if c.allowEmpty {
		w.writeLine("allow_empty = true", "there is no test yet; drop this line with the first")
	}
	return name
}

func (w *writer) writeNeeds(needs []string) {
	if len(needs) > 0 {
		w.writeList("", "needs", needs)
	}
}

func (w *writer) writeServer(dir string, s site, named bool) {
	needs := s.neededServers()
	for _, b := range s.builds {
		needs = append(needs, w.writeCommand("lint", b.dir, b.command))
	}
	warning := ""
	if len(s.outside) > 0 {
		warning = s.outsideWarning()
	}
	if w.writeTable("servers", warning); named {
		w.writeValue("name", s.name, "")
	}
	if s.fixedPort == "" {
		w.writeValue("run", s.run, "verify sets PORT to a free port")
		if s.host != "" {
			w.writeValue("url", s.url(), "it refuses requests for localhost")
		}
	} else {
		w.writeValue("run", s.run, "")
		w.writeValue("url", s.url(), cmp.Or(s.fixedReason, "have the server read PORT and drop this, to run beside yours"))
	}
	w.writeValue("dir", dir, "")
	w.writeNeeds(needs)
	w.writeEnv(s.env)
	if s.slowStart {
		w.writeValue("timeout", "3m", "it compiles as it starts, while the other checks run")
	}
}

func (w *writer) writeVisits(s site) {
	name := ""
	if w.serverCount > 1 {
		name = s.name
	}
	if held, _ := routes.Select(s.heldPages); len(held) > 0 {
		w.WriteString("\n# These would not use this repository's API. Point them at it first.\n")
		w.writeCommentedOut("dom", name, held)
		return
	}
	paths, loginPaths := routes.Select(s.routes)
	pages, loginPages := routes.Select(s.pages)
	if len(paths)+len(pages) == 0 {
		w.WriteString("\n# No route without parameters or a login was found. List some:\n")
		w.writeCommentedOut("routes", name, []string{"/"})
	}
	w.writePaths("routes", name, paths, "each must answer 2xx, and not with an error page")
	w.writePaths("dom", name, pages, "each must render in a browser, without errors")
	if len(pages) > 0 {
		w.WriteString(`# expect = [{ selector = "h1", text = "Welcome" }]` + "\n")
	}
	if len(loginPaths) > 0 {
		w.WriteString("\n# These seem to need a login. Give them headers, or the login of a [[dom]] check that signs in.\n")
		w.writeCommentedOut("routes", name, loginPaths)
	} else if len(loginPages) > 0 {
		w.WriteString("\n# These seem to need a login. Give them the login of a [[dom]] check that signs in.\n")
		w.writeCommentedOut("dom", name, loginPages)
	}
}

func (w *writer) writePaths(table, server string, paths []string, comment string) {
	if len(paths) > 0 {
		w.webKinds = append(w.webKinds, table)
		w.writeTable(table, comment)
		w.writeValue("server", server, "")
		w.writeList("", "paths", paths)
		w.writeDefaultInputs()
	}
}

func (w *writer) writeCommentedOut(table, server string, paths []string) {
	w.WriteString("# [[" + table + "]]\n")
	w.writeValue("# server", server, "")
	w.writeList("# ", "paths", paths)
}

func (w *writer) writeDefaultInputs() {
	if len(w.exclusions) > 0 {
		w.writeLine("inputs = ["+strings.Join(quoteAll(append([]string{"**"}, w.exclusions...)), ", ")+"]", "less what a dev server rewrites")
	}
}

func (w *writer) uniqueName(dir, name string) string {
	if base := path.Base(dir); dir != "" && name != base && !strings.HasPrefix(name, base+"-") {
		name = base + "-" + name
	}
	return w.names.unique(name)
}

// names are those in use.
type names map[string]bool

func (used names) unique(name string) string {
	unique := name
	for n := 2; used[unique]; n++ {
		unique = name + "-" + strconv.Itoa(n)
	}
	used[unique] = true
	return unique
}

func globsFromRoot(dir string, globs []string) []string {
	dir = escapeGlob(dir)
	var moved []string
	for _, glob := range globs {
		if rest, excludes := strings.CutPrefix(glob, "!"); excludes {
			moved = append(moved, "!"+path.Join(dir, rest))
		} else {
			moved = append(moved, path.Join(dir, glob))
		}
	}
	return moved
}

func escapeGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "!", `\!`).Replace(name)
}
