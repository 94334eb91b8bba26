package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/background"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/quick"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/reporters"
)

const (
	// maxForcedTurns is needed because Codex and Gemini obey a stop hook any number of times.
	maxForcedTurns = 3
	keptBlocked    = 1000
)

const (
	newFailures = "verify ran the checks, since files have changed. The failures marked (new) were not recorded when this conversation began: " +
		"fix them, or tell the user why they stay.\n\n"
	notFixes     = "verify found changes that make a failure go away without fixing it. Undo them and fix the cause, or tell the user why they stay.\n"
	brokenConfig = "verify cannot run the checks, since %s was broken or removed during this conversation: " +
		"put it right, or tell the user why it stays so.\n\n"
)

var errTimeout = errors.New("the checks did not finish")

// Stop returns the reason for sending the agent back, or nothing to let it stop.
// An error is for the user.
func (c Call) Stop(ctx context.Context) (reason string, err error) {
	listed := c.Project.Config.HookChecks.Stop
	relevant := config.WithNeeds(listed)
	s, err := c.Project.State(ctx)
	if err != nil {
		return "", err
	}
	store.At(s.Config.Root).ReleaseHold(c.agentKey())
	var earlier conversation
	var worthRunning bool
	err = updateRecord(c.Project.Config.Root, c.Key, func(record *conversation) {
		record.AtStart.update(s, relevant)
		worthRunning = record.beginStop(c.Payload.Forced) && c.needsRun(record, s, relevant)
		record.BadConfig, earlier = false, *record
	})
	if !worthRunning || err != nil && !c.canSendBackUnsaved(earlier) {
		return "", err
	}
	limited, cancel := context.WithDeadline(ctx, c.deadline(agents.Stop))
	defer cancel()
	request := state.Request{Checks: listed, Force: c.Force}
	if first := quick.Ahead(ctx, s, request); len(first.Checks) > 0 && !background.IsPastQuick(s, first.Checks) {
		_, _ = c.Project.Run(limited, first, engine.Options{}) // the whole run meets the same error
		if s, err = c.Project.State(ctx); err != nil {
			return "", err
		}
	}
	if failed := partialFailuresOf(s, listed); len(failed) > 0 {
		if reason, _ := c.judge(ctx, earlier, s, c.view(s, listed), failed, nil, false); reason != "" {
			return reason, nil
		}
	}
	s, own, runErr := c.run(ctx, limited, s, request)
	if runErr != nil && !errors.Is(runErr, errTimeout) {
		return "", runErr
	}
	if reason, err = c.judge(ctx, earlier, s, c.view(s, listed, own...), relevant, c.notFixed(limited, earlier, s), true); reason != "" {
		return reason, nil
	}
	return "", cmp.Or(runErr, err)
}

// partialFailuresOf returns the checks for which only a partial run of the present files has shown a failure.
func partialFailuresOf(s *state.State, selected []*config.Check) []*config.Check {
	return slices.DeleteFunc(slices.Clone(selected), func(check *config.Check) bool {
		record, _ := s.Current(check)
		return !checks.IsPartial(record.Results) || checks.Passed(record.Results)
	})
}

// judge returns the reason for sending the agent back, if one of the judged checks has a new failure or something
// is notFixed. Otherwise a final judgement records that the files are clean, and may return an error for the user.
func (c Call) judge(ctx context.Context, earlier conversation, s *state.State, results []checks.Result, judged []*config.Check, notFixed []string, isFinal bool) (reason string, err error) {
	relevant := config.WithNeeds(s.Config.HookChecks.Stop)
	caused, unexplained := c.classifyErrors(ctx, earlier, s, results, judged)
	showsState := false
	err = updateRecord(s.Config.Root, c.Key, func(record *conversation) {
		record.AtStart.update(s, relevant)
		failing, fingerprint := markNew(s, results, caused, judged, c.olderThan(ctx, *record, s), record.Began), fingerprintOf(s, relevant)
		if isFinal && record.Turn.Config != "" {
			record.Turn.acceptFiles(s.Config)
			record.Turn.acceptEvasions(s)
		}
		if len(failing) == 0 && isFinal {
			record.LastClean = fingerprint
		} else if len(failing) > 0 && record.sendBack(fingerprint) {
			record.AtStart.markReported(failing)
			reason, record.Shown = newFailures+prompt.State(results), c.viewID(s, s.Config.HookChecks.Prompt)
			showsState = true
		}
		if len(notFixed) > 0 && (record.SentBack || record.sendBack(digest.Short(append(notFixed, fingerprint)...))) {
			reason = strings.TrimSuffix(notFixes+"- "+strings.Join(notFixed, "\n- ")+"\n\n"+reason, "\n")
		} else if len(failing) == 0 && isFinal {
			record.ForcedTurns = 0
		}
	})
	if reason == "" || err != nil && !c.canSendBackUnsaved(earlier) {
		return "", cmp.Or(err, unexplained)
	}
	if showsState {
		c.noteState(ctx, s, false)
	}
	return reason, nil
}

