package failures

import (
	"testing"

	"github.com/verify/verify/checks"
)

func TestTheFileOfAFailedTestIsFound(t *testing.T) {
	files := map[string]string{
		"cart.go":                   "func Total() {}",
		"cart_test.go":              "func TestNew(t *testing.T) {}",
		"helpers_test.go":           "func check(t *testing.T) {}",
		"till/till_test.go":         "func TestNew(t *testing.T) {}",
		"till/old/old_test.go":      "func TestNew(t *testing.T) {}",
		"lib/cart.js":               "",
		"test/cart.js":              "describe('cart', () => { it('adds up', f); for (n of rows) it(`holds ${n}`, f) })",
		"test/till.js":              `describe("till", () => { it("adds up", f) })`,
		"tests/test_cart.py":        "class Cart(TestCase):\n    def test_total(self): pass",
		"tests/test_till.py":        "class Till(TestCase):\n    def test_total(self): pass",
		"spec/till_spec.rb":         "RSpec.describe Till do\n  it 'opens at nine' do",
		"test/tours_test.rb":        "class ToursTest\n  test \"offers the form\" do",
		"src/cart.rs":               "#[test]\nfn total() {}",
		"src/lib.rs":                "#[test]\nfn total() {}",
		"tests/till.rs":             "#[test]\nfn total() {}",
		"test/__snapshots__/a.snap": "'closes at five'",
	}
	for _, c := range []struct {
		failure checks.Failure
		want    string
	}{
		{checks.Failure{Name: "TestNew/empty", Scope: "example.com/shop", Path: "helpers_test.go"}, "cart_test.go"},
		{checks.Failure{Name: "TestNew", Scope: "example.com/shop/till", Path: "cart.go"}, "till/till_test.go"},
		{checks.Failure{Name: "cart › adds up", Scope: "test/till.js", Path: "lib/cart.js"}, "test/till.js"},
		{checks.Failure{Name: "till adds up", Path: "lib/cart.js"}, "test/till.js"},
		{checks.Failure{Name: "cart holds 2", Path: "lib/cart.js"}, "test/cart.js"},
		{checks.Failure{Name: "unknown", Path: "lib/cart.js", Detail: []string{"from test/till.js:4"}}, "test/till.js"},
		{checks.Failure{Name: "Till.test_total[a.b]"}, "tests/test_till.py"},
		{checks.Failure{Name: "tests/test_till.py", Path: "lib/cart.js"}, "tests/test_till.py"},
		{checks.Failure{Path: "test/cart.js", Message: "SyntaxError"}, "test/cart.js"},
		{checks.Failure{Name: "Till opens at nine"}, "spec/till_spec.rb"},
		{checks.Failure{Name: "ToursTest#test_offers_the_form"}, "test/tours_test.rb"},
		{checks.Failure{Name: "cart::tests::total", Scope: "shop src/lib.rs", Path: "src/lib.rs"}, "src/cart.rs"},
		{checks.Failure{Name: "tests::total", Scope: "shop src/lib.rs", Path: "src/cart.rs"}, "src/lib.rs"},
		{checks.Failure{Name: "total", Scope: "till tests/till.rs", Path: "src/lib.rs"}, "tests/till.rs"},
		{checks.Failure{Name: "src/cart.rs - total (line 3)", Scope: "shop Doc-tests"}, "src/cart.rs"},
		{checks.Failure{Name: "shop closes at five", Path: "lib/cart.js"}, ""},
		{checks.Failure{Path: "cart.go", Message: "undefined: x"}, ""},
	} {
		if got := sourcesOf(files).TestFile(c.failure); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.failure, got, c.want)
		}
	}
}
