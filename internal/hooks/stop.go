package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/reporters"
)

const (
	// maxRow caps forced turns. Codex and Gemini have no cap of their own.
	maxRow      = 3
	keptBlocked = 1000
)

const (
	newFailures = "verify ran the checks, since files have changed. The failures marked (new) were not recorded when this conversation began: " +
		"fix them, or tell the user why they stay.\n\n"
	brokenConfig = "verify cannot run the checks, since %s was broken or removed during this conversation: " +
		"put it right, or tell the user why it stays so.\n\n"
)

var errLate = errors.New("the checks did not finish")

// Stop returns the reason for sending the agent back, or nothing to let it stop.
// An error is for the user.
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
	var began conversation
	var worthRunning bool
	err = remember(c.Config.Root, c.Key, func(record *conversation) {
		record.Before.update(state, judged)
		worthRunning = record.reachStop(c.Payload.Forced) && c.undecided(record, state, judged)
		record.Unusable, began = false, *record
	})
	if !worthRunning || err != nil && !c.mayGoUnrecorded(began) {
		return "", err
	}
	state, own, late := c.run(ctx, state, listed)
	if late != nil && !errors.Is(late, errLate) {
		return "", late
	}
	results := c.view(state, listed, own...)
	caused, unexplained := c.judgeErrors(ctx, began, state, results, judged)
	err = remember(c.Config.Root, c.Key, func(record *conversation) {
		record.Before.update(state, judged)
		failing, fingerprint := record.Before.judge(results, caused, judged), fingerprintOf(state, judged)
		if len(failing) == 0 {
			record.Cleared, record.Row = fingerprint, 0
		} else if record.sendBack(fingerprint) {
			record.Before.told(failing)
			reason, record.Shown = newFailures+prompt.State(results), c.identify(state, atPrompt)
		}
	})
	if reason == "" || err != nil && !c.mayGoUnrecorded(began) {
		return "", cmp.Or(errors.Join(err, late), unexplained)
	}
	return reason, nil
}

// Unusable answers an event for which the configuration file cannot be used. A
// stop sends the agent back if the file was sound when its turn began.
func (c Call) Unusable(event agents.Event, file string, cause error) (reason string, err error) {
	var began conversation
	err = remember(filepath.Dir(file), c.Key, func(record *conversation) {
		switch began, record.Shown = *record, ""; {
		case record.Before == nil:
		case event == agents.Stop:
			text, _ := os.ReadFile(file)
			if record.reachStop(c.Payload.Forced) && !record.Unusable && record.sendBack(digest.Short(string(text), cause.Error())) {
				reason = fmt.Sprintf(brokenConfig, filepath.Base(file)) + reporters.ErrorLine(cause)
			}
		case c.begins(event, *record):
			*record = conversation{}
		case event == agents.Prompt && !record.SentBack: // a start may come in the middle of a turn
			record.Unusable = true
		}
	})
	if reason == "" || err != nil && !c.mayGoUnrecorded(began) {
		return "", cause
	}
	return reason, nil
}

// mayGoUnrecorded reports whether the agent can be sent back although the record
// cannot be written. Only its own word that this stop was not forced then ends a row of turns.
func (c Call) mayGoUnrecorded(began conversation) bool {
	return c.Payload.Unforced && began.Before != nil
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

// sendBack counts a forced turn, unless the agent has had one for the same files.
func (c *conversation) sendBack(fingerprint string) bool {
	if slices.Contains(c.Blocked, fingerprint) {
		return false
	}
	c.Blocked = append(c.Blocked[max(0, len(c.Blocked)-keptBlocked+1):], fingerprint)
	c.Row++
	c.SentBack = true
	return true
}

// undecided reports whether running the checks could send the agent back.
func (c Call) undecided(record *conversation, state engine.State, judged []*config.Check) bool {
	fingerprint := fingerprintOf(state, judged)
	cleared := record.Cleared == fingerprint && state.Fresh(judged) && !c.Force
	return record.Before.changed(state, judged) && !slices.Contains(record.Blocked, fingerprint) && !cleared
}

// run brings the state up to date, and also returns the results as the run gave
// them. With errLate, the state holds what finished in time.
func (c Call) run(ctx context.Context, state engine.State, listed []*config.Check) (engine.State, []checks.Result, error) {
	request := engine.Request{Checks: listed, Reuse: c.reuse(engine.ReusePasses)}
	if state.Reusable(listed, request.Reuse) {
		return state, nil, nil
	}
	deadline := c.deadline(agents.Stop)
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	own, failed := c.Project.Run(limited, request)
	if failed == nil && len(engine.StalePasses(own)) > 0 { // a fixer may have broken what had passed
		var again []checks.Result
		if again, failed = c.Project.Run(limited, request); failed == nil {
			own = again
		}
	}
	if failed != nil && limited.Err() == nil {
		return state, nil, failed
	}
	state, err := c.Project.State(ctx)
	if err == nil && failed != nil {
		err = fmt.Errorf("%w within %s\nhint: list quicker ones as stop under [hooks]", errLate, deadline.Sub(c.Began).Round(time.Millisecond))
	}
	return state, own, err
}

// judge marks the new failures among the results, and returns the keys of the
// judged checks that have some. caused holds the positions of the errors that count as such.
func (b baseline) judge(results []checks.Result, caused map[int]bool, judged []*config.Check) (failing []config.Key) {
	isJudged, known := keysOf(judged), map[config.Key]failures.Known{}
	for i := range results {
		r := &results[i]
		key := config.KeyOf(*r)
		if known[key] == nil && r.Status == checks.Fail {
			known[key] = b[key].known()
		}
		isNew := known[key].MarkNew(r)
		if caused[i] {
			isNew, r.Failures[0].New = true, true
		}
		if isNew && isCurrent(*r) && isJudged[key] {
			failing = append(failing, key)
		}
	}
	return failing
}

// isCurrent holds for a result of this stop's run, even if that run changed an input.
func isCurrent(r checks.Result) bool {
	return r.Stale == "" || !r.Cached
}

func keysOf(selected []*config.Check) map[config.Key]bool {
	keys := make(map[config.Key]bool, len(selected))
	for _, check := range selected {
		keys[check.Key()] = true
	}
	return keys
}
