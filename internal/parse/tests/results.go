package tests

import (
	"cmp"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/tally"
)

// Results is the sum of the results of several runners.
type Results struct {
	Counts   checks.Counts
	Failures []checks.Failure
	// Counted is set if a runner printed counts, RanUncounted if one ran something that its counts omit, and
	// Failed if one reported a failure.
	Counted, RanUncounted, Failed bool
	// Completion is set if a runner said that it left tests out.
	Completion checks.Completion
	Roster     checks.RosterBuilder
	// OmitsTests is set if a test may have passed without being in the roster.
	OmitsTests bool
	// CountsParents is set if a runner counts a test as failed when one of its subtests has.
	CountsParents bool
	// StrayError is an error that a runner printed, and may not have counted.
	StrayError string
	// Runs is how many times a runner was started, at least.
	Runs int
}

// Add adds a runner's results. badExit is set if the command failed.
func (all *Results) Add(r *Runner, badExit bool) {
	if r.startLine > 0 {
		r.recordAbort()
	}
	counts, counted := r.sumCounts(badExit)
	failed := counts.Failed > 0 || r.UncountedFailure
	// If the counts show no failure, any recorded one passed on a retry or was printed by a test.
	if failed || !counted && badExit {
		all.Failures = append(all.Failures, r.failures.All()...)
	}
	all.Counts = tally.Sum(all.Counts, counts)
	all.Counted, all.RanUncounted, all.Failed = all.Counted || counted, all.RanUncounted || r.ranUncounted, all.Failed || failed
	if all.Completion != checks.Bailed {
		all.Completion = cmp.Or(r.completion, all.Completion)
	}
	all.CountsParents, all.StrayError = all.CountsParents || r.countsParents, cmp.Or(all.StrayError, r.StrayError)
	all.Roster.Append(&r.roster)
	all.OmitsTests = all.OmitsTests || r.mayOmitTests || r.roster.Passes < counts.Passed || counts.Total() > 0 && counts.Unit != tally.Tests
	if r.countsInParts {
		all.Runs += min(1, len(r.totals))
	} else {
		all.Runs += len(r.totals)
	}
}

// AddTo adds the results of the runners that were seen.
func (s *Set) AddTo(all *Results, badExit bool) {
	known := len(all.Failures)
	for _, r := range s.Runners() {
		all.Add(r, badExit)
	}
	explain.AddLoggedExceptions(s.stream.Project, all.Failures[known:], &s.stream.Rest, &s.stream.logged)
}

// IsRunning reports whether a run has started and not yet printed its counts.
func (s *Set) IsRunning() bool {
	return slices.ContainsFunc(s.Runners(), func(r *Runner) bool { return r.startLine > 0 })
}

// An earlyFailer is a Reader that can know of a failure before it has counts.
type earlyFailer interface {
	hasFailedEarly(isOutermost bool) bool
}

// HasReportedFailure reports whether the output so far shows that the tests have failed.
func (s *Set) HasReportedFailure() bool {
	runners := s.Runners()
	for _, reader := range s.Readers {
		if r, ok := reader.(earlyFailer); ok && r.hasFailedEarly(slices.Contains(runners, reader.state())) {
			return true
		}
	}
	if s.IsUnknown() {
		p, lines := s.stream.Project, s.stream.Rest.Lines()
		counts, _ := tally.Guess(lines)
		return counts.Failed > 0 && (EndsInFailure(p, lines) || len(explain.TitledFailures(p, lines)) >= counts.Failed) && !HasMochaStart(lines)
	}
	return slices.ContainsFunc(append(runners, s.reports.state()), func(r *Runner) bool {
		counts, _ := r.sumCounts(false)
		return counts.Failed > 0 || r.UncountedFailure && len(r.totals) > 0
	})
}

// MayContinue reports whether more tests may follow. With needsCounts, it is true until some runner has printed counts.
func (s *Set) MayContinue(needsCounts bool) bool {
	countedPart := func(r Reader) bool { return r.state().countsInParts && len(r.state().totals) > 0 }
	return needsCounts && s.stream.lastCounted == 0 || slices.ContainsFunc(s.Readers, countedPart) ||
		HasMochaStart(s.stream.Rest.Since(s.stream.lastCounted))
}
