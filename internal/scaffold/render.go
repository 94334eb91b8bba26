package scaffold

import (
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
	usedNames map[string]bool
	// exclusions are globs of the files that tools edit, which no check should take as inputs.
	exclusions  []string
	serverCount int
	// webKinds lists "routes" or "dom" for each such table written.
	webKinds []string
}

func render(projects []project) string {
	w := &writer{usedNames: map[string]bool{}}
	var tested, linted bool
	for _, p := range projects {
		tested, linted = tested || len(p.tests) > 0, linted || len(p.lint) > 0
		for _, file := range p.toolEdited {
			w.exclusions = append(w.exclusions, "!"+path.Join(p.dir, file))
		}
		if p.site != nil {
			w.serverCount++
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
		w.writeSite(p.dir, *p.site)
	}
}

func (w *writer) writeCommand(table, dir string, c command) {
	w.writeTable(table, "")
	w.writeValue("name", w.uniqueName(dir, c.name), "")
	w.writeValue("run", c.run, "")
	w.writeValue("focus", c.focus, "for verify --quick")
	w.writeValue("dir", dir, "")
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
}

func (w *writer) writeSite(dir string, s site) {
	name := ""
	w.writeTable("servers", "")
	if w.serverCount > 1 {
		name = w.uniqueName(dir, s.name)
		w.writeValue("name", name, "")
	}
	if s.fixedPort == "" {
		w.writeValue("run", s.run, "verify sets PORT to a free port")
	} else {
		w.writeValue("run", s.run, "")
		w.writeValue("url", "http://localhost:"+s.fixedPort, "have the server read PORT and drop this, to run beside yours")
	}
	w.writeValue("dir", dir, "")
	w.writeEnv(s.env)
	if s.slowStart {
		w.writeValue("timeout", "3m", "it compiles as it starts, while the other checks run")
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
	unique := name
	for n := 2; w.usedNames[unique]; n++ {
		unique = name + "-" + strconv.Itoa(n)
	}
	w.usedNames[unique] = true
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
