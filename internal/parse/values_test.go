package parse

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
)

// goFailure is the summary of a Go test that calls t.Error with each message, at one line.
func goFailure(t interface{ Fatalf(string, ...any) }, messages ...string) string {
	output := "--- FAIL: TestLetter (0.00s)\n"
	for _, message := range messages {
		output += "    letter_test.go:9: " + strings.ReplaceAll(message, "\n", "\n        ") + "\n"
	}
	r := recording{Kind: checks.Tests, Exit: 1, output: output + "FAIL\nFAIL\tshop\t0.1s\n"}
	return summarize(t, r.Kind, r.replay())
}

func words(least, most int) *rapid.Generator[[]string] {
	return rapid.SliceOfN(rapid.SampledFrom(strings.Fields("thank you for your order, tea 12 (milk) [oats] naïve due: {rice}")), least, most)
}

func TestTheDifferenceOfTwoLongValuesIsShown(t *testing.T) {
	testenv.FixSeed(t)
	forms := []string{"got %q, want %q", "Letter(%[3]q) = %[1]q; want %[2]q", "%q != %q", "expected %q but got %q", "Letter(%[3]q)\n got: %[1]q\nwant: %[2]q", "got [%s], want [%s]", "mismatch\n--- found:\n%q\n--- expected:\n%q"}
	rapid.Check(t, func(t *rapid.T) {
		start, end := strings.Join(words(0, 300).Draw(t, "start"), " "), strings.Join(words(0, 300).Draw(t, "end"), " ")
		form := rapid.SampledFrom(forms).Draw(t, "form")
		values := []any{start + " RED " + end, start + " BLUE " + end, start}
		if !strings.Contains(form, "[3]") {
			values = values[:2]
		}
		if summary := goFailure(t, fmt.Sprintf(form, values...)); !strings.Contains(summary, "RED") || !strings.Contains(summary, "BLUE") || len(summary) > 800 {
			t.Fatalf("got:\n%s", summary)
		}
	})
}

func TestAChangedLineOfTwoTextsIsShown(t *testing.T) {
	testenv.FixSeed(t)
	forms := []string{"got:\n%s\nwant:\n%s", "Render() =\n%s\nwant\n%s", "differs; expected:\n%s\nbut got:\n%s\n", "--- actual ---\n%s\n--- expected ---\n%s"}
	rapid.Check(t, func(t *rapid.T) {
		before := make([]string, rapid.IntRange(2, 60).Draw(t, "lines"))
		for i := range before {
			before[i] = fmt.Sprintf("row %d", i)
		}
		at := rapid.IntRange(0, len(before)-1).Draw(t, "at")
		after, changed := slices.Clone(before), rapid.SampledFrom([]string{"other", "  row %d", "row  %d", "row %d ", "row\t%d"}).Draw(t, "change")
		want := changed
		if after[at] = changed; changed != "other" {
			after[at] = fmt.Sprintf(changed, at)
			want = strconv.Quote(after[at])
		}
		message := fmt.Sprintf(rapid.SampledFrom(forms).Draw(t, "form"), strings.Join(before, "\n"), strings.Join(after, "\n"))
		if summary := goFailure(t, message); !strings.Contains(summary, want) || !strings.Contains(summary, before[at]) || strings.Count(summary, "\n") > 13 {
			t.Fatalf("want %s in:\n%s", want, summary)
		}
	})
}

func TestAGoMessageKeepsItsLinesInOrder(t *testing.T) {
	testenv.FixSeed(t)
	starts := []string{"", "--- ", "- ", "=== RUN ", "--- FAIL: ", "FAIL\t", "ok  \t", "# ", "> ", "12 | ", "at ", "panic: ", "a.go:3: ", "https://example.com/", "exit status ", "Error: ", "* "}
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom(starts), 1, 6).Draw(t, "starts")
		marks := strings.Fields("ash elm oak yew fir box")[:len(lines)]
		for i := range lines {
			lines[i] += marks[i]
		}
		if summary := goFailure(t, strings.Join(lines, "\n")); !regexp.MustCompile(`(?s)` + strings.Join(marks, ".*")).MatchString(summary) {
			t.Fatalf("got:\n%s", summary)
		}
	})
}

func TestAnAssertionInALoopIsShownTwiceAndCounted(t *testing.T) {
	var rows []string
	for row := range 40 {
		rows = append(rows, fmt.Sprintf("offset of row %d = %d, want %d", row, row*7+1, row*7))
	}
	rows[17] = "row 17 is missing"
	want := "FAIL TestLetter -- letter_test.go:9\n  | offset of row 0 = 1, want 0\n  | also row 17 is missing\n  | and 38 more like it\n"
	if summary := goFailure(t, rows...); !strings.HasSuffix(summary, want) {
		t.Errorf("got:\n%s", summary)
	}
	if summary := goFailure(t, slices.Repeat(rows[:1], 2000)...); !strings.Contains(summary, "and at least ") {
		t.Errorf("a log that was cut has an exact count:\n%s", summary)
	}
}

func TestAGoMessageMayQuoteAStack(t *testing.T) {
	if summary := goFailure(t, `body = "main.total()\n\t/app/cart.go:8 +0x1d"`); !strings.Contains(summary, "body = ") {
		t.Errorf("got:\n%s", summary)
	}
}

func TestADiffShowsMovedLines(t *testing.T) {
	summary := goFailure(t, "got:\na\nb\nc\nd\ne\nX\nwant:\nb\na\nc\nd\ne\nY")
	if !strings.Contains(summary, "| - a\n  | + a\n  | - X\n  | + Y\n") {
		t.Errorf("got:\n%s", summary)
	}
}

func TestAShortPageKeepsItsMarkup(t *testing.T) {
	if summary := goFailure(t, `body = "<html><script>a()</script><h1>Hi</h1></html>", want no script`); !strings.Contains(summary, "<script>") {
		t.Errorf("got:\n%s", summary)
	}
}

func TestAScriptsOwnFiguresAreNotSkippedTests(t *testing.T) {
	for _, output := range []string{"validated rows: total: 3, invalid: 3\n", "migrations: total: 3, skipped: 3\n"} {
		if report := (recording{Kind: checks.Tests, output: output}).replay(); len(report.Failures) > 0 {
			t.Errorf("%q fails: %+v", output, report.Failures)
		}
	}
}

func TestTrialNamesEachTestThatSharesATraceback(t *testing.T) {
	output := strings.Repeat("=", 79) + "\n[ERROR]\nbuiltins.NameError: x\n\nt.T.test_a\nt.T.test_b\n" + strings.Repeat("-", 79) + "\nRan 2 tests in 0.004s\n\nFAILED (errors=2)\n"
	if got := (recording{Kind: checks.Tests, Exit: 1, output: output}).replay().Failures; len(got) != 2 || got[0].Name != "t.T.test_a" || got[1].Name != "t.T.test_b" {
		t.Errorf("got %+v", got)
	}
}
