package dom

import (
	"context"
	"errors"

	"github.com/verify/verify/internal/browser/tab"
)

// runCheck checks or unchecks a box, and waits until the click has had that effect.
func runCheck(ctx context.Context, v *visit, a action) error {
	ready, err := v.click(ctx, a.key, a.target, 1)
	if err != nil || ready.Point == nil {
		return err
	}
	return v.poll(ctx, func() ([]miss, error) {
		var m miss
		err := ready.frame.Call(ctx, &m, "confirmToggle", a.Check != "", a.target)
		if errors.Is(err, tab.ErrNavigating) {
			return nil, nil // the click has led to another page
		}
		return []miss{v.stepMiss(m)}, err
	})
}
