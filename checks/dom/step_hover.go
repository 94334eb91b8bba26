package dom

import "context"

func runHover(ctx context.Context, v *visit, a action) error {
	ready, err := v.prepare(ctx, "hover", a.target, "")
	if err != nil || ready.Point == nil {
		return err
	}
	return ready.frame.Hover(ctx, *ready.Point)
}
