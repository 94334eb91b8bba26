package nearest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/verify/verify/internal/git"
)

type tree map[string]string

var testName = regexp.MustCompile(`(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$|Test\.java$|^tests/.*\.(?:rs|bats)$|/tests\.py$`)

func write(t testing.TB, root string, files tree) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// query writes a project whose whole suite fits in a quick run.
func query(t testing.TB, files tree, changed ...string) Query {
	t.Helper()
	q := Query{Root: t.TempDir(), Files: slices.Sorted(maps.Keys(files)), Changed: changed, SuiteTime: time.Second}
	write(t, q.Root, files)
	for _, name := range q.Files {
		if testName.MatchString(name) {
			q.Tests = append(q.Tests, name)
		}
	}
	return q
}

// edited commits a project, and then replaces a text in one file.
func edited(t testing.TB, files tree, name, from, to string) Query {
	t.Helper()
	q := query(t, files, name)
	cmd := exec.Command("sh", "-c", "git init -q && git config gc.auto 0 && git config maintenance.auto false && git add -A && git -c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm Start")
	cmd.Dir, cmd.Env = q.Root, git.WithoutRepositoryEnv(os.Environ())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	write(t, q.Root, tree{name: strings.Replace(files[name], from, to, 1)})
	return q
}

func expect(t *testing.T, got []string, want string) {
	t.Helper()
	if diff := cmp.Diff(strings.Fields(want), got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

var (
	letters = tree{
		"a.js": "exports.add = (x, y) => x + y\n", "a.test.js": "const { add } = require('./a')\n",
		"b.js": "exports.sub = (x, y) => x - y\n", "b.test.js": "const { sub } = require('./b')\n",
		"c.js": "exports.mul = (x, y) => x * y\n", "c.test.js": "const { mul } = require('./c.js')\n",
		"README.md": "# Letters\n", "package.json": "{}", "orphan.js": "", "tools/release.js": "",
	}
	workspace = tree{
		"packages/money/package.json":      `{"name": "@shop/money", "main": "dist/index.js"}`,
		"packages/money/src/index.ts":      "export * from './round.js'\n",
		"packages/money/src/round.ts":      "export const round = 1\n",
		"packages/money/src/utils.ts":      "",
		"packages/money/src/utils.test.ts": "import './utils'\n",
		"apps/web/tsconfig.json":           `{"compilerOptions": {"paths": {"till": ["./src/cart/sum.ts"], /* a comment */ }}}`,
		"apps/web/src/cart/sum.ts":         "import { round } from '@shop/money'\n",
		"apps/web/src/utils.ts":            "",
		"apps/web/src/button.css":          "",
		"apps/web/src/Button.tsx":          "import './button.css'\n",
		"apps/web/test/pay.test.ts":        "import {\n  sum,\n} from '@/cart/sum'\n",
		"apps/web/test/till.test.ts":       "const sum = await import('till')\n",
		"apps/web/test/form.test.ts":       "import { Button } from '../src/Button'\n",
		"apps/web/test/utils.test.ts":      "import '~/utils'\n",

		"apps/web/test/build.test.ts":                   "import '~/utils'\nbuild('fixtures/site')\n",
		"apps/web/test/fixtures/site/pages/home.js":     "",
		"tools/form.ts":                                 "",
		"apps/web/test/__snapshots__/form.test.ts.snap": "",
	}
	goModule = tree{
		"go.mod":                  "module example.com/shop\n",
		"money/round.go":          "package money\n",
		"money/format_test.go":    "package money\n",
		"money/round_test.go":     "package money\n",
		"money/testdata/euro.txt": "",
		"cart/cart.go":            "package cart\n\nimport (\n\t\"fmt\"\n\n\tm \"example.com/shop/money\"\n)\n",
		"cart/cart_test.go":       "package cart\n",
		"api/api_test.go":         "package api_test\n\nimport \"example.com/shop/cart\"\n",
		"mail/gen.go":             "//go:build ignore\n\npackage main\n\nimport \"example.com/shop/money\"\n",
		"mail/mail.go":            "package mail\n",
		"mail/mail_test.go":       "package mail\n",
	}
	pythonPackage = tree{
		"src/shop/__init__.py":       "",
		"src/shop/json.py":           "",
		"src/shop/money.py":          "",
		"src/shop/cart.py":           "from . import (\n    money,  # rounding\n)\n",
		"src/shop/mail.py":           "render('welcome.html')\n",
		"src/shop/seed.py":           "",
		"templates/welcome.html":     "",
		"tests/db/conftest.py":       "from shop.seed import rows\n",
		"tests/db/test_rows.py":      "import shop.json\n",
		"tests/fixtures/orders.json": "",
		"tests/test_mail.py":         "import json\nimport shop.mail as mail\n",
		"tests/test_pay.py":          "from shop import cart\nload('orders.json')\n",
	}
	otherLanguages = tree{
		"app/models/line_item.rb": "class LineItem\nend\n", "app/models/order.rb": "LineItem.new\n", "lib/tax.rb": "",
		"spec/models/line_item_spec.rb": "", "spec/models/order_spec.rb": "describe Order\n", "spec/rates_spec.rb": "require 'tax'\n",
		"Cargo.toml": "[package]\nname = \"my-shop\"\n", "src/lib.rs": "pub mod price;\n", "src/price.rs": "",
		"tests/totals.rs": "use my_shop::price::net;\n", "tests/smoke.rs": "use my_shop::run;\n",
		"src/main/java/shop/Stock.java": "", "src/main/java/shop/Depot.java": "new Stock()",
		"src/test/java/shop/StockTest.java": "", "src/test/java/shop/DepotTest.java": "new Depot()",
		"bin/deploy.sh": ". \"$ROOT/lib/log.sh\"\n", "lib/log.sh": "", "tests/release.bats": "run ./bin/deploy.sh\n",
	}
)

func TestChooseFollowsNamesAndImports(t *testing.T) {
	for _, c := range []struct {
		files         tree
		changed, want string
	}{
		{letters, "a.js", "a.test.js"},
		{letters, "a.js c.js", "a.test.js c.test.js"},
		{letters, "a.js b.test.js", "b.test.js a.test.js"},
		{letters, "README.md", ""},
		{letters, "a.js package.json tools/release.js", "a.test.js"},
		{letters, "package.json", "a.test.js b.test.js c.test.js"},
		{workspace, "packages/money/src/round.ts", "apps/web/test/pay.test.ts apps/web/test/till.test.ts"},
		{workspace, "packages/money/src/utils.ts", "packages/money/src/utils.test.ts"},
		{workspace, "apps/web/src/utils.ts", "apps/web/test/utils.test.ts apps/web/test/build.test.ts"},
		{workspace, "apps/web/test/fixtures/site/pages/home.js", "apps/web/test/build.test.ts"},
		{workspace, "packages/money/src/utils.ts tools/form.ts", "packages/money/src/utils.test.ts"},
		{workspace, "apps/web/src/button.css", "apps/web/test/form.test.ts"},
		{workspace, "apps/web/test/__snapshots__/form.test.ts.snap", "apps/web/test/form.test.ts"},
		{workspace, "packages/money/package.json", "packages/money/src/utils.test.ts"},
		{goModule, "money/round.go", "money/round_test.go money/format_test.go cart/cart_test.go api/api_test.go"},
		{goModule, "money/testdata/euro.txt", "money/format_test.go money/round_test.go"},
		{goModule, "mail/deleted.go", "mail/mail_test.go"},
		{pythonPackage, "src/shop/money.py", "tests/test_pay.py"},
		{pythonPackage, "src/shop/json.py", "tests/db/test_rows.py"},
		{pythonPackage, "src/shop/seed.py", "tests/db/test_rows.py"},
		{pythonPackage, "tests/db/conftest.py", "tests/db/test_rows.py"},
		{pythonPackage, "templates/welcome.html", "tests/test_mail.py"},
		{pythonPackage, "tests/fixtures/orders.json", "tests/test_pay.py"},
		{otherLanguages, "app/models/line_item.rb", "spec/models/line_item_spec.rb spec/models/order_spec.rb"},
		{otherLanguages, "lib/tax.rb", "spec/rates_spec.rb"},
		{otherLanguages, "src/price.rs", "tests/totals.rs tests/smoke.rs"},
		{otherLanguages, "src/main/java/shop/Stock.java", "src/test/java/shop/StockTest.java src/test/java/shop/DepotTest.java"},
		{otherLanguages, "lib/log.sh", "tests/release.bats"},
	} {
		t.Run(c.changed, func(t *testing.T) {
			expect(t, Choose(t.Context(), query(t, c.files, strings.Fields(c.changed)...)), c.want)
		})
	}
}

func TestChooseAddsNoTestThatOnlySharesAWordOrAFolder(t *testing.T) {
	files := tree{}
	for _, name := range []string{"alpha", "beta", "gamma"} {
		files["data/"+name+".txt"], files["t/"+name+".test.sh"] = "ok\n", "describe subject; grep -q ok data/"+name+".txt\n"
	}
	expect(t, Choose(t.Context(), edited(t, files, "data/alpha.txt", "ok", "bad")), "t/alpha.test.sh")
	expect(t, Choose(t.Context(), edited(t, files, "t/beta.test.sh", "subject", "subject again")), "t/beta.test.sh")
}

func TestChooseKeepsTheOrderOfSigns(t *testing.T) {
	const uses = "import * as shop from '../index.js'\n"
	files := tree{
		"index.js":             "export * from './price.js'\n",
		"price.js":             "export function net(x) {\n  return x - 1\n}\n\nexport function gross(x) {\n  return x + 1\n}\n",
		"other.js":             "",
		"test/a.test.js":       uses + "shop.gross(1)\n",
		"test/history.test.js": uses,
		"test/names.test.js":   uses + "shop.net(1)\n",
		"test/price.test.js":   uses,
		"test/red.test.js":     "import '../other.js'\n",
		"test/unused.test.js":  "import '../other.js'\nconst net = 1\n",
	}
	q := edited(t, files, "price.js", "x - 1", "x - 2")
	q.Failed, q.History = []string{"test/deleted.test.js", "test/red.test.js"}, map[string][]string{"price.js": {"test/history.test.js"}}
	expect(t, Choose(t.Context(), q), "test/red.test.js test/price.test.js test/names.test.js test/history.test.js test/a.test.js")
}

func TestChooseFindsTheTestOfAChangedLine(t *testing.T) {
	for _, c := range []struct{ name, file, source, from, test string }{
		{"a private function's caller", "core.py", "def _round(x):\n    return x + 1\n\ndef total(\n    x,\n):\n    return _round(x)\n\ndef other():\n    pass\n", "+ 1", "total(1)"},
		{"a deleted line", "core.py", "def total(x):\n    check(x)\n    return x\n\ndef other():\n    pass\n", "    check(x)\n", "total(1)"},
		{"a message", "core.py", "def other(x):\n    raise Error('overdrawn account')\n", "overdrawn", "other(match='overdrawn')"},
		{"the option above", "core.py", "def other(x, strictly):\n    if strictly:\n        x += 1\n", "+= 1", "other(strictly=True)"},
		{"the class of a common method", "core.js", "class Euro {\n  other() {\n    return 1\n  }\n}\nclass Yen {\n  other() {\n    return 2\n  }\n}\n", "return 2", "new Yen().other()"},
		{"an arrow function", "core.js", "export const total = (x) => {\n  const other = x + 1\n}\n", "+ 1", "total(1)"},
		{"a constant's user", "core.js", "const LIMIT = 10\nfunction total() {\n  return LIMIT\n}\n", "10", "total()"},
	} {
		t.Run(c.name, func(t *testing.T) {
			ext := filepath.Ext(c.file)
			uses := map[string]string{".py": "from core import *\n", ".js": "import './core'\n"}[ext]
			files := tree{c.file: c.source, "test_a" + ext: uses + "other()", "test_b" + ext: uses + c.test, "test_c" + ext: uses + "other()"}
			q := edited(t, files, c.file, c.from, "")
			q.SuiteTime = time.Minute
			expect(t, Choose(t.Context(), q), "test_b"+ext)
		})
	}
}

// wide has many modules, each with a test, that all import one more.
func wide(modules int) tree {
	files := tree{"shared.js": ""}
	for i := range modules {
		files[fmt.Sprintf("m%03d.js", i)] = "import './shared.js'\n"
		files[fmt.Sprintf("m%03d.test.js", i)] = fmt.Sprintf("import './m%03d.js'\n", i)
	}
	return files
}

func TestChooseTakesASmallPartOfASlowSuite(t *testing.T) {
	q := query(t, wide(50), "shared.js")
	for suiteTime, want := range map[time.Duration]int{2 * time.Second: 50, 14 * time.Second: 10, 0: 6, 100 * time.Second: 6, 10 * time.Minute: 2, 10 * time.Hour: 1} {
		q.SuiteTime = suiteTime
		if got := len(Choose(t.Context(), q)); got < max(1, want-1) || got > want {
			t.Errorf("%d files of a suite of %v, want about %d", got, suiteTime, want)
		}
	}
}

func TestTheLatestEditRunsDespiteOlderOnesAndFailures(t *testing.T) {
	q := query(t, wide(50))
	q.Changed, q.Recent, q.Failed, q.SuiteTime = q.Files, []string{"m049.js"}, q.Tests[:30], time.Minute
	chosen := Choose(t.Context(), q)
	if i := slices.Index(chosen, "m049.test.js"); i != alwaysRun || len(chosen) > 2*alwaysRun {
		t.Errorf("got %q", chosen)
	}
}

func TestChooseFindsATestThatStartsTheProgram(t *testing.T) {
	files := tree{
		"cli.js": "console.log('overdrawn', 1)\n", "b.js": "",
		"e2e.test.js":  "require('child_process'); expect('overdrawn')\n",
		"help.test.js": "require('child_process'); log(1)\n",
	}
	expect(t, Choose(t.Context(), edited(t, files, "cli.js", "1", "2")), "e2e.test.js")
}

func TestAFolderRunsWhole(t *testing.T) {
	q := query(t, goModule, "money/format_test.go")
	q.ByFolder = true
	expect(t, Choose(t.Context(), q), "money/format_test.go money/round_test.go")
}

func TestProseCountsWhereATestReadsIt(t *testing.T) {
	files := tree{"README.md": "", "docs/use.md": "", "a.test.js": "read('README.md')", "b.test.js": "", "test/fixtures/b.md": ""}
	expect(t, Choose(t.Context(), query(t, files, "README.md")), "a.test.js")
	expect(t, Choose(t.Context(), query(t, files, "docs/use.md")), "")
	expect(t, Choose(t.Context(), query(t, files, "test/fixtures/b.md")), "b.test.js")
}

func TestTo(t *testing.T) {
	q := query(t, letters, "b.js")
	q.Failed = []string{"c.test.js"}
	for file, want := range map[string]string{
		"a.js": "a.test.js", "b.test.js": "b.test.js", "orphan.js": "a.test.js b.test.js c.test.js",
		"tools/release.js": "", "README.md": "", "package.json": "",
	} {
		expect(t, To(t.Context(), q, file), want)
	}
}

func TestAnyChoiceHoldsOnlyTestsOnceAndRepeats(t *testing.T) {
	files := tree{}
	for _, each := range []tree{letters, workspace, goModule, pythonPackage, otherLanguages} {
		maps.Copy(files, each)
	}
	whole := query(t, files)
	names := append(slices.Clone(whole.Files), "gone.py", ".env", "-x.js", "a b/$(c).rb", "../up/main.go", "src/.rs", "_test.go")
	random := rand.New(rand.NewPCG(1, 2))
	some := func(from []string) []string {
		return slices.DeleteFunc(slices.Sorted(slices.Values(from)), func(string) bool { return random.IntN(len(from)) > 1 })
	}
	for range 60 {
		q := whole
		q.Changed, q.Failed, q.ByFolder, q.SuiteTime = some(names), some(q.Tests), random.IntN(2) == 0, time.Duration(random.IntN(60))*time.Second
		chosen := Choose(t.Context(), q)
		expect(t, Choose(t.Context(), q), strings.Join(chosen, " "))
		if len(setOf(chosen)) != len(chosen) || slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(q.Tests, name) }) ||
			slices.ContainsFunc(q.Failed, func(name string) bool { return !slices.Contains(chosen, name) }) ||
			len(chosen) == 0 && slices.ContainsFunc(q.Changed, func(name string) bool { return !isProse(name) }) {
			t.Errorf("chose %q for changes to %q after %q failed", chosen, q.Changed, q.Failed)
		}
		if suspects := Suspects(q, nil); !slices.Equal(slices.Sorted(slices.Values(suspects)), q.Changed) {
			t.Errorf("suspects %q of %q", suspects, q.Changed)
		}
	}
}

