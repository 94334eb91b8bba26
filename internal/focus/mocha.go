package focus

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/checks/command"
)

func mocha() runner {
	return runner{
		flags: flagTable{
			switches: "-A -b -c -C -i -S -w --allow-uncaught --async-only --bail --check-leaks --color --colors --delay --diff --dry-run --exit --fail-zero --forbid-only --forbid-pending " +
				"--full-trace --inline-diffs --invert --parallel --pass-on-failing-test-suite --posix-exit-codes --recursive --sort --watch --paths --type-check " + nodeFlags.switches,
			valued: "-r --require -R --reporter -O --reporter-option --reporter-options -t --timeout --timeouts -s --slow -u --ui -g --grep -f --fgrep -j --jobs -n --node-option " +
				"--retries --config --package --opts --file --extension --ignore --exclude --spec --global --globals --import --loader --project",
			optional: "-p", // ts-mocha's project
		},
		choosers: "--spec", narrow: narrowMocha, finder: findMochaTests, spell: spellMocha,
	}
}

// mochaConfig merges package.json and the configuration file. Mocha joins their lists with those of the command.
func (c *call) mochaConfig() (settings config, isCode bool) {
	names := configNames(c.value("--config"), ".mocharc", "cjs js mjs yaml yml jsonc json")
	settings, name := config{}, ""
	if dir := findUp(c.dir, func(at place) bool { return slices.ContainsFunc(names, at.exists) }); dir != "" && !c.has("--no-config") {
		settings, name = place{dir: dir}.readConfig(names...)
	}
	if !c.has("--no-package") {
		for key, s := range maps.All(parseScript(c.manifest().Get("mocha").Raw)) {
			settings[key] = setting{append(s.items, settings[key].items...), settings[key].computed}
		}
	}
	return settings, strings.HasSuffix(name, "js")
}

func narrowMocha(c *call) bool {
	const quiet = "dot min progress nyan landing"
	settings, _ := c.mochaConfig()
	if c.dropValued("-R --reporter", quiet); !c.has("-R --reporter") && inList(quiet, last(settings.list("reporter"))) {
		c.add("--reporter spec")
	}
	// Until version 8, Mocha also took paths from mocha.opts.
	hasOpts := c.has("--opts") || c.exists("test/mocha.opts")
	return !hasOpts || isAtLeast(c.installedVersion("mocha"), 8)
}

func findMochaTests(c *call) finder {
	words, known := c.literalPaths()
	settings, _ := c.mochaConfig()
	if !known || settings["spec"].computed || settings["ignore"].computed || settings["exclude"].computed || settings.has("extends") && !settings.has("spec") && len(words) == 0 {
		return nil
	}
	option := func(key string) []string { return append(c.values("--"+key), settings.list(key)...) }
	return func(files []string) []string {
		paths := append(c.expand(words), mapped(option("spec"), c.local)...)
		if len(paths) == 0 {
			paths = []string{"test"}
		}
		extensions := strings.Split(strings.Join(option("extension"), ","), ",")
		if extensions[0] == "" {
			extensions = []string{"js", "cjs", "mjs"}
		}
		for _, name := range filter(paths, func(name string) bool { return !c.exists(name) }) {
			paths = append(paths, mapped(extensions, func(extension string) string { return name + "." + strings.TrimPrefix(extension, ".") })...)
		}
		recursive := c.has("--recursive") || last(settings.list("recursive")) == "true"
		found := within(paths, func(folder, rest string) bool {
			return (recursive || !strings.Contains(rest, "/")) && slices.Contains(paths, folder) && path.Base(rest)[0] != '.' &&
				slices.ContainsFunc(extensions, func(extension string) bool { return strings.HasSuffix(rest, "."+strings.TrimPrefix(extension, ".")) })
		})
		ignored := compileGlobs(append(option("ignore"), option("exclude")...))
		return filter(files, func(file string) bool { return isScript(file) && found(file) && !ignored.match(file) })
	}
}

// spellMocha ignores the files that the configuration's spec adds. Mocha applies --ignore to each name as it
// was given, so a prefix tells the chosen ones from those.
func spellMocha(c *call, files []string) [][]string {
	if !c.mochaAddsFiles(files) {
		return [][]string{mapped(files, command.PlainPath)}
	}
	return [][]string{append([]string{"--ignore=!././**"}, mapped(files, func(file string) string { return "././" + file })...)}
}

func (c *call) mochaAddsFiles(files []string) bool {
	settings, isCode := c.mochaConfig()
	// ** does not match a name that starts with a dot.
	return (isCode || settings.has("spec extends")) && !slices.ContainsFunc(files, func(file string) bool { return strings.Contains("/"+file, "/.") })
}
