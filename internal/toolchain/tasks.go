package toolchain

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

const nodeManagers = "npm pnpm yarn bun"

// visitPackageScripts visits each script of the nearest package.json that an argument names.
func (a *analysis) visitPackageScripts(program string, args []string, sh *shellState) {
	for i, arg := range args {
		option, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if location, _ := sh.locate(value); inList("--prefix --dir --cwd -C --workspace -w", option) && a.kind(location) == folder {
			a.changeFolder([]string{value}, sh)
		}
	}
	folders := a.ancestors(sh.dir)
	nearest := slices.IndexFunc(folders, func(dir string) bool { return a.kind(filepath.Join(dir, "package.json")) == regular })
	if nearest < 0 {
		return
	}
	sh.dir = folders[nearest]
	a.addPackageBins(sh)
	manifest := filepath.Join(sh.dir, "package.json")
	a.addProbe(probe{kind: namedFile, subject: manifest}, false)
	found, calledUnknown := false, a.callsUnknown
	scripts := gjson.Get(a.readText(manifest), "scripts")
	for name, script := range scripts.ForEach {
		named := slices.ContainsFunc(args, func(arg string) bool {
			matches, _ := path.Match(arg, name.Str)
			return matches || name.Str == "pre"+arg || name.Str == "post"+arg || arg == "t" && name.Str == "test"
		})
		if found = found || named; named && a.markVisited("script", manifest, name.Str) {
			inner := sh.clone()
			inner.halts = sh.halts || scripts.Get(gjson.Escape("post"+name.Str)).Exists() || strings.HasPrefix(name.Str, "pre") && scripts.Get(gjson.Escape(name.Str[len("pre"):])).Exists()
			a.visitScript(script.Str, inner)
		}
	}
	a.callsUnknown = calledUnknown // assume that unknown programs in package.json are Node tools
	if inList("turbo lerna nx", program) || slices.ContainsFunc(args, func(arg string) bool { return inList("-r --recursive --workspaces -ws workspaces --filter", arg) }) {
		for _, m := range a.workspace(ecosystemOf("node"), sh.dir) {
			for _, arg := range args {
				a.addVariables(shell.Variables(gjson.Get(a.readText(filepath.Join(m.dir, "package.json")), "scripts."+gjson.Escape(arg)).Str)...)
			}
		}
	}
	if !found && program != "npm" && len(args) > 0 && !strings.HasPrefix(args[0], "-") { // yarn eslint
		a.addProgram(args[0], sh)
		a.addGitState(args[0], args[1:])
	}
}

// addPackageBins prepends each node_modules/.bin to PATH, as a package manager does.
func (a *analysis) addPackageBins(sh *shellState) {
	var folders []string
	for _, dir := range a.ancestors(sh.dir) {
		folders = append(folders, filepath.Join(dir, "node_modules", ".bin"))
	}
	sh.variables["PATH"] = strings.Join(append(folders, a.lookUpVariable("PATH", sh)), string(filepath.ListSeparator))
}

var (
	makeVariable  = lazyre.New(`(?m)^(?:export\s+)?(\w+)\s*[:?+]*=[ \t]*(.*)$`)
	makeReference = lazyre.New(`\$\$|\$[({](\w+)[)}]`)
	makeRule      = lazyre.New(`(?m)^([^\s#:=][^\n#:=]*)::?([^=\n].*)?\n((?:\t.*\n|#.*\n|\n)*)`)
)

// visitMakeTargets visits the recipes of the named targets, or else of the default target.
func (a *analysis) visitMakeTargets(args []string, sh *shellState) {
	if i := slices.Index(args, "-C"); i >= 0 && i+1 < len(args) {
		a.changeFolder(args[i+1:i+2], sh)
	}
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	if i := slices.Index(args, "-f"); i >= 0 && i+1 < len(args) {
		names = args[i+1 : i+2]
	}
	found := slices.IndexFunc(names, func(name string) bool { return a.kind(absPath(sh.dir, name)) == regular })
	if found < 0 {
		return
	}
	file := absPath(sh.dir, names[found])
	a.addProbe(probe{kind: namedFile, subject: file}, false)
	text := strings.ReplaceAll(a.readText(file), "\\\n", " ") + "\n"
	values := map[string]string{"MAKE": "make"}
	for _, m := range makeVariable().FindAllStringSubmatch(text, -1) {
		values[m[1]] = m[2]
	}
	rules := makeRule().FindAllStringSubmatch(text, -1)
	first, lastLine := len(a.Calls), len(a.Calls)
	var follow func(targets []string) bool
	follow = func(targets []string) (found bool) {
		for _, rule := range rules {
			matches := slices.ContainsFunc(strings.Fields(rule[1]), func(target string) bool { return slices.Contains(targets, target) })
			if found = found || matches; matches && a.markVisited("rule", file, rule[0]) {
				follow(strings.Fields(rule[2]))
				for line := range strings.Lines(rule[3]) {
					before := len(a.Calls)
					if a.visitScript(strings.TrimLeft(a.expandRecipe(line, values), "\t @-+"), sh.clone()); len(a.Calls) > before {
						lastLine = before
					}
				}
			}
		}
		return found
	}
	if usual := slices.IndexFunc(rules, func(rule []string) bool { return rule[1][0] != '.' }); !follow(args) && usual >= 0 {
		follow(strings.Fields(rules[usual][1]))
	}
	a.haltAll(first, lastLine)
}

// expandRecipe turns a recipe line into a shell command. It records each variable, because the
// environment may override it.
func (a *analysis) expandRecipe(line string, values map[string]string) string {
	const maxNesting = 3
	for range maxNesting {
		if len(line) > maxScript {
			return ""
		}
		line = makeReference().ReplaceAllStringFunc(line, func(reference string) string {
			name := strings.Trim(reference, "$(){}")
			if name == "" {
				return reference
			}
			a.addVariables(name)
			if value, set := values[name]; set {
				return value
			}
			return "${" + name + "}"
		})
	}
	return strings.ReplaceAll(line, "$$", "$")
}
