package dom

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/web"
)

const (
	// quietPeriod is how long nothing must happen. It covers work that we cannot see, such as a worker's reply.
	quietPeriod = 50 * time.Millisecond
	// Timers up to shortTimers are awaited before a step or an assertion. Longer ones
	// often hide a message that an assertion wants, so they are awaited at the end.
	shortTimers = time.Second
	longTimers  = 2 * time.Second
	// maxSettle limits the wait for a page that is never quiet.
	maxSettle = 5 * time.Second
	// maxBlank limits the wait for a blank page that has nothing pending.
	maxBlank = 2 * time.Second
	// A wait longer than yieldAfter lets another page load.
	yieldAfter = 250 * time.Millisecond

	loadingPause = 10 * time.Millisecond
	pollPause    = 25 * time.Millisecond
)

// settler waits until a page is quiet.
type settler struct {
	*pageEnv
	busySince                  time.Time // the start of the wait that maxSettle limits
	hasReloaded, neverHydrated bool
}

// activity is how far a page is from being quiet.
type activity struct {
	wait               time.Duration // the least time that it stays busy, or zero
	loading, hydrating bool
}

// settle waits until the page has no open request, no timer up to the given length,
// and an idle main thread. It gives up after maxSettle or half the remaining time,
// without an error. Only a page that is still loading can run into the timeout.
func (s *settler) settle(ctx context.Context, timers time.Duration) error {
	deadline, _ := ctx.Deadline()
	limit := min(maxSettle, time.Until(deadline)/2)
	hydrateBy := time.Now().Add(time.Until(deadline) / 2)
	for {
		a, err := s.measure(ctx, timers)
		if err != nil {
			return err
		}
		state := s.journal.State()
		if state.Document.Failure != "" && state.Document.Status == http.StatusOK {
			return nil // a document that was cut off stays "loading" forever
		}
		s.neverHydrated = s.neverHydrated || a.hydrating && time.Now().After(hydrateBy)
		if a.loading || a.hydrating && !s.neverHydrated && !state.HasFailed() || s.awaitReload(ctx) {
			s.markBusy()
			a.wait = max(a.wait, loadingPause)
		} else if a.wait == 0 || time.Since(s.busySince) > limit {
			return nil
		}
		if a.wait > yieldAfter && !a.hydrating {
			s.yield()
		}
		// Look again soon, because the page may cancel its timer.
		if err := web.Sleep(ctx, min(a.wait, 2*quietPeriod)); err != nil {
			return err
		}
	}
}

func (s *settler) measure(ctx context.Context, timers time.Duration) (activity, error) {
	if _, loading, _ := s.journal.Activity(); loading {
		return activity{loading: true}, nil
	}
	var page struct {
		Wait               int
		Loading, Hydrating bool
	}
	err := s.tab.Call(ctx, &page, "activity", timers.Milliseconds(), quietPeriod.Milliseconds())
	if errors.Is(err, tab.ErrNavigating) {
		return activity{loading: true}, nil
	}
	for _, frame := range s.tab.OtherFrames() {
		var wait int
		_ = frame.Call(ctx, &wait, "busyFor", timers.Milliseconds(), quietPeriod.Milliseconds()) // it may have gone
		page.Wait = max(page.Wait, wait)
	}
	isBusy, loading, idle := s.journal.Activity()
	network := quietPeriod - idle
	if isBusy {
		network = pollPause
	}
	return activity{max(network, time.Duration(page.Wait)*time.Millisecond), loading || page.Loading, page.Hydrating}, err
}

// awaitReload reports whether to wait for Vite to reload a page with outdated modules.
// Vite 8.4 misses a page that had not yet connected, so awaitReload then reloads it, once.
func (s *settler) awaitReload(ctx context.Context) bool {
	since := s.journal.State().OutdatedSince
	if since.IsZero() || s.step != "" {
		return false
	}
	if time.Since(since) > events.ReloadTimeout && !s.hasReloaded {
		s.hasReloaded = true
		s.journal.ExpectReload()
		return s.tab.Send(ctx, proto.PageReload{}) == nil
	}
	return time.Since(since) <= events.ReloadTimeout
}

func (s *settler) markBusy() { s.busySince = time.Now() }

// expectActivity makes the next settle wait for the effects of a step.
func (s *settler) expectActivity(ctx context.Context) {
	s.markBusy()
	s.journal.ExpectActivity()
	for _, frame := range append(s.tab.OtherFrames(), s.tab.Top()) {
		_ = frame.Call(ctx, nil, "expectActivity") // a new document is awaited anyway
	}
}

// awaitContent gives a blank page, such as one with lazy routes, time to render.
func (s *settler) awaitContent(ctx context.Context) (filledLate bool, err error) {
	if s.journal.Allows(ruleBlank) {
		return false, nil
	}
	for idleSince, wasBlank := time.Now(), false; ; wasBlank = true {
		var page struct{ Blank, MayFill bool }
		if err := s.tab.Call(ctx, &page, "blankState"); errors.Is(err, tab.ErrNavigating) {
			page.Blank, page.MayFill = true, true
		} else if err != nil {
			return false, err
		}
		if !page.Blank && wasBlank {
			s.markBusy()
			return true, nil
		}
		if _, isWaiting := s.journal.OldestBlocking(); isWaiting || page.MayFill {
			idleSince = time.Now()
		}
		if !page.Blank || time.Since(idleSince) > maxBlank || s.journal.State().HasFailed() {
			return false, nil
		}
		s.yield()
		if err := web.Sleep(ctx, pollPause); err != nil {
			return false, err
		}
	}
}

// awaitResponses waits for the requests until the deadline. anySlow stays false for a quick series, which may be polling.
func (s *settler) awaitResponses(ctx context.Context, requests []*events.Request, deadline time.Time) (anyEnded, anySlow bool) {
	total := len(requests)
	for len(requests) > 0 && time.Now().Before(deadline) && !s.journal.State().HasFailed() {
		s.yield()
		if web.Sleep(ctx, pollPause) != nil {
			break
		}
		rest, wasSlow := s.journal.DropEnded(requests)
		requests, anySlow = rest, anySlow || wasSlow
	}
	if anySlow {
		s.markBusy()
	}
	return len(requests) < total, anySlow
}
