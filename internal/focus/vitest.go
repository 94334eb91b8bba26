package focus

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
)

func vitest() runner {
	return runner{
		flags: flagTable{
			switches: "-u -w --run --watch --update --ui --open --coverage --coverage.enabled --coverage.all --coverage.clean --globals --dom --isolate --threads --typecheck " +
				"--typecheck.enabled --typecheck.only --browser.enabled --browser.headless --fileParallelism --passWithNoTests --logHeapUsage --allowOnly --hideSkippedTests " +
				"--dangerouslyIgnoreUnhandledErrors --expandSnapshotDiff --disableConsoleIntercept --cache --color --printConsoleTrace --includeTaskLocation --sequence.shuffle --sequence.concurrent",
			valued:   "-r --root -c --config --dir -t --testNamePattern --reporter --outputFile* --mode --workspace --pool --environment --shard --exclude --project --coverage.reportsDirectory",
			optional: "--silent --changed --browser --api",
		},
		narrow: narrowVitest, finder: findVitestTests, spell: spellVitest, covers: coversVitest,
	}
}

func (c *call) vitestConfig() config {
	root := place{dir: c.locate(c.value("-r --root"))}
	settings, _ := root.readConfig(configNames(c.value("-c --config"), "vitest.config vite.config", scriptExtensions)...)
	return settings
}

func narrowVitest(c *call) bool {
	c.drop("--coverage*")
	if c.dropValued("--reporter", "default basic dot"); !c.has("--reporter") || c.has("--outputFile*") && !slices.Contains(c.values("--reporter"), "verbose") {
		c.add("--reporter=verbose")
	}
	if strings.HasPrefix(c.installedVersion("vitest"), "0.") {
		c.add("--no-coverage") // it would read "false" as text, which is true
	} else {
		c.add("--coverage.enabled=false")
	}
	return !c.has("--changed --shard --merge-reports") && !inList("related bench list", last(texts(c.launch)))
}

// findVitestTests can err only towards a file that Vitest then leaves out, because arguments filter what it finds.
func findVitestTests(c *call) finder {
	words, known := c.literalPaths()
	if !known || c.has("--project") {
		return nil
	}
	return func(files []string) []string {
		const usualNames = "**/*.{test,spec}.?(c|m)[jt]s?(x)"
		settings := c.vitestConfig()
		root := c.local(cmp.Or(c.value("-r --root"), last(settings.list("test.root")), last(settings.list("root"))))
		dir := c.local(cmp.Or(c.value("--dir"), last(settings.list("test.dir")), root))
		include := settings.list("test.include", usualNames)
		if settings.has("test.projects test.workspace") || slices.ContainsFunc(configNames("", "vitest.workspace", scriptExtensions+" json"), c.exists) {
			include = append(settings.list("test.projects.test.include"), usualNames)
		}
		included := compileGlobs(include)
		excluded := compileGlobs(slices.Concat(settings["test.exclude"].items, c.values("--exclude"), []string{"**/{node_modules,cypress}/**"}))
		filters := mapped(c.expand(words), strings.ToLower)
		return c.withoutPlaywright(filter(files, func(file string) bool {
			rest, ok := below(dir, file)
			return ok && included.match(rest) && !excluded.matchWithFolders(rest) && (len(filters) == 0 || containsAny(strings.ToLower(file), filters))
		}))
	}
}

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// lookAlikes returns a test for the files that Vitest would also run: it takes an argument for any part of a path, in either case.
func lookAlikes(chosen []string) func(file string) bool {
	isChosen, names := map[string]bool{}, map[string]bool{}
	for _, file := range chosen {
		isChosen[file], names[strings.ToLower(file)] = true, true
	}
	return func(file string) bool {
		lower := strings.ToLower(file)
		for start := range len(lower) {
			if names[lower[start:]] || names[strings.TrimSuffix(lower[start:], "x")] { // a.test.tsx
				return !isChosen[file]
			}
		}
		return false
	}
}

// canExclude reports whether Vitest has --exclude, which came with version 1.1.
func (c *call) canExclude() bool {
	version := c.installedVersion("vitest")
	return isAtLeast(version, 1) && !strings.HasPrefix(version, "1.0.")
}

func spellVitest(c *call, files []string) [][]string {
	args := mapped(files, command.PlainPath)
	if others := filter(c.tests, lookAlikes(files)); len(others) > 0 && c.canExclude() {
		for _, other := range others {
			args = append(args, "--exclude="+withoutWildcards(other))
		}
	}
	return [][]string{args}
}

func coversVitest(c *call, chosen []string) func(file string) bool {
	if c.tests != nil && c.canExclude() {
		return func(string) bool { return false }
	}
	return lookAlikes(chosen)
}
