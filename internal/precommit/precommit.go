// Package precommit checks a commit that is under way. It runs the checks in the
// working tree and changes neither that nor the index, because tools that stash
// unstaged edits can lose them.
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
	"github.com/verify/verify/internal/state"
)

// Run runs the requested checks that the commit touches, and skips the rest.
func Run(ctx context.Context, p *engine.Project, request state.Request, options engine.Options) ([]checks.Result, error) {
	if len(request.Checks) == 0 {
		s, err := p.State(ctx)
		if err != nil {
			return nil, err
		}
		return warnOfKnownFailures(nil, s), nil
	}
	c, err := openCommit(ctx, p, options)
	if err != nil {
		return nil, err
	}
	if c.isManualRun() {
		return p.Run(ctx, request, options)
	}
	results, err := c.check(ctx, request, true)
	if err != nil {
		return nil, err
	}
	return warnOfKnownFailures(withSkips(results, request.Checks), c.state), nil
}

// check gives the results of the checks that the commit touches. Afterwards c
// describes the files and the index as those checks left them.
func (c *commit) check(ctx context.Context, request state.Request, mayRepeat bool) ([]checks.Result, error) {
	request.Checks = c.touched(request.Checks)
	d, err := c.differences(ctx, request.Checks)
	switch {
	case err != nil:
		return nil, err
	case d.refusal() != "" && !c.project.Config.Hooks.AllowPartial:
		return refuse(request.Checks, d.refusal()), nil
	case len(c.state.Plan(request)) == 0:
		return d.warn(c.state.Results(request.Checks...)), nil
	}
	results, err := c.run(ctx, request)
	if err != nil {
		return nil, err
	}
	rewritten, err := c.reread(ctx, request.Checks)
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
		return c.failPasses(results, request.Checks, unstaged), nil
	case mayRepeat: // a formatter has staged its edits, which the other checks may not have seen
		return c.check(ctx, request, false)
	default:
		return d.warn(results), nil
	}
}

// reread reads the files and the index again, and returns the staged inputs
// of the checks that have changed on disk meanwhile.
func (c *commit) reread(ctx context.Context, touched []*config.Check) (rewritten []string, err error) {
	before := *c
	if err := c.read(ctx); err != nil {
		return nil, err
	}
	affects := c.affects(touched...)
	return slices.DeleteFunc(inputs.Changed(before.state.Snapshot, c.state.Snapshot, everyFile), func(path string) bool {
		return !before.isStaged(path) && !c.isStaged(path) || !affects(path)
	}), nil
}

// failPasses fails the checks that passed on files which the commit does not hold.
func (c *commit) failPasses(results []checks.Result, touched []*config.Check, rewritten []string) []checks.Result {
	cause := "rewritten while the checks ran, so the commit does not hold what passed: " + phrase.ShortList(rewritten) + "; git add the new text, and commit again"
	affected := map[config.Key]bool{}
	for _, check := range touched {
		affected[check.Key()] = slices.ContainsFunc(rewritten, c.affects(check))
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

// refuse gives each check an ERR, for when the files on disk differ from those to be committed.
func refuse(touched []*config.Check, cause string) []checks.Result {
	results := make([]checks.Result, len(touched))
	for i, check := range touched {
		results[i] = state.NotRun(check, cause)
	}
	return results
}

func skipped(check *config.Check, note string) checks.Result {
	return checks.Result{Name: check.Name, Check: check.Name, Kind: check.Kind, Started: time.Now(), Status: checks.Skip, Note: note}
}

// withSkips adds a result for each listed check that has none.
func withSkips(results []checks.Result, listed []*config.Check) []checks.Result {
	done, last := map[config.Key]bool{}, map[checks.Kind]checks.Result{}
	for _, r := range results {
		done[config.KeyOf(r)], last[r.Kind] = true, r
	}
	for _, check := range listed {
		if !done[check.Key()] {
			skip := skipped(check, "the commit touches none of its inputs")
			// A summary's heading and warnings apply to the whole kind, so the skip shares them.
			skip.Cached, skip.Warnings = last[check.Kind].Cached, last[check.Kind].Warnings
			results = append(results, skip)
		}
	}
	return results
}

// warnOfKnownFailures names the checks whose last run failed on the files as they
// are now, unless the results show that. The warning goes under the last kind.
func warnOfKnownFailures(results []checks.Result, s *state.State) []checks.Result {
	hidden := map[config.Key]bool{}
	for _, r := range s.Results(s.Config.Checks...) {
		if r.Status == checks.Fail {
			hidden[config.KeyOf(r)] = true
		}
	}
	for _, r := range results {
		if !checks.Passed([]checks.Result{r}) {
			delete(hidden, config.KeyOf(r))
		}
	}
	var names []string
	for _, check := range s.Config.Checks {
		if record, _ := s.Current(check); !hidden[check.Key()] || checks.Passed(record.Results) {
			continue
		}
		if names = append(names, check.Name); len(results) == 0 {
			results = []checks.Result{skipped(check, "not in pre_commit")}
		}
	}
	if len(names) == 0 {
		return results
	}
	warning := "on record as failing for these very files: " + phrase.ShortList(names) + "; see `verify status`"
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
