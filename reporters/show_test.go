package reporters_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/reporters"
)

// logs gives every failure the same quotes.
type logs struct{ quotes []checks.Quote }

func (logs) Path(r checks.Result) (path, whyNot string) { return r.Log, "" }

func (l logs) Quote(r checks.Result, failures []checks.Failure) (quoted []checks.Quoted) {
	for _, f := range failures {
		if r.Log != "" {
			quoted = append(quoted, checks.Quoted{Failure: f, Quotes: l.quotes})
		}
	}
	return quoted
}

func quote(title string, lines ...string) checks.Quote {
	q := checks.Quote{Title: title}
	for i, line := range lines {
		q.Lines = append(q.Lines, checks.QuotedLine{Text: line, Number: 101 + i})
	}
	return q
}

func loggedSuite(names ...string) []checks.Result {
	r := failing(checks.Tests, "unit", "")
	r.Log = "unit.log"
	for _, name := range names {
		r.Failures = append(r.Failures, checks.Failure{Name: name, Message: name + " differs"})
	}
	return []checks.Result{r}
}

func TestShowFitsALongPassageAndSaysWhatItCut(t *testing.T) {
	numbered := func(n int, format string) []string {
		return generate(n, func(i int) string { return fmt.Sprintf(format, i) })
	}
	wide := strings.Repeat("x", 150) + " %d."
	tail := quote("printed:", numbered(500, wide)...)
	tail.EndMatters = true
	for name, c := range map[string]struct {
		quote       checks.Quote
		want, lacks []string
	}{
		"a long line stays whole":    {quote("printed:", strings.Repeat("x", 5000)), []string{strings.Repeat("x", 5000)}, []string{"…", "see the log"}},
		"a longer one is cut":        {quote("printed:", strings.Repeat("x", 50000)+"end"), []string{"xend\n... long lines were cut at …: see the log from line 101"}, nil},
		"short lines are joined":     {quote("reported:", numbered(300, "+ row %d.")...), numbered(300, "+ row %d."), []string{"see the log"}},
		"unchanged lines give way":   {quote("reported:", slices.Concat([]string{"- a"}, numbered(900, "  same %d"), []string{"+ b"})...), []string{"  |   - a\n  |     same 1\n  |     …\n  |     same 900\n  |   + b\n... unchanged lines were left out"}, nil},
		"a change stays on one line": {quote("reported:", slices.Repeat([]string{"  a", "- b", "+ c", "  d", "  e", "  f"}, 40)...), []string{"\n  |     … ⏎ a ⏎ - b ⏎ + c ⏎ d\n  |     … ⏎ a"}, []string{"here"}},
		"the middle gives way":       {quote("printed:", numbered(500, wide)...), []string{" 1.\n", " 48.\n... 427 lines left out here: see the log from line 149\n", " 500.\n"}, nil},
		"other tests' lines go too":  {tail, []string{"printed:\n... 428 lines left out here: see the log from line 101\n", " 500.\n"}, []string{" 1.\n"}},
	} {
		shown := reporters.ShowMatches(loggedSuite("TestRows"), "TestRows", logs{[]checks.Quote{c.quote}})
		isIn := func(s string) bool { return strings.Contains(shown, s) }
		if slices.ContainsFunc(c.want, func(s string) bool { return !isIn(s) }) || slices.ContainsFunc(c.lacks, isIn) {
			t.Errorf("%s:\n%s", name, shown)
		}
	}
}

func TestShowQuotesTheTestsThatTheTextNamesBest(t *testing.T) {
	rows := generate(20, func(i int) string { return fmt.Sprint("TestRows/row", i) })
	for _, c := range []struct {
		names  []string
		text   string
		quoted int
		want   string
	}{
		{[]string{"TestTotalTax", "TestTotal"}, "testtotal", 1, "FAIL TestTotal -- TestTotal differs\n  | printed:\n  |   7\nFAIL TestTotalTax"},
		{[]string{"Cart.test_total_tax", "Cart.test_total"}, "test_total", 1, "test_total differs\n  | printed:"},
		{[]string{"TestTotalTax", "TestTotal"}, "Tota", 2, ""},
		{rows[:6], "TestRows", 4, "FAIL TestRows/row6"},
		{rows, "row1", 1, "row1 differs\n  | printed:"},
		{rows, "TestRows", 0, "... what one test printed: verify show NAME\n"},
	} {
		shown := reporters.ShowMatches(loggedSuite(c.names...), c.text, logs{[]checks.Quote{quote("printed:", "7")}})
		if strings.Count(shown, "| printed:") != c.quoted || !strings.Contains(shown, c.want) || !strings.HasSuffix(shown, "\n... log: unit.log\n") {
			t.Errorf("show %s:\n%s", c.text, shown)
		}
	}
}

func TestAnyQuotesKeepTheLimitsAndTheGrammar(t *testing.T) {
	testenv.FixSeed(t)
	line := rapid.OneOf(anyText(), rapid.SampledFrom([]string{"+ a", "- b", "  c", strings.Repeat("long ", 3000)}))
	anyQuote := rapid.Custom(func(t *rapid.T) checks.Quote {
		q := quote("printed:", slices.Repeat(rapid.SliceOfN(line, 0, 6).Draw(t, "lines"), rapid.SampledFrom([]int{1, 5, 40}).Draw(t, "repeats"))...)
		q.EndMatters = rapid.Bool().Draw(t, "end")
		return q
	})
	rapid.Check(t, func(t *rapid.T) {
		results := loggedSuite(rapid.SliceOfN(anyText(), 1, 6).Draw(t, "names")...)
		results[0].Failures[0].Detail = rapid.SliceOfN(line, 0, 5).Draw(t, "detail")
		for _, kind := range rapid.SliceOfN(rapid.SampledFrom(checks.Kinds()), 0, 4).Draw(t, "kinds") {
			other := failing(kind, "unit", "", checks.Failure{Name: "other", Message: line.Draw(t, "message")})
			other.Log = anyText().Draw(t, "log")
			results = append(results, other)
		}
		shown := reporters.ShowMatches(results, "unit", logs{rapid.SliceOfN(anyQuote, 0, 3).Draw(t, "quotes")})
		if err := testenv.ValidateShown(shown); err != nil {
			t.Fatalf("%v:\n%s", err, shown)
		}
	})
}
