package engine

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/server"
)

// visitAll visits each of a check's paths, on its server if it has one.
func (x *executor) visitAll(ctx context.Context, check *config.Check, target checks.Target, visit visitor) outcome {
	started := time.Now()
	only := func(result checks.Result) outcome {
		return outcome{results: []checks.Result{x.stamp(result, check, check.Name, started)}}
	}
	app, blocked := x.serve(ctx, check, &target)
	if blocked != nil {
		return only(*blocked)
	}
	if target.Started {
		visit = untilCrash(app, visit)
	}
	if path := check.Source.Path; path != "" {
		result, session := visit(ctx, path, target)
		out := only(result)
		out.session, out.outside = session, !target.Started
		return out
	}
	paths, blocked := check.Source.Resolve(ctx, target)
	if blocked != nil {
		x.secrets.refresh()
		return only(*blocked)
	}
	results := make([]checks.Result, len(paths))
	limit := maxVisits
	if check.RunsAlone() {
		limit = 1
	}
	inOrder(len(paths), limit, func(i int) {
		result, _ := visit(ctx, paths[i], target)
		results[i] = x.stamp(result, check, check.Label(paths[i]), started)
	})
	return outcome{results: results, outside: !target.Started}
}

// serve starts the check's server, if it has one, and points the target at it.
func (x *executor) serve(ctx context.Context, check *config.Check, target *checks.Target) (*server.Server, *checks.Result) {
	if check.Server == nil {
		return nil, nil
	}
	shared := x.servers.of(check.Server)
	shared.once.Do(func() {
		own := *target
		if check.Server.Run != "" {
			shared.log = x.openLog("server", check.Server.Label())
			own.Output = shared.log
		}
		shared.app, shared.blocked = server.Start(ctx, check.Server.Settings, own)
		x.secrets.refresh() // its command may have written an .env file
	})
	if shared.blocked != nil {
		return nil, shared.blocked
	}
	app := shared.app
	target.BaseURL, target.Dir, target.Log = app.URL(), check.Server.Folder(target.Root), app.Log()
	target.Started, target.Compiles, target.Secrets = app.Started(), app.Compiles(), x.secrets.known()
	return app, nil
}

// A connection drops a moment before the exit of the process behind it is known.
const crashNotice = 500 * time.Millisecond

// untilCrash ends a visit as soon as the server dies, and then blames the crash.
func untilCrash(app *server.Server, visit visitor) visitor {
	return func(ctx context.Context, path string, target checks.Target) (checks.Result, checks.Session) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		go func() {
			select {
			case <-app.Crashed():
				cancel()
			case <-ctx.Done():
			}
		}()
		result, session := visit(ctx, path, target)
		if result.Status == checks.Error {
			select {
			case <-ctx.Done():
			case <-time.After(crashNotice):
			}
		}
		select {
		case <-app.Crashed():
			return app.Crash(), session
		default:
			return result, session
		}
	}
}

// servers holds the servers of a run. Each starts once, when the first check asks for it.
type servers struct {
	mu      sync.Mutex
	byTable map[*config.Server]*sharedServer
}

type sharedServer struct {
	once    sync.Once
	app     *server.Server
	blocked *checks.Result
	log     io.WriteCloser
}

func (s *servers) of(table *config.Server) *sharedServer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byTable == nil {
		s.byTable = map[*config.Server]*sharedServer{}
	}
	if s.byTable[table] == nil {
		s.byTable[table] = new(sharedServer)
	}
	return s.byTable[table]
}

func (s *servers) stop() {
	var all sync.WaitGroup
	for _, shared := range s.byTable {
		all.Go(func() {
			if shared.app != nil {
				shared.app.Stop()
			}
			if shared.log != nil {
				shared.log.Close()
			}
		})
	}
	all.Wait()
}
