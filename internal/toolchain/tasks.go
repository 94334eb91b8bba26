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

// packageScripts follows each script of the nearest package.json that an argument names.
func (s *survey) packageScripts(program string, args []string, at *place) {
	for i, arg := range args {
		option, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if location, _ := at.locate(value); among("--prefix --dir --cwd -C --workspace -w", option) && s.kind(location) == folder {
			s.changeFolder([]string{value}, at)
		}
	}
	folders := s.upward(at.dir)
	nearest := slices.IndexFunc(folders, func(dir string) bool { return s.kind(filepath.Join(dir, "package.json")) == regular })
	if nearest < 0 {
		return
	}
	at.dir = folders[nearest]
	s.addPackageBins(at)
	manifest := filepath.Join(at.dir, "package.json")
	s.add(probe{kind: namedFile, subject: manifest}, false)
	found, wasOpaque := false, s.opaque
	for name, script := range gjson.Get(s.text(manifest), "scripts").ForEach {
		named := slices.ContainsFunc(args, func(arg string) bool {
			matches, _ := path.Match(arg, name.Str)
			return matches || name.Str == "pre"+arg || name.Str == "post"+arg || arg == "t" && name.Str == "test"
		})
		if found = found || named; named && s.once("script", manifest, name.Str) {
			s.script(script.Str, at.copy())
		}
	}
	s.opaque = wasOpaque // a package's scripts run Node's tools, unless they name others
	if among("turbo lerna nx", program) || slices.ContainsFunc(args, func(arg string) bool { return among("-r --recursive --workspaces -ws workspaces --filter", arg) }) {
		for _, m := range s.workspace(ecosystemOf("node"), at.dir) {
			for _, arg := range args {
				s.addVariables(shell.Variables(gjson.Get(s.text(filepath.Join(m.dir, "package.json")), "scripts."+gjson.Escape(arg)).Str)...)
			}
		}
	}
	if !found && program != "npm" && len(args) > 0 && !strings.HasPrefix(args[0], "-") { // yarn eslint
		s.program(args[0], at)
		s.noteGit(args[0], args[1:])
	}
}

// addPackageBins gives at the search path of a package's scripts.
func (s *survey) addPackageBins(at *place) {
	var folders []string
	for _, dir := range s.upward(at.dir) {
		folders = append(folders, filepath.Join(dir, "node_modules", ".bin"))
	}
	at.variables["PATH"] = strings.Join(append(folders, s.value("PATH", at)), string(filepath.ListSeparator))
}

var (
	makeVariable  = lazyre.New(`(?m)^(?:export\s+)?(\w+)\s*[:?+]*=[ \t]*(.*)$`)
	makeReference = lazyre.New(`\$\$|\$[({](\w+)[)}]`)
	makeRule      = lazyre.New(`(?m)^([^\s#:=][^\n#:=]*)::?([^=\n].*)?\n((?:\t.*\n|#.*\n|\n)*)`)
)

// makeTargets follows the recipes of the targets that the arguments name, or of the first.
func (s *survey) makeTargets(args []string, at *place) {
	if i := slices.Index(args, "-C"); i >= 0 && i+1 < len(args) {
		s.changeFolder(args[i+1:i+2], at)
	}
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	if i := slices.Index(args, "-f"); i >= 0 && i+1 < len(args) {
		names = args[i+1 : i+2]
	}
	found := slices.IndexFunc(names, func(name string) bool { return s.kind(absolute(at.dir, name)) == regular })
	if found < 0 {
		return
	}
	file := absolute(at.dir, names[found])
	s.add(probe{kind: namedFile, subject: file}, false)
	text := strings.ReplaceAll(s.text(file), "\\\n", " ") + "\n"
	values := map[string]string{"MAKE": "make"}
	for _, m := range makeVariable().FindAllStringSubmatch(text, -1) {
		values[m[1]] = m[2]
	}
	rules := makeRule().FindAllStringSubmatch(text, -1)
	var follow func(targets []string) bool
	follow = func(targets []string) (found bool) {
		for _, rule := range rules {
			matches := slices.ContainsFunc(strings.Fields(rule[1]), func(target string) bool { return slices.Contains(targets, target) })
			if found = found || matches; matches && s.once("rule", file, rule[0]) {
				follow(strings.Fields(rule[2]))
				for line := range strings.Lines(rule[3]) {
					s.script(strings.TrimLeft(s.withMakeValues(line, values), "\t @-+"), at.copy())
				}
			}
		}
		return found
	}
	if first := slices.IndexFunc(rules, func(rule []string) bool { return rule[1][0] != '.' }); !follow(args) && first >= 0 {
		follow(strings.Fields(rules[first][1]))
	}
}

// withMakeValues turns a recipe's line into a shell command. The environment may override any of its variables.
func (s *survey) withMakeValues(line string, values map[string]string) string {
	const deepest = 3
	for range deepest {
		if len(line) > maxScript {
			return ""
		}
		line = makeReference().ReplaceAllStringFunc(line, func(reference string) string {
			name := strings.Trim(reference, "$(){}")
			if name == "" {
				return reference
			}
			s.addVariables(name)
			if value, set := values[name]; set {
				return value
			}
			return "${" + name + "}"
		})
	}
	return strings.ReplaceAll(line, "$$", "$")
}
