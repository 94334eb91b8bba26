package hooks

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/store"
)

// baseline is how each check stood when a conversation began, by checkKey.
type baseline map[config.Key]standing

type standing struct {
	Fingerprint string `json:"fingerprint"`
	// Failures is an failures.Known. It may be large, and most prompts need not decode it.
	Failures json.RawMessage `json:"failures,omitempty"`
	// Exact is set when those are of a run on that very fingerprint. Otherwise
	// they may have been mended since, and excuse nothing until Told is set.
	Exact bool `json:"exact,omitempty"`
	// Started tells the run that those are of from a later one.
	Started time.Time `json:"started,omitzero"`
	// Told is set once the agent has been sent back with this check's failures.
	Told bool `json:"told,omitempty"`
	// Lacked names what kept the check from running.
	Lacked string `json:"lacked,omitempty"`
}

func short(fingerprint store.Fingerprint) string {
	return digest.Short(fingerprint.Definition, fingerprint.Inputs, fingerprint.Setup)
}

// fingerprintOf identifies the checks and their inputs together.
func fingerprintOf(state engine.State, selected []*config.Check) string {
	parts := make([]string, len(selected))
	for i, check := range selected {
		parts[i] = short(state.Fingerprint(check))
	}
	return digest.Short(parts...)
}

// known returns the failures that are not the agent's.
func (s standing) known() (known failures.Known) {
	if s.Exact || s.Told {
		_ = json.Unmarshal(s.Failures, &known) // what cannot be read excuses nothing
	}
	return known
}

// lastStanding is how a check stood at its last run, for the given fingerprint.
func lastStanding(state engine.State, check *config.Check, fingerprint string) standing {
	results := state.Of([]*config.Check{check})
	recorded, _ := state.Recorded(check)
	s := standing{Fingerprint: fingerprint, Exact: short(recorded) == fingerprint}
	if known := failures.KnownOf(results); len(known) > 0 {
		s.Failures, _ = json.Marshal(known) // a map of numbers always encodes
	}
	for _, r := range results {
		switch r.Status {
		case checks.Error:
			s.Exact, s.Lacked = false, lacking(r)
		case checks.Fail:
			s.Started = r.Started.UTC()
		default:
		}
	}
	return s
}

func newBaseline(state engine.State, selected []*config.Check) baseline {
	b := baseline{}
	for _, check := range selected {
		s := lastStanding(state, check, short(state.Fingerprint(check)))
		s.Exact = s.Exact && (len(s.Failures) == 0 || state.Fresh([]*config.Check{check})) // a failure may be past its max_age
		b[check.Key()] = s
	}
	return b
}

// update takes in results that came late but describe the conversation's
// beginning, such as those of a slow suite that its first hook started. It also
// drops failures that have been mended, so that they are new if they come back.
func (b baseline) update(state engine.State, selected []*config.Check) {
	for _, check := range selected {
		key := check.Key()
		before, known := b[key]
		if !known || before.Exact && len(before.Failures) == 0 {
			continue
		}
		switch recorded, _ := state.Recorded(check); {
		case short(recorded) == before.Fingerprint && !before.Exact:
			if late := lastStanding(state, check, before.Fingerprint); late.Started.IsZero() || !late.Started.Equal(before.Started) {
				b[key] = late
			}
		case short(recorded) != before.Fingerprint && len(before.Failures) > 0 && state.Describes(check):
			old := before.known()
			if !slices.ContainsFunc(state.Of([]*config.Check{check}), func(r checks.Result) bool { return r.Status == checks.Error || old.MarkNew(&r) }) {
				b[key] = lastStanding(state, check, short(recorded))
			}
		}
	}
}

// outdatedFailures returns the checks whose last result is a failure that is not fresh.
func outdatedFailures(state engine.State, selected []*config.Check) []*config.Check {
	failed := map[config.Key]bool{}
	for _, r := range state.Results {
		if r.Status == checks.Fail {
			failed[config.KeyOf(r)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(selected), func(check *config.Check) bool {
		return !failed[check.Key()] || state.Fresh([]*config.Check{check})
	})
}

// incomplete reports whether a result of one of the checks could still come late.
func (b baseline) incomplete(selected []*config.Check) bool {
	return slices.ContainsFunc(selected, func(check *config.Check) bool {
		before, known := b[check.Key()]
		return known && !before.Exact
	})
}

// changed reports whether one of the checks has other inputs or settings now.
func (b baseline) changed(state engine.State, selected []*config.Check) bool {
	return slices.ContainsFunc(selected, func(check *config.Check) bool {
		return b[check.Key()].Fingerprint != short(state.Fingerprint(check))
	})
}

// told notes that the agent was sent back for these checks. A failure that may
// be older than the conversation then costs it no second turn.
func (b baseline) told(keys []config.Key) {
	for _, key := range keys {
		if s, known := b[key]; known && !s.Exact {
			s.Told = true
			b[key] = s
		}
	}
}
