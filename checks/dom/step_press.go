package dom

import (
	"cmp"
	"context"
	"fmt"

	"github.com/verify/verify/internal/browser/tab"
)

func validatePress(a action) error {
	if _, err := tab.ParseChord(cmp.Or(a.value, a.target)); err != nil {
		return fmt.Errorf("press: %w", err)
	}
	return nil
}

func runPress(ctx context.Context, v *visit, a action) error {
	if a.With == nil {
		return v.tab.Press(ctx, a.target)
	}
	if _, err := v.pollStep(ctx, "prepare", "focus", a.target); err != nil {
		return err
	}
	return v.tab.Press(ctx, a.value)
}
