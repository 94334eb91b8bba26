package engine

import (
	"context"
	"io"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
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

// Page opens the check's page after what it needs, and outlines it. It stores nothing.
func Page(ctx context.Context, cfg *config.Config, page *config.Check) (checks.Result, []string, error) {
	x := newExecutor(cfg, noLog, nil)
	var outline []string
	results := x.collect(ctx, config.WithNeeds([]*config.Check{page}), func(ctx context.Context, check *config.Check, needs groundwork) outcome {
		if check != page || needs.failed != nil {
			return x.run(ctx, check, needs, nil)
		}
		target := checks.Target{Root: cfg.Root, Secrets: x.secrets, Session: needs.session}
		return x.visitAll(ctx, page, target, func(ctx context.Context, path string, target checks.Target) (result checks.Result, _ checks.Session) {
			result, outline = x.browser.Outline(ctx, *page.Settings.(*dom.Settings), path, target)
			return result, checks.Session{}
		})
	})
	if ctx.Err() != nil {
		return checks.Result{}, nil, ctx.Err()
	}
	return results[len(results)-1], outline, nil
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
