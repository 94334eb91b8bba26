package route

import (
	"context"
	"net/http"
	"sync"

	"github.com/verify/verify/internal/web"
)

// client is the pool of connections that all routes share. While routes wait out a
// rate limit it starts no others, which would use up the allowance before them.
type client struct {
	*http.Client

	mu      sync.Mutex
	limited int
	// lifted is closed when no route is limited any more.
	lifted chan struct{}
}

func newClient() *client {
	return &client{Client: web.NewClient()}
}

// holdBack keeps new routes from starting until release is called.
func (c *client) holdBack() (release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.limited++; c.limited == 1 {
		c.lifted = make(chan struct{})
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.limited--; c.limited == 0 {
			close(c.lifted)
		}
	}
}

// begin starts the route's time-out, once the route is not held back.
func (v visit) begin(ctx context.Context) (context.Context, context.CancelFunc) {
	v.client.mu.Lock()
	lifted := v.client.lifted
	v.client.mu.Unlock()
	if lifted != nil {
		select {
		case <-lifted:
		case <-ctx.Done():
		}
	}
	return context.WithTimeout(ctx, v.timeout)
}
