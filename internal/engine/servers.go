package engine

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/keeper"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/services"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

func newPool(cfg *config.Config, keepLogs bool, pinned ...*config.Server) *services.Pool {
	return services.NewPool(services.Options{
		Root: cfg.Root, Browser: cfg.Browser, KeepLogs: keepLogs, Servers: config.SettingsOf(cfg.Servers), Keeping: keeping(cfg, pinned),
		ReadSecrets: func() *redact.Project { return cfg.ReadSecrets() },
	})
}

// keeping is nil inside one of the project's own checks, whose run has the keeper to itself.
func keeping(cfg *config.Config, pinned []*config.Server) *services.Keeping {
	if len(cfg.Servers) == 0 || proc.InsideCheck(cfg.Root) {
		return nil
	}
	load := sync.OnceValues(func() (*state.Loader, error) { return state.NewLoader(cfg, "") }) // another version of verify has another keeper
	neededBy := sync.OnceValue(cfg.Prerequisites)
	return &services.Keeping{
		File: store.At(cfg.Root).KeeperFile(cfg.BaseName()), Pinned: config.SettingsOf(pinned),
		Prerequisites: func() (all []services.Prerequisite) {
			for check, servers := range neededBy() {
				all = append(all, services.Prerequisite{
					Key: string(check.Key()), Servers: config.SettingsOf(check.Servers()), NeededBy: config.SettingsOf(servers),
					IsStateful: check.IsStateful(), Cache: check.Cache, AlwaysRuns: check.AlwaysRuns,
				})
			}
			return all
		},
		Versions: func(ctx context.Context) (server.Versions, error) {
			loader, err := load()
			if err != nil {
				return server.Versions{}, err
			}
			return loader.ServerVersions(ctx, slices.Collect(maps.Keys(neededBy())))
		},
	}
}

// Up starts servers and leaves them running. It returns their addresses by label, or else what failed. It stores no result.
func (p *Project) Up(ctx context.Context, servers []*config.Server, progress schedule.Progress) (map[string]string, []checks.Result, error) {
	if proc.InsideCheck(p.Config.Root) {
		return nil, nil, ErrNested
	}
	defer StandAside(ctx, p.Config.Root)()
	snapshot, err := p.Loader.Scan(ctx)
	if err != nil {
		return nil, nil, err
	}
	pool := newPool(p.Config, true, servers...)
	defer pool.Close()
	scheduler := schedule.New(pool, p.Config.Jobs, progress)
	defer scheduler.RestartPinned(ctx, p.Config.Servers)
	return scheduler.Up(ctx, servers, func(job state.Job) schedule.Start { return p.startOf(job, snapshot) })
}

// Down ends the kept servers of the project at root, and reports whether it had a keeper.
func Down(ctx context.Context, root string) (hadKeeper bool, err error) {
	defer StandAside(ctx, root)() // a background run would start them again
	files := store.At(root).KeeperFiles()
	for _, file := range files {
		if err := keeper.Down(ctx, file); err != nil {
			return true, err
		}
	}
	return len(files) > 0, nil
}
