package dom

import (
	"context"
	"errors"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
)

// Libraries begin a drag after a few pixels, and find the target on later moves.
const (
	dragThreshold                   = 12
	startMoves, travelMoves, dwells = 3, 8, 4
)

func validateDrag(a action) error {
	if a.To == "" {
		return errors.New(`to: missing; write where to drop it, as in { drag = "#card", to = "#done" }`)
	}
	return nil
}

func runDrag(ctx context.Context, v *visit, a action) error {
	source, err := v.prepare(ctx, "drag", a.target, "")
	if err != nil {
		return err
	}
	v.holdsMouse = true
	drag, err := source.frame.Grab(ctx, *source.Point)
	if err == nil {
		err = drag.MoveTo(ctx, source.Point.Add(proto.Point{X: dragThreshold}), startMoves)
	}
	if err != nil {
		return err
	}
	// The target may appear only now.
	target, err := v.prepare(ctx, "drop", a.To, "")
	if err == nil {
		err = drag.MoveTo(ctx, *target.Point, travelMoves)
	}
	if err != nil {
		return err
	}
	refusal, err := drop(ctx, drag, target.frame, *target.Point)
	if v.holdsMouse = err != nil; refusal != "" {
		return v.failStep(a.To + " takes no drop: " + refusal)
	}
	return err
}

// drop rests on the target, and lets go. refusal says why the target does not take an HTML drag and drop.
func drop(ctx context.Context, drag *tab.Drag, target tab.Frame, at proto.Point) (refusal string, err error) {
	if err = drag.MoveTo(ctx, at.Add(proto.Point{X: 1}), dwells); err == nil {
		err = target.Call(ctx, &refusal, "whyNoDrop")
	}
	if err != nil {
		return "", err
	}
	if !drag.IsNative() {
		refusal = ""
	}
	return refusal, drag.End(ctx, refusal == "")
}
