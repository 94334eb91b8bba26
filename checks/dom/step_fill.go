package dom

import "context"

func runFill(ctx context.Context, v *visit, a action) error {
	if ready, err := v.pollStep(ctx, "prepare", "fill", a.target, a.value); err != nil || !ready.NeedsTyping {
		return err
	}
	if a.value == "" {
		return v.tab.Press(ctx, "Delete")
	}
	return v.tab.InsertText(ctx, a.value)
}
