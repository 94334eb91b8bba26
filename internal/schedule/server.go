package schedule

import (
	"context"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/services"
	"github.com/verify/verify/internal/web"
)

// serve points target at the check's server, if it has one.
func (s *Scheduler) serve(ctx context.Context, check *config.Check, target *checks.Target) (*server.Server, *checks.Result) {
	if check.Server == nil {
		return nil, nil
	}
	return s.pool.Server(ctx, &check.Server.Settings, check.Server.Label, target)
}

// crashDelay is how long to wait, after a connection drops, to learn whether the server has exited.
const crashDelay = 500 * time.Millisecond

// untilCrash cancels a call when the server dies, and reports the crash in place of its result.
func untilCrash(app *server.Server, run kinds.Runner) kinds.Runner {
	return func(ctx context.Context, pool *services.Pool, call kinds.Call) kinds.Output {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			select {
			case <-app.Crashed():
				cancel()
			case <-ctx.Done():
			}
		}()
		output := run(ctx, pool, call)
		if output.Result.Status == checks.Error {
			_ = web.Sleep(ctx, crashDelay) // a crash ends it early
		}
		select {
		case <-app.Crashed():
			output.Result = app.Crash()
		default:
		}
		return output
	}
}
