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
		return v.tab.Top().Press(ctx, a.target)
	}
	ready, err := v.prepare(ctx, "focus", a.target, "")
	if err != nil {
		return err
	}
	return ready.frame.Press(ctx, a.value)
}
