package focus

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
	"github.com/verify/verify/internal/shell"
)

// maxDepth ends the reading of scripts that call each other.
const maxDepth = 5

// packageScript is a call of a script in package.json. Its place is where the script runs.
type packageScript struct {
	place
	// from is the folder of the call.
	from    string
	name    string
	scripts map[string]gjson.Result
	// head is the call up to the script's name, with the manager's own flags. args go to the script.
	head, args []word
}

func (p place) manifest() gjson.Result {
	return gjson.Parse(p.read("package.json"))
}

// packageScript returns false unless the words plainly run one script of one package.
func (p place) packageScript(words []word) (packageScript, bool) {
	if len(words) == 0 {
		return packageScript{}, false
	}
	s := packageScript{place: p, from: p.dir, head: words[:1:1]}
	s.manager, s.depth = programs.Name(words[0].text), p.depth+1
	if !inList("npm pnpm yarn bun node", s.manager) || !s.readWords(words[1:]) {
		return s, false
	}
	if s.dir = findUp(s.dir, func(at place) bool { return at.exists("package.json") }); s.dir == "" {
		return s, false
	}
	s.scripts = s.manifest().Get("scripts").Map()
	return s, s.scripts[s.name].Str != ""
}

func (s *packageScript) readWords(words []word) (plain bool) {
	run := false
	for i := 0; i < len(words); i++ {
		w := words[i]
		flag, value, joined := strings.Cut(w.text, "=")
		switch isFlag := strings.HasPrefix(w.text, "-"); {
		case s.name != "" && w.text == "--":
			s.args, i = append(s.args, words[i+1:]...), len(words)
			continue
		case s.name != "" && (s.manager != "npm" || !isFlag): // npm takes the flags before --
			s.args = append(s.args, w)
			continue
		case inList("--prefix --dir --cwd -C", flag), s.manager == "npm" && inList("-w --workspace", flag):
			if !joined && i+1 < len(words) {
				s.head, w, value, i = append(s.head, w), words[i+1], words[i+1].text, i+1
			}
			if !s.exists(value+"/package.json") || s.dir != s.from {
				return false
			}
			s.dir = s.locate(value)
		case !run && inList("run run-script --run", w.text):
			run = true
		case !isFlag:
			s.name = w.text
		case s.name == "" && !inList("-s --silent --if-present --loglevel", flag), inList("-ws --workspaces --ignore-scripts", flag):
			return false
		}
		s.head = append(s.head, w)
	}
	if s.manager == "npm" && s.name == "t" {
		s.name = "test"
	}
	return run || s.manager != "node" && (s.manager != "bun" || s.name != "test") // `bun test` is bun's own runner
}

// text returns the script with its arguments.
func (s packageScript) text() string {
	return strings.TrimSpace(s.scripts[s.name].Str + " " + typed(s.args))
}

// withHooks returns the text between the calls of its pre and post scripts.
func (s packageScript) withHooks() string {
	text := s.text()
	if s.manager == "node" || s.manager == "yarn" && s.isYarnBerry() { // these run no such scripts
		return text
	}
	if s.scripts["pre"+s.name].Str != "" {
		text = shell.Quote(s.manager, "run", "pre"+s.name) + andThen + text
	}
	if s.scripts["post"+s.name].Str != "" {
		text += andThen + shell.Quote(s.manager, "run", "post"+s.name)
	}
	return text
}

func (p place) isYarnBerry() bool {
	return findUp(p.dir, func(at place) bool { return at.exists(".yarnrc.yml") }) != ""
}

// call returns the script's call, so that more arguments can follow it.
func (s packageScript) call() string {
	words := s.head
	if s.manager == "npm" || s.manager == "node" {
		words = append(slices.Clip(words), literal("--"))
	}
	return typed(slices.Concat(words, s.args))
}

