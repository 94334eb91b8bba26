package focus

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
)

var (
	pythonFlags = flagTable{valued: "-W -X"}
	pytestFlags = flagTable{
		switches: "-v -q -x -s -l --verbose --quiet --exitfirst --showlocals --strict --strict-markers --strict-config --disable-warnings --disable-pytest-warnings --doctest-modules " +
			"--cov-branch --cov-append --cov-reset --lf --last-failed --ff --failed-first --nf --new-first --sw --stepwise --cache-clear --full-trace --runxfail --pyargs --reuse-db --create-db " +
			"--nomigrations --migrations --continue-on-collection-errors --benchmark-disable --benchmark-skip --forked --instafail --random-order --noconftest",
		valued: "-k -m -c -o -p -r -W -n --config-file --override-ini --rootdir --confcutdir --basetemp --ignore --ignore-glob --deselect --junitxml --html --tb --maxfail --durations " +
			"--cov-report --cov-config --cov-fail-under --log-file --import-mode --ds",
		optional: "--cov",
	}
)

// pythonCall recognises pytest and Django's runner.
func pythonCall(p place, words []word) *call {
	at := 0
	if isPython(words[0].text) {
		if at = 1 + pythonFlags.countLeading(words[1:]); at < len(words) && words[at].text == "-m" {
			at++
		}
	}
	switch name := programs.Name(last(texts(words[at:min(at+1, len(words))]))); {
	case inList("pytest py.test pytest-3", name):
		return p.callOf(runner{flags: pytestFlags, narrow: narrowPytest, finder: findPytestTests, spell: spellPytest}, words, at+1)
	case inList("manage.py django-admin django", name) && at+1 < len(words) && words[at+1].text == "test":
		return p.callOf(django(), words, at+2)
	}
	return nil
}

func narrowPytest(c *call) bool {
	_, all := c.pytestSettings()
	if all.has("--cov*") {
		c.add("--no-cov")
	}
	c.add("-rfEp") // -rA would also print what the passing tests wrote
	return len(all.paths()) == len(c.paths()) && !all.has("--pyargs --lf --last-failed --collect-only --co --splits --testmon --picked") &&
		!slices.ContainsFunc(c.paths(), func(w word) bool { return strings.Contains(w.text, "::") || strings.HasPrefix(w.text, "@") })
}

// pythonTest matches what may define or import a test. pytest fails for a file that has none.
var pythonTest = lazyre.New(`(?m)^\s*(?:(?:async )?def test|class \w*(?:Test|\()|[Tt]est\w* *=|from \S+ import .*(?:\*|\b[Tt]est)|scenarios\()|>>> `)

// findPytestTests repeats pytest's search, because pytest runs any file that it is given.
func findPytestTests(c *call) finder {
	words, known := c.literalPaths()
	if !known {
		return nil
	}
	return func(files []string) []string {
		settings, all := c.pytestSettings()
		option := func(key, otherwise string) []string {
			for _, override := range all.values("-o --override-ini") {
				if value, ok := strings.CutPrefix(override, key+"="); ok {
					return splitWords(value)
				}
			}
			if values, set := settings.options[key]; set {
				return values
			}
			return strings.Fields(otherwise)
		}
		paths := c.expand(words)
		if len(paths) == 0 && path.Dir(c.local(settings.file)) == "." {
			paths = filter(mapped(option("testpaths", ""), c.local), func(name string) bool { return hasWildcard(name) || c.exists(name) })
		}
		if len(paths) == 0 {
			paths = []string{"."}
		}
		names, skipped := option("python_files", "test_*.py *_test.py"), option("norecursedirs", "*.egg .* _darcs build CVS dist node_modules venv")
		ignoredPaths, ignoredGlobs, ignoredByConftest := mapped(all.values("--ignore"), c.local), mapped(all.values("--ignore-glob"), c.local), memoize(c.conftestIgnores)
		found := within(paths, func(folder, rest string) bool {
			file := path.Join(folder, rest)
			if !matchesEnd(names, file) || isBelowAny(ignoredPaths, file) {
				return false
			}
			for name := file; name != folder; name = path.Dir(name) {
				if name != file && matchesEnd(skipped, name) || fnmatch(ignoredGlobs, name) || fnmatch(ignoredByConftest(path.Dir(name)), name) {
					return false
				}
			}
			return true
		})
		hasOwnNames := len(option("python_functions", ""))+len(option("python_classes", "")) > 0
		return filter(files, func(file string) bool {
			return strings.HasSuffix(file, ".py") && found(file) && (hasOwnNames || pythonTest().MatchString(c.read(file)))
		})
	}
}

// matchesEnd reports whether a pattern matches the last parts of a path.
func matchesEnd(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		if strings.Contains(pattern, "/") {
			return fnmatch([]string{"*/" + strings.Trim(pattern, "/")}, "/"+name)
		}
		return fnmatch([]string{pattern}, path.Base(name))
	})
}

// fnmatch is Python's, in which * also matches a slash.
func fnmatch(patterns []string, name string) bool {
	flat := strings.NewReplacer("/", "\x00", "[!", "[^")
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(flat.Replace(pattern), strings.ReplaceAll(name, "/", "\x00"))
		return matches
	})
}

var (
	collectIgnore = lazyre.New(`\bcollect_ignore(?:_glob)?\b[^\n\[(]*(?:\[[^\]]*\]|\([^)]*\))`)
	pythonString  = lazyre.New(`"([^"\n]+)"|'([^'\n]+)'`)
)

// conftestIgnores returns patterns for what the conftest.py files of a folder and those above it may leave out.
func (c *call) conftestIgnores(folder string) (patterns []string) {
	for ; ; folder = path.Dir(folder) {
		text := c.read(folder + "/conftest.py")
		for _, statement := range collectIgnore().FindAllString(text, -1) {
			for _, m := range pythonString().FindAllStringSubmatch(statement, -1) {
				patterns = append(patterns, path.Join(folder, m[1]+m[2]))
			}
		}
		if strings.Contains(text, "def pytest_ignore_collect") {
			patterns = append(patterns, path.Join(folder, "*"))
		}
		if folder == "." || folder == "/" {
			return patterns
		}
	}
}

// pytestPath returns the file, or else the nearest folder whose name pytest does not read as the name of a test.
func pytestPath(file string) string {
	for strings.Contains(file, "::") || strings.Contains(file, "[") {
		file = path.Dir(file)
	}
	return file
}

func spellPytest(c *call, files []string) [][]string {
	paths, chosen := sortedSet(mapped(files, pytestPath)), sortedSet(files)
	isChosen := func(file string) bool {
		_, found := slices.BinarySearch(chosen, file)
		return found
	}
	folders := filter(paths, func(name string) bool { return !isChosen(name) })
	paths = filter(paths, func(name string) bool { return name == "." || !isBelowAny(folders, path.Dir(name)) })
	args := mapped(paths, command.PlainPath)
	for _, other := range filter(c.tests, func(file string) bool { return isBelowAny(folders, file) && !isChosen(file) }) {
		args = append(args, "--ignore="+other)
	}
	// pytest searches for its configuration from its arguments upwards, and might find a sub-project's.
	own, _ := cmp.Or(c.whole, c).pytestSettings()
	if own.file != "" && !c.has("-c --config-file") && findPytestConfig(c.locate(commonFolder(paths))).file != own.file {
		args = slices.Insert(args, 0, "-c"+own.file)
	}
	return [][]string{args}
}
