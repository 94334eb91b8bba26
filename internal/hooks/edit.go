package hooks

import (
	"context"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/background"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/quick"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

// Edit answers a tool call. It starts a background run if inputs have changed, and returns
// the failures and fixes of the present files that the agent has not been told.
func (c Call) Edit(ctx context.Context) (string, error) {
	cfg := c.Project.Config
	if store.At(cfg.Root).ReleaseHold(c.agentKey()); len(cfg.HookChecks.Edit) == 0 {
		return "", nil
	}
	s, err := c.Project.Loader.Glance(ctx, checks.Tests, checks.Lint)
	if err != nil || s.Snapshot.ListError() != nil { // then no result is of the present files
		return "", err
	}
	s, gaveUp, err := c.runAfterEdit(ctx, s)
	if err != nil || c.Unheard {
		return "", err
	}
	return c.news(ctx, s, whyNoNews(s, gaveUp))
}

// runAfterEdit has the checks run that lack a result, and returns the state to report and the checks that cannot get one.
// It waits only for quick runs that should end in time, which counts from their start.
func (c Call) runAfterEdit(ctx context.Context, s *state.State) (_ *state.State, gaveUp []*config.Check, err error) {
	listed := s.Config.HookChecks.Edit
	if !slices.ContainsFunc(listed, func(check *config.Check) bool { return !s.Unchanged(check) }) {
		return s, nil, nil
	}
	listed = slices.DeleteFunc(slices.Clone(listed), s.Config.RewritesSources) // they would change files while the agent edits them
	lacking := slices.DeleteFunc(slices.Clone(listed), s.Unchanged)
	if len(lacking) == 0 || store.At(s.Config.Root).IsHeld() {
		return s, nil, nil
	}
	task, err := background.Ensure(s, background.Order{Checks: listed, Lacking: lacking, AfterEdit: true, Launch: c.Launch})
	if task.Stage == store.StageDone {
		gaveUp = lacking
	}
	if err != nil || task.Stage > store.StageQuick {
		return s, gaveUp, err
	}
	deadline := c.deadline(agents.Edit).Add(min(0, task.Began.Sub(c.Started)))
	awaited := slices.DeleteFunc(lacking, func(check *config.Check) bool {
		_, hasResult := s.Current(check)
		took, known := quick.Estimate(s, check)
		return hasResult || !known || task.Began.Add(took).After(deadline) || time.Now().After(deadline)
	})
	if len(awaited) == 0 {
		return s, nil, nil
	}
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	background.Await(limited, s.Config.Root, func(task store.Task) bool {
		return task.Stage > store.StageQuick || len(task.Jobs) > 0 &&
			!slices.ContainsFunc(awaited, func(check *config.Check) bool { return task.Jobs[string(check.Key())] != "" })
	})
	s, err = c.Project.Loader.Glance(ctx)
	return s, nil, err
}
