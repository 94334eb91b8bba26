package tests

import (
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// trial reads a failed run of Twisted's trial, which prints each failure between two rulers, with the
// names of the tests that share it last. Its closing lines are like those of unittest.
type trial struct {
	Runner
}

// trialRuler is the width of its rulers.
const trialRuler = 79

var trialName = pattern.New(`^[\w./-]+$`)

func (t *trial) Read(l text.Line) bool {
	switch {
	case (l.Raw == "[FAIL]" || l.Raw == "[ERROR]") && t.Previous == strings.Repeat("=", trialRuler):
		t.open("")
	case t.body != nil && len(l.Raw) == trialRuler && explain.RulerLine.Matches(l.Raw):
		lines := t.body.Lines()
		t.body = nil
		end := len(lines)
		for end > 0 && trialName.Matches(lines[end-1].Raw) {
			end--
		}
		for _, name := range lines[end:] {
			t.Fail(name.Text, lines[:end])
		}
		if end == len(lines) {
			t.Fail("", lines)
		}
	case t.body == nil && t.newFailures > 0 && strings.HasPrefix(l.Raw, "FAILED ("):
		t.Count(tally.Parse(l.Text).Counts())
	default:
		return t.keep(l) || t.newFailures > 0 && unittestRan.Matches(l.Raw)
	}
	return true
}
