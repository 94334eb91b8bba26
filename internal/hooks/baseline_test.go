package hooks

import (
	"testing"

	"github.com/verify/verify/checks"
)

func TestWhatIsNew(t *testing.T) {
	result := func(status checks.Status, failures ...checks.Failure) checks.Result {
		return checks.Result{Name: "unit", Check: "unit", Kind: checks.Tests, Status: status, Failures: failures}
	}
	total := checks.Failure{Name: "total", Line: 3, Message: "got 1"}
	totalLater := checks.Failure{Name: "total", Line: 9, Message: "got 2", New: true}
	tax := checks.Failure{Name: "tax", Cause: "KeyError"}
	many := checks.Failure{Name: "invoice", Cause: "KeyError", More: 500}
	for name, test := range map[string]struct {
		before, after checks.Result
		want          bool
	}{
		"a pass that fails":             {result(checks.Pass), result(checks.Fail, total), true},
		"the same test, other values":   {result(checks.Fail, total), result(checks.Fail, totalLater), false},
		"one more test":                 {result(checks.Fail, total), result(checks.Fail, total, tax), true},
		"one test fewer":                {result(checks.Fail, total, tax), result(checks.Fail, tax), false},
		"one that went unnamed before":  {result(checks.Fail, many), result(checks.Fail, tax), false},
		"a crash in place of a failure": {result(checks.Fail, total), result(checks.Fail, checks.Failure{Message: "panic"}), true},
		"a failure without detail":      {result(checks.Pass), result(checks.Fail), true},
		"that failure again":            {result(checks.Fail), result(checks.Fail), false},
		"an error":                      {result(checks.Pass), result(checks.Error, total), false},
		"a failure after an error":      {result(checks.Error, total), result(checks.Fail, total), true},
	} {
		before := baseline{checkKey(checks.Tests, "unit"): {Failures: countFailures([]checks.Result{test.before})}}
		if got := before.markNew(&test.after); got != test.want {
			t.Errorf("%s: new is %t", name, got)
		}
	}
}
