package focus

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

func django() runner {
	return runner{
		flags: flagTable{
			switches: "-b -d -r --noinput --no-input --failfast --keepdb --reverse --debug-mode --debug-sql --buffer --timing --traceback --force-color",
			valued:   "-v --verbosity -p --pattern -t --top-level-directory -k --tag --exclude-tag --settings --pythonpath --testrunner --durations",
			optional: "--parallel --shuffle",
		},
		narrow: narrowDjango, finder: findDjangoTests, spell: spellDjango,
	}
}

func narrowDjango(c *call) bool {
	if c.dropValued("-v --verbosity", "0 1"); !c.has("-v --verbosity") {
		c.add("-v 2")
	}
	return true
}

// importRoot returns the folder that is first on Python's path.
func (c *call) importRoot() string {
	script := c.launch[len(c.launch)-2].text
	if path.Base(script) != "manage.py" {
		script = ""
	}
	return c.local(cmp.Or(c.value("-t --top-level-directory"), path.Dir(script)))
}

var pythonModule = lazyre.New(`^[\pL_][\pL\d_]*\.py$`)

// findDjangoTests follows unittest's discovery, which enters only packages.
func findDjangoTests(c *call) finder {
	words, known := c.literalPaths()
	paths := mapped(words, func(label word) string {
		module := path.Join(c.importRoot(), strings.ReplaceAll(label.text, ".", "/"))
		for _, name := range []string{module, module + ".py", label.text} {
			if c.exists(name) {
				return c.local(name)
			}
		}
		return "" // a class, a method, or a module that is found elsewhere
	})
	if !known || slices.Contains(paths, "") {
		return nil
	} else if len(paths) == 0 {
		paths = []string{"."}
	}
	return func(files []string) []string {
		isPackage := memoize(func(folder string) bool { return c.exists(folder + "/__init__.py") })
		found := within(paths, func(folder, rest string) bool {
			for dir := path.Dir(rest); dir != "."; dir = path.Dir(dir) {
				if !isPackage(path.Join(folder, dir)) {
					return false
				}
			}
			return fnmatch([]string{cmp.Or(c.value("-p --pattern"), "test*.py")}, path.Base(rest))
		})
		return filter(files, func(file string) bool {
			return strings.HasSuffix(file, ".py") && found(file) && pythonModule().MatchString(path.Base(file)) && djangoTest().MatchString(c.read(file))
		})
	}
}

// djangoTest does not match the tests.py that startapp writes, which only imports TestCase.
var djangoTest = lazyre.New(`(?m)^\s*(?:class \w+\(|def load_tests|from \S+ import \*)`)

// spellDjango names modules, because Django takes no path of a file.
func spellDjango(c *call, files []string) [][]string {
	return [][]string{sortedSet(mapped(files, func(file string) string {
		module, ok := below(c.importRoot(), strings.TrimSuffix(file, ".py"))
		// Only discovery puts a folder that is not a package on Python's path.
		if top, _, nested := strings.Cut(module, "/"); !ok || strings.ContainsAny(module, ".") || nested && strings.HasPrefix(top, "-") {
			return folderArgument(file)
		}
		return strings.ReplaceAll(module, "/", ".")
	}))}
}
