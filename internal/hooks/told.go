package hooks

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

// told is what one agent has been told of the failures. A subagent has its own, because what it reads never reaches its parent.
type told struct {
	// Seen identifies the results or the error that the edit hook last looked at.
	Seen   string                       `json:"seen,omitempty"`
	Checks map[config.Key]failures.Told `json:"checks,omitempty"`
	// Warned is the last warning that the edit hook printed.
	Warned string `json:"warned,omitempty"`
	// Fixed holds the failures that were announced as fixed in this turn.
	Fixed map[config.Key]failures.Unresolved `json:"fixed,omitempty"`
}

// takeBack makes this turn's failures and fixes news again, because they may have gone to a subagent that has its parent's id.
func (t *told) takeBack() {
	for key, fixed := range t.Fixed {
		maps.Copy(fixed, t.Checks[key].Open)
		t.Checks[key] = failures.Told{Open: fixed}
	}
	for key, known := range t.Checks {
		t.Checks[key] = failures.Told{Open: known.Open}
	}
}

// agentKey tells a subagent from its parent.
func (c Call) agentKey() string {
	return c.Key + "-" + digest.Short(c.Payload.Subagent)
}

// hasSeen does not decode the rest of the record, which may be large.
func (c Call) hasSeen(root, id string) bool {
	return gjson.GetBytes(store.At(root).Conversation(c.agentKey()), "seen").Str == id
}

func (c Call) updateTold(root string, change func(*told)) error {
	return updateRecord(root, c.agentKey(), func(t *told) {
		if t.Checks == nil {
			t.Checks = map[config.Key]failures.Told{}
		}
		if t.Fixed == nil {
			t.Fixed = map[config.Key]failures.Unresolved{}
		}
		change(t)
	})
}

// sources reads the project's test files when they are first needed.
func (c Call) sources(ctx context.Context, s *state.State) func() *failures.Sources {
	return sync.OnceValue(func() *failures.Sources {
		since := loadConversation(s.Config.Root, c.Key).Snapshot
		return failures.NewSources(s.Config.Root, s.Snapshot.Files(nil), c.editedSince(ctx, since, s))
	})
}

// note records that the agent is told of a check's results, and returns the labels of the failures that they show to be fixed.
func (t *told) note(s *state.State, check *config.Check, results []checks.Result, sources func() *failures.Sources) (fixed []string) {
	before := t.Checks[check.Key()]
	if len(before.Open) == 0 && checks.Passed(results) {
		delete(t.Checks, check.Key())
		return nil
	}
	run := failures.Run{Config: &config.Config{Checks: []*config.Check{check}}, Results: results}
	if check.Kind == checks.Tests || check.Kind == checks.Lint {
		run.Sources = sources()
	}
	after, fixed := before.After(run, s.FingerprintID(check))
	if results[0].Stale != "" { // the agent does not know yet whether these failures are still there
		after.Failed, after.Messages = before.Failed, before.Messages
	}
	t.Checks[check.Key()] = after
	if len(fixed) > 0 {
		maps.DeleteFunc(before.Open, func(id string, _ failures.Entry) bool { return after.Open[id].Count > 0 })
		maps.Copy(before.Open, t.Fixed[check.Key()])
		t.Fixed[check.Key()] = before.Open
	}
	return fixed
}

// noteState records that the agent is shown the state of the checks. With anew, it has forgotten what came before.
func (c Call) noteState(ctx context.Context, s *state.State, anew bool) {
	sources := c.sources(ctx, s)
	_ = c.updateTold(s.Config.Root, func(t *told) { // without the record, the edit hook repeats a failure once
		if anew {
			t.Seen = ""
			clear(t.Checks)
		}
		for _, check := range config.WithNeeds(s.Config.HookChecks.Edit) {
			if results := s.Results(check); s.HasResults(check) && !isBlocked(check, results) && (results[0].Stale == "" || !checks.Passed(results)) {
				t.note(s, check, results, sources)
			}
		}
		clear(t.Fixed)
	})
}

// isBlocked reports whether the results only say that a need did not pass.
func isBlocked(check *config.Check, results []checks.Result) bool {
	return results[0].NotRun && slices.ContainsFunc(check.Needs, func(need *config.Check) bool {
		return slices.ContainsFunc(results[0].Failures, func(f checks.Failure) bool { return strings.HasPrefix(f.Message, state.BlockedBy(need)) })
	})
}

// IsUntold records that the edit hook reports an error, and returns false if it has just done so.
// An error that cannot be recorded is not reported, because it would follow every tool call.
func (c Call) IsUntold(root string, cause error) bool {
	id := digest.Short(cause.Error())
	return !c.Unheard && !c.hasSeen(root, id) && c.updateTold(root, func(t *told) { t.Seen = id }) == nil
}
