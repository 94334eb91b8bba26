package engine

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/store"
)

const keptBaselines = 20

// suiteSize gives a suite's counts, unless it failed outside any test: tests
// that did not get to run have not been removed.
func suiteSize(record store.Record) (checks.Counts, bool) {
	if len(record.Results) != 1 || record.Results[0].Kind != checks.Tests {
		return checks.Counts{}, false
	}
	r := record.Results[0]
	broken := slices.ContainsFunc(r.Failures, func(f checks.Failure) bool { return f.Name == "" })
	return failures.TestCounts(r), r.Counts.Unit != "" && !broken
}

func baselineAt(record store.Record, commit string) (checks.Counts, bool) {
	i := slices.IndexFunc(record.Baselines, func(b store.Baseline) bool { return b.Commit == commit })
	if i < 0 {
		return checks.Counts{}, false
	}
	return record.Baselines[i].Counts, true
}

// baselines carries the previous record's over, and adds one for a new commit.
func (l *ledger) baselines(ctx context.Context, check *config.Check, next store.Record) []store.Baseline {
	previous, _ := l.record(check)
	if _, known := baselineAt(previous, l.commit); known || l.commit == "" {
		return previous.Baselines
	}
	counts, ok := suiteSize(previous)
	if !ok || !l.describesCommit(ctx, check, previous) {
		counts, ok = suiteSize(next)
	}
	if !ok {
		return previous.Baselines
	}
	kept := previous.Baselines[max(0, len(previous.Baselines)-keptBaselines+1):]
	return append(slices.Clip(kept), store.Baseline{Commit: l.commit, Counts: counts})
}

// describesCommit reports whether only uncommitted edits came after the record.
// Then the run that let the commit through was its first check.
func (l *ledger) describesCommit(ctx context.Context, check *config.Check, record store.Record) bool {
	before := l.earlierSnapshot(record.Snapshot)
	if before == nil {
		return false
	}
	uncommitted, err := git.Changed(ctx, l.config.Root)
	slices.Sort(uncommitted)
	return err == nil && !slices.ContainsFunc(inputs.Changed(before, l.snapshot, check.Inputs), func(file string) bool {
		_, found := slices.BinarySearch(uncommitted, file)
		return !found
	})
}

// shrinkage warns of tests that were removed or skipped since the commit's first check.
func (l *ledger) shrinkage(record store.Record) []string {
	now, counted := suiteSize(record)
	first, known := baselineAt(record, l.commit)
	if !counted || !known || now.Unit != first.Unit {
		return nil
	}
	const since = " than when this commit was first checked"
	unit := func(n int) string {
		if n == 1 {
			return strings.TrimSuffix(now.Unit, "s")
		}
		return now.Unit
	}
	var warnings []string
	if n := first.Total() - now.Total(); n > 0 && !l.fileFailed(record.Results[0]) {
		warnings = append(warnings, fmt.Sprintf("%d fewer %s%s", n, unit(n), since))
	}
	if n := now.Skipped - first.Skipped; n > 0 {
		warnings = append(warnings, fmt.Sprintf("%d more skipped %s%s", n, unit(n), since))
	}
	return warnings
}

// fileFailed reports whether a failure has a file's name, as that of a file that
// does not load has. Its tests then count as one. A runner may leave out folders.
func (l *ledger) fileFailed(r checks.Result) bool {
	failed := map[string]bool{}
	for _, f := range r.Failures {
		if path.Ext(f.Name) != "" {
			failed[path.Base(f.Name)] = true
		}
	}
	return len(failed) > 0 && slices.ContainsFunc(l.snapshot.Files(nil), func(file string) bool { return failed[path.Base(file)] })
}
