package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/store"
)

// settle takes the fingerprints again, records the finished checks of the
// kinds and writes their dotfiles.
func (r *run) settle(ctx context.Context, kinds ...checks.Kind) {
	if r.rescan(ctx); r.broken != nil {
		return // the dotfiles go on saying that the checks have not run
	}
	r.moved = r.hasMoved()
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
		r.unsaved = cmp.Or(r.store.Save(r.configName(), kind, records), r.unsaved)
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
	r.unsaved = cmp.Or(r.store.Save(r.configName(), kind, records), r.unsaved)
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
	if check.Command() != nil {
		record.SearchPath = os.Getenv("PATH")
	}
	warnings := r.inputWarnings(check)
	if doubt := r.doubt(check, f.before, &record); doubt != "" {
		warnings = slices.Insert(warnings, 0, doubt)
	} else {
		record.Fingerprint = r.definitions[check].fingerprint(r.snapshot)
	}
	for i := range record.Results {
		record.Results[i].Warnings = slices.Concat(record.Results[i].Warnings, warnings)
	}
	if !checks.Passed(record.Results) {
		previous, repeated := r.repeats[check]
		if !repeated {
			previous, _ = r.record(check)
		}
		failures.MarkNewSince(record.Results, previous.Results)
	}
	return record
}

// inputWarnings tell of inputs whose changes go unseen.
func (r *run) inputWarnings(check *config.Check) []string {
	if r.snapshot.Unlisted() != nil {
		return nil
	}
	root := r.config.Root
	var unmatched, warnings []string
	for _, glob := range check.Inputs {
		if !strings.HasPrefix(glob, "!") && !r.snapshot.Matches(inputs.Widen(root, relative(root, folderOf(root, check)), []string{glob})) {
			unmatched = append(unmatched, glob)
		}
	}
	if check.UsesFiles() {
		for _, glob := range check.Files {
			if !strings.HasPrefix(glob, "!") && !slices.Contains(unmatched, glob) && !r.snapshot.Matches([]string{glob}) {
				unmatched = append(unmatched, glob)
			}
		}
	}
	if len(unmatched) > 0 {
		warnings = append(warnings, fmt.Sprintf("inputs: no file matches %s; correct the glob, or changes go unseen", strings.Join(unmatched, ", ")))
	}
	if links := r.snapshot.Unwatched(check.Inputs); len(links) > 0 {
		warnings = append(warnings, "inputs: too many files behind the link "+phrase.Some(links)+" to watch; exclude it, and list those that matter")
	}
	return warnings
}
