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
	_, err := v.pollStep(ctx, "prepare", "show", a.target)
	return err
}
