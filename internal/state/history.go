package state

import (
	"context"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/nearest"
	"github.com/verify/verify/internal/store"
)

// LastPass returns what the whole check last passed on, or the zero Revision.
func (s *State) LastPass(check *config.Check) store.Revision {
	record, ranWhole := s.Record(check)
	if ranWhole && checks.Passed(record.Results) && record.LastPass.Snapshot == "" && (record.Superseded || record.Fingerprint != store.Fingerprint{}) {
		return store.Revision{Snapshot: record.Snapshot} // a passing route keeps no history
	}
	return record.LastPass
}

// ChangedSincePass names the files, or else the parts of the setup, that have changed
// since the check last passed. It is empty if that is not known.
func (s *State) ChangedSincePass(check *config.Check) []string {
	before := s.oldSnapshot(s.LastPass(check).Snapshot)
	if before == nil {
		return nil
	}
	d := s.loader.definitions[check]
	key := withoutDefinitions(d.fingerprint(before), d.fingerprint(s.Snapshot))
	if _, cached := s.changedSincePass[key]; !cached {
		s.changedSincePass[key] = d.changedInputs(before, s.Snapshot)
	}
	return s.changedSincePass[key]
}

// EditedSince names the check's files that differ from those of a stored snapshot. It is empty if that is gone.
func (s *State) EditedSince(check *config.Check, snapshot string) []string {
	if before := s.oldSnapshot(snapshot); before != nil {
		return s.loader.definitions[check].changedInputs(before, s.Snapshot)
	}
	return nil
}

// Inputs lists the files of the check and of its needs.
func (s *State) Inputs(check *config.Check) []string {
	var files []string
	for _, globs := range s.loader.definitions[check].inputs {
		files = append(files, s.Snapshot.Files(globs)...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Query says what has changed for a check since it last passed, or else since HEAD, and what failed last.
func (s *State) Query(ctx context.Context, check *config.Check) nearest.Query {
	record, ranWhole := s.Record(check)
	d, pass := s.loader.definitions[check], s.LastPass(check)
	q := nearest.Query{Root: s.Config.Root, Files: s.Inputs(check), Base: pass.Commit, Failed: record.FailedTests}
	if ranWhole && record.Results[0].Status != checks.Error {
		q.SuiteTime = record.Results[0].Duration
	}
	if before := s.oldSnapshot(pass.Snapshot); before != nil {
		q.Changed = d.changedFiles(inputs.Edited, before, s.Snapshot)
	} else if uncommitted, err := git.Changed(ctx, s.Config.Root); err == nil {
		isInput := s.loader.IsInput(check)
		q.Changed = slices.DeleteFunc(uncommitted, func(file string) bool { return !isInput(file) })
	}
	isPassing := ranWhole && checks.Passed(record.Results) && !record.Superseded
	if record.Partial != nil {
		record = *record.Partial
	}
	if before := s.oldSnapshot(record.Snapshot); before != nil {
		q.Recent = d.changedFiles(inputs.Edited, before, s.Snapshot)
	}
	if isPassing {
		q.Recent = slices.DeleteFunc(q.Recent, func(file string) bool {
			_, found := slices.BinarySearch(q.Changed, file)
			return !found
		})
	} else { // after a failure, a file that was changed back or committed counts too
		q.Changed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(q.Changed, q.Recent))))
	}
	return q
}

// KeepLastPasses keeps the snapshots of the checks' last passes from being deleted as the oldest.
// It goes by the records that have been loaded.
func (s *State) KeepLastPasses() {
	dir, kept := s.loader.store.Dir(), map[string]bool{}
	for _, check := range s.Config.Checks {
		if s.records[check.Kind] == nil {
			continue
		}
		if id := s.LastPass(check).Snapshot; !kept[id] {
			kept[id] = true
			inputs.Keep(dir, id)
		}
	}
}
