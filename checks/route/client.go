package route

import (
	"context"
	"net/http"
	"sync"
)

// client is the connection pool that all routes share. While any route waits out a rate limit, no new
// route starts, because it would use up the quota first.
type client struct {
	*http.Client

	mu      sync.Mutex
	waiting int
	// resumed is closed when no route is waiting any more.
	resumed chan struct{}
}

// blockNewRoutes keeps new routes from starting until release is called.
func (c *client) blockNewRoutes() (release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting++; c.waiting == 1 {
		c.resumed = make(chan struct{})
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.waiting--; c.waiting == 0 {
			close(c.resumed)
		}
	}
}

// startTimeout waits until new routes may start, and then starts the route's timeout.
func (v visit) startTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	v.client.mu.Lock()
	resumed := v.client.resumed
	v.client.mu.Unlock()
	if resumed != nil {
		select {
		case <-resumed:
		case <-ctx.Done():
		}
	}
	return context.WithTimeout(ctx, v.timeout)
}
