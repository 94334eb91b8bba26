package failures

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// The ways in which a failing test goes away without a fix.
const (
	deleted    = "was deleted or renamed"
	skipped    = "was skipped"
	missing    = "no longer runs under this name"
	fewerTests = "may not have run, as its suite now runs fewer"
	excluded   = "was excluded in its runner's settings"
	noCounts   = "may not have run, as its suite's command was edited and counts nothing now"
)

// evasion says why a test that no longer fails does not count as fixed, or is empty. It is for runners
// that do not name passing tests, and goes by their counts and the test's source.
func (v *evidence) evasion(e Entry, o occurrence) string {
	if e.Kind != checks.Tests {
		return ""
	}
	was, now := o.Suite, TestCounts(v.Result)
	counted := e.IsTest && was.Unit != "" && was.Unit == now.Unit && (v.IsComplete() || v.Completion == "")
	// More skips alone prove nothing: the earlier run may have stopped before the skipped tests.
	moreSkipped, fewerRan := counted && now.Skipped > was.Skipped, now.Passed+now.Failed < was.Passed+was.Failed
	maySkip := moreSkipped || now.Unit != "tests" || e.IsTest && !counted && now.Skipped > 0
	switch file, found := v.sources.findAgain(o.Source); {
	case !found:
		return deleted
	case moreSkipped && fewerRan, maySkip && v.sources.countSkips(o.Source, file) > o.Source.Skips:
		return skipped
	case v.sources.countExclusions(o.Source) > o.Source.Exclusions:
		return excluded
	case counted && now.Total() < was.Total() && (!v.wasCountedTwice(e, o, now) || v.sources.countSkips(o.Source, file) > o.Source.Skips):
		return fewerTests
	case was.Unit != "" && now.Unit == "" && (e.Evaded == noCounts || v.sources.commandChanged(v.check.Command().Run)):
		return noCounts
	default:
		return ""
	}
}

// HasEvaded reports whether a run or the sources show that the entry's test is gone, skipped or excluded.
func (s *Sources) HasEvaded(e Entry) bool {
	return e.Evaded != "" || slices.ContainsFunc(e.occurrences(), func(o occurrence) bool {
		return !s.stillHas(o.Source) || s.countSkips(o.Source, o.Source.File) > o.Source.Skips || s.countExclusions(o.Source) > o.Source.Exclusions
	})
}

// wasCountedTwice recognises a test that was counted as both passed and failed, as
// pytest --tb=no does when a teardown fails. Fixing it lowers the total by one.
func (v *evidence) wasCountedTwice(e Entry, o occurrence, now checks.Counts) bool {
	return o.Suite.Passed > 0 && now.Passed >= o.Suite.Passed && strings.HasSuffix(e.Label, o.Source.Word) && v.sources.definesFunction(o.Source)
}
