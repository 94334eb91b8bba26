package dom

import (
	"context"
	"time"
)

func runWait(ctx context.Context, v *visit, a action) error {
	if pause, err := time.ParseDuration(a.target); err == nil {
		v.yield()
		return sleep(ctx, pause)
	}
	_, err := v.pollStep(ctx, "prepare", "show", a.target)
	return err
}
