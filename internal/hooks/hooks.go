// Package hooks answers an agent's hooks: it gives the state of the checks
// before a turn, and sends the agent back after one that broke them.
package hooks

import (
	"cmp"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/reporters"
)

// margin is kept of an agent's time-out, for ending a run and replying.
const margin = 20 * time.Second

// Call is one call of a hook.
type Call struct {
	Project *engine.Project
	Config  *config.Config
	// Key names the conversation.
	Key     string
	Payload Payload
	// Force reuses no result.
	Force bool
	// Wait, unless nil, replaces the longest that the event waits for checks.
	Wait *time.Duration
	// Began is when the hook was called. Waits count from then.
	Began time.Time
}

func (c Call) deadline(event agents.Event) time.Time {
	wait := event.Timeout() - margin
	if event != agents.Stop {
		wait = min(wait, c.Config.Hooks.Wait)
	}
	return c.Began.Add(*cmp.Or(c.Wait, &wait))
}

func (c Call) reuse(otherwise engine.Reuse) engine.Reuse {
	if c.Force {
		return engine.ReuseNothing
	}
	return otherwise
}

// lists returns the checks that a prompt runs, and those that a stop does.
func (c Call) lists() (prompt, stop []*config.Check, err error) {
	if prompt, err = c.Config.Select(c.Config.Hooks.Prompt); err == nil {
		stop, err = c.Config.Select(c.Config.Hooks.Stop)
	}
	return prompt, stop, err
}

// view is the state as an agent is shown it: the listed checks, and the last
// results of the others. One of those that never ran is no failure to start with.
// The results of the hook's own run replace the stored ones, as they may not have been saved.
func (c Call) view(state engine.State, listed []*config.Check, own ...checks.Result) []checks.Result {
	isListed, ownByCheck := map[*config.Check]bool{}, map[config.Key][]checks.Result{}
	for _, check := range listed {
		isListed[check] = true
	}
	for _, r := range own {
		ownByCheck[config.KeyOf(r)] = append(ownByCheck[config.KeyOf(r)], r)
	}
	neverRan := map[checks.Kind][]string{}
	var results []checks.Result
	for _, check := range c.Config.Checks {
		if own := ownByCheck[check.Key()]; own != nil {
			results = append(results, own...)
		} else if _, ran := state.Recorded(check); ran || isListed[check] {
			results = append(results, state.Of([]*config.Check{check})...)
		} else {
			neverRan[check.Kind] = append(neverRan[check.Kind], check.Name)
		}
	}
	for i, r := range results {
		results[i].Cached = r.Cached && r.Started.Before(c.Began)
		if names := neverRan[r.Kind]; names != nil {
			results[i].Warnings = append(slices.Clip(r.Warnings), "no result yet for "+phrase.Some(names))
		}
	}
	return results
}

// identify is equal for states that tell an agent the same. The inputs count,
// since an agent that has edited them cannot know that the results still hold.
func (c Call) identify(state engine.State, listed []*config.Check) string {
	results := c.view(state, listed)
	for i := range results {
		r := &results[i]
		r.Started, r.Cached, r.Failures = time.Time{}, false, slices.Clone(r.Failures)
		for j := range r.Failures {
			r.Failures[j].New = false
		}
	}
	return digest.Short(fingerprintOf(state, listed), reporters.State(results))
}
