package hooks

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/store"
)

// baseline is how each check stood when a conversation began, by checkKey.
type baseline map[string]standing

type standing struct {
	Fingerprint string       `json:"fingerprint"`
	Failures    engine.Known `json:"failures,omitempty"`
	// Exact is set when those are of a run on that very fingerprint.
	Exact bool `json:"exact,omitempty"`
}

func checkKey(kind checks.Kind, name string) string {
	return string(kind) + " " + name
}

func short(fingerprint store.Fingerprint) string {
	return digest(fingerprint.Definition, fingerprint.Inputs)
}

// fingerprintOf identifies the checks and their inputs together.
func fingerprintOf(state engine.State, selected []*config.Check) string {
	parts := make([]string, len(selected))
	for i, check := range selected {
		parts[i] = short(state.Fingerprint(check))
	}
	return digest(parts...)
}

func newBaseline(state engine.State, selected []*config.Check) baseline {
	b := baseline{}
	for _, check := range selected {
		b[checkKey(check.Kind, check.Name)] = standing{
			Fingerprint: short(state.Fingerprint(check)),
			Failures:    engine.KnownOf(state.Of([]*config.Check{check})),
			Exact:       state.Fresh([]*config.Check{check}),
		}
	}
	return b
}

// complete takes in results that came late but describe the conversation's
// beginning, such as those of a slow suite that its first hook started.
func (b baseline) complete(state engine.State, selected []*config.Check) {
	for _, check := range selected {
		key := checkKey(check.Kind, check.Name)
		recorded, ok := state.Recorded(check)
		if !ok || b[key].Exact || b[key].Fingerprint != short(recorded) {
			continue
		}
		results := state.Of([]*config.Check{check})
		if !slices.ContainsFunc(results, func(r checks.Result) bool { return r.Status == checks.Error }) {
			b[key] = standing{Fingerprint: b[key].Fingerprint, Failures: engine.KnownOf(results), Exact: true}
		}
	}
}

// incomplete reports whether a result of one of the checks could still come late.
func (b baseline) incomplete(selected []*config.Check) bool {
	return slices.ContainsFunc(selected, func(check *config.Check) bool {
		before, known := b[checkKey(check.Kind, check.Name)]
		return known && !before.Exact
	})
}

// changed reports whether one of the checks has other inputs or settings now.
func (b baseline) changed(state engine.State, selected []*config.Check) bool {
	return slices.ContainsFunc(selected, func(check *config.Check) bool {
		return b[checkKey(check.Kind, check.Name)].Fingerprint != short(state.Fingerprint(check))
	})
}

// markNew marks the failures that the check did not have before, and no other.
func (b baseline) markNew(r *checks.Result) (found bool) {
	return b[checkKey(r.Kind, r.Check)].Failures.MarkNew(r)
}
