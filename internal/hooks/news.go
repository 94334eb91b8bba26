package hooks

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/reporters"
)

// news returns what the agent has not been told of the state, and the warning unless it has had that. It records both as told.
func (c Call) news(ctx context.Context, s *state.State, warning string) (string, error) {
	cfg := s.Config
	watched := config.WithNeeds(cfg.HookChecks.Edit)
	id := currentID(s, watched) + digest.Short(warning)
	if !c.Repeat && c.hasSeen(cfg.Root, id) {
		return "", nil
	}
	var atStart checksAtStart
	_ = updateRecord(cfg.Root, c.Key, func(record *conversation) { // the stop hook updates it too
		record.AtStart.update(s, config.WithNeeds(cfg.HookChecks.Stop))
		atStart = record.AtStart
		inputs.Keep(store.At(cfg.Root).Dir(), record.Snapshot) // each edit adds a newer one
	})
	var changes []reporters.Change
	sources := c.sources(ctx, s)
	err := c.updateTold(cfg.Root, func(t *told) {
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
