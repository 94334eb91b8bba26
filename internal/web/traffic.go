package web

import (
	"context"
	"sync"
	"time"
)

// maxAlone is how long a server is kept for single requests in all, when hundreds of routes fail.
const maxAlone = 10 * time.Second

// Traffic lets one request have a server to itself. Ordinary visits go first,
// so that a slow one never holds up the others.
type Traffic struct {
	// room is full while there are visits, or one that is alone.
	room chan struct{}
	// spent belongs to whoever has the room.
	spent time.Duration

	mu     sync.Mutex
	visits int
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

// Alone calls do when no visit is under way, unless ctx ends first or maxAlone is spent.
func (t *Traffic) Alone(ctx context.Context, do func(context.Context)) {
	select {
	case t.room <- struct{}{}:
		defer func() { <-t.room }()
	case <-ctx.Done():
		return
	}
	if t.spent >= maxAlone {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, maxAlone-t.spent)
	defer cancel()
	started := time.Now()
	do(ctx)
	t.spent += time.Since(started)
}