// findRunner returns the runner that the script calls. The assignments and launchers are those before the manager.
func (s packageScript) findRunner(assignments, launch []word) *call {
	if s.depth > maxDepth {
		return nil
	}
	c := s.place.findRunner(s.withHooks())
	if c == nil {
		return nil
	}
	// A script that ends in `npm run unit` without -- would not pass flags on.
	if c.appendable != "" && strings.HasSuffix(s.text(), c.appendable) {
		c.appendable = strings.TrimSpace(typed(slices.Concat(assignments, launch)) + " " + s.call())
	} else {
		c.appendable = ""
	}
	c.needsManager = c.needsManager || strings.Contains(s.text(), "npm_")
	switch {
	case len(c.before) == 0 && len(launch) > 0 && len(c.assignments) > 0:
		c.assignments, c.launch = assignments, slices.Concat(launch, []word{literal("env")}, c.assignments, c.launch)
	case len(c.before) == 0:
		c.assignments, c.launch = slices.Concat(assignments, c.assignments), slices.Concat(launch, c.launch)
	case len(launch) > 0:
		c.needsManager = true
	case len(assignments) > 0:
		c.before = slices.Insert(c.before, 0, simpleStep("export "+typed(assignments)))
	}
	if s.dir != s.from {
		c.before = slices.Insert(c.before, 0, simpleStep("cd "+shell.Quote(folderArgument(relative(s.from, s.dir)+"/."))))
	}
	return c
}

// withLauncher makes a command of a package's script run outside it, where node_modules/.bin is not on PATH.
func (p place) withLauncher(words []word) []word {
	if p.manager == "" {
		return words
	}
	for i, w := range words {
		if p.isPackageProgram(w.text) || w.text == "node" && p.manager == "yarn" && p.isYarnBerry() {
			return slices.Concat(words[:i], p.launcher(), words[i:])
		}
		if i == 0 && !inList("env time timeout nice exec", w.text) {
			break
		}
	}
	return words
}

// launcher runs an installed program, and never downloads one.
func (p place) launcher() []word {
	text := "npx --no-install"
	switch {
	case p.manager == "pnpm":
		text = "pnpm exec"
	case p.manager == "bun":
		text = "bun x --no-install"
	case p.manager == "yarn" && p.isYarnBerry():
		text = "yarn exec"
	}
	return simpleStep(text).words
}

func (p place) isPackageProgram(name string) bool {
	if strings.ContainsAny(name, "/=$") || strings.Trim(name, "-.:0123456789") == "" || name[0] == '-' ||
		inList("node npm npx pnpm yarn bun cd source set unset ulimit exec time trap", name) {
		return false
	}
	if findUp(p.dir, func(at place) bool { return at.exists("node_modules/.bin/" + name) }) != "" {
		return true
	}
	_, err := exec.LookPath(name)
	return err != nil
}

// standalone returns a step that runs outside its package's script.
func (p place) standalone(s step) (step, bool) {
	if p.manager == "" || s.isSetup() {
		return s, true
	}
	if len(s.words) == 0 || s.piped || s.redirected {
		s.text = typed(p.launcher()) + " sh -c " + shell.Quote(s.text)
		if p.launcher()[0].text == "npx" {
			s.text = strings.Replace(s.text, " sh -c ", " -c ", 1)
		}
		return s, s.next != " "
	}
	s.text = typed(slices.Concat(s.assignments, p.withLauncher(s.words)))
	return s, true
}

var managerCall = lazyre.New(`\b(np[mx]|yarn) [^&;|\n]*\{(?:tests|packages)\}`)

// expandsBrackets reports whether a `focus` passes its files through npm 10, npx or Yarn 1.
func (p place) expandsBrackets(focus string) bool {
	m := managerCall().FindStringSubmatch(focus)
	return m != nil && (m[1] != "yarn" || !p.isYarnBerry())
}

// escapeBrackets protects a name such as [id].js. Those programs leave brackets unquoted, so their shell would run i.js, if that exists.
func (p place) escapeBrackets(name string) string {
	if !strings.Contains(name, "[") || strings.ContainsAny(name, "\t\n\r \"#$&'()*;<>?\\`|~") {
		return name
	}
	if others, _ := fs.Glob(os.DirFS(p.dir), path.Clean(name)); len(others) == 0 {
		return name
	}
	return strings.ReplaceAll(name, "[", "[[]")
}
