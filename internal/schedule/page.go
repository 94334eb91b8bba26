package schedule

import (
	"context"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/services"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/web"
)

// Page runs what the candidates need, and then opens and outlines the page of the
// first candidate that applies. The last one always does.
func (s *Scheduler) Page(ctx context.Context, candidates []config.PageCandidate) (result checks.Result, outline []string) {
	pages := make([]*config.Check, len(candidates))
	for i, candidate := range candidates {
		pages[i] = candidate.Check
	}
	jobs := state.Jobs(pages, state.Request{})
	s.warm(jobs)
	s.Run(ctx, slices.DeleteFunc(jobs, func(job state.Job) bool { return slices.Contains(pages, job.Check) }), beginFunc(AsConfigured))
	for len(candidates) > 1 && ctx.Err() == nil && !s.listsPage(ctx, candidates[0]) {
		candidates = candidates[1:]
	}
	if ctx.Err() != nil {
		return result, nil
	}
	outcome := s.outline(ctx, candidates[0])
	return outcome.Results[0], redact.Lines(outcome.outline, s.pool.Secrets.Known())
}

// listsPage reports whether the candidate's sitemap or command gives the page's path.
func (s *Scheduler) listsPage(ctx context.Context, candidate config.PageCandidate) bool {
	check := candidate.Check
	if s.failedNeed(check) != nil {
		return false
	}
	target := s.newCall(state.Job{Check: check}).Target
	if _, failure := s.serve(ctx, check, &target); failure != nil {
		return false
	}
	paths, _ := candidate.ListedBy.Resolve(ctx, target)
	return slices.ContainsFunc(paths, func(path string) bool { return config.SamePage(target.BaseURL, path, check.Source.Path) })
}

func (s *Scheduler) outline(ctx context.Context, candidate config.PageCandidate) Outcome {
	check := candidate.Check
	if cause := s.whyNotRun(check, Start{}); cause != "" {
		return s.notRun(check, cause)
	}
	call := s.newCall(state.Job{Check: check})
	call.WantsOutline = true
	return s.runCall(ctx, check, call, func(ctx context.Context, pool *services.Pool, call kinds.Call) kinds.Output {
		// The server's address is known only once it has started.
		if address, err := web.Address(call.Target.BaseURL, call.Path); err == nil && len(candidate.Headers) > 0 {
			call.Target.Session.Headers = map[string]map[string]string{address.Scheme + "://" + address.Host: candidate.Headers}
		}
		return kinds.Of(check.Kind).Run(ctx, pool, call)
	})
}
