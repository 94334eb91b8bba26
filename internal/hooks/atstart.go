package hooks

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/state"
)

// checksAtStart holds the state of each check when a conversation began. The stop hook
// does not blame the agent for the failures in it.
type checksAtStart map[config.Key]checkAtStart

type checkAtStart struct {
	Fingerprint string `json:"fingerprint"`
	// Failures is a failures.Known. It may be large, and most prompts need not decode it.
	Failures json.RawMessage `json:"failures,omitempty"`
	// Exact is set if Failures come from a run on Fingerprint. Otherwise they are
	// older and may have been fixed since, so they are ignored until Reported is set.
	Exact bool `json:"exact,omitempty"`
	// Awaited is set if the conversation began with a run under way, in place of an exact result.
	Awaited bool `json:"awaited,omitempty"`
	// Started identifies the run that Failures come from.
	Started time.Time `json:"started,omitzero"`
	// Reported is set once the agent has been sent back for this check.
	Reported bool `json:"told,omitempty"`
	// Missing names the program, folder or variable for lack of which the check could not run.
	Missing string `json:"lacked,omitempty"`
}

// fingerprintOf identifies the checks and their inputs together.
func fingerprintOf(s *state.State, selected []*config.Check) string {
	parts := make([]string, len(selected))
	for i, check := range selected {
		parts[i] = s.FingerprintID(check)
	}
	return digest.Short(parts...)
}

// known returns the failures that the agent did not cause.
func (c checkAtStart) known() (known failures.Known) {
	if c.Exact || c.Reported {
		_ = json.Unmarshal(c.Failures, &known) // if this fails, every failure counts as new
	}
	return known
}

// recordedID is the fingerprint of the check's last run.
func recordedID(s *state.State, check *config.Check) string {
	record, _ := s.Record(check)
	return record.Fingerprint.ID()
}

// fromLastRun makes the entry for a fingerprint from the check's last run.
func fromLastRun(s *state.State, check *config.Check, fingerprint string) checkAtStart {
	results := s.WholeResults(check)
	entry := checkAtStart{Fingerprint: fingerprint, Exact: recordedID(s, check) == fingerprint}
	if known := failures.KnownOf(results); len(known) > 0 {
		entry.Failures, _ = json.Marshal(known) // a map of numbers always encodes
	}
	for _, r := range results {
		switch r.Status {
		case checks.Error:
			entry.Exact, entry.Missing = false, missingName(r)
		case checks.Fail:
			entry.Started = r.Started.UTC()
		}
	}
	return entry
}

func newChecksAtStart(s *state.State, selected, awaited []*config.Check) checksAtStart {
	b, isAwaited := checksAtStart{}, keysOf(awaited)
	for _, check := range selected {
		entry := fromLastRun(s, check, s.FingerprintID(check))
		entry.Exact = entry.Exact && (len(entry.Failures) == 0 || s.Fresh(check)) // a failure may be past its max_age
		entry.Awaited = isAwaited[check.Key()] && !s.Unchanged(check)
		b[check.Key()] = entry
	}
	return b
}

// update adds results that arrived late but are for the files that the conversation
// began with, such as those of a slow suite that its first hook started. It also
// drops failures that have been fixed, so that they are new if they come back.
func (b checksAtStart) update(s *state.State, selected []*config.Check) {
	for _, check := range selected {
		before, known := b[check.Key()]
		if !known || before.Exact && len(before.Failures) == 0 {
			continue
		}
		switch recorded := recordedID(s, check); {
		case recorded == before.Fingerprint && !before.Exact:
			if late := fromLastRun(s, check, recorded); late.Started.IsZero() || !late.Started.Equal(before.Started) {
				b[check.Key()] = late
			}
		case recorded != before.Fingerprint && len(before.Failures) > 0 && s.Unchanged(check):
			old := before.known()
			if !slices.ContainsFunc(s.WholeResults(check), func(r checks.Result) bool { return r.Status == checks.Error || old.MarkNew(&r) }) {
				b[check.Key()] = fromLastRun(s, check, recorded)
			}
		}
	}
}

// staleFailuresOf returns the checks whose last result is a failure that is not fresh.
func staleFailuresOf(s *state.State, selected []*config.Check) []*config.Check {
	return slices.DeleteFunc(slices.Clone(selected), func(check *config.Check) bool {
		return s.Passed(check) || s.Fresh(check) || !slices.ContainsFunc(s.Results(check), func(r checks.Result) bool { return r.Status == checks.Fail })
	})
}

// changed reports whether one of the checks has other inputs or settings now.
func (b checksAtStart) changed(s *state.State, selected []*config.Check) bool {
	return slices.ContainsFunc(selected, func(check *config.Check) bool {
		return b[check.Key()].Fingerprint != s.FingerprintID(check)
	})
}

// markReported notes that the agent was sent back for these checks, so that a failure
// that may predate the conversation does not send it back again.
func (b checksAtStart) markReported(keys []config.Key) {
	for _, key := range keys {
		if entry, known := b[key]; known && !entry.Exact {
			entry.Reported = true
			b[key] = entry
		}
	}
}
