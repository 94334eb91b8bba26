package dom

import "context"

func runFill(ctx context.Context, v *visit, a action) error {
	ready, err := v.prepare(ctx, "fill", a.target, a.value)
	if err != nil || !ready.NeedsTyping {
		return err
	}
	if a.value == "" {
		return ready.frame.Press(ctx, "Delete")
	}
	return ready.frame.InsertText(ctx, a.value)
}
