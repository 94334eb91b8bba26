package engine

import (
	"context"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

const (
	// backgroundWait is long enough to get a lock that another run holds only to update a dotfile.
	backgroundWait = 200 * time.Millisecond
	waitersPoll    = 200 * time.Millisecond
)

// lock takes the locks of the kinds, and returns the interval for which it waited, if any.
func (p *Project) lock(ctx context.Context, locks *store.Locks, kinds []checks.Kind, options Options) (queued state.Interval, err error) {
	start := time.Now()
	switch {
	case locks.Try(kinds...):
		return queued, nil
	case options.Background:
		ctx, cancel := context.WithTimeout(ctx, backgroundWait)
		defer cancel()
		if locks.Wait(ctx, kinds...) != nil {
			err = ErrBusy
		}
	default:
		p.publishStale(ctx, kinds)
		if options.Progress != nil {
			options.Progress(schedule.Activity{Queued: true})
		}
		err = locks.Queue(ctx, kinds...)
	}
	return state.Interval{Start: start, End: time.Now()}, err
}

// Await returns once no other process runs the kinds of these checks.
func (p *Project) Await(ctx context.Context, selected []*config.Check) error {
	locks := p.store.Locks()
	defer locks.Release()
	return locks.Wait(ctx, kindsOf(selected)...)
}

// cancelIfOutdated ends a background run when another run waits for its locks and
// the inputs have changed since it started. The waiting run could not reuse its results.
func (p *Project) cancelIfOutdated(ctx context.Context, cancel context.CancelCauseFunc, kinds []checks.Kind, jobs []state.Job, started *inputs.Snapshot) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(waitersPoll):
		}
		if !p.store.HasWaiters(kinds...) {
			continue
		}
		now, err := p.Loader.Scan(ctx)
		if err == nil && slices.ContainsFunc(jobs, func(job state.Job) bool {
			return p.Loader.Fingerprint(job.Check, now) != p.Loader.Fingerprint(job.Check, started)
		}) {
			cancel(ErrBusy)
			return
		}
	}
}
