// Package precommit checks a commit that is under way. It works in the working
// tree and changes neither that nor the index: tools that hide unstaged edits
// have all been known to lose them.
package precommit

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/git"
)

// Run checks what the commit touches of the request's checks, and skips the rest.
func Run(ctx context.Context, p *engine.Project, cfg *config.Config, request engine.Request) ([]checks.Result, error) {
	if isManualRun() {
		return p.Run(ctx, request)
	}
	var changes []git.Change
	var gitErr error
	var asking sync.WaitGroup
	asking.Go(func() { changes, gitErr = git.Committing(ctx, cfg.Root) })
	state, err := p.State(ctx)
	asking.Wait()
	if err := errors.Join(gitErr, err); err != nil {
		return nil, err
	}

	c := newCommit(p, state.Snapshot, changes)
	listed := request.Checks
	request.Checks, request.Staged = c.touched(listed), c.stagedFiles()
	partial, other := c.differences(request.Checks)
	var results []checks.Result
	switch {
	case len(partial) > 0 && !cfg.Hooks.AllowPartial:
		results = refuse(c, request.Checks)
	case state.Reusable(request.Checks, request.Reuse):
		results = warn(state.Of(request.Checks), partial, other)
	default:
		if results, err = p.Run(ctx, request); err != nil {
			return nil, err
		}
		results = warn(results, partial, other)
	}
	return withSkips(results, listed), nil
}

// isManualRun recognises `pre-commit run`, as in CI. No commit is under way
// then, and to skip every check for that would pass anything.
func isManualRun() bool {
	return os.Getenv("PRE_COMMIT") != "" && os.Getenv("GIT_INDEX_FILE") == ""
}

// refuse fails the checks that would see other contents than are committed.
func refuse(c commit, touched []*config.Check) []checks.Result {
	var results []checks.Result
	for _, check := range touched {
		result := checks.Result{Name: check.Name, Check: check.Name, Kind: check.Kind, NotRun: true, Started: time.Now()}
		cause := "another check's inputs are only partly staged"
		if partial, _ := c.differences([]*config.Check{check}); len(partial) > 0 {
			cause = "staged, but also with unstaged edits: " + someOf(partial) + "; git add them, or set allow_partial = true under [hooks]"
		}
		result.Status, result.Failures = checks.Verdict(checks.Evidence{Unable: true}), []checks.Failure{{Message: cause}}
		results = append(results, result)
	}
	return results
}

func warn(results []checks.Result, partial, other []string) []checks.Result {
	var warnings []string
	if len(partial) > 0 {
		warnings = append(warnings, "checked with unstaged edits, so not as committed: "+someOf(partial))
	}
	if len(other) > 0 {
		warnings = append(warnings, "the checks saw changes that are not in this commit: "+someOf(other))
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
			results = append(results, checks.Result{
				Name: check.Name, Check: check.Name, Kind: check.Kind, Started: time.Now(),
				Status: checks.Skip, Note: "the commit touches none of its inputs",
				// So that the heading and the warnings stay true of the whole kind.
				Cached: last[check.Kind].Cached, Warnings: last[check.Kind].Warnings,
			})
		}
	}
	return results
}
