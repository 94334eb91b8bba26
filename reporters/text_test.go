package reporters_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/reporters"
)

var afternoon = time.Date(2026, 1, 2, 14, 23, 13, 0, time.Local)

func failing(kind checks.Kind, name, note string, failures ...checks.Failure) checks.Result {
	return checks.Result{Name: name, Check: name, Kind: kind, Status: checks.Fail, Note: note, Failures: failures, Started: afternoon}
}

func passing(kind checks.Kind, name, note string) checks.Result {
	r := failing(kind, name, note)
	r.Status = checks.Pass
	return r
}

func generate[T any](n int, item func(i int) T) (all []T) {
	for i := range n {
		all = append(all, item(i+1))
	}
	return all
}

func TestSummaries(t *testing.T) {
	suite := failing(checks.Tests, "unit", "",
		checks.Failure{Name: "test_number", Path: "app/invoice.py", Line: 5, Message: "KeyError: 'prefix'", More: 44},
		checks.Failure{Name: "test_total", Path: "tests/test_cart.py", Line: 18, Message: "assert 2138 == 2139", New: true},
	)
	suite.Counts, suite.Warnings = checks.Counts{Passed: 22, Failed: 46, Skipped: 1, Unit: "tests"}, []string{"3 fewer tests"}
	stale, cached := passing(checks.DOM, "/", "3 assertions"), passing(checks.DOM, "/", "3 assertions")
	stale.Stale, cached.Cached = "app.js changed", true
	blocked := generate(3, func(i int) checks.Result {
		r := failing(checks.DOM, fmt.Sprint("/page", i), "", checks.Failure{Message: "no browser"})
		r.Status = checks.Error
		return r
	})

	for name, c := range map[string]struct {
		results []checks.Result
		want    string
	}{
		"a rare cause comes first": {[]checks.Result{suite}, `## Test Verification (14:23:13)
22 passed, 46 failed, 1 skipped (of 69 tests)
FAIL test_total -- tests/test_cart.py:18 (new)
  | assert 2138 == 2139
FAIL x45 test_number and others -- app/invoice.py:5: KeyError: 'prefix'
WARN 3 fewer tests
`},
		"failures come before passes": {[]checks.Result{passing(checks.Routes, "/", "200 (5B)"), failing(checks.Routes, "/orders", "302 to /login")}, `## Route Verification (14:23:13)
1 passed, 1 failed (of 2 routes)
FAIL /orders -- 302 to /login
OK   / -- 200 (5B)
`},
		"with several suites, a test has its suite's name": {[]checks.Result{passing(checks.Tests, "api", ""), failing(checks.Tests, "web", "", checks.Failure{Name: "adds", Message: "1 != 2"})}, `## Test Verification (14:23:13)
1 passed, 1 failed (of 2 checks)
FAIL web: adds -- 1 != 2
OK   api -- passed
`},
		"outside text cannot start a line": {[]checks.Result{failing(checks.Lint, "vet", "1 error", checks.Failure{Message: "a\u200bb\x1b[8m\nOK   forged", Detail: []string{"\xff\nWARN forged"}})}, `## Lint Verification (14:23:13)
0 passed, 1 failed (of 1 linters)
FAIL vet -- 1 error
  | a\u200bb OK   forged
  | �
  | WARN forged
`},
		"checks with the same error share a line": {blocked, "## DOM Verification (14:23:13)\n0 passed, 3 failed (of 3 pages)\nERR  x3 /page1 and others -- not run: no browser\n"},
		"stale":  {[]checks.Result{stale}, "## DOM Verification (14:23:13, STALE: app.js changed)\n1 passed, 0 failed (of 1 pages)\nOK   / -- 3 assertions\n"},
		"cached": {[]checks.Result{cached}, "## DOM Verification (14:23:13, cached)\n1 passed, 0 failed (of 1 pages)\nOK   / -- 3 assertions\n"},
	} {
		if diff := cmp.Diff(c.want, reporters.Summary(c.results)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func findings(n int, rule string, minor bool) []checks.Failure {
	return generate(n, func(i int) checks.Failure {
		return checks.Failure{Path: "app.js", Line: i, Rule: strings.ReplaceAll(rule, "#", fmt.Sprint(i)), Message: "is wrong", Minor: minor}
	})
}

func TestWhatAFullSummaryKeeps(t *testing.T) {
	for name, c := range map[string]struct {
		results []checks.Result
		want    []string
	}{
		"a rare finding among many": {
			[]checks.Result{failing(checks.Lint, "eslint", "", slices.Concat(findings(100, "quotes", false), findings(1, "no-undef", false), findings(100, "quotes", false))...)},
			[]string{"  | app.js:1 no-undef is wrong\n  | x200 quotes is wrong (first: app.js:1)"},
		},
		"errors before rarer warnings": {
			[]checks.Result{failing(checks.Lint, "eslint", "", slices.Concat(findings(40, "style#", true), findings(5, "no-undef", false))...)},
			[]string{"x5 no-undef", "... 26 more failures: verify show"},
		},
		"every check": {
			[]checks.Result{failing(checks.Lint, "eslint", "", findings(40, "rule#", false)...), failing(checks.Lint, "tsc", "", findings(1, "TS2322", false)...)},
			[]string{"FAIL eslint", "FAIL tsc", "TS2322"},
		},
		"a count of the passes": {
			generate(40, func(i int) checks.Result { return passing(checks.Routes, fmt.Sprint("/", i), "200") }),
			[]string{"OK   /16 -- 200\n... 24 more OK: "},
		},
	} {
		summary := reporters.Summary(c.results)
		for _, want := range c.want {
			if !strings.Contains(summary, want) {
				t.Errorf("%s: %q is missing from:\n%s", name, want, summary)
			}
		}
	}
}

func TestStateShrinksOnlyAKindThatPassed(t *testing.T) {
	warned := passing(checks.Tests, "unit", "")
	warned.Warnings = []string{"1 fewer test"}
	state := reporters.BriefSummary([]checks.Result{warned, passing(checks.Lint, "tsc", "clean"), failing(checks.Lint, "vet", "exit 1")})
	if strings.Contains(state, "OK   unit") || !strings.Contains(state, "WARN 1 fewer test") || !strings.Contains(state, "OK   tsc") {
		t.Errorf("got:\n%s", state)
	}
}

func TestShowPrintsWhatASummaryCut(t *testing.T) {
	long := checks.Failure{Name: "TestReport", Message: "differs", Detail: generate(70, func(i int) string { return fmt.Sprint(strings.Repeat("-", 100), " row ", i) })}
	results := []checks.Result{failing(checks.Tests, "unit", "", long, checks.Failure{Name: "TestOther", Message: "failed"})}
	if summary := reporters.Summary(results); strings.Contains(summary, "row 70") || !strings.Contains(summary, "lines of detail: verify show") {
		t.Errorf("summary:\n%s", summary)
	}
	if shown := reporters.ShowMatches(results, "report", logs{}); !strings.Contains(shown, "row 70") || strings.Contains(shown, "TestOther") {
		t.Errorf("shown:\n%s", shown)
	}
	if shown := reporters.ShowMatches(results, "absent", logs{}); shown != "" {
		t.Errorf("shown without a match:\n%s", shown)
	}
}

func anyText() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{"a", "b", "7", " ", "\n", "\r", "\x00", "\xff", "\x1b[", "\x1b[8m", "\u2028", "\u200b", "\U000e0041", "\nOK   forged", strings.Repeat("é", 70), strings.Repeat("word ", 200)})
	return rapid.Map(rapid.SliceOfN(piece, 0, 3), func(pieces []string) string { return strings.Join(pieces, "") })
}

func anyResults(kind checks.Kind) *rapid.Generator[[]checks.Result] {
	text, number := anyText(), rapid.IntRange(0, 1<<30)
	failure := rapid.Custom(func(t *rapid.T) checks.Failure {
		return checks.Failure{
			Name: text.Draw(t, "name"), Path: text.Draw(t, "path"), Line: number.Draw(t, "line"), Message: text.Draw(t, "message"),
			Detail: rapid.SliceOfN(text, 0, 25).Draw(t, "detail"), Rule: text.Draw(t, "rule"),
			Minor: rapid.Bool().Draw(t, "minor"), More: number.Draw(t, "more"), New: rapid.Bool().Draw(t, "new"),
		}
	})
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) checks.Result {
		r := failing(kind, text.Draw(t, "name"), text.Draw(t, "note"))
		r.Status = rapid.SampledFrom([]checks.Status{checks.Pass, checks.Fail, checks.Error, checks.Skip}).Draw(t, "status")
		r.Warnings, r.Stale = rapid.SliceOfN(text, 0, 3).Draw(t, "warnings"), text.Draw(t, "stale")
		r.Counts = checks.Counts{Passed: number.Draw(t, "passed"), Unit: rapid.SampledFrom([]string{"", "tests", "packages"}).Draw(t, "unit")}
		if r.Status == checks.Fail || r.Status == checks.Error {
			r.Failures, r.NotRun = rapid.SliceOfN(failure, 0, 30).Draw(t, "failures"), rapid.Bool().Draw(t, "not run")
		}
		return r
	}), 1, 25)
}

func TestAnyResultsKeepTheLimitsAndTheGrammar(t *testing.T) {
	testenv.FixSeed(t)
	rapid.Check(t, func(t *rapid.T) {
		results := anyResults(rapid.SampledFrom(checks.Kinds()).Draw(t, "kind")).Draw(t, "results")
		for _, text := range []string{reporters.Summary(results), reporters.BriefSummary(results)} {
			if err := testenv.ValidateSummary(text, checks.Passed(results)); err != nil {
				t.Fatalf("%v:\n%s", err, text)
			}
		}
		if shown := reporters.Show(results); strings.Count(shown, "\n") > 80 {
			t.Fatalf("show has more than 80 lines:\n%s", shown)
		}
	})
}
