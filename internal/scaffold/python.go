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
	"github.com/verify/verify/internal/scaffold/source"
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

type pythonProject struct {
	*source.Folder
	// settings is the text of the manifests, and mentions is the set of words in them.
	settings string
	mentions map[string]bool
	// launcher is a prefix such as "uv run ", which runs a command in the project's environment.
	launcher string
	// python is the command for the interpreter.
	python string
	// ownEnvironment is false if the interpreter comes from PATH.
	ownEnvironment bool
}

func inspectPython(f *source.Folder) project {
	if !f.Has("**/*.py") || path.Base(f.Dir) == "docs" {
		return project{}
	}
	y := pythonProject{Folder: f, mentions: map[string]bool{}}
	for _, at := range f.SelfAndOuter() {
		y.settings += source.StripComments(at.Texts(append([]string{"requirements/*.txt", "*-requirements.txt"}, pythonManifests...)...), "#")
	}
	for _, word := range pythonWord().FindAllString(strings.ToLower(y.settings), -1) {
		y.mentions[word] = true
	}
	p := project{label: "Python", generated: []string{"__pycache__/"}}
	framework, addSite := y.framework()
	modules, isDjango := strings.Fields(framework), framework == "django"
	if y.usesPytest(isDjango) {
		modules = append(modules, "pytest")
	}
	y.findPython(&p, modules)
	y.addTests(&p, isDjango)
	y.addLinters(&p)
	if addSite != nil {
		addSite(y, &p)
	}
	return p
}

// findPython prefers the project's virtual environment to PATH.
func (y *pythonProject) findPython(p *project, modules []string) {
	for _, at := range y.SelfAndOuter() {
		for _, manager := range pythonManagers {
			if at.Exists(manager[0]) && isOnPath(manager[1]) {
				y.launcher = manager[1] + " run "
				y.python, y.ownEnvironment = y.launcher+"python", true
				return
			}
		}
		up, _ := filepath.Rel(y.Abs(""), at.Abs(""))
		for _, env := range []string{".venv", "venv", "env", ".env"} {
			for _, program := range []string{"bin/python", "Scripts/python.exe"} {
				if at.Exists(path.Join(env, program)) {
					y.python, y.ownEnvironment = path.Join(filepath.ToSlash(up), env, program), true
					return
				}
			}
		}
	}
	y.python = y.bestPython(p, modules)
}

// bestPython returns the first interpreter on PATH that has all the modules, or else the one that gets
// furthest through the list before one is missing.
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
		probe := exec.CommandContext(y.Ctx, python, append([]string{"-c", countFound}, modules...)...)
		probe.Dir = filepath.VolumeName(y.Root) + string(filepath.Separator) // so that project files cannot shadow a module
		out, _ := probe.Output()
		if found, err := strconv.Atoi(strings.TrimSpace(string(out))); err == nil && found > most {
			best, most = shell.Quote(filepath.ToSlash(python)), found
		}
		if most >= len(modules) {
			if filepath.IsAbs(python) && len(modules) > 0 {
				p.addNote("the file names %s, since python3 lacks %s; on another machine that path may differ", best, strings.Join(modules, " or "))
			}
			return best
		}
	}
	if len(modules) > 0 {
		p.addNote("no python on PATH has %s; activate the project's environment, or install what it needs", strings.Join(modules, " and "))
	}
	return best
}

func (y pythonProject) usesPytest(isDjango bool) bool {
	if isDjango { // pytest needs Django's settings to run its tests
		return y.mentions["pytest-django"] ||
			strings.Contains(y.Texts("{pytest,tox}.ini", "pyproject.toml", "setup.cfg", "**/conftest.py"), "DJANGO_SETTINGS_MODULE")
	}
	return y.mentions["pytest"] || y.Has("pytest.ini", "**/conftest.py") || y.Contains(pytestStyle(), pythonTestFiles...)
}

func (y pythonProject) addTests(p *project, isDjango bool) {
	first := y.FirstContaining(pythonTest(), source.SortByDepth(y.Glob(pythonTestFiles...)))
	python := y.pythonPathPrefix() + y.python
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

// pythonPathPrefix lets tests import a package in src/. It is installed in the project's own
// environment, but seldom for an interpreter on PATH.
func (y pythonProject) pythonPathPrefix() string {
	if y.ownEnvironment || y.HasFile("src/__init__.py") || !y.Has("src/*/__init__.py") || strings.Contains(y.settings, "pythonpath") {
		return ""
	}
	return "PYTHONPATH=src${PYTHONPATH:+:$PYTHONPATH} "
}

func (y pythonProject) addLinters(p *project) {
	uses := func(tool string, files ...string) bool {
		return y.mentions[tool] || slices.ContainsFunc(y.SelfAndOuter(), func(f *source.Folder) bool { return f.Has(files...) })
	}
	if uses("ruff", "{,.}ruff.toml") {
		p.addLint("ruff", withOverrides(y.Folder, "ruff", y.toolCommand("ruff")+" check ."))
		if automation := y.CIScripts(); strings.Contains(automation, "ruff format") || strings.Contains(automation, "ruff-format") {
			p.addLint("ruff-format", y.toolCommand("ruff")+" format --check .")
		}
	}
	if uses("flake8", ".flake8") && (len(p.lint) == 0 || y.Has(".flake8")) {
		// Given a folder, flake8 would lint the virtual environment too.
		p.lint = append(p.lint, command{name: "flake8", run: y.toolCommand("flake8") + " {files}", files: []string{"**/*.py"}})
	}
	if strings.Contains(y.settings, "[tool.black]") {
		p.addLint("black", y.toolCommand("black")+" --check .")
	}
	if strings.Contains(y.settings, "mypy]") || y.Has("{,.}mypy.ini") {
		p.addLint("mypy", y.toolCommand("mypy")+y.mypyTarget())
	}
}

func (y pythonProject) mypyTarget() string {
	switch {
	case mypyFiles().MatchString(y.settings + y.Texts("{,.}mypy.ini")):
		return ""
	case y.Has("src/**/*.py"):
		return " src"
	default:
		return " ."
	}
}

// toolCommand returns the command for a linter in the project's environment, or else on PATH.
func (y pythonProject) toolCommand(name string) string {
	inEnvironment := path.Join(path.Dir(y.python), name)
	switch {
	case y.launcher != "":
		return y.launcher + name
	case !path.IsAbs(inEnvironment) && inEnvironment != name && y.Exists(inEnvironment):
		return inEnvironment
	case isOnPath(name):
		return name
	default:
		return y.python + " -m " + name
	}
}
