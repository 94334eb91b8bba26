package failures

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
)

// The ways in which a failing test goes away without a fix.
const (
	deleted    = "was deleted or renamed"
	skipped    = "was skipped"
	fewerTests = "may not have run, as its suite now runs fewer"
	excluded   = "was excluded in its runner's settings"
	noCounts   = "may not have run, as its suite's command was edited and counts nothing now"
)

// evasion says why a test that no longer fails does not count as fixed, or is empty.
// Runners do not name passing tests, so it goes by their counts and the test's source.
func (run Run) evasion(e Entry, now checks.Counts, check *config.Check) string {
	if e.Kind != checks.Tests {
		return ""
	}
	was := e.Suite
	counted := e.IsTest && was.Unit != "" && was.Unit == now.Unit
	// More skips alone prove nothing: the earlier run may have stopped before the skipped tests.
	moreSkipped, fewerRan := counted && now.Skipped > was.Skipped, now.Passed+now.Failed < was.Passed+was.Failed
	switch text, found := run.Sources.findAgain(e.Source); {
	case !found:
		return deleted
	case moreSkipped && fewerRan, countSkips(text) > e.Source.Skips && (moreSkipped || now.Unit != "tests"):
		return skipped
	case run.Sources.countExclusions(e.Source) > e.Source.Exclusions:
		return excluded
	case counted && now.Total() < was.Total() && !run.wasCountedTwice(e, now):
		return fewerTests
	case was.Unit != "" && now.Unit == "" && (e.Evaded == noCounts || run.Sources.commandChanged(check.Command().Run)):
		return noCounts
	default:
		return ""
	}
}

// wasCountedTwice recognises a test that was counted as both passed and failed, as
// pytest --tb=no does when a teardown fails. Fixing it lowers the total by one.
func (run Run) wasCountedTwice(e Entry, now checks.Counts) bool {
	return e.Suite.Passed > 0 && now.Passed >= e.Suite.Passed && strings.HasSuffix(e.Label, e.Source.Word) && run.Sources.definesFunction(e.Source)
}
