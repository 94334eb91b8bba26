package dom

import "context"

func runHover(ctx context.Context, v *visit, a action) error {
	ready, err := v.pollStep(ctx, "prepare", "hover", a.target)
	if err != nil || ready.Point == nil {
		return err
	}
	return v.tab.Hover(ctx, *ready.Point)
}
