package web

import (
	"context"
	"time"

	"github.com/verify/verify/checks"
)

// Timeout returns the configured timeout, or else the fallback, which is longer if the server compiles on demand.
func Timeout(configured, fallback time.Duration, target checks.Target) time.Duration {
	switch {
	case configured > 0:
		return configured
	case target.Compiles:
		return 4 * fallback
	default:
		return fallback
	}
}

// Sleep sleeps, unless ctx ends first.
func Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
