package state

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/store"
)

const keptSuiteSizes = 20

// suiteSize gives a suite's counts, unless its run was not complete: tests that did not get to run have not
// been removed. If the result does not say, a failure outside any test is taken to have stopped it.
func suiteSize(record store.Record) (checks.Counts, bool) {
	if len(record.Results) != 1 || record.Results[0].Kind != checks.Tests {
		return checks.Counts{}, false
	}
	r := record.Results[0]
	failedOutsideTests := slices.ContainsFunc(r.Failures, func(f checks.Failure) bool { return f.Name == "" })
	return failures.TestCounts(r), r.Counts.Unit != "" && (r.IsComplete() || r.Completion == "" && !failedOutsideTests)
}

func sizeAt(record store.Record, commit string) (checks.Counts, bool) {
	i := slices.IndexFunc(record.SuiteSizes, func(size store.SuiteSize) bool { return size.Commit == commit })
	if i < 0 {
		return checks.Counts{}, false
	}
	return record.SuiteSizes[i].Counts, true
}

// SuiteSizes returns the sizes to store in a suite's next record: those of its
// previous record, and one more if this is the first run on the commit.
func (s *State) SuiteSizes(ctx context.Context, check *config.Check, next store.Record) []store.SuiteSize {
	previous, _ := s.Record(check)
	if _, known := sizeAt(previous, s.Commit); known || s.Commit == "" {
		return previous.SuiteSizes
	}
	counts, ok := suiteSize(previous)
	if !ok || !s.ranOnCommit(ctx, check, previous) {
		counts, ok = suiteSize(next)
	}
	if !ok {
		return previous.SuiteSizes
	}
	kept := previous.SuiteSizes[max(0, len(previous.SuiteSizes)-keptSuiteSizes+1):]
	return append(slices.Clip(kept), store.SuiteSize{Commit: s.Commit, Counts: counts})
}

// ranOnCommit reports whether the record's files were those of HEAD, as they are when
// the pre-commit hook made it. That run then counts as the commit's first.
func (s *State) ranOnCommit(ctx context.Context, check *config.Check, record store.Record) bool {
	before := s.oldSnapshot(record.Snapshot)
	if before == nil {
		return false
	}
	uncommitted, err := git.Changed(ctx, s.Config.Root)
	slices.Sort(uncommitted)
	return err == nil && !slices.ContainsFunc(inputs.Changed(before, s.Snapshot, check.Inputs), func(file string) bool {
		_, found := slices.BinarySearch(uncommitted, file)
		return !found
	})
}

// suiteSizeWarnings warns of tests that were removed or skipped since the commit's first check.
func (s *State) suiteSizeWarnings(record store.Record) []string {
	now, counted := suiteSize(record)
	first, known := sizeAt(record, s.Commit)
	if !counted || !known || now.Unit != first.Unit {
		return nil
	}
	const since = " than when this commit was first checked"
	unit := strings.TrimSuffix(now.Unit, "s")
	var warnings []string
	if n := first.Total() - now.Total(); n > 0 && (record.Results[0].IsComplete() || !s.hasFileFailure(record.Results[0])) {
		warnings = append(warnings, phrase.Count(n, "fewer "+unit)+since)
	}
	if n := now.Skipped - first.Skipped; n > 0 {
		warnings = append(warnings, phrase.Count(n, "more skipped "+unit)+since)
	}
	return warnings
}

// hasFileFailure reports whether a failure is named after a file. That file did not load,
// so all its tests count as one. Only base names are compared, because runners shorten paths.
func (s *State) hasFileFailure(r checks.Result) bool {
	failed := map[string]bool{}
	for _, f := range r.Failures {
		if path.Ext(f.Name) != "" {
			failed[path.Base(f.Name)] = true
		}
	}
	return len(failed) > 0 && slices.ContainsFunc(s.Snapshot.Files(nil), func(file string) bool { return failed[path.Base(file)] })
}
