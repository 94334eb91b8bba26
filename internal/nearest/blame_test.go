package nearest

import (
	"maps"
	"strings"
	"testing"
)

func TestSuspects(t *testing.T) {
	files := tree{"test/cart.test.js": "import '../src/line_item.js'\n"}
	q := query(t, files, strings.Fields("README.md data.json src/cart.js src/flaky.js src/latest.js src/line_item.js src/other.js src/thrown.js")...)
	q.Failed, q.Recent, q.History = []string{"test/cart.test.js"}, []string{"README.md", "src/latest.js"}, map[string][]string{"src/flaky.js": {"test/cart.test.js"}}
	expect(t, Suspects(q, []string{"src/thrown.js"}), "src/thrown.js src/cart.js src/line_item.js src/flaky.js src/latest.js src/other.js data.json README.md")
}

func TestMayAffect(t *testing.T) {
	more := tree{
		"cli.test.js":     "require('./b'); require('node:child_process')\n",
		"lone.test.js":    "require('node:test')\n",
		"docs.test.js":    "require('./b'); read('README.md')\n",
		"dynamic.test.js": "require('./b'); require(name)\n",
		"alias.test.js":   "require('./b'); require('magic')\n",
		"gone.test.js":    "require('./b'); require('./deleted')\n",
		"jest.setup.js":   "require('./clock')\n",
		"clock.js":        "",
	}
	maps.Copy(more, letters)
	for _, c := range []struct {
		files         tree
		changed, test string
		want          bool
	}{
		{more, "a.js", "a.test.js", true},
		{more, "a.js b.test.js README.md", "c.test.js", false},
		{more, "c.test.js", "c.test.js", true},
		{more, "package.json", "c.test.js", true},
		{more, "native.c", "c.test.js", true},
		{more, "clock.js", "c.test.js", true},
		{more, "a.js", "cli.test.js", true},
		{more, "a.js", "lone.test.js", true},
		{more, "a.js", "dynamic.test.js", true},
		{more, "a.js", "alias.test.js", true},
		{more, "a.js", "missing.test.js", true},
		{more, "deleted.js", "gone.test.js", true},
		{more, "README.md", "docs.test.js", true},
		{more, "README.md", "cli.test.js", false},
		{more, "README.md", "", false},
		{more, "README.md a.js", "", true},
		{more, "requirements.txt", "", true},
		{goModule, "money/round.go", "api/api_test.go", true},
		{goModule, "money/format_test.go", "money/round_test.go", true},
		{goModule, "money/format_test.go mail/mail.go", "api/api_test.go", false},
		{pythonPackage, "src/shop/__init__.py", "tests/test_mail.py", true},
		{pythonPackage, "src/shop/seed.py", "tests/db/test_rows.py", true},
		{pythonPackage, "src/shop/seed.py", "tests/test_mail.py", false},
		{otherLanguages, "lib/tax.rb", "spec/models/order_spec.rb", true},
	} {
		if got := MayAffect(t.Context(), query(t, c.files, strings.Fields(c.changed)...), c.test); got != c.want {
			t.Errorf("%s may affect %q: got %v", c.changed, c.test, got)
		}
	}
}
