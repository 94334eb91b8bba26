package dom

import "context"

// runCheck checks or unchecks a box, and waits until the click has had that effect.
func runCheck(ctx context.Context, v *visit, a action) error {
	clicked, err := click(ctx, v, a.key, a.target)
	if clicked {
		_, err = v.pollStep(ctx, "confirmToggle", a.Check != "", a.target)
	}
	return err
}
