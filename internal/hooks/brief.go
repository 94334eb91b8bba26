package hooks

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/reporters"
)

// Launch starts a process that calls Refresh and outlives the hook.
type Launch func(beginning bool) (done <-chan struct{}, err error)

// Brief answers a start or a prompt with the state of the checks, unless the
// agent has already been shown it.
func (c Call) Brief(ctx context.Context, event agents.Event, launch Launch) (string, error) {
	listed, atStop := c.Project.Config.HookChecks.Prompt, config.WithNeeds(c.Project.Config.HookChecks.Stop)
	s, err := c.Project.State(ctx)
	if err != nil {
		return "", err
	}
	inLoop, running := prompt.InLoop(c.Project.Config.Root), false
	// Rerun stale failures at the first event, so that the stop hook knows which of them the agent did not cause.
	staleFailures := staleFailuresOf(s, atStop)
	if len(staleFailures) > 0 && !c.isFirstEvent(event, loadConversation(c.Project.Config.Root, c.Key)) {
		staleFailures = nil
	}
	if !inLoop && (len(staleFailures) > 0 || len(listed) > 0 && (c.Force || !s.Fresh(listed...))) {
		start := func() (<-chan struct{}, error) { return launch(len(staleFailures) > 0) }
		if running, err = c.runInBackground(ctx, event, slices.Concat(listed, staleFailures), start); err != nil {
			return "", err
		}
		if s, err = c.Project.State(ctx); err != nil {
			return "", err
		}
	}
	c.Project.SyncDotfiles(s)
	seen, err := c.recordShown(event, s, listed, atStop)
	if seen || inLoop {
		return "", nil
	}
	text := prompt.Briefing(c.view(s, listed))
	if running {
		text += stillRunning(s, listed)
	}
	if err != nil {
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

// runInBackground starts the checks in another process, and waits until the event's
// deadline. It first waits for any run that is under way, whose results may be enough.
func (c Call) runInBackground(ctx context.Context, event agents.Event, listed []*config.Check, launch func() (<-chan struct{}, error)) (running bool, err error) {
	ctx, cancel := context.WithDeadline(ctx, c.deadline(event))
	defer cancel()
	if c.Project.Await(ctx, listed) != nil {
		return true, nil
	}
	done, err := launch()
	if err != nil {
		return false, err
	}
	select {
	case <-done:
		return c.Project.Await(ctx, listed) != nil, nil // another hook's run may have taken the locks first
	case <-ctx.Done():
		return true, nil
	}
}

// isFirstEvent reports whether the event begins a conversation. Without a conversation
// id, every start does. The prompt of a turn that the stop hook forced never does.
func (c Call) isFirstEvent(event agents.Event, record conversation) bool {
	if c.Payload.Conversation == "" {
		return event == agents.Start
	}
	return record.Baseline == nil && !record.SentBack
}

// recordShown records that the agent is shown the state, and reports whether it has seen it before.
func (c Call) recordShown(event agents.Event, s *state.State, listed, atStop []*config.Check) (seen bool, err error) {
	hasNoID := c.Payload.Conversation == ""
	if hasNoID && event == agents.Prompt {
		return false, nil
	}
	id := c.viewID(s, listed)
	err = updateConversation(c.Project.Config.Root, c.Key, func(record *conversation) {
		if hasNoID {
			*record = conversation{}
		}
		if c.isFirstEvent(event, *record) {
			record.Baseline, record.Snapshot, record.Commit = newBaseline(s, atStop), s.Snapshot.ID(), s.Commit
			_ = s.Snapshot.Save() // without it, git says what has changed
		}
		record.Baseline.update(s, atStop)
		record.BadConfig = false
		seen, record.Shown = event == agents.Prompt && record.Shown == id, id
	})
	return seen, err
}

// Refresh runs the prompt hook's checks that are not fresh, as a background run.
// At a conversation's beginning it also runs the stop hook's checks that have a stale failure.
func (c Call) Refresh(ctx context.Context, beginning bool) error {
	listed, atStop := c.Project.Config.HookChecks.Prompt, config.WithNeeds(c.Project.Config.HookChecks.Stop)
	if beginning {
		s, err := c.Project.State(ctx)
		if err != nil {
			return err
		}
		listed = slices.Concat(listed, slices.DeleteFunc(staleFailuresOf(s, atStop), func(check *config.Check) bool { return slices.Contains(listed, check) }))
	}
	_, err := c.Project.Run(ctx, state.Request{Checks: listed, Reuse: state.ReuseFresh, Force: c.Force}, engine.Options{Background: true})
	if err != nil && !errors.Is(err, engine.ErrBusy) {
		return err
	}
	// Copy the results to the baseline now, because the agent's next run replaces them.
	if before := loadConversation(c.Project.Config.Root, c.Key).Baseline; !before.awaitsResults(listed) {
		return nil
	}
	s, err := c.Project.State(ctx)
	if err != nil {
		return err
	}
	return updateConversation(c.Project.Config.Root, c.Key, func(record *conversation) { record.Baseline.update(s, atStop) })
}
