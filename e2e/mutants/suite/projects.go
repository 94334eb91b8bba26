//go:build linux

package suite

// Projects are the suites to measure, the slowest first. None uses the network or leaves its copy and TMPDIR.
// The standard libraries are those of the installed toolchains, and package.json pins the npm packages.
var Projects = []Project{
	{"node-schemas", nodeTest, []string{"index.js", "lib/*.js"}, npmPackage("@fastify/merge-json-schemas", nil)},
	{"vitest-zod", vitest, []string{"src/v3/types.ts", "src/v3/ZodError.ts", "src/v3/locales/en.ts"}, npmPackage("zod", zodSettings)},
	{"jest-cssstyle", jest, []string{"lib/parsers.js", "lib/CSSStyleDeclaration.js"}, npmPackage("cssstyle", nil)},
	{"mocha-url", mocha, []string{"url.js"}, npmPackage("url", mochaSettings)},
	{"tape-qs", tape, []string{"lib/*.js"}, npmPackage("qs", nil)},
	{"tape-minimist", tape, []string{"index.js"}, npmPackage("minimist", nil)},
	{"unittest-textwrap", unittest, []string{"our_*.py"}, pythonStandard("textwrap")},
	{"unittest-argparse", unittest, []string{"our_*.py"}, pythonStandard("argparse")},
	{"unittest-configparser", unittest, []string{"our_*.py"}, pythonStandard("configparser")},
	{"unittest-difflib", unittest, []string{"our_*.py"}, pythonStandard("difflib")},
	{"pytest-ipaddress", pytest, []string{"our_*.py"}, pythonStandard("ipaddress")},
	{"pytest-shlex", pytest, []string{"our_*.py"}, pythonStandard("shlex")},
	{"go-tabwriter", goTest, []string{"text/tabwriter/*.go"}, goStandard("text/tabwriter")},
	{"go-template", goTest, []string{"text/template/*.go", "text/template/parse/*.go"}, goStandard("text/template", "internal/fmtsort")},
	{"go-csv", goTest, []string{"encoding/csv/*.go"}, goStandard("encoding/csv")},
	{"go-objx", goTest, []string{"accessors.go", "conversions.go", "map.go", "mutations.go", "value.go"}, goModule("github.com/stretchr/objx@v0.5.2")},
	{"go-querystring", goTest, []string{"query/*.go"}, goModule("github.com/google/go-querystring@v1.1.0")},
	{"go-cast", goTest, []string{"caste.go"}, goModule("github.com/spf13/cast@v1.7.1")},
	{"go-semver", goTestVerbose, []string{"*.go"}, goModule("github.com/Masterminds/semver/v3@v3.3.1")},
}

var mochaSettings = map[string]string{".mocharc.json": `{"ui": "tdd"}`}

// Zod's archive has the tests but not their settings. These point the tests at the source, and run them in one worker.
var zodSettings = map[string]string{"vitest.config.js": `export default {
  resolve: { alias: { "zod/v3": import.meta.dirname + "/src/v3/index.ts" } },
  cacheDir: process.env.TMPDIR,
  test: { include: ["src/v3/tests/*.test.ts"], isolate: false, pool: "threads", poolOptions: { threads: { singleThread: true } } },
};
`}