// BadConfig answers an event when the configuration file cannot be used. A stop
// sends the agent back if the file was valid when its turn began.
func (c Call) BadConfig(event agents.Event, file string, cause error) (reason string, err error) {
	var earlier conversation
	err = updateRecord(filepath.Dir(file), c.Key, func(record *conversation) {
		switch earlier, record.Shown = *record, ""; {
		case record.AtStart == nil:
		case event == agents.Stop:
			text, _ := os.ReadFile(file)
			if record.beginStop(c.Payload.Forced) && !record.BadConfig && record.sendBack(digest.Short(string(text), cause.Error())) {
				name := filepath.Base(file)
				if _, isBaseline := errors.AsType[*baseline.Error](cause); isBaseline {
					name = checks.BaselineFile
				}
				reason = fmt.Sprintf(brokenConfig, name) + reporters.ErrorLine(cause)
			}
		case c.isFirstEvent(event, *record):
			*record = conversation{}
		case event == agents.Prompt && !record.SentBack: // a start may come in the middle of a turn
			record.BadConfig = true
		}
	})
	if reason == "" || err != nil && !c.canSendBackUnsaved(earlier) {
		return "", cause
	}
	return reason, nil
}

// canSendBackUnsaved reports whether the agent may be sent back when the record cannot be
// saved. Forced turns cannot be counted then, so its payload must say that this turn was not forced.
func (c Call) canSendBackUnsaved(earlier conversation) bool {
	return c.Payload.Unforced && earlier.AtStart != nil
}

// beginStop reports whether the agent may be sent back once more. The count of forced
// turns is reset only if neither this hook nor another forced the turn that is ending.
func (c *conversation) beginStop(forced bool) bool {
	if !c.SentBack && !forced {
		c.ForcedTurns = 0
	}
	c.SentBack = false
	return c.ForcedTurns < maxForcedTurns
}

// sendBack counts a forced turn. It returns false if the agent has had one for the same files.
func (c *conversation) sendBack(fingerprint string) bool {
	if slices.Contains(c.Blocked, fingerprint) {
		return false
	}
	c.Blocked = append(c.Blocked[max(0, len(c.Blocked)-keptBlocked+1):], fingerprint)
	c.ForcedTurns++
	c.SentBack = true
	return true
}

// needsRun reports whether running the checks could send the agent back.
func (c Call) needsRun(record *conversation, s *state.State, relevant []*config.Check) bool {
	fingerprint := fingerprintOf(s, relevant)
	wasClean := record.LastClean == fingerprint && s.Fresh(relevant...) && !c.Force
	return record.AtStart.changed(s, relevant) && !slices.Contains(record.Blocked, fingerprint) && !wasClean || record.Turn.hasOtherFiles(s.Config)
}

// run runs the checks until limited ends, and returns the new state and the run's own results.
// With errTimeout, the state holds what finished in time.
func (c Call) run(ctx, limited context.Context, s *state.State, request state.Request) (*state.State, []checks.Result, error) {
	if len(s.Plan(request)) == 0 {
		return s, nil, nil
	}
	own, runErr := c.Project.Run(limited, request, engine.Options{})
	if runErr == nil && len(state.StalePasses(own)) > 0 { // a formatter may have changed files after they passed
		var again []checks.Result
		if again, runErr = c.Project.Run(limited, request, engine.Options{}); runErr == nil {
			own = again
		}
	}
	if runErr != nil && limited.Err() == nil {
		return s, nil, runErr
	}
	s, err := c.Project.State(ctx)
	if err == nil && runErr != nil {
		err = fmt.Errorf("%w within %s\nhint: list quicker ones as stop under [hooks]", errTimeout, c.deadline(agents.Stop).Sub(c.Started).Round(time.Millisecond))
	}
	return s, own, err
}

// markNew marks the new failures among the results, and returns the keys of the
// relevant checks that have any. caused holds the indexes of the ERRs that the agent caused.
func markNew(s *state.State, results []checks.Result, caused map[int]bool, relevant []*config.Check, older func(*config.Check, checks.Result) failures.Known, began time.Time) (failing []config.Key) {
	isRelevant, known, byKey := keysOf(relevant), map[config.Key]failures.Known{}, map[config.Key]*config.Check{}
	for _, check := range s.Config.Checks {
		byKey[check.Key()] = check
	}
	for i := range results {
		r := &results[i]
		key := config.KeyOf(*r)
		if known[key] == nil && r.Status == checks.Fail {
			known[key] = older(byKey[key], *r)
		}
		isNew := markNewExceptOldFlakes(s, byKey[key], r, known[key], began)
		if caused[i] {
			isNew, r.Failures[0].New = true, true
		}
		if isNew && isCurrent(*r) && isRelevant[key] {
			failing = append(failing, key)
		}
	}
	return failing
}

// markNewExceptOldFlakes excuses the tests that were flaky before the conversation began, unless they failed every retry.
func markNewExceptOldFlakes(s *state.State, check *config.Check, r *checks.Result, known failures.Known, began time.Time) bool {
	var excused []checks.Failure
	steady := *r
	steady.Failures = slices.DeleteFunc(slices.Clone(r.Failures), func(f checks.Failure) bool {
		if !f.Flaky || f.Persistent || f.More > 0 {
			return false
		}
		record, _ := s.Record(check)
		isOld := record.Flaky[failures.FlakyID(f)].First.Before(began)
		if isOld {
			excused = append(excused, f)
		}
		return isOld
	})
	steady.Counts.Failed = max(0, steady.Counts.Failed-len(excused))
	isNew := (len(steady.Failures) > 0 || len(excused) == 0) && known.MarkNew(&steady)
	r.Failures = slices.Concat(steady.Failures, excused)
	return isNew
}

// isCurrent holds for a fresh result, and for any result of this stop's own run.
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
