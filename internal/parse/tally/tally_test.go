package tally

import (
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/text"
)

func TestParseReadsNumbersBeforeOrAfterTheirWords(t *testing.T) {
	want := checks.Counts{Passed: 3, Failed: 2, Skipped: 1, Unit: Tests}
	for _, summary := range []string{
		"2 failed, 3 passed, 1 skipped",
		"6 examples, 2 failures, 1 pending",
		"Tests run: 6, Failures: 1, Errors: 1, Skipped: 1",
	} {
		if got := Parse(summary).Counts(); got != want {
			t.Errorf("%q: got %+v", summary, got)
		}
	}
}

func TestGuessIgnoresLogLines(t *testing.T) {
	if counts, ok := Guess(text.Lines("WARN retry 3 failed\n")); ok {
		t.Errorf("got %+v from a log", counts)
	}
	if counts, ok := Guess(text.Lines("WARN retry 3 failed\n4 passed, 1 failed\n")); !ok || counts.Passed != 4 || counts.Failed != 1 {
		t.Errorf("got %+v, %v", counts, ok)
	}
}

func TestSumOfDifferentUnitsHasNoUnit(t *testing.T) {
	if got := Sum(checks.Counts{Passed: 1, Unit: Tests}, checks.Counts{Passed: 2, Unit: Packages}); got != (checks.Counts{Passed: 3}) {
		t.Errorf("got %+v", got)
	}
}
