package dom

import (
	"context"
	"errors"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
)

// Libraries begin a drag after a few pixels, and find the target on later moves.
const (
	dragThreshold = 12 // in pixels
	startMoves    = 3
	travelMoves   = 8
	restMoves     = 4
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
	effect, err := drop(ctx, drag, target.frame, *target.Point)
	switch v.holdsMouse = err != nil; {
	case effect.Refusal != "":
		return v.failStep(a.To + " takes no drop: " + effect.Refusal)
	case err == nil && !drag.IsNative() && !effect.HasChanged: // no failure, because a canvas changes unseen
		v.stepHints = append(v.stepHints, v.step+": no element changed while "+a.target+" was dragged; it may need to be dragged by a handle")
	}
	return err
}

// dragEffect is what the function of that name in js/drag.js returns.
type dragEffect struct {
	Refusal    string
	HasChanged bool
}

// drop rests on the target, and lets go.
func drop(ctx context.Context, drag *tab.Drag, target tab.Frame, at proto.Point) (effect dragEffect, err error) {
	if err = drag.MoveTo(ctx, at.Add(proto.Point{X: 1}), restMoves); err == nil {
		err = target.Call(ctx, &effect, "dragEffect")
	}
	if err != nil {
		return effect, err
	}
	if !drag.IsNative() {
		effect.Refusal = ""
	}
	return effect, drag.End(ctx, effect.Refusal == "")
}
