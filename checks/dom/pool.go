package dom

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/verify/verify/checks"
)

// seats limit the pages that are open at once. Loading a page takes processor
// time, so few load together. A page that only waits yields to the next one, and
// thus holds up nothing.
type seats struct {
	open, working chan struct{}
}

const (
	defaultTabs = 12
	maxWorking  = 6
)

func newSeats(tabs int) seats {
	if tabs == 0 {
		tabs = defaultTabs
	}
	working := min(runtime.GOMAXPROCS(0)+1, maxWorking)
	return seats{open: make(chan struct{}, tabs), working: make(chan struct{}, working)}
}

type seat struct {
	// yield lets the next page load, and leave also lets it have this one's tab.
	yield, leave func()
}

func (s seats) take(ctx context.Context) (seat, error) {
	select {
	case s.open <- struct{}{}:
	case <-ctx.Done():
		return seat{}, ctx.Err()
	}
	select {
	case s.working <- struct{}{}:
	case <-ctx.Done():
		<-s.open
		return seat{}, ctx.Err()
	}
	yield := sync.OnceFunc(func() { <-s.working })
	return seat{yield: yield, leave: func() { yield(); <-s.open }}, nil
}

const (
	// A tab that takes longer to clear is hung, and a new one takes its place.
	clearTimeout = 2 * time.Second
	tabTimeout   = 30 * time.Second
)

// takeTab gives a tab with no state but the session.
func (b *Browser) takeTab(ctx context.Context, s Settings, session checks.Session) (*tab, error) {
	size, err := parseViewport(s.Viewport)
	if err != nil {
		return nil, err
	}
	browser, err := b.currentStart().wait(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, tabTimeout)
	defer cancel()
	t := b.clearedTab(ctx)
	if t == nil {
		t, err = openTab(ctx, browser.connection)
	}
	if err == nil {
		if err = errors.Join(t.resize(ctx, size), t.signIn(ctx, session)); err != nil {
			b.putTab(t, false)
		}
	}
	switch {
	case err == nil:
		return t, nil
	case browser.isLost():
		return nil, errBrowserGone
	case errors.Is(err, context.DeadlineExceeded):
		browser.close() // so that the next page gets another
		return nil, fmt.Errorf("the browser opened no tab within %.0fs; run again, and if it recurs check the machine's load", tabTimeout.Seconds())
	default:
		return nil, fmt.Errorf("the browser cannot open a tab: %w", err)
	}
}

// clearedTab gives a used tab, if there is one that can be cleared.
func (b *Browser) clearedTab(ctx context.Context) *tab {
	b.mu.Lock()
	last := len(b.idle) - 1
	if last < 0 {
		b.mu.Unlock()
		return nil
	}
	t := b.idle[last]
	b.idle = b.idle[:last]
	b.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, clearTimeout)
	defer cancel()
	if t.clear(ctx) != nil {
		b.putTab(t, false)
		return nil
	}
	return t
}

// putTab keeps a sound tab for the next page, and drops any other.
func (b *Browser) putTab(t *tab, sound bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if sound {
		b.idle = append(b.idle, t)
	} else if b.open.Err() == nil {
		b.background.Go(func() { t.drop(b.open) })
	}
}
