package dom

import "context"

func runSelect(ctx context.Context, v *visit, a action) error {
	_, err := v.pollStep(ctx, "prepare", "select", a.target, a.value)
	return err
}
