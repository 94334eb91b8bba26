package engine

import (
	"context"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
)

// Once runs every check of a configuration that has no file, and stores nothing.
func Once(ctx context.Context, cfg *config.Config, progress schedule.Progress) ([]checks.Result, error) {
	pool := newPool(cfg, false)
	results := schedule.New(pool, cfg.Jobs, progress).Collect(ctx, state.Jobs(cfg.Checks, state.Request{}), schedule.AsConfigured)
	pool.Close() // an interrupt during this counts too
	return slices.Concat(results...), ctx.Err()
}

// Try runs some of the project's checks and their needs, and stores nothing.
func (p *Project) Try(ctx context.Context, selected []*config.Check) ([]checks.Result, error) {
	defer StandAside(ctx, p.Config.Root)()
	snapshot, err := p.Loader.Scan(ctx)
	if err != nil {
		return nil, err
	}
	pool := newPool(p.Config, false)
	defer pool.Close()
	jobs := state.Jobs(selected, state.Request{})
	var results []checks.Result
	for i, own := range schedule.New(pool, p.Config.Jobs, nil).Collect(ctx, jobs, func(job state.Job) schedule.Start { return p.startOf(job, snapshot) }) {
		for _, r := range own {
			r.Check = jobs[i].Check.Name
			results = append(results, r)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return results, nil
}

// Visit opens or requests paths that the command line gives, and stores nothing.
func Visit(ctx context.Context, cfg *config.Config, visit schedule.Visit, progress schedule.Progress) (schedule.Visited, error) {
	defer StandAside(ctx, cfg.Root)()
	pool := newPool(cfg, false)
	scheduler := schedule.New(pool, cfg.Jobs, progress)
	visited := scheduler.Visit(ctx, visit)
	scheduler.RestartPinned(ctx, cfg.Servers)
	pool.Close()
	return visited, ctx.Err()
}
