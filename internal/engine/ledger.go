package engine

import (
	"cmp"
	"os"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/toolchain"
)

const (
	defaultMaxAge = time.Hour
	// Nothing tells when a server of someone else's gets new code or data.
	outsideMaxAge = time.Minute
)

// ledger holds the stored records against the project as it is now.
type ledger struct {
	*Project
	snapshot     *inputs.Snapshot
	commit       string
	configEdited bool
	records      map[checks.Kind]store.Records
	// own are the checks whose record is this run's, and so is not cached.
	own map[*config.Check]bool
	// pending says why a check's last record must not be shown.
	pending map[*config.Check]string
	// changes remembers named changes, since a thousand routes share one.
	changes   map[[2]store.Fingerprint]string
	snapshots map[string]*inputs.Snapshot
	// replacements remembers, for each earlier PATH, a program that is another one now.
	replacements map[string]string
}

func newLedger(p *Project) *ledger {
	return &ledger{
		Project:      p,
		records:      map[checks.Kind]store.Records{},
		own:          map[*config.Check]bool{},
		pending:      map[*config.Check]string{},
		changes:      map[[2]store.Fingerprint]string{},
		snapshots:    map[string]*inputs.Snapshot{},
		replacements: map[string]string{},
	}
}

func (l *ledger) load(kinds ...checks.Kind) {
	for _, kind := range kinds {
		l.records[kind] = l.store.Load(l.configName(), kind)
	}
}

// stored loads on demand, since routes that all pass again need nothing of their last run.
func (l *ledger) stored(kind checks.Kind) store.Records {
	if l.records[kind] == nil {
		l.load(kind)
	}
	return l.records[kind]
}

func (l *ledger) record(check *config.Check) (store.Record, bool) {
	record, ok := l.stored(check.Kind)[check.Name]
	return record, ok
}

func (l *ledger) lastPassed(check *config.Check) bool {
	record, _ := l.record(check)
	return checks.Passed(record.Results)
}

// matches reports whether the record is a verdict on the check as it is now, at any age.
func (l *ledger) matches(check *config.Check, record store.Record) bool {
	return check.Unable == nil &&
		record.Fingerprint == l.definitions[check].fingerprint(l.snapshot) && l.replacedProgram(record) == "" &&
		!slices.ContainsFunc(record.Results, func(r checks.Result) bool { return r.Status == checks.Error })
}

func (l *ledger) replacedProgram(record store.Record) string {
	if _, known := l.replacements[record.SearchPath]; !known && record.SearchPath != "" {
		l.replacements[record.SearchPath] = toolchain.Replaced(record.SearchPath, os.Getenv("PATH"))
	}
	return l.replacements[record.SearchPath]
}

func (l *ledger) fresh(check *config.Check) bool {
	record, ok := l.record(check)
	return ok && l.matches(check, record) && !expired(check, record) && l.failedNeed(check, record) == nil
}

// failedNeed returns a need that has failed since the check's record was made.
func (l *ledger) failedNeed(check *config.Check, record store.Record) *config.Check {
	for _, need := range check.Needs {
		if since, _ := l.record(need); since.Finished.After(record.Finished) && !checks.Passed(since.Results) {
			return need
		}
	}
	return nil
}

func blockedBy(need *config.Check) string {
	return "needs " + need.Name + ", which did not pass"
}

// unblocked reports whether all that the record says is that a need failed, which has passed since.
func (l *ledger) unblocked(check *config.Check, record store.Record) bool {
	first := record.Results[0]
	return first.NotRun && len(first.Failures) == 1 && slices.ContainsFunc(check.Needs, func(need *config.Check) bool {
		since, ran := l.record(need)
		return ran && checks.Passed(since.Results) && first.Failures[0].Message == blockedBy(need)
	})
}

func maxAge(check *config.Check, record store.Record) time.Duration {
	switch {
	case check.MaxAge != nil:
		return *check.MaxAge
	case record.Outside:
		return outsideMaxAge
	default:
		return defaultMaxAge
	}
}

