package nearest

import (
	"maps"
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
	cmd := exec.Command("sh", "-c", "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm Start")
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
		{letters, "package.json", "a.test.js b.test.js c.test.js"},
		{workspace, "packages/money/src/round.ts", "apps/web/test/pay.test.ts apps/web/test/till.test.ts"},
		{workspace, "packages/money/src/utils.ts", "packages/money/src/utils.test.ts"},
		{workspace, "apps/web/src/utils.ts", "apps/web/test/utils.test.ts"},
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
