// Package hooks answers an agent's hooks: it gives the state of the checks before a
// turn, the news after each tool call, and sends the agent back after a turn that broke them.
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
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/reporters"
)

// replyMargin is the part of an agent's time-out that is reserved for ending a run and replying.
const replyMargin = 20 * time.Second

// Call is one call of a hook.
type Call struct {
	Project *engine.Project
	// Key names the conversation.
	Key     string
	Payload Payload
	// Unheard is set if a reply would not reach the model, and Repeat if earlier ones may not have.
	Unheard, Repeat bool
	// Launch starts the worker of a background task, which calls Work.
	Launch func(id string) (exited <-chan struct{}, err error)
	// Force reuses no result.
	Force bool
	// Wait, unless nil, overrides how long the event waits for checks.
	Wait *time.Duration
	// Started is when the hook was called. Waits count from then.
	Started time.Time
}

func (c Call) deadline(event agents.Event) time.Time {
	wait := event.Timeout() - replyMargin
	switch event {
	case agents.Start, agents.Prompt:
		wait = min(wait, c.Project.Config.Hooks.Wait)
	case agents.Edit:
		wait = min(wait, c.Project.Config.Hooks.EditWait)
	default:
	}
	return c.Started.Add(*cmp.Or(c.Wait, &wait))
}

// view returns the results to show an agent: those of the listed checks, and the last
// ones of the others. An unlisted check that never ran becomes a warning, not an ERR.
// The results of the hook's own run replace the stored ones, because saving may have failed.
func (c Call) view(s *state.State, listed []*config.Check, own ...checks.Result) []checks.Result {
	isListed, ownByCheck := keysOf(listed), map[config.Key][]checks.Result{}
	for _, r := range own {
		ownByCheck[config.KeyOf(r)] = append(ownByCheck[config.KeyOf(r)], r)
	}
	neverRan := map[checks.Kind][]string{}
	var results []checks.Result
	for _, check := range c.Project.Config.Checks {
		if own := ownByCheck[check.Key()]; own != nil {
			results = append(results, own...)
		} else if s.HasResults(check) || isListed[check.Key()] {
			results = append(results, s.Results(check)...)
		} else {
			neverRan[check.Kind] = append(neverRan[check.Kind], check.Name)
		}
	}
	for i, r := range results {
		results[i].Cached = r.Cached && r.Started.Before(c.Started)
		if names := neverRan[r.Kind]; names != nil {
			results[i].Warnings = append(slices.Clip(r.Warnings), "no result yet for "+phrase.ShortList(names))
		}
	}
	return results
}

// viewID is equal for two states that would show an agent the same. It includes the
// inputs, because an agent that has edited them must be told that the results still hold.
func (c Call) viewID(s *state.State, listed []*config.Check) string {
	results := c.view(s, listed)
	for i := range results {
		r := &results[i]
		r.Started, r.Cached, r.Failures = time.Time{}, false, slices.Clone(r.Failures)
		for j := range r.Failures {
			r.Failures[j].New = false
		}
	}
	return digest.Short(fingerprintOf(s, listed), reporters.BriefSummary(results))
}
