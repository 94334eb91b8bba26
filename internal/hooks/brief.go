package hooks

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/background"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/reporters"
)

// Brief answers a start or a prompt with the state of the checks, unless the
// agent has already been shown it.
func (c Call) Brief(ctx context.Context, event agents.Event) (string, error) {
	listed, atStop := c.Project.Config.HookChecks.Prompt, config.WithNeeds(c.Project.Config.HookChecks.Stop)
	s, err := c.Project.State(ctx)
	if err != nil {
		return "", err
	}
	store.At(s.Config.Root).ReleaseHold(c.agentKey()) // the user may have interrupted a command
	inLoop, running := prompt.InLoop(c.Project.Config.Root), false
	// Rerun stale failures at the first event, so that the stop hook knows which of them the agent did not cause.
	staleFailures := staleFailuresOf(s, atStop)
	if len(staleFailures) > 0 && !c.isFirstEvent(event, loadConversation(c.Project.Config.Root, c.Key)) {
		staleFailures = nil
	}
	wanted := slices.Concat(listed, staleFailures)
	lacking := slices.DeleteFunc(slices.Clone(wanted), func(check *config.Check) bool { return !c.Force && s.Fresh(check) })
	var launchErr error
	if !inLoop && len(lacking) > 0 {
		running, launchErr = c.runInBackground(ctx, event, s, background.Order{Checks: wanted, Lacking: lacking, Force: c.Force, Launch: c.Launch})
		if s, err = c.Project.State(ctx); err != nil {
			return "", err
		}
	}
	c.Project.SyncDotfiles(s)
	seen, err := c.recordShown(event, s, listed, atStop, lacking)
	if !seen && !c.Unheard {
		c.noteState(ctx, s, event == agents.Start)
	}
	if seen || inLoop {
		return "", nil
	}
	text := prompt.Briefing(c.view(s, listed))
	if running {
		text += stillRunning(s, listed)
	}
	if err = cmp.Or(err, launchErr); err != nil {
		text += "\n" + reporters.ErrorLine(err)
	}
	return text, nil
}

// stillRunning tells the agent how to wait for the results that are not fresh yet.
func stillRunning(s *state.State, listed []*config.Check) string {
	var commands []string
	for _, check := range listed {
		if !s.Fresh(check) {
			commands = append(commands, "`verify "+string(check.Kind)+"`")
		}
	}
	if len(commands) == 0 {
		return ""
	}
	return "\nChecks are still running. To wait for their results, use " + strings.Join(slices.Compact(commands), " or ") + ".\n"
}

// runInBackground has another process run the checks, and waits for it until the event's deadline.
func (c Call) runInBackground(ctx context.Context, event agents.Event, s *state.State, order background.Order) (running bool, err error) {
	if _, err := background.Ensure(s, order); err != nil {
		return false, err
	}
	ctx, cancel := context.WithDeadline(ctx, c.deadline(event))
	defer cancel()
	return !background.Await(ctx, s.Config.Root, func(store.Task) bool { return false }), nil
}

// isFirstEvent reports whether the event begins a conversation. Without a conversation
// id, every start does. The prompt of a turn that the stop hook forced never does.
func (c Call) isFirstEvent(event agents.Event, record conversation) bool {
	if c.Payload.Conversation == "" {
		return event == agents.Start
	}
	return record.AtStart == nil && !record.SentBack
}

// recordShown records that the agent is shown the state, and reports whether it has seen it before.
func (c Call) recordShown(event agents.Event, s *state.State, listed, atStop, awaited []*config.Check) (seen bool, err error) {
	hasNoID := c.Payload.Conversation == ""
	if hasNoID && event == agents.Prompt {
		return false, nil
	}
	id := c.viewID(s, listed)
	err = updateRecord(c.Project.Config.Root, c.Key, func(record *conversation) {
		if hasNoID {
			*record = conversation{}
		}
		isFirst := c.isFirstEvent(event, *record)
		if isFirst || event == agents.Prompt && !record.SentBack {
			if record.Turn.acceptFiles(s.Config); record.Shown != id {
				record.Turn.acceptEvasions(s)
			}
		}
		if isFirst {
			record.Baseline, record.Began = c.Project.Loader.Baseline.ID, time.Now()
			record.AtStart, record.Snapshot, record.Commit = newChecksAtStart(s, atStop, awaited), s.Snapshot.ID(), s.Commit
			_ = s.Snapshot.Save() // without it, git says what has changed
		}
		record.AtStart.update(s, atStop)
		record.BadConfig = false
		// Any other start may follow a compaction, which removes the state.
		seen, record.Shown = (event == agents.Prompt || c.Payload.WithPrompt) && record.Shown == id, id
	})
	return seen, err
}

// Work does a background task. It then copies the results to the conversation's
// record, because the agent's next run replaces them.
func Work(ctx context.Context, root, id, key string, open func() (*engine.Project, error)) error {
	return background.Worker{Root: root, ID: id, Open: open, Ended: func(s *state.State) {
		if known, hasBegun := baselineAtStart(root, key); hasBegun && known != s.BaselineID() {
			return // the next hook judges the results by the conversation's own
		}
		_ = updateRecord(root, key, func(record *conversation) { // the next hook tries again
			record.AtStart.update(s, config.WithNeeds(s.Config.HookChecks.Stop))
		})
	}}.Work(ctx)
}
