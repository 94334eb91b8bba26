package web

import (
	"context"
	"time"

	"github.com/verify/verify/checks"
)

// Timeout is the time that a visit gets: the check's own, or else the kind's
// default, with more on a server that compiles the page first.
func Timeout(own, usual time.Duration, target checks.Target) time.Duration {
	switch {
	case own > 0:
		return own
	case target.Compiles:
		return 4 * usual
	default:
		return usual
	}
}

// Pause sleeps, unless ctx ends first.
func Pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
