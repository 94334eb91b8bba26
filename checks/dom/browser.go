// Package dom checks pages in a real Chromium.
//
// A Browser gives each check a tab. A visit opens the page, waits until it is
// quiet, runs the steps and polls the assertions, while a journal records what
// goes wrong. The packages in internal/browser drive Chromium.
package dom

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

// maxStarts limits how often a browser that keeps dying is replaced.
const maxStarts = 3

// Browser is the one browser of a run. It is safe for concurrent use.
type Browser struct {
	options chrome.Options
	slots   slots
	// Close cancels ctx, and waits for background.
	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup

	mu     sync.Mutex
	starts []*start
	idle   []*tab.Tab
}

// start is one attempt to start Chromium. Its fields are set once done is closed.
type start struct {
	done    chan struct{}
	browser *chrome.Browser
	err     error
}

// NewBrowser returns a browser that starts on first use.
func NewBrowser(s BrowserSettings) *Browser {
	options := chrome.Options{URL: s.URL, Path: s.Path, NoSandbox: s.Sandbox != nil && !*s.Sandbox, Args: s.Args}
	ctx, cancel := context.WithCancel(context.Background())
	return &Browser{options: options, slots: newSlots(s.Tabs), ctx: ctx, cancel: cancel}
}

// Warm starts the browser in the background.
func (b *Browser) Warm() {
	b.currentStart()
	go tab.Warm()
}

// Close ends the browser and removes its profile. A remote browser keeps running.
func (b *Browser) Close() {
	b.mu.Lock()
	b.cancel()
	starts := b.starts
	b.starts = nil
	b.mu.Unlock()
	b.background.Wait()
	for _, s := range starts {
		if s.browser != nil {
			s.browser.Stop()
		}
	}
}

// Visit opens a page, runs the steps and checks the assertions. It masks the page's secrets in all that it quotes.
func (b *Browser) Visit(ctx context.Context, s Settings, path string, target checks.Target, wants Wants) (page Page) {
	defer func() {
		page.Result, page.Outline = redact.Result(page.Result, page.Secrets), redact.Lines(page.Outline, page.Secrets)
	}()
	address, err := web.Address(target.BaseURL, path)
	if err != nil {
		return Page{Result: checks.ErrorResult(err.Error())}
	}
	yield, release, err := b.slots.acquire(ctx)
	if err != nil {
		return Page{Result: checks.ErrorResult(err.Error())}
	}
	defer release()
	// Try twice, because a cold dev server may reload all its pages in the middle of the steps.
	for range 2 {
		v, err := b.newVisit(ctx, s, address, target, yield)
		if err != nil {
			page.Result = checks.ErrorResult(err.Error())
			break
		}
		v.run(ctx, wants, &page)
		page.Result.Duration = time.Since(v.began)
		b.putTab(v.tab, v.isTabReusable() && ctx.Err() == nil)
		if page.Result.Status != checks.Fail || !v.journal.State().ReloadedAfterStep {
			break
		}
	}
	return page
}

// currentStart returns the latest start. It makes a new one if there is none, or if that browser has died.
func (b *Browser) currentStart() *start {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n := len(b.starts); n > 0 && (n == maxStarts || !b.starts[n-1].hasDied()) {
		return b.starts[n-1]
	}
	s := &start{done: make(chan struct{})}
	if b.ctx.Err() != nil {
		s.err = errors.New("the browser is closed")
		close(s.done)
		return s
	}
	b.starts = append(b.starts, s)
	b.background.Go(chrome.SweepProfiles)
	b.background.Go(func() {
		defer close(s.done)
		s.browser, s.err = chrome.Start(b.ctx, b.options)
	})
	return s
}

func (s *start) hasDied() bool {
	select {
	case <-s.done:
		return s.browser != nil && s.browser.IsLost()
	default:
		return false
	}
}

func (s *start) wait(ctx context.Context) (*chrome.Browser, error) {
	select {
	case <-s.done:
		return s.browser, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
