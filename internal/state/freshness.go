package state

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
	// A server that verify did not start can get new code or data without any input changing.
	externalMaxAge = time.Minute
)

// Fingerprint identifies the check and its inputs as they are now.
func (s *State) Fingerprint(check *config.Check) store.Fingerprint {
	return s.loader.Fingerprint(check, s.Snapshot)
}

// FingerprintID is Fingerprint in short.
func (s *State) FingerprintID(check *config.Check) string {
	return s.Fingerprint(check).ID()
}

// Unchanged reports whether the check's last whole run, however old, had the settings and inputs that it has now.
func (s *State) Unchanged(check *config.Check) bool {
	record, ok := s.Record(check)
	return ok && record.Fingerprint == s.Fingerprint(check)
}

// Fresh reports whether each of the checks has a fresh result.
func (s *State) Fresh(selected ...*config.Check) bool {
	for _, check := range selected {
		if record, ok := s.Record(check); !ok || !s.isValid(check, record) || isExpired(check, record) {
			return false
		}
	}
	return true
}

// isValid reports whether the record would be fresh if age did not count.
func (s *State) isValid(check *config.Check, record store.Record) bool {
	return check.Unable == nil && record.Fingerprint == s.Fingerprint(check) &&
		s.replacedProgram(record) == "" && s.needFailedSince(check, record) == nil &&
		!slices.ContainsFunc(record.Results, func(r checks.Result) bool { return r.Status == checks.Error })
}

// replacedProgram names a program for which today's PATH finds another file than the record's did.
func (s *State) replacedProgram(record store.Record) string {
	if _, cached := s.replacedPrograms[record.SearchPath]; !cached && record.SearchPath != "" {
		s.replacedPrograms[record.SearchPath] = toolchain.ReplacedProgram(record.SearchPath, os.Getenv("PATH"))
	}
	return s.replacedPrograms[record.SearchPath]
}

// comparePaths does the work of replacedProgram early. It lists each folder of PATH, which a hook seldom has as the last run had it.
func (s *State) comparePaths() {
	for _, kind := range []checks.Kind{checks.Tests, checks.Lint} {
		for _, record := range s.records[kind] {
			s.replacedProgram(record)
		}
	}
}

// needFailedSince returns a need that has failed since the record was made.
func (s *State) needFailedSince(check *config.Check, record store.Record) *config.Check {
	for _, need := range check.Needs {
		if last, _ := s.Record(need); last.Finished.After(record.Finished) && !checks.Passed(last.Results) {
			return need
		}
	}
	return nil
}

func maxAge(check *config.Check, record store.Record) time.Duration {
	switch {
	case check.MaxAge != nil:
		return *check.MaxAge
	case record.ExternalServer:
		return externalMaxAge
	default:
		return defaultMaxAge
	}
}

// isExpired also holds for a record from the future, as after the clock was set back.
func isExpired(check *config.Check, record store.Record) bool {
	age := time.Since(record.Finished)
	return age < 0 || age >= maxAge(check, record)
}

// staleReason says why a record is outdated, or is empty.
func (s *State) staleReason(check *config.Check, record store.Record, cached bool) string {
	switch now := s.Fingerprint(check); {
	case record.Superseded && record.Partial != nil:
		return "a partial run had a failure, and the whole check has not run since"
	case record.Superseded:
		return "a later run had a failure, and did not finish"
	case record.NeedsRun:
		return checks.BaselineFile + " changed"
	case s.Snapshot.ListError() != nil:
		return "git cannot list the files"
	case record.Fingerprint == store.Fingerprint{}:
		return "inputs changed during the run"
	case record.Fingerprint.Inputs != now.Inputs:
		return s.nameChanges(check, record, now) + " changed"
	case record.Fingerprint.Definition != now.Definition:
		return "the check's settings or verify's version changed"
	case record.Fingerprint.Setup != now.Setup:
		return s.nameChanges(check, record, now) + " changed"
	case s.replacedProgram(record) != "":
		return "PATH leads to another " + s.replacedProgram(record)
	case cached && isExpired(check, record):
		return "older than max_age (" + maxAge(check, record).String() + ")"
	default:
		return ""
	}
}

// nameChanges names the files that changed since the record or, if none did, the parts of the setup.
func (s *State) nameChanges(check *config.Check, record store.Record, now store.Fingerprint) string {
	key := withoutDefinitions(record.Fingerprint, now)
	if _, cached := s.changeNames[key]; !cached {
		var names []string
		if before := s.oldSnapshot(record.Snapshot); before != nil {
			names = s.loader.definitions[check].changedInputs(before, s.Snapshot)
		}
		s.changeNames[key] = cmp.Or(phrase.ShortList(names), "inputs")
	}
	return s.changeNames[key]
}

// withoutDefinitions makes a cache key that checks with the same inputs share.
func withoutDefinitions(before, after store.Fingerprint) [2]store.Fingerprint {
	before.Definition, after.Definition = "", ""
	return [2]store.Fingerprint{before, after}
}

// oldSnapshot returns nil if the store no longer has the snapshot.
func (s *State) oldSnapshot(id string) *inputs.Snapshot {
	if _, cached := s.oldSnapshots[id]; !cached && id != "" {
		s.oldSnapshots[id], _ = inputs.Load(s.loader.store.Dir(), id)
	}
	return s.oldSnapshots[id]
}

// StalePasses returns the passes that no longer describe the project, as when a
// formatter has rewritten a file after the tests ran.
func StalePasses(results []checks.Result) []checks.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r checks.Result) bool { return r.Status != checks.Pass || r.Fresh() })
}