// expired distrusts a record from the future too, as after the clock was set back.
func expired(check *config.Check, record store.Record) bool {
	age := time.Since(record.Finished)
	return age < 0 || age >= maxAge(check, record)
}

// staleness says why a record is outdated, and is empty if it is not.
func (l *ledger) staleness(check *config.Check, record store.Record) string {
	now := l.definitions[check].fingerprint(l.snapshot)
	switch {
	case record.Overtaken:
		return "a later run had a failure, and did not finish"
	case l.snapshot.Unlisted() != nil:
		return "git cannot list the files"
	case record.Fingerprint == store.Fingerprint{}:
		return "inputs changed during the run"
	case record.Fingerprint.Inputs != now.Inputs:
		return l.changedSince(check, record, now) + " changed"
	case record.Fingerprint.Definition != now.Definition:
		return "the check's settings or verify's version changed"
	case record.Fingerprint.Setup != now.Setup:
		return l.changedSince(check, record, now) + " changed"
	case l.replacedProgram(record) != "":
		return "PATH leads to another " + l.replacedProgram(record)
	case !l.own[check] && expired(check, record):
		return "older than max_age (" + maxAge(check, record).String() + ")"
	default:
		return ""
	}
}

// changedSince names the files that changed since the record, or else what did of the setup.
func (l *ledger) changedSince(check *config.Check, record store.Record, now store.Fingerprint) string {
	key := [2]store.Fingerprint{record.Fingerprint, now}
	key[0].Definition, key[1].Definition = "", ""
	if _, known := l.changes[key]; !known {
		var names []string
		if before, d := l.earlierSnapshot(record.Snapshot), l.definitions[check]; before != nil {
			if names = d.files(inputs.Changed, before, l.snapshot); len(names) == 0 {
				names = d.facts(before, l.snapshot, false)
			}
		}
		l.changes[key] = cmp.Or(phrase.Some(names), "inputs")
	}
	return l.changes[key]
}

// earlierSnapshot is nil for one that is no longer kept.
func (l *ledger) earlierSnapshot(id string) *inputs.Snapshot {
	if _, known := l.snapshots[id]; !known {
		l.snapshots[id], _ = inputs.Load(l.store.Dir(), id)
	}
	return l.snapshots[id]
}

// results gives the checks' last results, each marked with what has happened since.
func (l *ledger) results(selected []*config.Check) []checks.Result {
	all := make([]checks.Result, 0, len(selected))
	for _, check := range selected {
		for _, result := range l.resultsOf(check) {
			result.Check = check.Name
			if l.configEdited {
				result.Warnings = append(slices.Clip(result.Warnings), l.configName()+" differs from the committed one")
			}
			all = append(all, result)
		}
	}
	return all
}

func (l *ledger) resultsOf(check *config.Check) []checks.Result {
	if cause, waiting := l.pending[check]; waiting {
		return []checks.Result{notRun(check, cause)}
	}
	record, ok := l.record(check)
	if !ok || l.unblocked(check, record) {
		return []checks.Result{notRun(check, "no result yet; run `verify "+string(check.Kind)+"`")}
	}
	if need := l.failedNeed(check, record); need != nil {
		return []checks.Result{notRun(check, blockedBy(need))}
	}
	results, stale := slices.Clone(record.Results), l.staleness(check, record)
	for i := range results {
		results[i].Cached, results[i].Stale = !l.own[check], stale
		results[i].Warnings = slices.Concat(l.shrinkage(record), results[i].Warnings)
	}
	return results
}

func notRun(check *config.Check, cause string) checks.Result {
	return checks.Result{
		Name: check.Name, Kind: check.Kind, NotRun: true, Started: time.Now(),
		Status:   checks.Verdict(checks.Evidence{Unable: true}),
		Failures: []checks.Failure{{Message: cause}},
	}
}
