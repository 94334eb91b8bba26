package hooks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

// turn is what the user has accepted: the project as it was at their last prompt, or when the agent was last sent back for it.
type turn struct {
	// Config and Baseline identify the stored texts of checks.toml and checks.baseline.
	Config   string `json:"config,omitempty"`
	Baseline string `json:"baseline,omitempty"`
	// Evaded identifies the failures that had already gone away without a fix.
	Evaded []string `json:"evaded,omitempty"`
	// Reflog is where HEAD's reflog ended.
	Reflog int64 `json:"reflog,omitempty"`
}

// tookOthersWork reports whether HEAD has since moved to a commit that was not made here, as by a pull or a switch of branch.
func (t turn) tookOthersWork(root string) bool {
	for entry := range strings.Lines(git.ReflogSince(root, t.Reflog)) { // OLD NEW WHO WHEN\tWHAT
		if ids := strings.SplitN(entry, " ", 3); len(ids) == 3 && ids[0] != ids[1] && !strings.Contains(entry, "\tcommit") {
			return true
		}
	}
	return false
}

// acceptFiles notes the present checks.toml and checks.baseline.
func (t *turn) acceptFiles(cfg *config.Config) {
	working, _ := baseline.Working(cfg.Root) // the hook has just read it
	t.Config, t.Baseline, t.Reflog = store.At(cfg.Root).KeepText(cfg.Text), working.ID, git.ReflogEnd(cfg.Root)
}

// hasOtherFiles reports whether checks.toml or checks.baseline has changed in this turn.
func (t turn) hasOtherFiles(cfg *config.Config) bool {
	working, _ := baseline.Working(cfg.Root)
	return t.Config != "" && (t.Config != store.TextID(cfg.Text) || t.Baseline != working.ID)
}

// acceptEvasions notes the failures that are gone without a fix, even if no run has shown that yet.
func (t *turn) acceptEvasions(s *state.State) {
	t.Evaded = nil
	var sources *failures.Sources
	for _, check := range slices.Concat(s.Config.OfKind(checks.Tests), s.Config.OfKind(checks.Lint)) {
		record, _ := s.Record(check)
		if check.Kind == checks.Lint && !checks.Passed(record.Results) && !s.Unchanged(check) {
			t.Evaded = append(t.Evaded, digest.Short(string(check.Key()))) // the user may have changed its settings
		}
		for id, e := range failures.DecodeUnresolved(record.Unresolved) {
			if sources == nil {
				sources = failures.NewSources(s.Config.Root, s.Snapshot.Files(nil), nil)
			}
			if sources.HasEvaded(e) {
				t.Evaded = append(t.Evaded, digest.Short(id))
			}
		}
	}
	slices.Sort(t.Evaded)
}

// maxNotFixed is how many ways of avoiding a fix the agent is told of.
const maxNotFixed = 8

// notFixed describes the failures that went away in this turn without a fix, a line for each.
func (c Call) notFixed(ctx context.Context, record conversation, s *state.State) []string {
	if record.Turn.Config == "" || record.Turn.tookOthersWork(s.Config.Root) {
		return nil
	}
	lines := slices.Concat(c.weakenedChecks(ctx, record, s), extendedBaseline(s.Config.Root, record.Turn), evadedFailures(s, record.Turn))
	if len(lines) > maxNotFixed {
		lines = append(lines[:maxNotFixed], fmt.Sprintf("%d more", len(lines)-maxNotFixed))
	}
	return lines
}

func evadedFailures(s *state.State, accepted turn) (lines []string) {
	for _, check := range config.WithNeeds(s.Config.HookChecks.Stop) {
		if check.Command() == nil {
			continue
		}
		record, _ := s.Record(check)
		for _, e := range failures.DecodeUnresolved(record.Unresolved).Filter(func(id string, e failures.Entry) bool {
			return e.Evaded != "" && !slices.Contains(accepted.Evaded, digest.Short(id))
		}) {
			what := "the failing test "
			if e.Kind == checks.Lint {
				what = "the failing check "
			}
			lines = append(lines, what+phrase.OneLine(e.Label+" "+e.Evaded))
		}
	}
	return lines
}

func extendedBaseline(root string, accepted turn) []string {
	working, _ := baseline.Working(root)
	if earlier, found := baseline.Kept(root, accepted.Baseline); found && working.ID != earlier.ID {
		if growth := working.Compare(earlier, "before this turn"); growth != "" {
			return []string{growth}
		}
	}
	return nil
}

// weakenedChecks runs each check that has failed in this conversation, and has since been changed or
// removed, as it was. It names those that then have a failure which the present checks do not show.
func (c Call) weakenedChecks(ctx context.Context, record conversation, s *state.State) (lines []string) {
	files := store.At(s.Config.Root)
	if record.Turn.Config == store.TextID(s.Config.Text) {
		return nil
	}
	original, err := config.Parse(s.Config.File, files.Text(record.Turn.Config))
	if err != nil {
		return nil
	}
	present, lastFailed := map[config.Key]*config.Check{}, map[checks.Kind]map[string]time.Time{}
	for _, check := range config.WithNeeds(s.Config.HookChecks.Stop) {
		present[check.Key()] = check
	}
	for _, kind := range checks.Kinds() {
		lastFailed[kind] = files.LastFailed(kind)
	}
	suspects := slices.DeleteFunc(config.WithNeeds(original.HookChecks.Stop), func(check *config.Check) bool {
		hasFailed := len(record.AtStart[check.Key()].Failures) > 0 || lastFailed[check.Kind][check.Name].After(record.Began)
		return !hasFailed || check.IsSameAs(present[check.Key()])
	})
	if len(suspects) == 0 {
		return nil
	}
	project, err := engine.Open(original, "", c.Project.Loader.Baseline)
	if err != nil {
		return nil
	}
	results, _ := project.Try(ctx, suspects) // a check that does not end in time proves nothing
	isSuspect := keysOf(suspects)
	for _, r := range results {
		check, how := present[config.KeyOf(r)], "was removed"
		var shown failures.Known
		if check != nil {
			shown, how = failures.KnownOf(s.Results(check)), "was changed"
		}
		if isSuspect[config.KeyOf(r)] && shown.MarkNew(&r) {
			lines = append(lines, fmt.Sprintf("the check %s %s, and as it was it still fails: %s", phrase.OneLine(r.Name), how, phrase.OneLine(firstFailure(r))))
		}
	}
	return lines
}

func firstFailure(r checks.Result) string {
	if len(r.Failures) == 0 {
		return r.Note
	}
	f := r.Failures[0]
	return text.Join(": ", f.Name, f.Place(), f.Message)
}
