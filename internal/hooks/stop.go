package hooks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/prompt"
)

const (
	// maxRow caps forced turns. Codex and Gemini have no cap of their own.
	maxRow      = 3
	keptBlocked = 1000
)

const sendBack = "verify ran the checks, since files have changed. The failures marked (new) were not recorded before this conversation: " +
	"fix them, or tell the user why they stay.\n\n"

var errLate = errors.New("the checks did not finish")

// Stop returns the reason for sending the agent back, or nothing to let it stop.
func (c Call) Stop(ctx context.Context) (reason string, err error) {
	atPrompt, listed, err := c.lists()
	if err != nil {
		return "", err
	}
	judged := config.WithNeeds(listed)
	state, err := c.Project.State(ctx)
	if err != nil {
		return "", err
	}
	var worthRunning bool
	err = remember(c.Config.Root, c.Key, func(record *conversation) {
		record.Before.complete(state, judged)
		worthRunning = record.reachStop(c.Payload.Forced) && c.undecided(record, state, judged)
	})
	if err != nil || !worthRunning {
		return "", err // without a record, nothing would end a row of turns
	}
	state, late := c.run(ctx, state, listed)
	if late != nil && !errors.Is(late, errLate) {
		return "", late
	}
	err = remember(c.Config.Root, c.Key, func(record *conversation) {
		results := c.view(state, listed)
		if record.judge(results, fingerprintOf(state, judged), judged) {
			reason, record.Shown = sendBack+prompt.State(results), c.identify(state, atPrompt)
		}
	})
	if err != nil || reason == "" {
		return "", errors.Join(err, late)
	}
	return reason, nil
}

// reachStop reports whether the agent may be sent back once more. A row ends
// only when a turn that no hook forced follows a stop that let the agent go.
func (c *conversation) reachStop(forced bool) bool {
	if !c.SentBack && !forced {
		c.Row = 0
	}
	c.SentBack = false
	return c.Row < maxRow
}

// undecided reports whether running the checks could send the agent back.
func (c Call) undecided(record *conversation, state engine.State, judged []*config.Check) bool {
	fingerprint := fingerprintOf(state, judged)
	cleared := record.Cleared == fingerprint && state.Fresh(judged) && !c.Force
	return record.Before.changed(state, judged) && !slices.Contains(record.Blocked, fingerprint) && !cleared
}

// run brings the state up to date. With errLate, it holds what finished in time.
func (c Call) run(ctx context.Context, state engine.State, listed []*config.Check) (engine.State, error) {
	request := engine.Request{Checks: listed, Reuse: c.reuse(engine.ReusePasses)}
	if state.Reusable(listed, request.Reuse) {
		return state, nil
	}
	deadline := c.deadline(agents.Stop)
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	_, failed := c.Project.Run(limited, request)
	if failed != nil && limited.Err() == nil {
		return state, failed
	}
	state, err := c.Project.State(ctx)
	if err == nil && failed != nil {
		err = fmt.Errorf("%w within %s\nhint: list quicker ones as stop under [hooks]", errLate, deadline.Sub(c.Began).Round(time.Millisecond))
	}
	return state, err
}

// judge marks the new failures among the results, and decides whether they send the agent back.
func (c *conversation) judge(results []checks.Result, fingerprint string, judged []*config.Check) bool {
	isJudged := map[string]bool{}
	for _, check := range judged {
		isJudged[checkKey(check.Kind, check.Name)] = true
	}
	broken := false
	for i, r := range results {
		current := r.Stale == "" || !r.Cached // a verdict stands although its run changed an input
		broken = c.Before.markNew(&results[i]) && current && isJudged[checkKey(r.Kind, r.Check)] || broken
	}
	if !broken {
		c.Cleared, c.Row = fingerprint, 0
		return false
	}
	if slices.Contains(c.Blocked, fingerprint) {
		return false
	}
	c.Blocked = append(c.Blocked[max(0, len(c.Blocked)-keptBlocked+1):], fingerprint)
	c.Row++
	c.SentBack = true
	return true
}
