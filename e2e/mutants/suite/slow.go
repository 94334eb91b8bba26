//go:build linux

package suite

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
)

// Slow is a suite with many test files, on which to measure quick runs.
type Slow struct {
	Project
	// Verdict is a script that passes only if the whole suite would, with a bug in the file $1. It is cheaper than
	// the suite, because it leaves out tests that cannot run that file's code. If it fails, the suite decides.
	Verdict string
	// Prepare, if set, runs first. It fills the runner's caches, or the folder $KEPT, which Verdict reads.
	Prepare string
	// Builds, if set, fails for a bug that does not compile.
	Builds string
	// Peer, if set, is the runner's own way to run the tests of a file, whose name follows.
	Peer string
}

// SlowProjects use no network. The Go suite runs one package at a time, to take more than 30 s. e2e/quick/package.json pins the npm packages.
var SlowProjects = []Slow{
	{
		Project: Project{"go-text", Runner{Command: "go test -count=1 -p 1 ./..."}, []string{"*/**/*.go"}, goModule("golang.org/x/text@v0.41.0")},
		Verdict: "go test -failfast ./...",
		Prepare: "go test ./...",
		Builds:  `go build "./${1%/*}"`,
	},
	{
		Project: Project{"vitest-zod", vitest, []string{"src/v3/{,helpers/}*.ts", "src/v4/{core,classic,mini}/*.ts", "src/*/locales/en.ts"}, wholeZod},
		Verdict: `npx vitest run --bail 1 "$(echo "$1" | cut -d/ -f1,2)"`,
		Peer:    "npx vitest related --run",
	},
	{
		Project: Project{"jest-redocly", jest, []string{"src/*.ts", "src/{config,decorators,format,rules}/**/*.ts"}, redocly},
		Verdict: `npx jest --bail --passWithNoTests --findRelatedTests "$1"`,
		Prepare: jest.Command,
		Peer:    "npx jest --passWithNoTests --findRelatedTests",
	},
	{
		Project: Project{"pytest-networkx", pytest, []string{"networkx/*.py", "networkx/*/**/*.py"}, networkx},
		Verdict: `[ ! -s "$KEPT/calls/$1" ] || pytest -x $(cat "$KEPT/calls/$1")`,
		Prepare: `[ -d "$KEPT/calls" ] || CALLERS="$KEPT/calls" PYTHONPATH=. pytest -p callers`,
	},
}

// wholeZod leaves out the tests that need more packages, and those that depend on which others run.
func wholeZod(ctx context.Context, c Copy) error {
	const settings = `export default {
  resolve: { alias: [{ find: /^zod\/(.*)/, replacement: import.meta.dirname + "/src/$1/index.ts" }] },
  cacheDir: process.env.TMPDIR,
};
`
	return errors.Join(npmPackage("zod", map[string]string{"vitest.config.js": settings})(ctx, c), c.remove(
		"v3", "v4", "v4-mini", "src/v4/core/tests/locales", "src/v4/mini/tests/error.test.ts",
		"src/v4/classic/tests/file.test.ts", "src/v4/classic/tests/datetime.test.ts"))
}

// redocly gets the settings that its archive lacks, and a fetch that always fails. The tests that need a
// network, a DOM or the rest of its repository are left out.
func redocly(ctx context.Context, c Copy) error {
	added := map[string]string{
		"tsconfig.json": `{"compilerOptions": {"target": "es2021", "module": "commonjs"}}`,
		"offline.js":    `exports.default = globalThis.fetch = () => Promise.reject(new Error("offline"));`,
		"jest.config.js": `module.exports = {
  testMatch: ["**/*.test.ts"],
  clearMocks: true,
  restoreMocks: true,
  cacheDirectory: process.env.TMPDIR,
  transform: { "\\.ts$": ["ts-jest", { isolatedModules: true, diagnostics: false }] },
  moduleNameMapper: { "^node-fetch$": "<rootDir>/offline.js" },
  setupFiles: ["<rootDir>/offline.js"],
};
`}
	return errors.Join(npmPackage("@redocly/openapi-core", added)(ctx, c), c.remove("lib",
		"src/__tests__/logger-browser.test.ts", "src/__tests__/output-browser.test.ts", "src/__tests__/utils-browser.test.ts",
		"src/config/__tests__/config-resolvers.test.ts", "src/config/__tests__/load.test.ts",
		"src/config/__tests__/__snapshots__/config-resolvers.test.ts.snap",
		"src/decorators/__tests__/media-type-examples-override.test.ts"))
}

//go:embed callers.py
var callersPlugin []byte

// networkx unpacks Debian's package, which has the tests.
func networkx(ctx context.Context, c Copy) error {
	_, err := c.ask(ctx, `root=$PWD; cd "$TMPDIR" && apt-get download -qq python3-networkx && dpkg -x python3-networkx_*.deb deb &&
		mv deb/usr/lib/python3/dist-packages/networkx "$root"`)
	return errors.Join(err, os.WriteFile(filepath.Join(c.Root, "callers.py"), callersPlugin, 0o644))
}

func (c Copy) remove(names ...string) error {
	var err error
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(c.Root, name)))
	}
	return err
}
