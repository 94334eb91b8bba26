package dom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/tab"
)

const (
	defaultTabs = 12
	maxLoading  = 6
	// A tab that takes longer to clear is hung, and is replaced.
	clearTimeout = 2 * time.Second
	tabTimeout   = 30 * time.Second
)

// slots limit how many pages are open, and how many are loading. The second limit is lower, because loading takes CPU time.
type slots struct {
	open, loading *semaphore.Weighted
}

func newSlots(tabs int) slots {
	return slots{semaphore.NewWeighted(int64(cmp.Or(tabs, defaultTabs))), semaphore.NewWeighted(int64(min(runtime.GOMAXPROCS(0)+1, maxLoading)))}
}

// acquire takes a slot of each kind. A page that only waits calls yield to free the loading slot. release frees both.
func (s slots) acquire(ctx context.Context) (yield, release func(), err error) {
	if err := s.open.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	if err := s.loading.Acquire(ctx, 1); err != nil {
		s.open.Release(1)
		return nil, nil, err
	}
	yield = sync.OnceFunc(func() { s.loading.Release(1) })
	return yield, func() { yield(); s.open.Release(1) }, nil
}

// takeTab returns a tab with no state but the session and the options.
func (b *Browser) takeTab(ctx context.Context, s Settings, session checks.Session, options tab.Options) (*tab.Tab, error) {
	size, err := s.screen()
	if err != nil {
		return nil, err
	}
	browser, err := b.currentStart().wait(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, tabTimeout)
	defer cancel()
	t := b.reuseTab(ctx, size, options)
	if t == nil {
		t, err = tab.Open(ctx, browser.Conn)
	}
	if err == nil {
		if err = errors.Join(t.Resize(ctx, size), t.SignIn(ctx, session), t.Prepare(ctx, options)); err != nil {
			b.putTab(t, false)
		}
	}
	switch {
	case err == nil:
		return t, nil
	case browser.IsLost():
		return nil, chrome.ErrGone
	case errors.Is(err, context.DeadlineExceeded):
		browser.Close() // so that the next page starts a new browser
		return nil, fmt.Errorf("the browser opened no tab within %.0fs; run again, and if it recurs check the machine's load", tabTimeout.Seconds())
	default:
		return nil, fmt.Errorf("the browser cannot open a tab: %w", err)
	}
}

// reuseTab clears and returns an idle tab, or returns nil.
func (b *Browser) reuseTab(ctx context.Context, size tab.Size, options tab.Options) *tab.Tab {
	b.mu.Lock()
	last := len(b.idle) - 1
	for last >= 0 && !b.idle[last].CanResize(size) {
		last--
	}
	if last < 0 {
		b.mu.Unlock()
		return nil
	}
	t := b.idle[last]
	b.idle = slices.Delete(b.idle, last, last+1)
	b.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, clearTimeout)
	defer cancel()
	if t.IsSpent() || !t.CanServe(options) || t.Clear(ctx) != nil {
		b.putTab(t, false)
		return nil
	}
	return t
}

// putTab keeps a reusable tab for the next page, and closes any other.
func (b *Browser) putTab(t *tab.Tab, isReusable bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if isReusable && !t.IsSpent() {
		b.idle = append(b.idle, t)
	} else if b.ctx.Err() == nil {
		b.background.Go(func() { t.Close(b.ctx) })
	}
}
