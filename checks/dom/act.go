package dom

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

// take does one step, and waits for what it sets off.
func (v *visit) take(ctx context.Context, step Step) error {
	v.tab.mayBePrivate = true
	v.journal.change(func() { v.journal.stepping, v.journal.documents = true, 0 })
	if step.Goto != "" {
		return v.goTo(ctx, step.Goto)
	}
	if err := v.act(ctx, step); err != nil {
		return err
	}
	v.stir(ctx)
	return v.checkpoint(ctx)
}

func (v *visit) goTo(ctx context.Context, path string) error {
	home := url.URL{Scheme: v.address.Scheme, Host: v.address.Host}
	address, err := web.Address(cmp.Or(v.target.BaseURL, home.String()), path)
	if err != nil {
		return v.stop("", checks.Failure{Message: v.step + ": " + err.Error()})
	}
	return v.navigate(ctx, address)
}

// readiness is what js/steps.js leaves for real input to do.
type readiness struct {
	miss
	Point *proto.Point
	Type  bool
}

func (v *visit) act(ctx context.Context, step Step) error {
	if pause, err := time.ParseDuration(step.Wait); err == nil {
		v.yield()
		return sleep(ctx, pause)
	}
	if step.Press != "" && step.With == nil {
		return v.tab.press(ctx, step.Press)
	}
	ready, err := v.prepare(ctx, step)
	switch {
	case err != nil:
		return err
	case step.Press != "":
		return v.tab.press(ctx, step.value())
	case ready.Type && step.value() == "":
		return v.tab.press(ctx, "Delete")
	case ready.Type:
		return v.tab.enter(ctx, step.value())
	case ready.Point == nil:
		return nil
	case step.Hover != "":
		return v.tab.input(ctx, mouse(proto.InputDispatchMouseEventTypeMouseMoved, *ready.Point))
	default:
		return v.click(ctx, step, *ready.Point)
	}
}

// click takes the step again if the page has shifted under the mouse.
func (v *visit) click(ctx context.Context, step Step, at proto.Point) error {
	err := v.tab.input(ctx,
		mouse(proto.InputDispatchMouseEventTypeMouseMoved, at),
		mouse(proto.InputDispatchMouseEventTypeMousePressed, at),
		mouse(proto.InputDispatchMouseEventTypeMouseReleased, at),
	)
	if err != nil {
		return err
	}
	// A call that fails has met the next page, or a trouble that the next call meets too.
	if strayed := false; v.tab.call(ctx, &strayed, "clickStrayed") == nil && strayed {
		return v.act(ctx, step)
	}
	if step.Click != "" {
		return nil
	}
	return v.confirmToggle(ctx, step)
}

// prepare waits until a visitor could take the step.
func (v *visit) prepare(ctx context.Context, step Step) (ready readiness, err error) {
	err = v.poll(ctx, func() ([]miss, error) {
		ready = readiness{}
		err := v.tab.call(ctx, &ready, "prepare", step.actions()[0], step.selector(), step.value())
		return v.ofStep(ready.miss), err
	})
	return ready, err
}

// confirmToggle waits until a click has had its effect on a checkbox. The click
// may also have taken the checkbox away.
func (v *visit) confirmToggle(ctx context.Context, step Step) error {
	return v.poll(ctx, func() ([]miss, error) {
		var m miss
		err := v.tab.call(ctx, &m, "confirmToggle", step.Check != "", step.selector())
		return v.ofStep(m), err
	})
}

func (v *visit) ofStep(m miss) []miss {
	if m.Miss != "" {
		m.Miss = v.step + ": " + m.Miss
	}
	return []miss{m}
}

func mouse(action proto.InputDispatchMouseEventType, at proto.Point) proto.Request {
	event := proto.InputDispatchMouseEvent{Type: action, X: at.X, Y: at.Y}
	if action != proto.InputDispatchMouseEventTypeMouseMoved {
		event.Button, event.ClickCount = proto.InputMouseButtonLeft, 1
	}
	return event
}

// input sends events in their order. The first may already have led to another
// page, which refuses the rest.
func (t *tab) input(ctx context.Context, events ...proto.Request) error {
	for _, event := range events {
		if err := t.send(ctx, event); err != nil && !isRefusal(err) {
			return err
		}
	}
	return nil
}
