package focus

import (
	"context"
	"os/exec"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/programs"
)

var nodeFlags = flagTable{
	switches: "--test --test-only --test-force-exit --test-update-snapshots --experimental-* --enable-source-maps --expose-gc --expose-internals --trace-* --throw-deprecation " +
		"--pending-deprecation --preserve-symlinks --harmony*",
	valued: "-r --require --import --loader --experimental-loader -C --conditions --env-file* --disable-warning --tsconfig --test-reporter* --test-name-pattern " +
		"--test-skip-pattern --test-concurrency --test-timeout --test-shard --test-isolation --test-global-setup --test-coverage-*",
}

// nodeCall recognises the runners for JavaScript, also after node or a package manager.
func nodeCall(p place, words []word) *call {
	at := 0
	switch name := programs.Name(words[0].text); {
	case inList("node tsx", name):
		if c := p.callOf(runner{flags: nodeFlags, narrow: narrowNode, finder: findNodeTests, spell: spellNode, flagsFirst: true}, words, 1); c.has("--test") {
			return c
		}
		at = 1 + nodeFlags.countLeading(words[1:])
	case inList("yarn pnpm bun", name) && len(words) > 2 && inList("run x", words[1].text):
		at = 2 + nodeFlags.countLeading(words[2:])
	case inList("yarn pnpm", name):
		at = 1
	}
	if at >= len(words) {
		return nil
	}
	name, next := programs.Name(words[at].text), last(texts(words[at+1:min(at+2, len(words))]))
	switch {
	case strings.Contains(words[at].text, "/") && !strings.Contains(words[at].text, "bin/") && !strings.Contains(words[at].text, "node_modules/"):
		return nil // a script of the project's own
	case name == "vitest" && inList("run watch dev related bench list", next):
		return p.callOf(vitest(), words, at+2)
	case name == "vitest":
		return p.callOf(vitest(), words, at+1)
	case name == "jest":
		return p.callOf(jest(), words, at+1)
	case inList("react-scripts craco react-app-rewired", name) && next == "test":
		return p.callOf(jest(), words, at+2)
	case inList("mocha _mocha ts-mocha", name):
		return p.callOf(mocha(), words, at+1)
	}
	return nil
}

func narrowNode(c *call) bool {
	c.drop("--experimental-test-coverage --test-coverage-*")
	if reporters := c.values("--test-reporter"); slices.Contains(reporters, "lcov") || slices.Equal(reporters, []string{"dot"}) {
		c.drop("--test-reporter --test-reporter-destination")
	}
	return !c.has("--test-shard --watch")
}

var nodeTestName = lazyre.New(`(?:^|/)(?:test/.*|test|test-[^/]+|[^/]+[._-]test)\.[cm]?[jt]s$`)

func findNodeTests(c *call) finder {
	words, known := c.literalPaths()
	if !known {
		return nil
	}
	return func(files []string) []string {
		paths := c.expand(words)
		if len(paths) == 0 {
			paths = []string{"."}
		}
		search := func(typescript bool) []string {
			return filter(files, within(paths, func(folder, rest string) bool {
				return nodeTestName().MatchString(path.Base(folder)+"/"+rest) && strings.HasSuffix(rest, "ts") == typescript && !inFolder(rest, "node_modules .*")
			}))
		}
		// Only some versions of Node find TypeScript. A project whose only tests are such files, and that does not compile them, has one.
		tests := search(false)
		if len(tests) == 0 && len(c.before) == 0 || c.has("--experimental-strip-types --experimental-transform-types") {
			tests = sortedSet(append(tests, search(true)...))
		}
		return filter(tests, isScript)
	}
}

func isScript(file string) bool {
	return inList(".js .cjs .mjs .jsx .ts .cts .mts .tsx .coffee", path.Ext(file)) && !strings.HasSuffix(file, ".d.ts")
}

// spellNode asks for Node's version only if a name needs it: since version 21, each argument is a glob.
func spellNode(c *call, files []string) [][]string {
	files = mapped(files, command.PlainPath)
	if escaped := mapped(files, withoutWildcards); !slices.Equal(files, escaped) {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		node := exec.CommandContext(ctx, "node", "--version")
		node.Dir = c.dir
		if version, _ := node.Output(); isAtLeast(strings.TrimPrefix(string(version), "v"), 21) {
			files = escaped
		}
	}
	return [][]string{files}
}

func isAtLeast(version string, major int64) bool {
	first, _, _ := strings.Cut(version, ".")
	return gjson.Parse(first).Int() >= major
}

// installedVersion returns the version of the package that the folder would load, or "".
func (p place) installedVersion(name string) string {
	manifest := "node_modules/" + name + "/package.json"
	dir := findUp(p.dir, func(at place) bool { return at.exists(manifest) })
	return gjson.Get(place{dir: dir}.read(manifest), "version").Str
}

var otherRunnersImport = lazyre.New(`(?:from|require\()\s*["'](?:@playwright/test|playwright/test)["']`)

// withoutPlaywright leaves out its specs, which are named like those of Jest and Vitest.
func (p place) withoutPlaywright(files []string) []string {
	settings, name := p.readConfig(configNames("", "playwright.config", scriptExtensions)...)
	if name == "" && !strings.Contains(p.read("package.json"), "playwright") {
		return files
	}
	folders := filter(mapped(settings.list("testDir"), p.local), func(folder string) bool { return strings.Contains(folder, "e2e") })
	return filter(files, func(file string) bool {
		return !isBelowAny(folders, file) && !otherRunnersImport().MatchString(p.read(file))
	})
}

const scriptExtensions = "ts mts cts js mjs cjs"
