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
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
)

// Run checks what the commit touches of the request's checks, and skips the rest.
func Run(ctx context.Context, p *engine.Project, cfg *config.Config, request engine.Request) ([]checks.Result, error) {
	if len(request.Checks) == 0 {
		state, err := p.State(ctx)
		if err != nil {
			return nil, err
		}
		return warnOfKnownFailures(nil, state, cfg), nil
	}
	c, err := openCommit(ctx, p, cfg)
	if err != nil {
		return nil, err
	}
	if c.isPretended() {
		return p.Run(ctx, request)
	}
	results, err := c.check(ctx, request, true)
	if err != nil {
		return nil, err
	}
	return warnOfKnownFailures(withSkips(results, request.Checks), c.state, cfg), nil
}

// check gives the results of the checks that the commit touches. Afterwards c
// describes the files and the index as those checks left them.
func (c *commit) check(ctx context.Context, request engine.Request, mayRepeat bool) ([]checks.Result, error) {
	request.Checks = c.touched(request.Checks)
	d, err := c.differences(ctx, request.Checks)
	switch {
	case err != nil:
		return nil, err
	case d.objection() != "" && !c.config.Hooks.AllowPartial:
		return refuse(request.Checks, d.objection()), nil
	case c.state.Reusable(request.Checks, request.Reuse):
		return d.warn(c.state.Of(request.Checks)), nil
	}
	results, err := c.run(ctx, request)
	if err != nil {
		return nil, err
	}
	rewritten, err := c.reopen(ctx, request.Checks)
	if err != nil || len(rewritten) == 0 {
		return d.warn(results), err
	}
	if d, err = c.differences(ctx, request.Checks); err != nil {
		return nil, err
	}
	unstaged := slices.DeleteFunc(rewritten, func(path string) bool {
		_, differs := slices.BinarySearch(d.partial, path)
		return !differs
	})
	switch {
	case len(unstaged) > 0:
		return c.withdrawPasses(results, request.Checks, unstaged), nil
	case mayRepeat: // a fixer has staged its edits, which the other checks may not have seen
		return c.check(ctx, request, false)
	default:
		return d.warn(results), nil
	}
}

// reopen reads the files and the index again, and returns the staged inputs
// of the checks that have changed on disk meanwhile.
func (c *commit) reopen(ctx context.Context, touched []*config.Check) (rewritten []string, err error) {
	before := *c
	if err := c.read(ctx); err != nil {
		return nil, err
	}
	bears := c.bearsOn(touched...)
	return slices.DeleteFunc(inputs.Changed(before.state.Snapshot, c.state.Snapshot, everyFile), func(path string) bool {
		return !before.isStaged(path) && !c.isStaged(path) || !bears(path)
	}), nil
}

// withdrawPasses fails the checks that passed on files which the commit does not hold.
func (c *commit) withdrawPasses(results []checks.Result, touched []*config.Check, rewritten []string) []checks.Result {
	cause := "rewritten while the checks ran, so the commit does not hold what passed: " + phrase.Some(rewritten) + "; git add the new text, and commit again"
	affected := map[config.Key]bool{}
	for _, check := range touched {
		affected[check.Key()] = slices.ContainsFunc(rewritten, c.bearsOn(check))
	}
	for i, r := range results {
		if r.Status == checks.Pass && affected[config.KeyOf(r)] {
			results[i] = checks.Result{
				Name: r.Name, Check: r.Check, Kind: r.Kind, Started: r.Started, Duration: r.Duration, NotRun: true,
				Status: checks.Verdict(checks.Evidence{Failures: 1}), Failures: []checks.Failure{{Message: cause}},
			}
		}
	}
	return results
}

// refuse runs no check, since they would see other contents than are committed.
func refuse(touched []*config.Check, cause string) []checks.Result {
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

// withSkips adds a result for each listed check that has none.
func withSkips(results []checks.Result, listed []*config.Check) []checks.Result {
	done, last := map[config.Key]bool{}, map[checks.Kind]checks.Result{}
	for _, r := range results {
		done[config.KeyOf(r)], last[r.Kind] = true, r
	}
	for _, check := range listed {
		if !done[check.Key()] {
			skip := unrun(check)
			skip.Status, skip.Note = checks.Skip, "the commit touches none of its inputs"
			// The heading and the warnings stay true of the whole kind.
			skip.Cached, skip.Warnings = last[check.Kind].Cached, last[check.Kind].Warnings
			results = append(results, skip)
		}
	}
	return results
}

// warnOfKnownFailures names the checks whose last run failed on the files as they
// are now, unless the results show that. The warning goes under the last kind.
func warnOfKnownFailures(results []checks.Result, state engine.State, cfg *config.Config) []checks.Result {
	unshown := map[config.Key]bool{}
	for _, r := range state.Results {
		if r.Status == checks.Fail {
			unshown[config.KeyOf(r)] = true
		}
	}
	for _, r := range results {
		if !checks.Passed([]checks.Result{r}) {
			delete(unshown, config.KeyOf(r))
		}
	}
	var names []string
	for _, check := range cfg.Checks {
		if !unshown[check.Key()] || !state.Describes(check) {
			continue
		}
		if names = append(names, check.Name); len(results) == 0 {
			results = []checks.Result{unrun(check)}
			results[0].Status, results[0].Note = checks.Skip, "not in pre_commit"
		}
	}
	if len(names) == 0 {
		return results
	}
	warning := "on record as failing for these very files: " + phrase.Some(names) + "; see `verify status`"
	last := slices.MaxFunc(results, func(a, b checks.Result) int {
		return slices.Index(checks.Kinds(), a.Kind) - slices.Index(checks.Kinds(), b.Kind)
	})
	for i, r := range results {
		if r.Kind == last.Kind {
			results[i].Warnings = slices.Concat([]string{warning}, r.Warnings)
		}
	}
	return results
}
