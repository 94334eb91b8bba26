// Package dom checks pages in a real Chromium.
//
// A Browser hands each check a tab. A visit then opens the page, waits until it
// is quiet, takes the steps and polls the assertions, while a journal notes what
// goes wrong. Whatever needs the DOM is done by the scripts in js.
package dom

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

// maxStarts bounds how often a browser that keeps dying is replaced.
const maxStarts = 3

// Browser is the one browser of a run. It is safe for concurrent use.
type Browser struct {
	settings BrowserSettings
	overPipe bool
	seats    seats
	// open ends with Close, and background is the work that Close waits for.
	open       context.Context
	close      context.CancelFunc
	background sync.WaitGroup

	mu     sync.Mutex
	starts []*start
	idle   []*tab
}

// start is one attempt to get a browser. Its fields are set when done is closed.
type start struct {
	done     chan struct{}
	chromium *chromium
	err      error
}

// NewBrowser returns a browser that starts on first use.
func NewBrowser(settings BrowserSettings) *Browser {
	b := &Browser{settings: settings, overPipe: hasPipe, seats: newSeats(settings.Tabs)}
	b.open, b.close = context.WithCancel(context.Background())
	return b
}

// Warm starts the browser in the background.
func (b *Browser) Warm() {
	b.currentStart()
}

// Close ends the browser and removes its profile. One that runs elsewhere lives on.
func (b *Browser) Close() {
	b.mu.Lock()
	b.close()
	starts := b.starts
	b.starts = nil
	b.mu.Unlock()
	b.background.Wait()
	for _, s := range starts {
		if s.chromium != nil {
			s.chromium.stop()
		}
	}
}

// epilogue reads more from a page once it has its result.
type epilogue func(context.Context, *visit, *checks.Result) error

func (b *Browser) check(ctx context.Context, s Settings, path string, target checks.Target, then epilogue) checks.Result {
	address, err := web.Address(target.BaseURL, path)
	if err != nil {
		return unable(err)
	}
	seat, err := b.seats.take(ctx)
	if err != nil {
		return unable(err)
	}
	defer seat.leave()
	var result checks.Result
	// A cold dev server may reload the page in mid-step, for the sake of another page.
	for range 2 {
		t, err := b.takeTab(ctx, s, target.Session)
		if err != nil {
			return unable(err)
		}
		v := newVisit(t, s, address, target, seat.yield)
		result = v.run(ctx, then)
		result.Duration = time.Since(v.began)
		b.putTab(t, v.leftTabSound() && ctx.Err() == nil)
		if result.Status != checks.Fail || !v.journal.state().disturbed {
			break
		}
	}
	return result
}

func unable(err error) checks.Result {
	return checks.Result{Status: checks.Verdict(checks.Evidence{Unable: true}), Failures: []checks.Failure{{Message: err.Error()}}}
}

// currentStart begins a start when there is none, or when its browser has died.
func (b *Browser) currentStart() *start {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := len(b.starts); n > 0 && (n == maxStarts || !b.starts[n-1].hasDied()) {
		return b.starts[n-1]
	}
	s := &start{done: make(chan struct{})}
	if b.open.Err() != nil {
		s.err = errors.New("the browser is closed")
		close(s.done)
		return s
	}
	b.starts = append(b.starts, s)
	b.background.Go(sweepProfiles)
	b.background.Go(func() {
		defer close(s.done)
		s.chromium, s.err = startChromium(b.open, b.settings, b.overPipe)
	})
	return s
}

func (s *start) hasDied() bool {
	select {
	case <-s.done:
		return s.chromium != nil && s.chromium.isLost()
	default:
		return false
	}
}

func (s *start) wait(ctx context.Context) (*chromium, error) {
	select {
	case <-s.done:
		return s.chromium, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
