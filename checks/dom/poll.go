package dom

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/web"
)

// miss is a failed attempt at an assertion or a step. The zero value means success.
type miss struct {
	Miss  string // what the page has instead
	Final bool   // retrying cannot help
}

// setMisses replaces the misses of the previous attempt.
func (o *outcome) setMisses(misses ...miss) {
	o.misses = nil
	for _, m := range misses {
		if m.Miss != "" {
			o.misses = append(o.misses, checks.Failure{Message: m.Miss})
		}
	}
}

// failedPagePoll is how long polling continues on a page that has already failed.
const failedPagePoll = 500 * time.Millisecond

// poll repeats an attempt until it has no miss, time runs out or retrying cannot help. The last misses stay in the outcome.
func (v *visit) poll(ctx context.Context, attempt func() ([]miss, error)) error {
	began := time.Now()
	for pause := pollPause; ; pause = min(pause+pause/4, 4*pollPause) {
		misses, err := attempt()
		if err != nil && !errors.Is(err, tab.ErrNavigating) {
			return err
		}
		if err == nil {
			if v.setMisses(misses...); len(v.misses) == 0 {
				return nil
			}
			if v.shouldGiveUp(ctx, misses, time.Since(began)) {
				return errStopped
			}
		}
		v.yield()
		if err := web.Sleep(ctx, pause); err != nil {
			return err
		}
		v.settler.markBusy()
		if err := v.checkDocument(ctx); err != nil {
			return err
		}
	}
}

// retryNavigation repeats a call to the page for as long as navigations interrupt it.
func retryNavigation(ctx context.Context, call func() error) error {
	for {
		if err := call(); !errors.Is(err, tab.ErrNavigating) {
			return err
		}
		if err := web.Sleep(ctx, pollPause); err != nil {
			return err
		}
	}
}

func (v *visit) shouldGiveUp(ctx context.Context, misses []miss, waited time.Duration) bool {
	if slices.ContainsFunc(misses, func(m miss) bool { return m.Final }) {
		return true
	}
	if waited < failedPagePoll {
		return false
	}
	_, isWaiting := v.journal.OldestBlocking()
	return !isWaiting && v.journal.State().HasFailed() || v.isFailingOverlay(v.readOverlay(ctx))
}
