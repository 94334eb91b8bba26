package engine

import (
	"maps"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/store"
)

// A test stops counting as flaky once it has failed in so many whole runs in a row, or has not flaked for so long.
const (
	maxFlakyStreak = 5
	maxFlakyAge    = 30 * 24 * time.Hour
	maxFlakyTests  = 500
)

// markFlaky marks a suite's failures that are flaky. After a whole run, it also updates which tests are.
func (r *recorder) markFlaky(job endedJob, record *store.Record) {
	previous, _ := r.state.Record(job.Check)
	result, attempts := &record.Results[0], slices.Concat(job.outcome.Earlier...)
	flaky := previous.Flaky
	if !job.IsNarrowed() {
		var runs []checks.Result
		if record.Fingerprint != (store.Fingerprint{}) {
			if runs = append(slices.Clip(attempts), *result); previous.Fingerprint == record.Fingerprint && previous.Baseline == record.Baseline {
				runs = append(runs, previous.Results...)
			}
		}
		flaky = nextFlaky(flaky, failures.Flaky(runs), *result, job.at)
		record.Flaky = flaky
	}
	if len(flaky) == 0 {
		return
	}
	var passedEarlier []func(checks.Failure) bool
	for _, attempt := range attempts {
		passedEarlier = append(passedEarlier, failures.PassedIn(attempt))
	}
	for i := range result.Failures {
		f := &result.Failures[i]
		_, f.Flaky = flaky[failures.FlakyID(*f)]
		f.New = f.New && !f.Flaky
		f.Persistent = f.Flaky && len(attempts) > 0 && !slices.ContainsFunc(passedEarlier, func(passed func(checks.Failure) bool) bool { return passed(*f) })
	}
}

// nextFlaky adds the tests that were just seen to be flaky, and drops those that no longer count.
func nextFlaky(before map[string]store.FlakyTest, seen []string, latest checks.Result, now time.Time) map[string]store.FlakyTest {
	if len(before)+len(seen) == 0 {
		return nil
	}
	failing, next := map[string]bool{}, make(map[string]store.FlakyTest, len(before))
	for _, f := range latest.Failures {
		failing[failures.FlakyID(f)] = true
	}
	for id, test := range before {
		if test.Streak++; !failing[id] {
			test.Streak = 0
		}
		next[id] = test
	}
	for _, id := range seen {
		if test, known := next[id]; known {
			next[id] = store.FlakyTest{First: test.First, Last: now}
		} else if len(next) < maxFlakyTests {
			next[id] = store.FlakyTest{First: now, Last: now}
		}
	}
	maps.DeleteFunc(next, func(_ string, test store.FlakyTest) bool {
		return test.Streak >= maxFlakyStreak || now.Sub(test.Last) > maxFlakyAge
	})
	return next
}
