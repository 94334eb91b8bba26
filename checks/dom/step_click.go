package dom

import "context"

func runClick(ctx context.Context, v *visit, a action) error {
	_, err := click(ctx, v, "click", a.target)
	return err
}

// click clicks an element if prepare asks for that, and again if the page shifted under the mouse.
func click(ctx context.Context, v *visit, purpose, selector string) (clicked bool, err error) {
	for {
		ready, err := v.pollStep(ctx, "prepare", purpose, selector)
		if err != nil || ready.Point == nil {
			return false, err
		}
		if err := v.tab.Click(ctx, *ready.Point); err != nil {
			return false, err
		}
		missed := false
		_ = v.tab.Call(ctx, &missed, "clickMissed") // fails if the click led to another page
		if !missed {
			return true, nil
		}
	}
}
