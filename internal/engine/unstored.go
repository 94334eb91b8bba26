package engine

import (
	"context"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
)

// Once runs every check of a configuration that has no file, and stores nothing.
func Once(ctx context.Context, cfg *config.Config, progress schedule.Progress) ([]checks.Result, error) {
	pool := newPool(cfg, false)
	results := schedule.New(pool, cfg.Jobs, progress).Collect(ctx, state.Jobs(cfg.Checks, state.Request{}))
	pool.Close() // an interrupt during this counts too
	return results, ctx.Err()
}

// Page opens and outlines one page, and stores nothing.
func Page(ctx context.Context, cfg *config.Config, candidates []config.PageCandidate) (result checks.Result, outline []string, err error) {
	defer StandAside(ctx, cfg.Root)()
	pool := newPool(cfg, false)
	result, outline = schedule.New(pool, cfg.Jobs, nil).Page(ctx, candidates)
	pool.Close()
	return result, outline, ctx.Err()
}
