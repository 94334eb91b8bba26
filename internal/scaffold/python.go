package scaffold

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
)

var (
	pythonManifests = []string{"pyproject.toml", "setup.{py,cfg}", "requirements*.txt", "Pipfile", "manage.py", "pytest.ini", "tox.ini"}
	pythonTestFiles = []string{"**/test*.py", "**/*_test.py"}
	pythonManagers  = [][2]string{{"uv.lock", "uv"}, {"poetry.lock", "poetry"}, {"pdm.lock", "pdm"}, {"Pipfile", "pipenv"}}

	pythonTest   = lazyre.New(`(?m)^\s*(?:async )?def test`)
	pytestStyle  = lazyre.New(`(?m)^(?:(?:async )?def test|import pytest|from pytest |class Test\w*:)`)
	pytestReport = lazyre.New(`--(?:junit-?xml|html)[= ](?:\./)?(\w[\w./-]*)`)
	mypyFiles    = lazyre.New(`mypy\][^\[]*\n(?:files|packages)\s*=`)
	pythonWord   = lazyre.New(`[a-z][a-z\d_-]*`)
)

// pythonProject is a folder of Python code.
type pythonProject struct {
	*folder
	// settings is the text of its manifests, and named holds their words.
	settings string
	named    map[string]bool
	// launcher goes before a command, to run it in the project's environment.
	launcher string
	// python is the command for the interpreter.
	python string
	// ownEnvironment is set unless that is one from PATH.
	ownEnvironment bool
}

func inspectPython(f *folder) project {
	if !f.has("**/*.py") || path.Base(f.dir) == "docs" {
		return project{}
	}
	y := pythonProject{folder: f, named: map[string]bool{}}
	for _, at := range f.lineage() {
		y.settings += withoutComments(at.texts(append([]string{"requirements/*.txt", "*-requirements.txt"}, pythonManifests...)...), "#")
	}
	for _, word := range pythonWord().FindAllString(strings.ToLower(y.settings), -1) {
		y.named[word] = true
	}
	p := project{label: "Python", generated: []string{"__pycache__/"}}
	framework := y.framework()
	modules, isDjango := strings.Fields(framework.module), framework.module == "django"
	if y.usesPytest(isDjango) {
		modules = append(modules, "pytest")
	}
	y.findPython(&p, modules)
	y.addTests(&p, isDjango)
	y.addLinters(&p)
	if framework.add != nil {
		framework.add(y, &p)
	}
	return p
}

// findPython prefers the project's own environment to what is on PATH.
func (y *pythonProject) findPython(p *project, modules []string) {
	for _, at := range y.lineage() {
		for _, manager := range pythonManagers {
			if at.exists(manager[0]) && installed(manager[1]) {
				y.launcher = manager[1] + " run "
				y.python, y.ownEnvironment = y.launcher+"python", true
				return
			}
		}
		up, _ := filepath.Rel(y.abs(""), at.abs(""))
		for _, env := range []string{".venv", "venv", "env", ".env"} {
			for _, program := range []string{"bin/python", "Scripts/python.exe"} {
				if at.exists(path.Join(env, program)) {
					y.python, y.ownEnvironment = path.Join(filepath.ToSlash(up), env, program), true
					return
				}
			}
		}
	}
	y.python = y.bestPython(p, modules)
}

// bestPython is the first interpreter on PATH that has the modules, or failing
// that the most of the first ones.
func (y *pythonProject) bestPython(p *project, modules []string) string {
	const countFound = "import importlib.util as u, sys; print([*map(u.find_spec, sys.argv[1:]), None].index(None))"
	candidates := []string{"python3", "python"}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			candidates = append(candidates, filepath.Join(dir, "python3"))
		}
	}
	best, most := "python3", -1
	for _, python := range candidates {
		probe := exec.CommandContext(y.ctx, python, append([]string{"-c", countFound}, modules...)...)
		probe.Dir = filepath.VolumeName(y.root) + string(filepath.Separator) // so that no file of the project stands in for a module
		out, _ := probe.Output()
		if found, err := strconv.Atoi(strings.TrimSpace(string(out))); err == nil && found > most {
			best, most = shell.Quote(filepath.ToSlash(python)), found
		}
		if most >= len(modules) {
			if filepath.IsAbs(python) && len(modules) > 0 {
				p.note("the file names %s, since python3 lacks %s; on another machine that path may differ", best, strings.Join(modules, " or "))
			}
			return best
		}
	}
	if len(modules) > 0 {
		p.note("no python on PATH has %s; activate the project's environment, or install what it needs", strings.Join(modules, " and "))
	}
	return best
}

