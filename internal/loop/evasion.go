package loop

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
)

// The ways in which a failing test goes away without a fix.
const (
	deleted  = "was deleted or renamed"
	skipped  = "was skipped"
	leftOut  = "may not have run, as its suite now runs fewer"
	excluded = "was excluded in its runner's settings"
	silenced = "may not have run, as its suite's command was edited and counts nothing now"
)

// evasion says why a test that no longer fails does not count as fixed, if so.
// Runners name no passing tests, so the evidence is their counts and the test's source.
func (o observation) evasion(f failure, now checks.Counts, check *config.Check) string {
	if f.Kind != checks.Tests {
		return ""
	}
	was := f.Suite
	counted := f.OfTest && was.Unit != "" && was.Unit == now.Unit
	// A run that ended at the failure had not yet come to the tests that were always skipped.
	moreSkipped, fewerRan := counted && now.Skipped > was.Skipped, now.Passed+now.Failed < was.Passed+was.Failed
	switch text, found := o.sources.follow(f.Source); {
	case !found:
		return deleted
	case moreSkipped && fewerRan, skips(text) > f.Source.Skips && (moreSkipped || now.Unit != "tests"):
		return skipped
	case o.sources.exclusions(f.Source) > f.Source.Exclusions:
		return excluded
	case counted && now.Total() < was.Total() && !o.wasCountedTwice(f, now):
		return leftOut
	case was.Unit != "" && now.Unit == "" && (f.Evaded == silenced || o.sources.editedCommand(check.Command().Run)):
		return silenced
	default:
		return ""
	}
}

// wasCountedTwice allows for a test that passed and failed at once, as one whose
// teardown fails does under pytest --tb=no. It must still be there as a whole.
func (o observation) wasCountedTwice(f failure, now checks.Counts) bool {
	return f.Suite.Passed > 0 && now.Passed >= f.Suite.Passed && strings.HasSuffix(f.Label, f.Source.Word) && o.sources.defines(f.Source)
}
