package schedule

import (
	"cmp"
	"context"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/parallel"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/services"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/web"
)

// Visit is a run for paths on the command line.
type Visit struct {
	// Paths holds the candidates of each path.
	Paths [][]config.PageCandidate
	// Checks are configured ones to run as well.
	Checks []*config.Check
	Look   kinds.Look
}

// Visited is what a Visit found.
type Visited struct {
	// Results are those of Visit.Checks and of the needs that failed, and last those of the paths.
	Results []checks.Result
	// Outline and Screenshot are the first path's.
	Outline    []string
	Screenshot []byte
}

// Visit runs the checks and what the candidates need, and then visits each path as its first candidate that applies.
func (s *Scheduler) Visit(ctx context.Context, visit Visit) (visited Visited) {
	var pages []*config.Check
	for _, candidate := range slices.Concat(visit.Paths...) {
		pages = append(pages, candidate.Check)
	}
	jobs := state.Jobs(slices.Concat(visit.Checks, pages), state.Request{})
	s.warm(jobs)
	s.Run(ctx, slices.DeleteFunc(jobs, func(job state.Job) bool { return slices.Contains(pages, job.Check) }), beginFunc(AsConfigured))
	chosen, outputs := make([]*config.Check, len(visit.Paths)), make([]kinds.Output, len(visit.Paths))
	parallel.ForEach(len(visit.Paths), maxVisits, func(i int) {
		candidates := visit.Paths[i]
		for len(candidates) > 1 && ctx.Err() == nil && !s.listsPage(ctx, candidates[0]) {
			candidates = candidates[1:]
		}
		if chosen[i] = candidates[0].Check; ctx.Err() == nil {
			outputs[i] = s.visitPath(ctx, candidates[0], visit.Look)
		}
	})
	for _, check := range config.WithNeeds(slices.Concat(visit.Checks, chosen)) {
		if task := s.tasks[check]; task != nil && (slices.Contains(visit.Checks, check) || !checks.Passed(task.outcome.Results)) {
			visited.Results = append(visited.Results, task.outcome.Results...)
		}
	}
	for _, output := range outputs {
		visited.Results = append(visited.Results, output.Result)
	}
	visited.Outline, visited.Screenshot = redact.Lines(outputs[0].Outline, s.pool.Secrets.Known()), outputs[0].Screenshot
	return visited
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
	source, _ := config.Bind(candidate.ListedBy, target.Variables)
	paths, _ := source.Resolve(ctx, target)
	return slices.ContainsFunc(paths, func(path string) bool { return config.SamePage(target.BaseURL, path, check.Source.Path) })
}

func (s *Scheduler) visitPath(ctx context.Context, candidate config.PageCandidate, look kinds.Look) (output kinds.Output) {
	check := candidate.Check
	if cause := s.whyNotRun(check, Start{}); cause != "" {
		return kinds.Output{Result: s.notRun(check, cause).Results[0]}
	}
	call := s.newCall(state.Job{Check: check})
	call.Look = look
	outcome := s.runCall(ctx, check, call, func(ctx context.Context, pool *services.Pool, call kinds.Call) kinds.Output {
		// The server's address and the captures are known only now.
		headers, err := config.Bind(candidate.Headers, call.Target.Variables)
		if err = cmp.Or(err, web.ValidateHeaders(headers)); err != nil {
			return kinds.Output{Result: *web.ErrorResult(err.Error())}
		}
		if address, err := web.Address(call.Target.BaseURL, call.Path); err == nil && len(headers) > 0 {
			call.Target.Session.Headers = map[string]map[string]string{web.OriginKey(address): headers}
		}
		output = kinds.Of(check.Kind).Run(ctx, pool, call)
		return output
	})
	output.Result = outcome.Results[0]
	return output
}
