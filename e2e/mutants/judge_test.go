//go:build linux

package main

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/verify/verify/e2e/mutants/suite"
)

var cart = fstest.MapFS{
	"cart_test.go":         {Data: []byte("1\n2\n3\n")},
	"node_modules/tape.js": {Data: []byte("1\n")},
}

const goodSummary = "FAIL TestTotal -- cart_test.go:2\n"

func TestFaults(t *testing.T) {
	const longName = "adds the tax of each line before it rounds the total"
	long := "  | " + strings.Repeat("x", longLine) + "\n"
	fourPlaces := goodSummary + "  | cart_test.go:2: a\n  | cart_test.go:2: b\n  | cart_test.go:2: c\n"
	fourWordings := goodSummary + "  | f(\"a\") = 1\n  | f(\"b c\") = 22\n  | f('d') = 3\n  | f(`e`) = 4\n"
	for name, c := range map[string]struct{ summary, want string }{
		"good":                     {goodSummary, ""},
		"in a group":               {"FAIL x3 cart > TestTotal and others -- cart_test.go:2\n", ""},
		"the start of a long name": {"FAIL " + longName[:40] + "… -- cart_test.go:2\n", ""},
		"the end of a long name":   {"FAIL …" + longName[10:] + " -- cart_test.go:2\n", ""},
		"a neighbour":              {"FAIL TestTotals -- cart_test.go:2\n", noTest},
		"a long name's neighbour":  {"FAIL " + longName[:40] + " nothing -- cart_test.go:2\n", noTest},
		"named only in a quote":    {"FAIL go -- cart_test.go:2: TestTotal\n  | TestTotal\n", noTest},
		"no line":                  {"FAIL TestTotal -- cart_test.go\n", noPlace},
		"no such file":             {"FAIL TestTotal -- tax_test.go:2\n", noPlace},
		"no such line":             {"FAIL TestTotal -- cart_test.go:9\n", noPlace},
		"in a dependency":          {"FAIL TestTotal -- node_modules/tape.js:1\n", noPlace},
		"one place four times":     {fourPlaces, ""},
		"one place five times":     {fourPlaces + "  | cart_test.go:2: d\n", padded},
		"one wording four times":   {fourWordings, ""},
		"one wording five times":   {fourWordings + "  | f(5) = 5\n", padded},
		"a short line twice":       {goodSummary + "  | }\n  | }\n", ""},
		"a long line twice":        {goodSummary + long + long, padded},
	} {
		one := trial{truth: suite.Result{Failed: []string{"TestTotal", longName}}, summary: c.summary}
		if got := strings.Join(one.faults(cart), ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyTheVerdictCountsWithoutAFailedTest(t *testing.T) {
	for _, truth := range []suite.Result{{Passed: true}, {Hung: true}, {}} {
		if got := (trial{truth: truth, passed: truth.Passed}).faults(cart); got != nil {
			t.Errorf("%+v and the same verdict: got %q", truth, got)
		}
		if got := (trial{truth: truth, passed: !truth.Passed}).faults(cart); !slices.Equal(got, []string{wrongVerdict}) {
			t.Errorf("%+v and the other verdict: got %q", truth, got)
		}
	}
}

func TestRow(t *testing.T) {
	var total tally
	total.add(trial{truth: suite.Result{Passed: true}}, cart)
	for size := 1000; size > 0; size -= 100 {
		var one tally
		one.add(trial{truth: suite.Result{Failed: []string{"TestTax"}}, summary: goodSummary + strings.Repeat("x", size-len(goodSummary))}, cart)
		total.merge(one)
	}
	if got, want := total.row("cart"), "| cart | 11 | 10 | 1 | 10 | 0 | 0 | 500 | 900 |"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMissedGoals(t *testing.T) {
	twenty := func(size int) []int { return slices.Repeat([]int{size}, 20) }
	for want, total := range map[string]tally{
		"":                                    {sizes: twenty(700), faults: []string{padded}},
		"no mutant was killed":                {},
		"a verdict is wrong":                  {sizes: twenty(700), faults: []string{wrongVerdict}},
		"over 5% of the summaries are padded": {sizes: twenty(700), faults: []string{padded, padded}},
		"the median is over 700 bytes":        {sizes: twenty(701)},
	} {
		if got := strings.Join(total.missedGoals(), ", "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