func (y pythonProject) usesPytest(isDjango bool) bool {
	if isDjango { // whose tests it can run only when told of the settings
		return y.named["pytest-django"] ||
			strings.Contains(y.texts("{pytest,tox}.ini", "pyproject.toml", "setup.cfg", "**/conftest.py"), "DJANGO_SETTINGS_MODULE")
	}
	return y.named["pytest"] || y.has("pytest.ini", "**/conftest.py") || y.holds(pytestStyle(), pythonTestFiles...)
}

func (y pythonProject) addTests(p *project, isDjango bool) {
	first := y.firstWith(pythonTest(), shallowest(y.glob(pythonTestFiles...)))
	python := y.importPath() + y.python
	switch {
	case isDjango && (!y.usesPytest(isDjango) || first == ""):
		p.addTests("django-test", y.python+" manage.py test --noinput", first != "")
	case first == "":
	case y.usesPytest(isDjango):
		p.addTests("pytest", python+" -m pytest", true)
		if strings.Contains(y.settings, "--cov") {
			p.generated = append(p.generated, ".coverage", "/htmlcov/", "/coverage.xml")
		}
		for _, m := range pytestReport().FindAllStringSubmatch(y.settings, -1) {
			p.generated = append(p.generated, "/"+m[1])
		}
	default:
		y.addUnittest(p, python)
	}
}

// importPath lets the tests import a package in src. A project's own environment
// has it installed, and an interpreter on PATH seldom does.
func (y pythonProject) importPath() string {
	if y.ownEnvironment || y.lists("src/__init__.py") || !y.has("src/*/__init__.py") || strings.Contains(y.settings, "pythonpath") {
		return ""
	}
	return "PYTHONPATH=src${PYTHONPATH:+:$PYTHONPATH} "
}

func (y pythonProject) addLinters(p *project) {
	uses := func(tool string, files ...string) bool {
		return y.named[tool] || slices.ContainsFunc(y.lineage(), func(f *folder) bool { return f.has(files...) })
	}
	if uses("ruff", "{,.}ruff.toml") {
		p.addLint("ruff", y.overriding("ruff", y.tool("ruff")+" check ."))
		if automation := y.automation(); strings.Contains(automation, "ruff format") || strings.Contains(automation, "ruff-format") {
			p.addLint("ruff-format", y.tool("ruff")+" format --check .")
		}
	}
	if uses("flake8", ".flake8") && (len(p.lint) == 0 || y.has(".flake8")) {
		// On a folder it would read the virtual environment too.
		p.lint = append(p.lint, command{name: "flake8", run: y.tool("flake8") + " {files}", files: []string{"**/*.py"}})
	}
	if strings.Contains(y.settings, "[tool.black]") {
		p.addLint("black", y.tool("black")+" --check .")
	}
	if strings.Contains(y.settings, "mypy]") || y.has("{,.}mypy.ini") {
		p.addLint("mypy", y.tool("mypy")+y.mypyTarget())
	}
}

func (y pythonProject) mypyTarget() string {
	switch {
	case mypyFiles().MatchString(y.settings + y.texts("{,.}mypy.ini")):
		return ""
	case y.has("src/**/*.py"):
		return " src"
	default:
		return " ."
	}
}

// tool runs a linter from the project's environment, or else from PATH.
func (y pythonProject) tool(name string) string {
	beside := path.Join(path.Dir(y.python), name)
	switch {
	case y.launcher != "":
		return y.launcher + name
	case !path.IsAbs(beside) && beside != name && y.exists(beside):
		return beside
	case installed(name):
		return name
	default:
		return y.python + " -m " + name
	}
}
