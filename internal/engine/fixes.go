package engine

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/programs"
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
	if check.Kind != checks.Tests {
		return
	}
	before := failures.DecodeUnresolved(history.Unresolved)
	if time.Since(history.LastEvaded) > evadedMaxAge {
		maps.DeleteFunc(before, func(_ string, e failures.Entry) bool { return e.Evaded != "" })
	}
	if history.Unresolved = nil; len(before) == 0 && checks.Passed(results) {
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
	run := failures.Run{
		Config: &config.Config{Checks: []*config.Check{check}}, Results: []checks.Result{result},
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

// trackWeakening notes a linter that had findings, and passes after an edit to nothing but its settings or its script.
// The note goes once one of those files is edited again.
func (r *recorder) trackWeakening(check *config.Check, previous store.Record, record *store.Record) {
	if previous.Partial != nil && !checks.Passed(previous.Partial.Results) {
		previous.Results, previous.Snapshot = previous.Partial.Results, previous.Partial.Snapshot
	}
	id := string(check.Key())
	noted := failures.DecodeUnresolved(previous.Unresolved)[id]
	if !checks.Passed(record.Results) || noted.Evaded == "" && checks.Passed(previous.Results) {
		return
	}
	changed := r.state.EditedSince(check, previous.Snapshot)
	if noted.Evaded != "" {
		if time.Since(previous.LastEvaded) < evadedMaxAge && !slices.ContainsFunc(noted.Lines, func(file string) bool { return slices.Contains(changed, file) }) {
			record.Unresolved, record.LastEvaded = previous.Unresolved, previous.LastEvaded
		}
		return
	}
	findings := previous.Results[0].Failures
	isCode := func(file string) bool {
		isScript := programs.IsSettings(file) || file == "Makefile" || strings.HasSuffix(file, ".sh") && strings.Contains(check.Command().Run, file)
		return !isScript || slices.ContainsFunc(findings, func(f checks.Failure) bool { return f.Path == file })
	}
	if len(changed) == 0 || slices.ContainsFunc(changed, isCode) || !slices.ContainsFunc(findings, func(f checks.Failure) bool { return f.Line > 0 && !f.Blocking }) {
		return
	}
	evaded := "passes since an edit to " + phrase.ShortList(changed) + " alone"
	record.Unresolved, _ = json.Marshal(failures.Unresolved{id: {Label: check.Name, Kind: check.Kind, Count: 1, Lines: changed, Evaded: evaded}})
	record.LastEvaded = time.Now()
}
