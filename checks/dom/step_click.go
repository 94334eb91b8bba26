package dom

import "context"

func runClick(ctx context.Context, v *visit, a action) error {
	_, err := v.click(ctx, "click", a.target, 1)
	return err
}

func runDoubleClick(ctx context.Context, v *visit, a action) error {
	_, err := v.click(ctx, "click", a.target, 2)
	return err
}

// click clicks an element if prepare gives a point for that, and again if the page shifted under the mouse.
func (v *visit) click(ctx context.Context, purpose, selector string, clicks int) (readiness, error) {
	for {
		ready, err := v.prepare(ctx, purpose, selector, "")
		if err != nil || ready.Point == nil {
			return ready, err
		}
		if err := ready.frame.Click(ctx, *ready.Point, clicks); err != nil || !ready.frame.ClickMissed(ctx) {
			return ready, err
		}
	}
}
