package dom

import (
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/web"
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

	// idleWait is a wait that is worth another page's loading meanwhile.
	idleWait = 250 * time.Millisecond

	trafficPause = 10 * time.Millisecond
	pollPause    = 25 * time.Millisecond
)

// pulse is how far a page is from being quiet.
type pulse struct {
	// wait is how long it will at least be busy, or zero.
	wait time.Duration
	// loading is set until the document and the app's code have come, and
	// starting until its framework has taken the document over.
	loading, starting bool
}

// settle waits until the page has no request under way and no timer of up to
// the given length, and its thread is idle. That wait is bounded, and takes at
// most half the time that is left. Only a page that has not loaded is an error.
func (v *visit) settle(ctx context.Context, timers time.Duration) error {
	deadline, _ := ctx.Deadline()
	limit := min(quietLimit, time.Until(deadline)/2)
	startBy := time.Now().Add(time.Until(deadline) / 2)
	for {
		p, err := v.pulse(ctx, timers)
		if err != nil {
			return err
		}
		if v.journal.state().wasCutOff() {
			return nil // it would read as loading for ever
		}
		if p.starting && time.Now().After(startBy) {
			v.neverStarted = true
		}
		awaitsStart := p.starting && !v.neverStarted && !v.journal.state().hasFailed()
		if p.loading || awaitsStart || v.awaitsReload(ctx) {
			v.stirred, p.wait = time.Now(), max(p.wait, trafficPause)
		} else if p.wait == 0 || time.Since(v.stirred) > limit {
			return nil
		}
		if p.wait > idleWait && !p.starting {
			v.yield()
		}
		// A timer may be cancelled at any moment.
		if err := sleep(ctx, min(p.wait, 2*lull)); err != nil {
			return err
		}
	}
}

func (v *visit) pulse(ctx context.Context, timers time.Duration) (pulse, error) {
	if _, loading := v.journal.activity(); loading {
		return pulse{loading: true}, nil
	}
	var page struct {
		Wait              int
		Loading, Starting bool
	}
	err := v.tab.call(ctx, &page, "pulse", timers.Milliseconds(), lull.Milliseconds())
	if errors.Is(err, errBetweenPages) {
		return pulse{loading: true}, nil
	}
	busy, loading := v.journal.activity()
	return pulse{max(busy, time.Duration(page.Wait)*time.Millisecond), loading || page.Loading, page.Starting}, err
}

// awaitsReload reports whether a cold Vite has replaced modules that the page
// asked for. It then reloads the page, unless the page had not yet connected.
func (v *visit) awaitsReload(ctx context.Context) bool {
	since := v.journal.state().outdatedSince
	if since.IsZero() || v.step != "" {
		return false
	}
	if time.Since(since) > reloadLimit && !v.reloaded {
		v.reloaded = true
		v.journal.change(func() { v.journal.outdatedSince = time.Now() })
		return v.tab.send(ctx, proto.PageReload{}) == nil
	}
	return time.Since(since) <= reloadLimit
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
		var page struct{ Blank, MayFill bool }
		err := v.tab.call(ctx, &page, "emptiness")
		if errors.Is(err, errBetweenPages) {
			page.Blank, page.MayFill = true, true
		} else if err != nil {
			return err
		}
		if !page.Blank && wasBlank {
			v.stirred = time.Now()
			return v.checkpoint(ctx)
		}
		if _, waits := v.journal.oldestOpen(); waits || page.MayFill {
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

func sleep(ctx context.Context, d time.Duration) error {
	web.Pause(ctx, d)
	return ctx.Err()
}