// FuzzSource gives any text to each language's reader.
func FuzzSource(f *testing.F) {
	for _, text := range []string{"import", "from . import (", "import a, \\", "require('", "import (\n\"", "use ", "\t)\n:\n(", "from '/'", ". ./", "func ("} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files := tree{}
		for _, ext := range []string{".go", ".ts", ".py", ".rs", ".sh"} {
			files["src/a"+ext], files["src/a_test"+ext] = text, text
		}
		q := query(t, files, "src/a.go", "src/a.py", "src/a.rs", "src/a.sh", "src/a.ts")
		if chosen := Choose(t.Context(), q); len(chosen) != len(q.Tests) {
			t.Errorf("chose %q", chosen)
		}
	})
}

// BenchmarkChoose edits a file that all tests reach, and then all files, in projects of 3 KB files.
func BenchmarkChoose(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			files := tree{"src/shared.ts": "export function round(x) {\n  return x + 1\n}\n"}
			for i := range size / 2 {
				var body strings.Builder
				for j := range 30 {
					fmt.Fprintf(&body, "export function step%d_%d(order) {\n  return round(order.total * rates.lookUp(order.country, %[2]d))\n}\n", i, j)
				}
				name := fmt.Sprintf("src/part%d/item%d", i/50, i)
				files[name+".ts"] = fmt.Sprintf("import { round } from '@/shared'\nimport '../part%d/item%d'\n%s", i/100, i/2, &body)
				files[name+".test.ts"] = fmt.Sprintf("import { it } from 'vitest'\nimport './item%d'\n%s", i, &body)
			}
			q := edited(b, files, "src/shared.ts", "+ 1", "+ 2")
			q.SuiteTime = 10 * time.Minute
			for _, q.Changed = range [][]string{q.Changed, q.Files} {
				b.Run(fmt.Sprint(len(q.Changed), " changed"), func(b *testing.B) {
					for b.Loop() {
						if len(Choose(b.Context(), q)) == 0 {
							b.Fatal("chose nothing")
						}
					}
				})
			}
		})
	}
}
