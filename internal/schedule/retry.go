package schedule

import (
	"context"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/state"
)

// maxFlakyLines is how many flaky tests get a warning each.
const maxFlakyLines = 3

// executeWithRetries runs a job until it has no failure but known ones, or its retries are used up.
func (s *Scheduler) executeWithRetries(ctx context.Context, job state.Job, start Start) Outcome {
	var earlier [][]checks.Result
	for {
		outcome := s.attempt(ctx, job, start)
		failed := slices.ContainsFunc(outcome.Results, func(r checks.Result) bool { return r.Status == checks.Fail && !r.NotRun && !r.Known.Refused })
		if failed && len(earlier) < job.Check.Retries && ctx.Err() == nil {
			earlier = append(earlier, outcome.Results)
			continue
		}
		if outcome.Earlier = earlier; len(earlier) > 0 && checks.Passed(outcome.Results) {
			warnings := flakyWarnings(earlier)
			for _, results := range [][]checks.Result{outcome.Results, outcome.Unjudged} {
				if len(results) > 0 {
					results[0].Warnings = slices.Concat(warnings, results[0].Warnings)
				}
			}
		}
		return outcome
	}
}

func (s *Scheduler) attempt(ctx context.Context, job state.Job, start Start) Outcome {
	outcome := s.execute(ctx, job, start)
	for i := range outcome.Results {
		if r := &outcome.Results[i]; job.Check.IsLogin && r.Status == checks.Fail {
			r.Doubt = "other checks take its session, which it gives only if it passes"
		} else if job.Check.Captures() && r.Status == checks.Fail {
			r.Doubt = "other checks take what it captures, which it gives only if it passes"
		}
	}
	if start.Judge != nil {
		judged, hides := start.Judge(outcome.Results)
		if hides {
			outcome.Unjudged = outcome.Results
		}
		outcome.Results = judged
	}
	outcome.isTolerated = start.Tolerant && !slices.ContainsFunc(outcome.Results, func(r checks.Result) bool { return r.Status != checks.Pass && r.Unproven() != "" })
	return outcome
}

// flakyWarnings names each test that failed in an attempt, or else the check or the path.
func flakyWarnings(attempts [][]checks.Result) (warnings []string) {
	var names []string
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	for _, r := range checks.Failing(slices.Concat(attempts...), "") {
		isNamed := false
		for _, f := range r.Failures {
			if r.Kind == checks.Tests && f.Name != "" {
				add(f.Name)
				isNamed = true
			}
		}
		if !isNamed {
			add(r.Name)
		}
	}
	if len(names) > maxFlakyLines {
		names = []string{phrase.ShortList(names)}
	}
	for _, name := range names {
		warnings = append(warnings, checks.FlakyWarning+name)
	}
	return warnings
}
