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
	"github.com/verify/verify/reporters"
)

// Launch starts a process that calls Refresh and outlives the hook.
type Launch func(beginning bool) (done <-chan struct{}, err error)

// Brief answers a start or a prompt with the state of the checks, unless the
// conversation has it.
func (c Call) Brief(ctx context.Context, event agents.Event, launch Launch) (string, error) {
	listed, atStop, err := c.lists()
	if err != nil {
		return "", err
	}
	state, err := c.Project.State(ctx)
	if err != nil {
		return "", err
	}
	inLoop, running := prompt.InLoop(c.Config.Root), false
	atStop = config.WithNeeds(atStop)
	// A stop must know which of the failures on record the conversation began with.
	doubted := outdatedFailures(state, atStop)
	if len(doubted) > 0 && !c.begins(event, recall(c.Config.Root, c.Key)) {
		doubted = nil
	}
	if !inLoop && (len(doubted) > 0 || len(listed) > 0 && (c.Force || !state.Fresh(listed))) {
		start := func() (<-chan struct{}, error) { return launch(len(doubted) > 0) }
		if running, err = c.catchUp(ctx, event, slices.Concat(listed, doubted), start); err != nil {
			return "", err
		}
		if state, err = c.Project.State(ctx); err != nil {
			return "", err
		}
	}
	state.MendDotfiles()
	known, err := c.note(event, state, listed, atStop)
	if known || inLoop {
		return "", nil
	}
	text := prompt.Briefing(c.view(state, listed))
	if running {
		text += stillRunning(state, listed)
	}
	if err != nil {
		text += "\n" + reporters.ErrorLine(err)
	}
	return text, nil
}

// stillRunning tells how to get the results that are missing, if any is.
func stillRunning(state engine.State, listed []*config.Check) string {
	var commands []string
	for _, check := range listed {
		if !state.Fresh([]*config.Check{check}) {
			commands = append(commands, "`verify "+string(check.Kind)+"`")
		}
	}
	if len(commands) == 0 {
		return ""
	}
	return "\nChecks are still running. To wait for their results, use " + strings.Join(slices.Compact(commands), " or ") + ".\n"
}

// catchUp has the checks run in the background, and waits while it may. A run
// that is under way comes first, as its results may be the ones wanted.
func (c Call) catchUp(ctx context.Context, event agents.Event, listed []*config.Check, launch func() (<-chan struct{}, error)) (running bool, err error) {
	ctx, cancel := context.WithDeadline(ctx, c.deadline(event))
	defer cancel()
	if running = c.Project.Await(ctx, listed) != nil; running {
		return running, nil
	}
	done, err := launch()
	if err != nil {
		return false, err
	}
	select {
	case <-done:
		return c.Project.Await(ctx, listed) != nil, nil // another hook's run may have got in first
	case <-ctx.Done():
		return true, nil
	}
}

// begins reports whether the event is a conversation's first. With no id, that
// is each start. A prompt on a turn that a stop forced is no beginning.
func (c Call) begins(event agents.Event, record conversation) bool {
	if c.Payload.Conversation == "" {
		return event == agents.Start
	}
	return record.Before == nil && !record.SentBack
}

// note records that the conversation is given the state, and reports whether it has it already.
func (c Call) note(event agents.Event, state engine.State, listed, atStop []*config.Check) (known bool, err error) {
	anonymous := c.Payload.Conversation == ""
	if anonymous && event == agents.Prompt {
		return false, nil
	}
	id := c.identify(state, listed)
	err = remember(c.Config.Root, c.Key, func(record *conversation) {
		if anonymous {
			*record = conversation{}
		}
		if c.begins(event, *record) {
			record.Before, record.Snapshot, record.Commit = newBaseline(state, atStop), state.Snapshot.ID(), state.Commit()
			_ = state.Snapshot.Save() // without it, git says what has changed
		}
		record.Before.update(state, atStop)
		record.Unusable = false
		known, record.Shown = event == agents.Prompt && record.Shown == id, id
	})
	return known, err
}

// Refresh runs what the prompt's list has that is not fresh, as a background run.
// At a conversation's beginning it also runs the stop's checks that have an outdated failure.
func (c Call) Refresh(ctx context.Context, beginning bool) error {
	listed, atStop, err := c.lists()
	if err != nil {
		return err
	}
	if atStop = config.WithNeeds(atStop); beginning {
		state, err := c.Project.State(ctx)
		if err != nil {
			return err
		}
		listed = slices.Concat(listed, slices.DeleteFunc(outdatedFailures(state, atStop), func(check *config.Check) bool { return slices.Contains(listed, check) }))
	}
	_, err = c.Project.Run(ctx, engine.Request{Checks: listed, Reuse: c.reuse(engine.ReuseFresh), Background: true})
	if err != nil && !errors.Is(err, engine.ErrBusy) {
		return err
	}
	// The agent's own next run replaces these results, so they are noted now.
	if before := recall(c.Config.Root, c.Key).Before; !before.incomplete(listed) {
		return nil
	}
	state, err := c.Project.State(ctx)
	if err != nil {
		return err
	}
	return remember(c.Config.Root, c.Key, func(record *conversation) { record.Before.update(state, atStop) })
}
