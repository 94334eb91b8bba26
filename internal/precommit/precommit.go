// Package precommit checks a commit that is under way. It works in the working
// tree and changes neither that nor the index: tools that hide unstaged edits
// have all been known to lose them.
package precommit

import (
	"context"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/phrase"
)

// Run checks what the commit touches of the request's checks, and skips the rest.
func Run(ctx context.Context, p *engine.Project, cfg *config.Config, request engine.Request) ([]checks.Result, error) {
	c, err := openCommit(ctx, p, cfg.Root)
	if err != nil {
		return nil, err
	}
	if c.isPretended() {
		return p.Run(ctx, request)
	}
	listed := request.Checks
	request.Checks, request.Staged = c.touched(listed), c.staged
	partial, other, err := c.differences(ctx, request.Checks)
	if err != nil {
		return nil, err
	}
	var results []checks.Result
	switch {
	case len(partial) > 0 && !cfg.Hooks.AllowPartial:
		results = refuse(request.Checks, partial)
	case c.state.Reusable(request.Checks, request.Reuse):
		results = warn(c.state.Of(request.Checks), partial, other)
	default:
		if results, err = p.Run(ctx, request); err != nil {
			return nil, err
		}
		results = warn(results, partial, other)
	}
	return withSkips(results, listed), nil
}

// refuse runs no check, since they would see other contents than are committed.
func refuse(touched []*config.Check, partial []string) []checks.Result {
	cause := "staged, but with unstaged edits too: " + phrase.Some(partial) + "; git add them, or set allow_partial = true under [hooks]"
	results := make([]checks.Result, len(touched))
	for i, check := range touched {
		results[i] = unrun(check)
		results[i].Status = checks.Verdict(checks.Evidence{Unable: true})
		results[i].NotRun, results[i].Failures = true, []checks.Failure{{Message: cause}}
	}
	return results
}

func unrun(check *config.Check) checks.Result {
	return checks.Result{Name: check.Name, Check: check.Name, Kind: check.Kind, Started: time.Now()}
}

func warn(results []checks.Result, partial, other []string) []checks.Result {
	var warnings []string
	if len(partial) > 0 {
		warnings = append(warnings, "checked with unstaged edits, so not as committed: "+phrase.Some(partial))
	}
	if len(other) > 0 {
		warnings = append(warnings, "the checks saw changes that are not in this commit: "+phrase.Some(other))
	}
	for i := range results {
		results[i].Warnings = slices.Concat(warnings, results[i].Warnings)
	}
	return results
}

// withSkips adds a result for each listed check that has none.
func withSkips(results []checks.Result, listed []*config.Check) []checks.Result {
	done, last := map[[2]string]bool{}, map[checks.Kind]checks.Result{}
	for _, r := range results {
		done[[2]string{string(r.Kind), r.Check}], last[r.Kind] = true, r
	}
	for _, check := range listed {
		if !done[[2]string{string(check.Kind), check.Name}] {
			skip := unrun(check)
			skip.Status, skip.Note = checks.Skip, "the commit touches none of its inputs"
			// The heading and the warnings stay true of the whole kind.
			skip.Cached, skip.Warnings = last[check.Kind].Cached, last[check.Kind].Warnings
			results = append(results, skip)
		}
	}
	return results
}
