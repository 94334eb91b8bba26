package dom

import "context"

func runSelect(ctx context.Context, v *visit, a action) error {
	_, err := v.prepare(ctx, "select", a.target, a.value)
	return err
}
