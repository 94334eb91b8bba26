package web

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/verify/verify/checks"
)

// What is spent on finding causes in one server's log, so that thousands of failures take no longer than hundreds.
const (
	// maxAlone is how long the server is kept for single requests in all.
	maxAlone = 10 * time.Second
	// maxFruitless is how many failures are repeated that show no new cause.
	maxFruitless = 100
	// The wait for the log halves after this many waits in which it named no cause.
	silencesPerHalving = 16
)

// effort counts what has been spent on one server's log.
type effort struct {
	alone, fruitless, silences atomic.Int64
	// causes holds those that repeating has shown.
	causes sync.Map
}

// effortOn finds the count in the Traffic that a server's log embeds.
func effortOn(log checks.ServerLog) *effort {
	if traffic, ok := log.(interface{ spent() *effort }); ok {
		return traffic.spent()
	}
	return new(effort)
}

func (t *Traffic) spent() *effort {
	return &t.effort
}

func (e *effort) isSpent() bool {
	return time.Duration(e.alone.Load()) >= maxAlone || e.fruitless.Load() >= maxFruitless
}

// patience is how long to wait for the log to name a cause.
func (e *effort) patience() time.Duration {
	return max(logPatience>>(e.silences.Load()/silencesPerHalving), time.Millisecond)
}

// repeated counts a failure that was sent again. Causes are told apart by their
// place, since a message may hold the path or an id.
func (e *effort) repeated(cause checks.Failure) {
	if _, known := e.causes.LoadOrStore(cause.Place(), true); known {
		e.fruitless.Add(1)
	}
}
