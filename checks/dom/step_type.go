package dom

import "context"

func runType(ctx context.Context, v *visit, a action) error {
	ready, err := v.prepare(ctx, "type", a.target, "")
	if err != nil {
		return err
	}
	return ready.frame.Type(ctx, a.value)
}
