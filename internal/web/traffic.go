package web

import (
	"context"
	"sync"
	"time"
)

// Traffic lets a retried request have a server to itself. Unlike with sync.RWMutex, a waiting retry
// does not block new requests, so one slow request never delays the others.
type Traffic struct {
	// busy is a semaphore, held either by all current requests together or by one call of RunExclusive.
	busy chan struct{}

	mu       sync.Mutex
	requests int

	budget logBudget
}

// NewTraffic returns a Traffic with no request in flight.
func NewTraffic() *Traffic {
	return &Traffic{busy: make(chan struct{}, 1)}
}

// BeginRequest counts a request as in flight until end is called.
func (t *Traffic) BeginRequest() (end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.requests++; t.requests == 1 {
		t.busy <- struct{}{}
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.requests--; t.requests == 0 {
			<-t.busy
		}
	}
}

// RunExclusive calls do once no request is in flight. It gives up if ctx ends first or the budget is spent.
func (t *Traffic) RunExclusive(ctx context.Context, do func(context.Context)) {
	select {
	case t.busy <- struct{}{}:
		defer func() { <-t.busy }()
	case <-ctx.Done():
		return
	}
	if t.budget.isSpent() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, maxExclusiveTime-time.Duration(t.budget.exclusiveTime.Load()))
	defer cancel()
	started := time.Now()
	do(ctx)
	t.budget.exclusiveTime.Add(int64(time.Since(started)))
}
