// Package state compares the stored results with the project as it is now. It
// says which are fresh, why the others are not, and what has to run. These are
// the first two stages of a run: Loader.Load and State.Plan.
package state

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/store"
)

// State is the project's files and records at one moment. It is not safe for concurrent use.
type State struct {
	Config   *config.Config
	Snapshot *inputs.Snapshot
	// Commit is the id of HEAD, or empty.
	Commit string
	// Pending holds the checks that a run has yet to finish, each with the text
	// that Results shows in place of its old record.
	Pending map[*config.Check]string

	loader *Loader
	loaded time.Time
	// warnings go with every result.
	warnings []string
	records  map[checks.Kind]store.Records
	rejudged map[checks.Kind]bool
	// justRan holds the checks whose record came from Update, and so is not marked cached.
	justRan map[*config.Check]bool

	// These are caches, because thousands of routes ask the same question.
	changeNames      map[[2]store.Fingerprint]string
	changedSincePass map[[2]store.Fingerprint][]string
	changes          map[changesKey]Changes
	oldSnapshots     map[string]*inputs.Snapshot
	replacedPrograms map[string]string
}

// Rescan replaces the snapshot. After an error the old one stays.
func (s *State) Rescan(ctx context.Context) error {
	snapshot, err := s.loader.Scan(ctx)
	if err == nil {
		s.Snapshot = snapshot
	}
	return err
}

// Reload reads the records of the kinds from the store.
func (s *State) Reload(kinds ...checks.Kind) {
	for _, kind := range kinds {
		s.records[kind] = s.loader.store.Load(s.Config.BaseName(), kind)
		s.rejudge(kind)
	}
}

// Records returns a kind's records, and loads them on first use: a run in which
// every route passes never needs the old ones.
func (s *State) Records(kind checks.Kind) store.Records {
	if s.records[kind] == nil {
		s.Reload(kind)
	}
	return s.records[kind]
}

// Record returns the check's last whole run. If there was none, the record may still hold a partial one.
func (s *State) Record(check *config.Check) (record store.Record, ranWhole bool) {
	record = s.Records(check.Kind)[check.Name]
	return record, len(record.Results) > 0
}

// Update puts in the new records of some of a kind's checks, and drops those of
// checks that are no longer configured. It does not save them.
func (s *State) Update(kind checks.Kind, latest map[*config.Check]store.Record) {
	ofKind := s.Config.OfKind(kind)
	records := make(store.Records, len(ofKind))
	for _, check := range ofKind {
		if record, ran := latest[check]; ran {
			records[check.Name], s.justRan[check] = record, s.justRan[check] || record.Partial == nil
			delete(s.Pending, check)
		} else if record, ok := s.Records(kind)[check.Name]; ok {
			records[check.Name] = record
		}
	}
	s.records[kind] = records
}

// Passed reports whether the check's last run had no failure. That holds for a check that never ran.
func (s *State) Passed(check *config.Check) bool {
	record, _ := s.Record(check)
	return checks.Passed(record.Results) && s.partialFailure(check) == nil
}

// HasResults reports whether Results has more to say of the check than that it has not run.
func (s *State) HasResults(check *config.Check) bool {
	_, ranWhole := s.Record(check)
	return ranWhole || s.partialFailure(check) != nil
}

// partialFailure returns the partial run that has failed since the last whole one,
// unless that one is of the present files.
func (s *State) partialFailure(check *config.Check) *store.Record {
	if check.Command() == nil {
		return nil // decided without loading the records
	}
	record, _ := s.Record(check)
	if record.Partial == nil || checks.Passed(record.Partial.Results) || s.Unchanged(check) {
		return nil
	}
	return record.Partial
}

// Current returns the check's latest run on the files as they are now, whole or partial and however old.
func (s *State) Current(check *config.Check) (store.Record, bool) {
	record, _ := s.Record(check)
	if s.Unchanged(check) {
		return record, true
	}
	if record.Partial != nil && record.Partial.Fingerprint == s.Fingerprint(check) {
		return *record.Partial, true
	}
	return store.Record{}, false
}

// Results returns the checks' last results, each marked fresh or stale. Of partial runs it has only those that failed.
func (s *State) Results(selected ...*config.Check) []checks.Result {
	all := make([]checks.Result, 0, len(selected))
	for _, check := range selected {
		all = s.AppendResults(all, check)
	}
	return all
}

// AppendResults appends the Results of one check.
func (s *State) AppendResults(all []checks.Result, check *config.Check) []checks.Result {
	if partial := s.partialFailure(check); partial != nil {
		if _, pending := s.Pending[check]; !pending || partial.Fingerprint == s.Fingerprint(check) {
			return append(all, s.ResultsOf(check, *partial)...)
		}
	}
	return s.appendWhole(all, check)
}

// WholeResults is Results without partial runs.
func (s *State) WholeResults(check *config.Check) []checks.Result {
	return s.appendWhole(nil, check)
}

// ResultsOf returns the results of one of the check's runs, which need not be stored, marked fresh or stale.
func (s *State) ResultsOf(check *config.Check, record store.Record) []checks.Result {
	return s.appendMarked(nil, check, record, record.Finished.Before(s.loaded))
}

func (s *State) appendWhole(all []checks.Result, check *config.Check) []checks.Result {
	cause, pending := s.Pending[check]
	if !pending {
		if record, ok := s.Record(check); !ok || s.isUnblocked(check, record) {
			cause = "no result yet; run `verify " + string(check.Kind) + "`"
		} else if need := s.needFailedSince(check, record); need != nil {
			cause = BlockedBy(need)
		} else {
			return s.appendMarked(all, check, record, !s.justRan[check])
		}
	}
	result := NotRun(check, cause)
	result.Warnings = slices.Clone(s.warnings)
	return append(all, result)
}

func (s *State) appendMarked(all []checks.Result, check *config.Check, record store.Record, cached bool) []checks.Result {
	first, stale := len(all), s.staleReason(check, record, cached)
	all = append(all, record.Results...)
	for i := range all[first:] {
		r := &all[first+i]
		r.Check, r.Cached, r.Stale = check.Name, cached, stale
		r.Warnings = slices.Concat(s.suiteSizeWarnings(record), r.Warnings, s.warnings)
	}
	return all
}

// isUnblocked reports whether the record only says that a need failed, and that need has passed since.
func (s *State) isUnblocked(check *config.Check, record store.Record) bool {
	first := record.Results[0]
	return first.NotRun && len(first.Failures) == 1 && slices.ContainsFunc(check.Needs, func(need *config.Check) bool {
		last, ran := s.Record(need)
		return ran && checks.Passed(last.Results) && strings.HasPrefix(first.Failures[0].Message, BlockedBy(need))
	})
}

// NotRun is the ERR result of a check that was not started.
func NotRun(check *config.Check, cause string) checks.Result {
	r := checks.ErrorResult(cause)
	r.Name, r.Check, r.Kind, r.NotRun, r.Started = check.Name, check.Name, check.Kind, true, time.Now()
	return r
}

// BlockedBy is the cause for a check whose need did not pass.
func BlockedBy(need *config.Check) string {
	return "needs " + need.Name + ", which did not pass"
}
