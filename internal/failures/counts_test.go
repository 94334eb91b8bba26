package failures

import (
	"testing"

	"github.com/verify/verify/checks"
)

func TestHooksAndSubtestsDoNotCountAsTests(t *testing.T) {
	for _, c := range []struct {
		names []string
		want  int
	}{
		{[]string{"test_total", "test_tax[1]", "test_tax[2]", "TestA/b", "adds (twice)"}, 5},
		{[]string{"test_total (n=1)", "test_total (n=2)", "test_total [large]", "test_tax (n=1)"}, 2},
		{[]string{"test_total", "tearDownClass", "Cart.setUpClass", `cart "after all" hook for "adds"`}, 1},
		{[]string{"test_total", ""}, 1},
	} {
		r := checks.Result{Counts: checks.Counts{Failed: len(c.names), Unit: "tests"}}
		for _, name := range c.names {
			r.Failures = append(r.Failures, checks.Failure{Name: name})
		}
		if got := TestCounts(r).Total(); got != c.want {
			t.Errorf("%q are %d tests, want %d", c.names, got, c.want)
		}
	}
}
