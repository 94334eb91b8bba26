package engine

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/nearest"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

// After a change to more files than this, or with more failed test files, no pair of them says much.
const maxBreakers, maxBroken = 5, 20

// traceFailure notes which test files failed, and warns of what has changed since the check last passed.
func (r *recorder) traceFailure(job endedJob, record *store.Record) {
	check := job.Check
	var places []string
	for _, result := range record.Results {
		for _, f := range result.Failures {
			places = append(places, f.Path)
		}
	}
	if result := record.Results[0]; check.Kind == checks.Tests && result.Status == checks.Fail {
		sources := r.sources()
		for _, f := range result.Failures {
			record.FailedTests = append(record.FailedTests, sources.TestFile(f))
			for _, other := range f.Omitted {
				record.FailedTests = append(record.FailedTests, sources.TestFile(other))
			}
		}
		slices.Sort(record.FailedTests)
		record.FailedTests = slices.DeleteFunc(slices.Compact(record.FailedTests), func(file string) bool { return file == "" })
	}
	changed := r.state.ChangedSincePass(check)
	if len(changed) == 0 {
		return
	}
	previous, _ := r.state.Record(check)
	r.noteBreakages(changed, slices.DeleteFunc(slices.Clone(record.FailedTests), func(test string) bool { return slices.Contains(previous.FailedTests, test) }))
	key := string(check.Kind) + strings.Join(changed, "\x00")
	if r.suspects[key] == "" {
		q := nearest.Query{Root: r.state.Config.Root, Files: r.state.Inputs(check), Changed: changed, Failed: record.FailedTests}
		r.suspects[key] = state.ChangedSincePass + phrase.ShortList(nearest.Suspects(q, places))
	}
	for i := range record.Results {
		if result := &record.Results[i]; result.Status == checks.Fail && !result.NotRun {
			result.Warnings = append(result.Warnings, r.suspects[key])
		}
	}
}

func (r *recorder) noteBreakages(changed, failed []string) {
	if len(changed) > maxBreakers || len(failed) > maxBroken {
		return
	}
	var latest []store.Breakage
	for _, file := range changed {
		for _, test := range failed {
			if !slices.Contains(changed, test) {
				latest = append(latest, store.Breakage{File: file, Test: test})
			}
		}
	}
	if len(latest) > 0 {
		_ = r.project.store.AddBreakages(latest) // without them, quick runs only choose less well
	}
}

func (r *recorder) sources() *failures.Sources {
	return failures.NewSources(r.state.Config.Root, r.state.Snapshot.Files(nil), nil)
}
