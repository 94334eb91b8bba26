package dom

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/verify/verify/checks"
)

// miss says what a page has in place of what is wanted. It is empty when all is well.
type miss struct {
	Miss string
	// Final is set when waiting cannot help.
	Final bool
}

// record replaces the misses of the last attempt.
func (v *visit) record(misses []miss) {
	v.misses = nil
	for _, m := range misses {
		if m.Miss != "" {
			v.misses = append(v.misses, checks.Failure{Message: m.Miss})
		}
	}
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
	if slices.ContainsFunc(misses, func(m miss) bool { return m.Final }) {
		return true
	}
	if waited < afterFailure {
		return false
	}
	_, waits := v.journal.oldestOpen()
	return !waits && v.journal.state().hasFailed() || v.counts(v.readOverlay(ctx))
}
