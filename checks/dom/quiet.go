package dom

import (
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

const (
	// lull is how long nothing must happen. It covers what we cannot see coming,
	// such as a few animation frames or a worker's answer.
	lull = 50 * time.Millisecond
	// Timers up to shortTimers are awaited before a step or an assertion. Longer
	// ones take down messages that an assertion may want, so they are awaited last.
	shortTimers = time.Second
	lastTimers  = 2 * time.Second
	// quietLimit is when a page that never rests is judged all the same.
	quietLimit = 5 * time.Second
	// reloadLimit is how long Vite gets to reload a page whose modules it has replaced.
	reloadLimit = 3 * time.Second

	trafficPause = 10 * time.Millisecond
	pollPause    = 25 * time.Millisecond
)

// settle waits until the page has no request under way and no timer of up to
// the given length, and its thread is idle. That wait is bounded, and takes at
// most half the time that is left. Only a page that has not loaded is an error.
func (v *visit) settle(ctx context.Context, timers time.Duration) error {
	deadline, _ := ctx.Deadline()
	limit := min(quietLimit, time.Until(deadline)/2)
	for reloads := 0; ; {
		wait, loaded, err := v.restlessness(ctx, timers)
		if err != nil {
			return err
		}
		if since := v.journal.state().outdatedSince; !since.IsZero() && reloads == 0 && v.step == "" {
			if wait, loaded = pollPause, false; time.Since(since) > reloadLimit {
				reloads++
				_ = v.tab.send(ctx, proto.PageReload{}) // the next call meets the same trouble
			}
		}
		if !loaded {
			v.stirred = time.Now()
		}
		left := limit - time.Since(v.stirred)
		if wait == 0 || loaded && left <= 0 {
			return nil
		}
		if wait > 2*lull {
			v.yield()
		}
		// A timer may be cancelled at any moment.
		if err := sleep(ctx, min(wait, 2*lull)); err != nil {
			return err
		}
	}
}

// restlessness says how long the page will at least be busy, or zero if it is quiet.
func (v *visit) restlessness(ctx context.Context, timers time.Duration) (wait time.Duration, loaded bool, err error) {
	if busy, code := v.journal.activity(); code {
		return max(busy, trafficPause), false, nil
	}
	var page struct {
		Wait   int
		Parsed bool
	}
	err = v.tab.call(ctx, &page, "restlessness", timers.Milliseconds(), lull.Milliseconds())
	if errors.Is(err, errBetweenPages) {
		return trafficPause, false, nil
	}
	busy, code := v.journal.activity()
	return max(busy, time.Duration(page.Wait)*time.Millisecond), page.Parsed && !code, err
}

// activity says how long the network will at least keep the page busy, and
// whether the page itself or its code is still on its way.
func (j *journal) activity() (busy time.Duration, code bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	_, code = j.oldest(func(r *request) bool { return time.Until(r.awaitedUntil) > appPatience })
	if _, waits := j.oldest((*request).isAwaited); waits {
		return pollPause, code
	}
	return max(0, lull-time.Since(j.lastEnd)), false
}

// stir marks that the page has a new reason to be busy.
func (v *visit) stir(ctx context.Context) {
	v.stirred = time.Now()
	v.journal.change(v.journal.expectActivity)
	_ = v.tab.call(ctx, nil, "expectActivity") // a new document expects it anyway
}

// idleBlank is how long a blank page with nothing to wait for is given.
const idleBlank = 2 * time.Second

// awaitContent gives a blank page time to fill, as one with lazy routes does.
func (v *visit) awaitContent(ctx context.Context) error {
	if v.settings.allows(allowBlank) {
		return nil
	}
	for idleSince, wasBlank := time.Now(), false; ; wasBlank = true {
		var page struct{ Blank, Timers bool }
		err := v.tab.call(ctx, &page, "emptiness")
		if errors.Is(err, errBetweenPages) {
			page.Blank, page.Timers = true, true
		} else if err != nil {
			return err
		}
		if !page.Blank && wasBlank {
			v.stirred = time.Now()
			return v.checkpoint(ctx)
		}
		if _, waits := v.journal.oldestOpen(); waits || page.Timers {
			idleSince = time.Now()
		}
		if !page.Blank || time.Since(idleSince) > idleBlank || v.journal.state().hasFailed() {
			return nil
		}
		v.yield()
		if err := sleep(ctx, pollPause); err != nil {
			return err
		}
	}
}

// oldestOpen is the request that the page has waited for the longest.
func (j *journal) oldestOpen() (request, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.oldest(func(r *request) bool {
		return (r.isCode() || r.isData()) && r.loader != "" && !j.settings.ignores(r.url)
	})
}

// afterFailure is how long a miss is polled on a page that has failed anyway.
const afterFailure = 500 * time.Millisecond

// poll repeats an attempt until it misses nothing. At the time-out, or when
// waiting is of no use, the last misses stand and the visit stops.
func (v *visit) poll(ctx context.Context, attempt func() ([]miss, error)) error {
	began := time.Now()
	for pause := pollPause; ; pause = min(pause+pause/4, 4*pollPause) {
		misses, err := attempt()
		if err != nil && !errors.Is(err, errBetweenPages) {
			return err
		}
		if err == nil {
			if v.record(misses); len(v.misses) == 0 {
				return nil
			}
			if v.isHopeless(ctx, misses, time.Since(began)) {
				return errStopped
			}
		}
		v.yield()
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		v.stirred = time.Now()
		if err := v.judgeDocument(ctx); err != nil {
			return err
		}
	}
}

func (v *visit) isHopeless(ctx context.Context, misses []miss, waited time.Duration) bool {
	for _, m := range misses {
		if m.Final {
			return true
		}
	}
	if waited < afterFailure {
		return false
	}
	_, waits := v.journal.oldestOpen()
	return !waits && v.journal.state().hasFailed() || v.hasOverlay(ctx)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
