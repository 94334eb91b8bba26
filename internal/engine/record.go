package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/store"
)

// settle takes the fingerprints again, records the finished checks of the
// kinds and writes their dotfiles.
func (r *run) settle(ctx context.Context, kinds ...checks.Kind) {
	if r.rescan(ctx); r.broken != nil {
		return // the dotfiles go on saying that the checks have not run
	}
	r.unsaved = cmp.Or(r.unsaved, r.snapshot.Save())
	for _, kind := range kinds {
		ofKind := r.config.OfKind(kind)
		records := make(store.Records, len(ofKind)) // those of checks that are gone drop out
		for _, check := range ofKind {
			if record, ok := r.latestRecord(ctx, check); ok {
				records[check.Name] = record
			}
		}
		r.records[kind] = records
		r.unsaved = cmp.Or(r.store.Save(kind, records), r.unsaved)
	}
	r.publish(kinds...)
}

// overtake withdraws the stored results of a kind's pending checks once one has
// failed. A kind is recorded as a whole, so a kill before its end would lose that
// failure, and bring back the pass before it.
func (r *run) overtake(kind checks.Kind) {
	if r.overtaken[kind] {
		return
	}
	r.overtaken[kind] = true
	records := maps.Clone(r.stored(kind))
	for check := range r.pending {
		if record, ok := r.record(check); ok && check.Kind == kind {
			record.Fingerprint, record.Overtaken = store.Fingerprint{}, true
			records[check.Name] = record
		}
	}
	r.unsaved = cmp.Or(r.store.Save(kind, records), r.unsaved)
}

func (r *run) rescan(ctx context.Context) {
	snapshot, err := r.scan(ctx)
	if err == nil {
		r.snapshot = snapshot
	} else if ctx.Err() == nil {
		r.broken = err
	}
}

func (r *run) latestRecord(ctx context.Context, check *config.Check) (store.Record, bool) {
	f, ran := r.finished[check]
	if !ran || r.partial(check) {
		return r.record(check)
	}
	delete(r.finished, check)
	delete(r.pending, check)
	r.own[check] = true
	record := r.newRecord(check, f)
	if check.Kind == checks.Tests {
		record.Baselines = r.baselines(ctx, check, record)
	}
	return record, true
}

func (r *run) newRecord(check *config.Check, f finished) store.Record {
	record := store.Record{Results: slices.Clone(f.results), Snapshot: r.snapshot.ID(), Finished: f.at, Outside: f.outside}
	var warnings []string
	d := r.definitions[check]
	if fingerprint := d.fingerprint(r.snapshot); fingerprint == d.fingerprint(f.before) || d.onlyLocked(f.before, r.snapshot) {
		record.Fingerprint = fingerprint
	} else {
		warnings = append(warnings, r.changedSince(check, f.before.ID(), f.before)+
			" changed during the run; run again, and if a check writes there, have git ignore it or exclude it in inputs")
	}
	unmatched := r.snapshot.Unmatched(check.Inputs)
	if !slices.Equal(check.Files, check.Inputs) {
		unmatched = slices.Concat(unmatched, r.snapshot.Unmatched(check.Files))
	}
	if len(unmatched) > 0 {
		warnings = append(warnings, fmt.Sprintf("inputs: no file matches %s; correct the glob, or changes go unseen", strings.Join(unmatched, ", ")))
	}
	for i := range record.Results {
		record.Results[i].Warnings = slices.Concat(record.Results[i].Warnings, warnings)
	}
	if !checks.Passed(record.Results) {
		previous, _ := r.record(check)
		markNew(record.Results, previous.Results)
	}
	return record
}
