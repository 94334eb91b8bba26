package engine

import (
	"context"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/web"
)

const (
	waitersPoll = 50 * time.Millisecond
	// A background run looks for edits this often, or less in a project so large that looking would take a tenth of a core.
	editsPoll, editsPollFactor = 300 * time.Millisecond, 10
)

// queue takes the locks that another run holds, and returns the interval for which it waited. A background run
// goes on while it does one of this request's jobs. If nothing has to run, queue returns the results without the locks.
func (p *Project) queue(ctx context.Context, locks *store.Locks, request state.Request, options Options) (reused []checks.Result, queued state.Interval, err error) {
	queued.Start = time.Now()
	kinds := kindsOf(request.Checks)
	s, err := p.Loader.Load(ctx, kinds...)
	if err != nil {
		if ctx.Err() == nil {
			WriteErrorDotfiles(p.Config.Root, kinds, err)
		}
		return nil, queued, err
	}
	p.publishStale(s, kinds)
	jobs := s.Plan(request)
	if task := p.store.Task(); len(jobs) == 0 && len(task.Jobs) > 0 && !task.Force && p.store.HasWorker(task.ID) {
		return s.Results(request.Checks...), queued, nil
	}
	if options.Progress != nil {
		options.Progress(schedule.Activity{Queued: true})
	}
	err = locks.Queue(ctx, func() bool {
		task := p.store.Task()
		shared := 0
		for _, job := range jobs {
			if id := task.Jobs[string(job.Check.Key())]; id != "" && id == s.JobID(job) {
				shared++
			}
		}
		// With more than run at once, a shared job may be waiting for others that this run does not need.
		return request.Force || shared == 0 || task.Remaining() > max(shared, p.Config.Jobs)
	}, kinds...)
	queued.End = time.Now()
	return nil, queued, err
}

func (p *Project) cancelForWaiters(ctx context.Context, cancel context.CancelCauseFunc) {
	for web.Sleep(ctx, waitersPoll) == nil {
		if p.store.HasWaiters() {
			cancel(ErrDisplaced)
		}
	}
}

// cancelIfOutdated waits until the files have stopped changing, in case a check is writing them.
func (p *Project) cancelIfOutdated(ctx context.Context, cancel context.CancelCauseFunc, r *recorder) {
	for pause, edited := editsPoll, ""; web.Sleep(ctx, pause) == nil; {
		began := time.Now()
		if now, err := p.Loader.Scan(ctx); err == nil && r.isOutdated(now) {
			if edited == now.ID() {
				cancel(ErrOutdated)
			}
			edited = now.ID()
		}
		pause = max(editsPoll, editsPollFactor*time.Since(began))
	}
}

// StandAside keeps the background run of the project at root out of the way of a run that stores nothing, until release is called.
func StandAside(ctx context.Context, root string) (release func()) {
	files := store.At(root)
	if proc.InsideCheck(root) || !files.HasWorker(files.Task().ID) {
		return func() {}
	}
	locks := files.Locks()
	_ = locks.Displace(ctx) // after an interrupt the run ends too
	return locks.Release
}
