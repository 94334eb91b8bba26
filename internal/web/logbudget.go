package web

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/verify/verify/checks"
)

// Limits on the search for causes in one server's log, so that thousands of failures take no longer than hundreds.
const (
	// maxExclusiveTime is the total time for which retries may have the server to themselves.
	maxExclusiveTime = 10 * time.Second
	// maxDuplicates limits the retries that find a cause which an earlier retry has found.
	maxDuplicates = 100
	// The wait for the log is halved each time that this many waits have found no cause.
	missesPerHalving = 16
)

// logBudget tracks the use of those limits for one server.
type logBudget struct {
	exclusiveTime, duplicates, misses atomic.Int64
	// places holds the file:line of each cause that a retry has found.
	places sync.Map
}

// budgetOf returns the budget of the Traffic that log embeds, or else a new one.
func budgetOf(log checks.ServerLog) *logBudget {
	if traffic, ok := log.(interface{ getBudget() *logBudget }); ok {
		return traffic.getBudget()
	}
	return new(logBudget)
}

func (t *Traffic) getBudget() *logBudget {
	return &t.budget
}

func (b *logBudget) isSpent() bool {
	return time.Duration(b.exclusiveTime.Load()) >= maxExclusiveTime || b.duplicates.Load() >= maxDuplicates
}

// timeout is how long to wait for a cause to appear in the log.
func (b *logBudget) timeout() time.Duration {
	return max(logTimeout>>(b.misses.Load()/missesPerHalving), time.Millisecond)
}

// recordRetry counts a retried failure. It compares causes by place, because a message may contain a
// path or an id.
func (b *logBudget) recordRetry(cause checks.Failure) {
	if _, known := b.places.LoadOrStore(cause.Place(), true); known {
		b.duplicates.Add(1)
	}
}
