package focus

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
)

func jest() runner {
	return runner{
		flags: flagTable{
			switches: "-b -e -f -i -o -u --all --automock --bail --cache --ci --clearMocks --collectCoverage --color --colors --coverage --debug --detectLeaks --detectOpenHandles " +
				"--errorOnDeprecated --expand --findRelatedTests --forceExit --injectGlobals --json --logHeapUsage --noStackTrace --notify --passWithNoTests --randomize --resetMocks " +
				"--resetModules --restoreMocks --runInBand --runTestsByPath --showSeed --silent --testLocationInResults --updateSnapshot --useStderr --verbose " +
				"--waitForUnhandledRejections --watch --watchAll --watchman --workerThreads",
			valued: "-c --config -t --testNamePattern -w --maxWorkers --rootDir --env --testEnvironment --outputFile --cacheDirectory --coverageDirectory --collectCoverageFrom " +
				"--globalSetup --globalTeardown --preset --resolver --runner --testRunner --testSequencer --testResultsProcessor --filter",
			lists: "--coveragePathIgnorePatterns --coverageReporters --ignoreProjects --moduleDirectories --moduleFileExtensions --modulePathIgnorePatterns --modulePaths --projects " +
				"--reporters --roots --selectProjects --setupFiles --setupFilesAfterEnv --snapshotSerializers --testMatch --testPathIgnorePatterns --testRegex --transformIgnorePatterns " + jestPatternFlags,
		},
		choosers: jestPatternFlags + " --runTestsByPath", narrow: narrowJest, finder: findJestTests, spell: spellJest,
	}
}

const jestPatternFlags = "--testPathPattern --testPathPatterns"

func narrowJest(c *call) bool {
	c.drop("--coverage* --collectCoverage*")
	if !c.has("--verbose") {
		c.add("--verbose")
	}
	c.add("--coverage=false")
	return !c.has("--findRelatedTests -o --onlyChanged -f --onlyFailures --changedSince --lastCommit --changedFilesWithAncestor --shard --listTests")
}

// jestConfig returns the configuration, and its root folder.
func (c *call) jestConfig() (settings config, root string) {
	settings, name := c.readConfig(configNames(c.value("-c --config"), "jest.config", scriptExtensions+" json")...)
	if name == "" || path.Base(name) == "package.json" {
		settings = parseScript(c.manifest().Get("jest").Raw)
	}
	root = cmp.Or(c.value("--rootDir"), path.Join(path.Dir(name), last(settings.list("rootDir"))))
	if inList("react-scripts craco react-app-rewired", last(texts(c.launch[:max(0, len(c.launch)-1)]))) {
		settings["roots"] = setting{items: []string{"src"}}
	}
	return settings, c.local(root)
}

// findJestTests can err only towards a file that Jest then leaves out, because it applies its configuration to the arguments.
func findJestTests(c *call) finder {
	words, known := c.literalPaths()
	if !known || c.has("--selectProjects --ignoreProjects --projects") {
		return nil
	}
	return func(files []string) []string {
		settings, root := c.jestConfig()
		// Jest matches absolute paths. The folders above the root cannot matter here, and their names may hold wildcards.
		option := func(key string, otherwise ...string) []string {
			values := settings.list(key, otherwise...)
			if c.has("--" + key) {
				values = c.values("--" + key)
			}
			return mapped(values, func(value string) string { return strings.ReplaceAll(value, "<rootDir>", path.Join("/root", root)) })
		}
		roots := mapped(option("roots", "."), func(folder string) string {
			if strings.HasPrefix(folder, "/") {
				return path.Clean(folder)
			}
			return path.Join("/root", root, folder)
		})
		named, regexes := compileGlobs(option("testMatch", "**/__tests__/**/*.?([mc])[jt]s?(x)", "**/?(*.)+(spec|test).?([mc])[jt]s?(x)")), option("testRegex")
		matchesRegex := anyRegexp(regexes)
		ignored := anyRegexp(slices.Concat(option("testPathIgnorePatterns", "/node_modules/"), option("modulePathIgnorePatterns")))
		patterns := mapped(append(c.expand(words), c.values(jestPatternFlags)...), func(pattern string) string { return "(?i)" + pattern })
		asked := anyRegexp(patterns)
		return c.withoutPlaywright(filter(files, func(file string) bool {
			name := path.Join("/root", file)
			return isScript(file) && isBelowAny(roots, name) && (matchesRegex(name) || len(regexes) == 0 && named.match(name)) && !ignored(name) &&
				(len(patterns) == 0 || asked(filepath.ToSlash(c.locate(file))) || asked(file))
		}))
	}
}

// anyRegexp returns a test of whether any pattern matches. One that Go cannot compile matches nothing.
func anyRegexp(patterns []string) func(string) bool {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		if re, err := regexp.Compile(pattern); err == nil {
			compiled = append(compiled, re)
		}
	}
	return func(text string) bool {
		return slices.ContainsFunc(compiled, func(re *regexp.Regexp) bool { return re.MatchString(text) })
	}
}

// spellJest stops Jest from reading the names as regular expressions.
func spellJest(c *call, files []string) [][]string {
	args := mapped(files, command.PlainPath)
	if !c.has("--runTestsByPath --findRelatedTests") {
		args = slices.Insert(args, 0, "--runTestsByPath")
	}
	return [][]string{args}
}
