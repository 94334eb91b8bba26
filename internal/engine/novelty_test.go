package engine

import (
	"slices"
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
		if got := KnownOf([]checks.Result{test.before}).MarkNew(&test.after); got != test.want {
			t.Errorf("%s: new is %t", name, got)
		}
	}
}

func TestWhichIsNew(t *testing.T) {
	finding := func(message string) checks.Failure { return checks.Failure{Path: "a.py", Message: message} }
	test := func(path string) checks.Failure { return checks.Failure{Name: "TestNew", Path: path} }
	type list = []checks.Failure
	for name, c := range map[string]struct {
		kind          checks.Kind
		before, after list
		want          []bool
	}{
		"a line in the message":  {checks.Lint, list{finding("x is unused from line 2")}, list{finding("x is unused from line 13")}, []bool{false}},
		"a time in the message":  {checks.Lint, list{finding("failed in 1.2s")}, list{finding("failed in 980ms")}, []bool{false}},
		"a digit in a name":      {checks.Lint, list{finding("x1 is unused")}, list{finding("x2 is unused")}, []bool{true}},
		"a second just like it":  {checks.Lint, list{finding("no")}, list{finding("no"), finding("no")}, []bool{false, true}},
		"a second above it":      {checks.Lint, list{finding("90 > 79")}, list{finding("95 > 79"), finding("90 > 79")}, []bool{true, false}},
		"a namesake above it":    {checks.Tests, list{test("b/b_test.go")}, list{test("a/a_test.go"), test("b/b_test.go")}, []bool{true, false}},
		"a spec that moved down": {checks.Tests, list{{Name: "Cart#test_0001_adds"}}, list{{Name: "Cart#test_0002_adds"}}, []bool{false}},
		"the same test, further": {checks.Tests, list{test("a/a.go")}, list{test("a/a_test.go")}, []bool{false}},
	} {
		results := []checks.Result{{Kind: c.kind, Status: checks.Fail, Failures: c.after}}
		markNew(results, []checks.Result{{Kind: c.kind, Status: checks.Fail, Failures: c.before}})
		var got []bool
		for _, f := range results[0].Failures {
			got = append(got, f.New)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: new are %v", name, got)
		}
	}
}
