package scaffold

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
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
	// It excludes, because a list of one package's own files would miss what that imports.
	monorepoAdvice = `# Any change runs every check again. A check can skip a folder that it neither reads nor
# imports from, as with inputs = ["**", "!docs/**"]
`
)

// writer lays the file out by hand, because an encoder writes no comments.
type writer struct {
	strings.Builder
	names map[string]bool
	// inputs stand in for the default ones, when tools write some of those.
	inputs []string
	// servers is how many the file has.
	servers int
	// visited are the kinds of check that visit them.
	visited []string
}

func render(projects []project) string {
	w := &writer{names: map[string]bool{}}
	var tested, linted bool
	for _, p := range projects {
		tested, linted = tested || len(p.tests) > 0, linted || len(p.lint) > 0
		for _, file := range p.rewritten {
			w.inputs = append(w.inputs, "!"+path.Join(p.dir, file))
		}
		if p.site != nil {
			w.servers++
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
		w.project(p)
	}
	w.unless(tested, testsExample)
	w.unless(linted, lintExample)
	w.unless(len(projects) > 0, serverExample)
	if !tested && !linted && len(w.visited) > 0 { // or the agent's prompt would hold nothing
		slices.Sort(w.visited)
		fmt.Fprintf(w, promptHook, strings.Join(allQuoted(slices.Compact(w.visited)), ", "))
	}
	return w.String()
}

func (w *writer) unless(has bool, example string) {
	if !has {
		w.WriteString(example)
	}
}

func (w *writer) project(p project) {
	for _, c := range p.tests {
		w.command("tests", p.dir, c)
	}
	for _, c := range p.lint {
		w.command("lint", p.dir, c)
	}
	if p.site != nil {
		w.site(p.dir, *p.site)
	}
}

func (w *writer) command(table, dir string, c command) {
	w.table(table, "")
	w.text("name", w.uniqueName(dir, c.name), "")
	w.text("run", c.run, "")
	w.text("dir", dir, "")
	w.env(c.env)
	if c.files != nil {
		w.list("", "files", globsFrom(dir, c.files))
	}
	if c.inputs == nil {
		w.defaultInputs()
	} else {
		w.list("", "inputs", globsFrom(dir, c.inputs))
	}
	if c.failOnOutput {
		w.line("fail_on_output = true", "")
	}
	if c.allowEmpty {
		w.line("allow_empty = true", "there is no test yet; drop this line with the first")
	}
}

func (w *writer) site(dir string, s site) {
	name := ""
	w.table("servers", "")
	if w.servers > 1 {
		name = w.uniqueName(dir, s.name)
		w.text("name", name, "")
	}
	if s.port == "" {
		w.text("run", s.run, "verify sets PORT to a free port")
	} else {
		w.text("run", s.run, "")
		w.text("url", "http://localhost:"+s.port, "have the server read PORT and drop this, to run beside yours")
	}
	w.text("dir", dir, "")
	w.env(s.env)
	if s.slow {
		w.text("timeout", "3m", "it compiles as it starts, while the other checks run")
	}

	routes, guardedRoutes := sortOut(s.routes)
	pages, guardedPages := sortOut(s.pages)
	if len(routes)+len(pages) == 0 {
		w.WriteString("\n# No route without parameters or a login was found. List some:\n")
		w.disabled("routes", name, []string{"/"})
	}
	w.visits("routes", name, routes, "each must answer 2xx, and not with an error page")
	w.visits("dom", name, pages, "each must render in a browser, without errors")
	if len(pages) > 0 {
		w.WriteString(`# expect = [{ selector = "h1", text = "Welcome" }]` + "\n")
	}
	if len(guardedRoutes) > 0 {
		w.WriteString("\n# These seem to need a login. Give them headers, or the login of a [[dom]] check that signs in.\n")
		w.disabled("routes", name, guardedRoutes)
	} else if len(guardedPages) > 0 {
		w.WriteString("\n# These seem to need a login. Give them the login of a [[dom]] check that signs in.\n")
		w.disabled("dom", name, guardedPages)
	}
}

func (w *writer) visits(table, server string, paths []string, comment string) {
	if len(paths) > 0 {
		w.visited = append(w.visited, table)
		w.table(table, comment)
		w.text("server", server, "")
		w.list("", "paths", paths)
		w.defaultInputs()
	}
}

func (w *writer) disabled(table, server string, paths []string) {
	w.WriteString("# [[" + table + "]]\n")
	w.text("# server", server, "")
	w.list("# ", "paths", paths)
}

func (w *writer) defaultInputs() {
	if len(w.inputs) > 0 {
		w.line("inputs = ["+strings.Join(allQuoted(append([]string{"**"}, w.inputs...)), ", ")+"]", "less what a dev server rewrites")
	}
}

func (w *writer) uniqueName(dir, name string) string {
	if base := path.Base(dir); dir != "" && name != base && !strings.HasPrefix(name, base+"-") {
		name = base + "-" + name
	}
	unique := name
	for n := 2; w.names[unique]; n++ {
		unique = name + "-" + strconv.Itoa(n)
	}
	w.names[unique] = true
	return unique
}

// globsFrom makes a folder's globs hold from the root.
func globsFrom(dir string, globs []string) []string {
	dir = globLiteral(dir)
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

func globLiteral(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "!", `\!`).Replace(name)
}
