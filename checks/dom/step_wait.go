package dom

import (
	"context"
	"time"

	"github.com/verify/verify/internal/web"
)

func runWait(ctx context.Context, v *visit, a action) error {
	if pause, err := time.ParseDuration(a.target); err == nil {
		v.yield()
		return web.Sleep(ctx, pause)
	}
	return v.poll(ctx, func() ([]miss, error) { return v.stepMisses(v.assert(ctx, []Assertion{{Selector: a.target}})) })
}
