package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/reporters"
)

const (
	// Another run may hold a lock just to refresh a dotfile. That is no queue.
	briefWait = 200 * time.Millisecond
	yieldPoll = 200 * time.Millisecond
)

// lock takes this run's turn at the kinds.
func (r *run) lock(ctx context.Context, p *Project, kinds []checks.Kind) error {
	if r.locks.Try(kinds...) {
		return nil
	}
	defer func() { r.locked = time.Now() }()
	if !r.Background {
		p.markOutdated(ctx, kinds)
		r.Progress.report(Activity{Queued: true})
		return r.locks.Queue(ctx, kinds...)
	}
	ctx, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	if r.locks.Wait(ctx, kinds...) != nil {
		return ErrBusy
	}
	return nil
}

// markOutdated rewrites the dotfiles that no longer hold, in case this run is ended
// while it waits. It needs no lock, because none of what it writes is a fresh result.
func (p *Project) markOutdated(ctx context.Context, kinds []checks.Kind) {
	l, err := p.openLedger(ctx, kinds...)
	if err != nil {
		if ctx.Err() == nil {
			Withdraw(p.config.File, kinds, err)
		}
		return
	}
	for _, kind := range kinds {
		ofKind := p.config.OfKind(kind)
		isOutdated := slices.ContainsFunc(ofKind, func(check *config.Check) bool { return !l.fresh(check) })
		if written := p.store.ReadDotfile(kind); isOutdated && written != "" && !strings.Contains(written, unfinished) {
			_ = p.store.WriteDotfile(kind, reporters.Summary(l.results(ofKind))) // the run reports what it cannot write
		}
	}
}

// giveWay ends a background run that others wait for, once the files differ
// from those it started on: its results would be of no use to them.
func (r *run) giveWay(ctx context.Context, cancel context.CancelCauseFunc, kinds []checks.Kind, started *inputs.Snapshot) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(yieldPoll):
		}
		if !r.store.Wanted(kinds...) {
			continue
		}
		now, err := r.scan(ctx)
		if err != nil {
			continue
		}
		for _, check := range r.planned {
			if d := r.definitions[check]; d.fingerprint(now) != d.fingerprint(started) {
				cancel(ErrBusy)
				return
			}
		}
	}
}
