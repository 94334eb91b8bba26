package web

import (
	"context"
	"sync"
	"time"
)

// Traffic lets one request have a server to itself. Ordinary visits go first,
// so that a slow one never holds up the others.
type Traffic struct {
	// room is full while there are visits, or one that is alone.
	room chan struct{}

	mu     sync.Mutex
	visits int

	effort effort
}

// NewTraffic returns that of a server without visits.
func NewTraffic() *Traffic {
	return &Traffic{room: make(chan struct{}, 1)}
}

// Visit counts a request as under way until end is called.
func (t *Traffic) Visit() (end func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.visits++; t.visits == 1 {
		t.room <- struct{}{}
	}
	return t.leave
}

func (t *Traffic) leave() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.visits--; t.visits == 0 {
		<-t.room
	}
}

// Alone calls do when no visit is under way, unless ctx ends first or the server's share of effort is spent.
func (t *Traffic) Alone(ctx context.Context, do func(context.Context)) {
	select {
	case t.room <- struct{}{}:
		defer func() { <-t.room }()
	case <-ctx.Done():
		return
	}
	if t.effort.isSpent() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, maxAlone-time.Duration(t.effort.alone.Load()))
	defer cancel()
	started := time.Now()
	do(ctx)
	t.effort.alone.Add(int64(time.Since(started)))
}
