package web

import (
	"cmp"
	"context"
	"time"

	"github.com/verify/verify/checks"
)

// Timeout returns the configured timeout, or else the fallback, which is longer if the server compiles on demand.
func Timeout(configured, fallback time.Duration, target checks.Target) time.Duration {
	if target.Compiles {
		fallback *= 4
	}
	return cmp.Or(configured, fallback)
}

// Sleep sleeps until d has passed or ctx has ended, and returns ctx.Err().
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
