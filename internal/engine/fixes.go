package engine

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/store"
)

const (
	// maxTracked bounds the work after a run, and the size of its record.
	maxTracked = 100
	// evadedMaxAge is longer than an agent's turn.
	evadedMaxAge = 24 * time.Hour
)

// trackFixes notes which of a suite's failing tests went away without a fix, whoever started the runs. The stop hook reads that.
func (r *recorder) trackFixes(ctx context.Context, check *config.Check, results []checks.Result, history *store.History) {
	before := failures.DecodeUnresolved(history.Unresolved)
	if time.Since(history.LastEvaded) > evadedMaxAge {
		maps.DeleteFunc(before, func(_ string, e failures.Entry) bool { return e.Evaded != "" })
	}
	if history.Unresolved = nil; check.Kind != checks.Tests || len(before) == 0 && checks.Passed(results) {
		return
	}
	var changed []string
	if len(before) > 0 {
		changed = r.state.Query(ctx, check).Changed
	}
	result, added := results[0], 0
	result.Check, result.Failures = check.Name, slices.DeleteFunc(slices.Clone(result.Failures), func(f checks.Failure) bool {
		if before[failures.EntryID(result, f)].Count > 0 {
			return false
		}
		added++
		return added > 1 && len(before)+added > maxTracked
	})
	alone := *check
	alone.Needs = nil
	run := failures.Run{
		Config: &config.Config{Checks: []*config.Check{&alone}}, Results: []checks.Result{result},
		Sources: failures.NewSources(r.state.Config.Root, r.state.Snapshot.Files(nil), changed),
	}
	now := run.Unresolved(before)
	maps.DeleteFunc(now, func(_ string, e failures.Entry) bool { return !e.IsTest && e.Source.File == "" })
	for id, e := range now {
		if e.Evaded != "" && before[id].Evaded == "" {
			history.LastEvaded = time.Now()
		}
	}
	if len(now) > 0 {
		history.Unresolved, _ = json.Marshal(now) // it holds only numbers and text
	}
}
