package hooks

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/background"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/quick"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/reporters"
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
	watched := config.WithNeeds(cfg.HookChecks.Edit)
	warning := whyNoNews(s, gaveUp)
	id := currentID(s, watched) + digest.Short(warning)
	if !c.Repeat && c.hasSeen(cfg.Root, id) {
		return "", nil
	}
	var atStart baseline
	_ = updateRecord(cfg.Root, c.Key, func(record *conversation) { // the stop hook updates it too
		record.Baseline.update(s, config.WithNeeds(cfg.HookChecks.Stop))
		atStart = record.Baseline
		inputs.Keep(store.At(cfg.Root).Dir(), record.Snapshot) // each edit adds a newer one
	})
	var changes []reporters.Change
	sources := c.sources(ctx, s)
	err = c.updateTold(cfg.Root, func(t *told) {
		if t.Seen = id; c.Repeat {
			t.takeBack()
		}
		if warning == t.Warned {
			warning = ""
		}
		t.Warned = cmp.Or(warning, t.Warned)
		for _, check := range watched {
			changes = append(changes, c.changesOf(s, check, t, atStart[check.Key()], sources)...)
		}
		if c.Repeat {
			clear(t.Fixed) // the parent has these now
		}
	})
	if err != nil {
		return "", err
	}
	return reporters.News(changes) + warning, nil
}

// whyNoNews explains the first of the checks that never get a result for the present files, since they change their own inputs.
func whyNoNews(s *state.State, gaveUp []*config.Check) string {
	for _, check := range gaveUp {
		for _, warning := range s.WholeResults(check)[0].Warnings {
			if strings.Contains(warning, "during the run") {
				return reporters.WarningLine(check.Name, "no news after edits, since "+warning)
			}
		}
	}
	return ""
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

// currentID is equal for two states with the same results for their present files.
func currentID(s *state.State, selected []*config.Check) string {
	parts := make([]string, len(selected))
	for i, check := range selected {
		record, _ := s.Current(check)
		parts[i] = strconv.FormatInt(record.Finished.UnixNano(), 36)
	}
	return digest.Short(parts...)
}

// changesOf returns a check's results for the present files with what is news in them, and records that as told.
func (c Call) changesOf(s *state.State, check *config.Check, t *told, atStart checkAtStart, sources func() *failures.Sources) (changes []reporters.Change) {
	record, hasResult := s.Current(check)
	if !hasResult || isBlocked(check, record.Results) {
		return []reporters.Change{{Result: checks.Result{Name: check.Name, Kind: check.Kind, Status: checks.Skip, Partial: &checks.Part{}}}}
	}
	results, before := s.ResultsOf(check, record), t.Checks[check.Key()]
	for i := range results {
		results[i].Cached, results[i].Stale = false, "" // age alone does not change what these files gave
		r := results[i]
		r.Failures = before.Untold(r, s.FingerprintID(check))
		changes = append(changes, reporters.Change{Result: results[i], Untold: c.worthSaying(r, atStart)})
	}
	changes[0].Fixed = t.note(s, check, results, sources)
	return changes
}

// worthSaying drops the failures that the agent has just read in a summary. It unmarks those that
// are older than the conversation, which a subagent is not told of at all.
func (c Call) worthSaying(untold checks.Result, atStart checkAtStart) []checks.Failure {
	if len(untold.Failures) == 0 {
		return nil
	}
	keyOf := func(f checks.Failure) [3]string { return [...]string{f.Name, f.Place(), f.Rule} }
	sinceStart, isCaused := untold, map[[3]string]bool{}
	sinceStart.Counts = checks.Counts{}
	atStart.known().MarkNew(&sinceStart)
	for _, f := range sinceStart.Failures {
		isCaused[keyOf(f)] = isCaused[keyOf(f)] || f.New
	}
	output, kept := c.Payload.ToolOutput, []checks.Failure(nil)
	hasSummary := strings.Contains(output, " Verification (")
	for _, f := range untold.Failures {
		isOld := untold.Status == checks.Fail && !isCaused[keyOf(f)]
		wasRead := hasSummary && strings.Contains(output, f.Name) && strings.Contains(output, f.Place()) && strings.Contains(output, f.Message)
		if f.New = f.New && !isOld; !wasRead && (!isOld || c.Payload.Subagent == "" && !c.Repeat) {
			kept = append(kept, f)
		}
	}
	return kept
}

// stopWait is longer than a command has to end, and then to be killed.
const stopWait = 5 * time.Second

// Shell ends the background run before a command that may need what that holds, such as a port
// or a database. Until this agent's next hook, the edits of another agent start none either.
func (c Call) Shell(ctx context.Context, root string) {
	if MayConflict(c.Payload.Command) {
		_ = store.At(root).Hold(c.agentKey()) // where nothing can be written, nothing runs in the background
		ctx, cancel := context.WithTimeout(ctx, stopWait)
		defer cancel()
		background.Stop(ctx, root)
	}
}
