package scaffold_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/scaffold"
	"github.com/verify/verify/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the drafts in testdata")

// A test case holds a project's files, followed by the expected draft. Only the files under PATH/ are on PATH.
const draftFile = "draft"

func cases(t *testing.T) map[string]*txtar.Archive {
	t.Helper()
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no cases", err)
	}
	all := map[string]*txtar.Archive{}
	for _, file := range files {
		if all[file], err = txtar.ParseFile(file); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// unpack writes a test case's project, passing each file through encode.
func unpack(t *testing.T, archive *txtar.Archive, encode func(string) string) testenv.Project {
	t.Helper()
	p, programs := testenv.NewProject(t, nil), testenv.NewProject(t, nil)
	for _, file := range archive.Files {
		if name, isProgram := strings.CutPrefix(file.Name, "PATH/"); isProgram {
			programs.Write(name, "#!/bin/sh\n"+string(file.Data))
			programs.Must(os.Chmod(programs.Path(name), 0o755))
		} else if file.Name != draftFile {
			p.Write(file.Name, encode(string(file.Data)))
		}
	}
	t.Setenv("PATH", programs.Root)
	return p
}

// readDraft drafts a configuration, and fails the test unless it loads.
func readDraft(t *testing.T, root string) (scaffold.Draft, *config.Config) {
	t.Helper()
	draft, err := scaffold.Read(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse(filepath.Join(root, config.FileName), draft.Text)
	if err != nil {
		t.Fatalf("%v\n%s", err, draft.Text)
	}
	return draft, cfg
}

func describe(draft scaffold.Draft) string {
	var text strings.Builder
	for _, line := range draft.Found {
		fmt.Fprintln(&text, "found:", line)
	}
	for _, note := range draft.Notes {
		fmt.Fprintln(&text, "note:", note)
	}
	fmt.Fprintln(&text, "ignore:", draft.Generated)
	_, tables, _ := strings.Cut(draft.Text, "\n")
	return text.String() + tables
}

func unchanged(text string) string { return text }

func TestDrafts(t *testing.T) {
	for file, archive := range cases(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			p := unpack(t, archive, unchanged)
			draft, _ := readDraft(t, p.Root)
			want := &archive.Files[len(archive.Files)-1]
			if *update {
				want.Data = []byte(describe(draft))
				p.Must(os.WriteFile(file, txtar.Format(archive), 0o644))
			}
			if diff := cmp.Diff(string(want.Data), describe(draft)); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestFilesSavedOnWindowsGiveTheSameDraft(t *testing.T) {
	for file, archive := range cases(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			p := unpack(t, archive, func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") })
			draft, _ := readDraft(t, p.Root)
			if diff := cmp.Diff(string(archive.Files[len(archive.Files)-1].Data), describe(draft)); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestCorruptSourcesGiveAValidDraft(t *testing.T) {
	testenv.FixSeed(t)
	for file, archive := range cases(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			p := unpack(t, archive, unchanged)
			sources := slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool {
				return f.Name == draftFile || strings.HasPrefix(f.Name, "PATH/")
			})
			rapid.Check(t, func(r *rapid.T) {
				source := rapid.SampledFrom(sources).Draw(r, "file")
				from := rapid.IntRange(0, len(source.Data)).Draw(r, "from")
				to := rapid.IntRange(from, len(source.Data)).Draw(r, "to")
				filler := rapid.SampledFrom([]string{"", "\n", `"`, "'", "(", ")", "${X}", "\\", "\xff", "\x00", "{files}"}).Draw(r, "filler")
				p.Write(source.Name, string(source.Data[:from])+filler+string(source.Data[to:]))
				defer p.Write(source.Name, string(source.Data))
				readDraft(t, p.Root)
			})
		})
	}
}

func TestSpecialCharactersInFolderNames(t *testing.T) {
	for _, dir := range []string{"my app", `say "hi"`, "it's", "[id]", "${HOME}", "é#", "!x", `a\b`} {
		p := testenv.NewProject(t, map[string]string{dir + "/go.mod": "module a\n", dir + "/a.go": "package a\n"})
		_, cfg := readDraft(t, p.Root)
		for _, check := range cfg.Checks {
			if check.Command().Dir != dir {
				t.Errorf("%s runs in %q, want %q", check.Name, check.Command().Dir, dir)
			}
		}
		if len(cfg.Checks) != 3 {
			t.Errorf("%s: got %d checks, want tests, vet and gofmt", dir, len(cfg.Checks))
		}
	}
}

func TestGeneratedOmitsIgnoredFiles(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{
		".gitignore":   "target\n*.py[cod]\n",
		"a/Cargo.toml": "[package]\n", "b/pom.xml": "<project/>", "c/build.gradle": "",
	}).Commit()
	draft, _ := readDraft(t, p.Root)
	if diff := cmp.Diff([]string{".gradle/", "/c/build/"}, draft.Generated); diff != "" {
		t.Error(diff)
	}
}

// draftedCommands returns a project's test and lint commands and then its notes, with X for npx.
func draftedCommands(t *testing.T, files map[string]string, programs ...string) string {
	t.Helper()
	archive := new(txtar.Archive)
	for name, text := range files {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	for _, program := range programs {
		archive.Files = append(archive.Files, txtar.File{Name: "PATH/" + program})
	}
	draft, cfg := readDraft(t, unpack(t, archive, unchanged).Root)
	var lines []string
	for _, check := range cfg.Checks {
		if command := check.Command(); command != nil {
			lines = append(lines, strings.TrimSpace(command.Dir+" "+command.Run))
		}
	}
	return strings.ReplaceAll(strings.Join(append(lines, draft.Notes...), "\n"), "npx --no-install", "X")
}

// manifest is a package.json with scripts, each given as a line `name = command`.
func manifest(scripts string) string {
	var members []string
	for line := range strings.Lines(scripts) {
		name, command, _ := strings.Cut(strings.TrimSpace(line), " = ")
		members = append(members, fmt.Sprintf("%q: %q", name, command))
	}
	return `{"scripts": {` + strings.Join(members, ", ") + "}}"
}

var fixingOrWaiting = map[string]string{
	"lint = prettier . --write":                          "X prettier . --check",
	"lint = prettier -lw 'src/**/*.js'":                  "X prettier -l 'src/**/*.js'",
	"lint = prettier --check --write=true .":             "X prettier --check .",
	"lint = prettier .":                                  "X prettier --check .",
	"lint = npx -y prettier@3 -w .":                      "npx -y prettier@3 --check .",
	"lint = eslint --fix-type layout --fix .":            "X eslint .",
	"lint = eslint --fix ci":                             "X eslint ci",
	"lint = stylelint --fix lax a.css":                   "X stylelint a.css",
	"lint = biome check --write --unsafe .":              "X biome check .",
	"lint = standard --fix | snazzy":                     "X standard | X snazzy",
	"lint = vue-cli-service lint":                        "npm run lint -- --no-fix",
	"lint = prettier -w . || true":                       "X prettier --check .",
	"lint = bundle exec rubocop -aA":                     "bundle exec rubocop",
	"lint = pnpm run '/^x:/'\nx:a = xo --fix\nx:b = tsc": "X xo && npm run x:b",
	"test = PWDEBUG=1 playwright test":                   "NOTE",
	"lint = ultracite fix --unsafe":                      "X ultracite check",
	"lint = remark . -qo":                                "NOTE",
	"lint = npx my-tool format src":                      "NOTE",
	"lint = eslint . || true":                            "X eslint .",
	"lint = my-linter || echo 'see above'":               "X my-linter",
	"lint = tsc && npm run a\na = eslint .; exit 0":      "X tsc && X eslint .",
	"lint = clang-format -i a.c":                         "X clang-format --dry-run a.c --Werror",
	"lint = dprint fmt":                                  "X dprint check",
	"lint = A=b eslint --fix . && prettier --write .":    "A=b X eslint . && X prettier --check .",
	"lint = cross-env A=b eslint --fix .":                "X cross-env A=b eslint .",
	"lint = python3 -m black . && ruff check --fix":      "python3 -m black --check . && ruff check",
	"lint = bundle exec rubocop -DA":                     "bundle exec rubocop -D",
	"lint = gofmt -s -w .":                               "gofmt -s -l . | { ! grep .; }",
	"lint = git ls-files | xargs prettier -w":            "git ls-files | xargs X prettier --check",

	"lint = npm run js -- --fix\njs = eslint .":                        "npm run js",
	"lint = yarn a && tsc\na = npm run -s b\nb = prettier -w .":        "X prettier --check . && X tsc",
	"lint = eslint .\nprelint = prettier -w .\npostlint = tsc":         "X prettier --check . && X eslint . && npm run postlint",
	"lint = npm-run-all -p 'x:*' b\nx:a = xo --fix\nx:b = xo\nb = tsc": "X xo && npm run x:b && npm run b",
	"lint = concurrently -n a,b npm:x:* 'tsc -w'\nx:a = xo --fix":      "X xo && X tsc",
	"lint = concurrently 'npm:x:*(!fix)'\nx:a = xo\nx:fix = xo --fix":  "npm run lint",
	"lint = npm run a || exit 2\na = xo --fix; tsc":                    "(X xo; X tsc) || exit 2",
	"lint = cross-env A=b npm run a\na = xo --fix && tsc":              "(export A=b && (X xo && X tsc))",
	"lint = npm run a\na = npm run lint && xo --fix":                   "npm run lint && X xo",
	"test = jest -u --coverage":                                        "X jest --coverage",
	"test = node --experimental-vm-modules node_modules/.bin/jest -iu": "node --experimental-vm-modules node_modules/.bin/jest -i",
	"test = nyc mocha -w --watch-files src -u tdd --ui bdd":            "X nyc mocha -u tdd --ui bdd",
	"test = vitest watch --ui":                                         "X vitest run",
	"test = node --watch --test":                                       "node --test",
	"test = playwright test --ui -u all":                               "X playwright test",
	"test = karma start":                                               "npm test -- --single-run=true",
	"test = karma start --single-run=false a.conf.js":                  "X karma start --single-run=true a.conf.js",
	"lint = vendor/bin/pint --repair":                                  "vendor/bin/pint --test",
	"test = ng test":                                                   "npm test -- --watch=false",
	"test = nodemon -x 'npm run test:unit'\ntest:unit = mocha":         "npm run test:unit\nNOTE",
	"test = cypress open":                                              "NOTE",
	"test = start-server-and-test dev 3000 e2e\ne2e = cypress open":    "NOTE",
	"test = gulp watch":                                                "NOTE",
	"test = sh -c 'jest --watch'":                                      "NOTE",
	"lint = ./fix.sh":                                                  "NOTE",
	"lint = my-formatter --write .":                                    "NOTE",
	"lint = lint-staged":                                               "NOTE",
	"lint = eslint --fix . && git add -u":                              "NOTE",
	"lint = eslint --fix $npm_package_config_src":                      "NOTE",
}

// These scripts look as if they fix or wait, but do not.
var needNoRewrite = []string{
	"test = jest -w 2 --watchAll=false --watchman",
	"test = mocha -u tdd",
	"test = jest\npretest = docker rm db || true",
	"lint = remark . -qf && my-tool format --check",
	"test = vitest --project dev",
	"test = pytest -rf",
	"test = ng test --watch false",
	"test = concurrently -k 'nodemon app.js' mocha",
	"test = nodemon app.js & mocha",
	"test = jest\npretest = npm run build\nbuild = tsc && prettier --write dist",
	"test = pip install black && ./offers-fix.sh",
	"test = node run.js --format prettier watch.js",
	"lint = prettier a.js | diff a.js -",
	`lint = test -z "$(gofmt -l .)"`,
	"lint = eslint . && echo try eslint --fix",
}

func TestScriptsBecomeChecksThatNeitherFixNorWait(t *testing.T) {
	all := maps.Clone(fixingOrWaiting)
	for _, scripts := range needNoRewrite {
		all[scripts] = map[bool]string{true: "npm test", false: "npm run lint"}[strings.HasPrefix(scripts, "test")]
	}
	note := regexp.MustCompile(`(?m)^the script "\w+" is in no check: .+`)
	for scripts, want := range all {
		got := draftedCommands(t, map[string]string{
			"package.json": manifest(scripts), "a.test.js": "",
			"fix.sh": "set -e\nprettier --write .\n", "offers-fix.sh": "if [ $1 ]; then xo --fix; else xo; fi\n",
		}, "python3", "ruff", "bundle", "gofmt", "xargs")
		if note.ReplaceAllString(got, "NOTE") != want {
			t.Errorf("%s\ngave %s\nwant %s", scripts, got, want)
		}
	}
}

func TestFixersInOtherFiles(t *testing.T) {
	const fixer = `{"scripts": {"lint": "xo --fix"}}`
	for _, c := range []struct {
		files
		want string
	}{
		{files{"Makefile": "BLACK ?= black\nlint: fmt vet\n\t@-ruff check \\\n  --fix $(SRC)\nfmt:\n\t$(BLACK) . # all\nvet: ; true\n"}, "black --check . && make vet && ruff check ${SRC}"},
		{files{"Makefile": "lint:\n\t$(MAKE) -C web fmt\n", "web/Makefile": "fmt:\n\tblack .\n"}, "`make lint` is in no check: `make -C web fmt` runs something that fixes or watches"},
		{files{"Makefile": "export A=b\nlint:\n\tblack .\n"}, "`make lint` is in no check: `make lint` runs something that fixes or watches"},
		{files{"Makefile": "ifdef FIX\nF = --fix\nendif\nlint:\n\truff check $(F)\nfmt:\n\tblack .\n"}, "make lint"},
		{files{"Makefile": "test:\n\tptw\ncheck:\n\ttrue\n"}, "make check\n`make test` is in no check: `ptw` waits for changes or for a person"},
		{files{"package.json": manifest("lint = make fmt"), "Makefile": "fmt:\n\txo --fix\n"}, "X xo"},
		{files{"package.json": manifest("test = mocha"), "test/a.js": "", ".mocharc.yml": "watch: true\n"}, "npm test -- --no-watch"},
		{files{"ruff.toml": "fix = true\n", "a.py": ""}, "python3 -m ruff check . --no-fix"},
		{files{"package.json": manifest("lint = prettier -w .\nprettier = prettier -w ."), "yarn.lock": ""}, "X prettier --check ."},
		{
			files{"package.json": `{"workspaces": ["*"], "scripts": {"lint": "turbo run lint"}}`, "a/package.json": fixer},
			"a X xo\nthe script \"lint\" is in no check: `turbo run lint` runs something that fixes or watches in a",
		},
		{
			files{"package.json": manifest("lint = cd a && npm run lint"), "a/package.json": fixer},
			"a X xo\nthe script \"lint\" is in no check: `npm run lint` runs something that fixes or watches in a",
		},
	} {
		if got := draftedCommands(t, c.files); got != c.want {
			t.Errorf("%q\ngave %s\nwant %s", c.files, got, c.want)
		}
	}
}

func TestAFixFlagIsRemovedAtAnyPosition(t *testing.T) {
	testenv.FixSeed(t)
	rapid.Check(t, func(r *rapid.T) {
		flag := rapid.SampledFrom([]string{"--write", "-w", "--write=true"}).Draw(r, "flag")
		args := rapid.Permutation([]string{flag, ".", "--cache", `"a b"`}).Draw(r, "arguments")
		scripts := rapid.SampledFrom([]string{
			"lint = %s", "lint = tsc && %s", "lint = npm run a\na = %s", "lint = run-p a b\nb = tsc\na = %s", "lint = tsc\npostlint = %s",
		}).Draw(r, "scripts")
		got := draftedCommands(t, map[string]string{"package.json": manifest(fmt.Sprintf(scripts, "prettier "+strings.Join(args, " ")))})
		if want := "X prettier " + strings.Replace(strings.Join(args, " "), flag, "--check", 1); !strings.Contains(got, want) {
			r.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestThePackageManagerIsTheOneInUse(t *testing.T) {
	const all = "npm pnpm yarn"
	for _, c := range []struct{ declared, files, onPath, want string }{
		{"", "yarn.lock package-lock.json node_modules/.package-lock.json", all, "npm"},
		{"", "pnpm-lock.yaml yarn.lock node_modules/.yarn-integrity", all, "yarn"},
		{"", "package-lock.json node_modules/.modules.yaml", all, "pnpm"},
		{"", "yarn.lock package-lock.json", "npm", "npm"},
		{"", "pnpm-lock.yaml node_modules/.modules.yaml", "npm", "npm"},
		{"", "pnpm-lock.yaml", "npm", "pnpm"},
		{"yarn@4.0.0", "pnpm-lock.yaml", all, "yarn"},
		{"pnpm@9.0.0", "node_modules/.yarn-integrity", all, "pnpm"},
		{"pnpm@9.0.0", "node_modules/.package-lock.json", all, "npm"},
		{"unknown@1", "yarn.lock", all, "yarn"},
	} {
		files := map[string]string{"package.json": fmt.Sprintf(`{"packageManager": %q, "scripts": {"lint": "xo"}}`, c.declared)}
		for name := range strings.FieldsSeq(c.files) {
			files[name] = ""
		}
		if got := draftedCommands(t, files, strings.Fields(c.onPath)...); got != c.want+" run lint" {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestPagesAreListedUnderVitesBase(t *testing.T) {
	for settings, want := range map[string]string{
		`{ base: "https://example.com/shop/" }`:                             "/shop/",
		`{ "base": '//cdn.example.com/shop' }`:                              "/shop/",
		"{ base: `shop` }":                                                  "/shop/",
		`{ base: "./" }`:                                                    "/",
		`{ base: "" }`:                                                      "/",
		"{\n// base: '/old/',\nbase: '/shop/', // ours\n}":                  "/shop/",
		`{ base: mode === "production" ? "/shop/" : "/" }`:                  "/ --base /",
		"{ base: command !== 'build'\n ? '/dev/'\n : 'https://a.b/c/' }":    "/dev/ --base /dev/",
		`{ base: process.env.BASE ?? "/shop/" }`:                            "/shop/ --base /shop/",
		"{ base }\nconst base = '/shop/'":                                   "/shop/ --base /shop/",
		"{ base: `/${name}/` }":                                             "/ --base /",
		`() => { if (ci) return { base: "/shop/" }; return { base: "/" } }`: "/shop/ --base /shop/",
	} {
		p := testenv.NewProject(t, map[string]string{
			"package.json": `{"devDependencies": {"vite": "5"}}`, "index.html": "", "vite.config.js": "export default " + settings,
		})
		_, cfg := readDraft(t, p.Root)
		if _, flags, _ := strings.Cut(cfg.Servers[0].Run, "--strictPort"); cfg.Checks[0].Name+flags != want {
			t.Errorf("%s: got %s%s, want %s", settings, cfg.Checks[0].Name, flags, want)
		}
	}
}

func TestTestsThatForceColourRunWithoutNoColor(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"package.json": manifest("test = node --test"), "a.test.js": "process.env.FORCE_COLOR = 1"})
	_, cfg := readDraft(t, p.Root)
	if diff := cmp.Diff(map[string]string{"NO_COLOR": ""}, cfg.Checks[0].Command().Env); diff != "" {
		t.Error(diff)
	}
}

func TestLimits(t *testing.T) {
	files := map[string]string{"a/b/c/d/Cargo.toml": "", "package.json": `{"dependencies": {"next": "14"}}`}
	for i := range 40 {
		files[fmt.Sprintf("crate%02d/Cargo.toml", i)] = ""
		files[fmt.Sprintf("app/page%02d/page.js", i)] = ""
	}
	draft, cfg := readDraft(t, testenv.NewProject(t, files).Root)
	if len(draft.Found) != 30 || !strings.Contains(strings.Join(draft.Notes, "\n"), "11 sub-projects, from crate29 on") {
		t.Errorf("got %d projects and the notes %q", len(draft.Found), draft.Notes)
	}
	if routes := cfg.OfKind("routes"); len(routes) != 25 {
		t.Errorf("got %d routes, want 25", len(routes))
	}
}

func BenchmarkAWorkspaceOf400Packages(b *testing.B) {
	files := map[string]string{"package.json": `{"workspaces": ["packages/*"], "scripts": {"test": "vitest"}}`}
	for i := range 400 {
		files[fmt.Sprintf("packages/p%d/package.json", i)] = `{"scripts": {"test": "vitest"}}`
		for j := range 50 {
			files[fmt.Sprintf("packages/p%d/src/f%d.ts", i, j)] = ""
		}
	}
	p := testenv.NewProject(b, files)
	for b.Loop() {
		_, err := scaffold.Read(b.Context(), p.Root)
		p.Must(err)
	}
}
