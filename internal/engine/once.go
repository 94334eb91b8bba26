package engine

import (
	"context"
	"io"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
)

// Once runs every check of a configuration that has no file, and stores nothing.
func Once(ctx context.Context, cfg *config.Config, progress Progress) ([]checks.Result, error) {
	x := newExecutor(cfg, noLog, progress)
	results := x.collect(ctx, cfg.Checks, func(ctx context.Context, check *config.Check, needs groundwork) outcome {
		return x.run(ctx, check, needs, nil)
	})
	return results, ctx.Err()
}

// collect schedules the checks and returns their results in the same order.
func (x *executor) collect(ctx context.Context, ordered []*config.Check, take step) []checks.Result {
	var mu sync.Mutex
	done := map[*config.Check]outcome{}
	x.schedule(ctx, ordered, func(ctx context.Context, check *config.Check, needs groundwork) outcome {
		out := take(ctx, check, needs)
		mu.Lock()
		defer mu.Unlock()
		done[check] = out
		return out
	})
	var results []checks.Result
	for _, check := range ordered {
		results = append(results, done[check].results...)
	}
	return results
}

func noLog(_, _ string) io.WriteCloser {
	return discard{io.Discard}
}

type discard struct{ io.Writer }

func (discard) Close() error { return nil }
