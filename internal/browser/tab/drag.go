package tab

import (
	"context"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/web"
)

// Drag is a drag in progress. It sends mouse events until the page starts HTML drag and drop, and then that API's events.
type Drag struct {
	from Frame
	at   proto.Point
	data *proto.InputDragData // set for HTML drag and drop
}

// Grab presses the button at a point of the frame's window, and holds it while the page waits for a long press.
func (f Frame) Grab(ctx context.Context, at proto.Point) (*Drag, error) {
	f.tab.locked(func() { f.tab.dragged = nil })
	if err := f.Hover(ctx, at); err != nil {
		return nil, err
	}
	if err := f.sendInput(ctx, proto.InputSetInterceptDrags{Enabled: true}, leftButton(proto.InputDispatchMouseEventTypeMousePressed, at, 1)); err != nil {
		return nil, err
	}
	return &Drag{from: f, at: at}, f.Call(ctx, nil, "awaitLongPress")
}

// DragFiles brings files from the desktop to a point of the frame's window.
func (f Frame) DragFiles(ctx context.Context, paths []string, at proto.Point) (*Drag, error) {
	const dragOperationCopy = 1
	d := &Drag{f, at, &proto.InputDragData{Items: []*proto.InputDragDataItem{}, Files: paths, DragOperationsMask: dragOperationCopy}}
	return d, d.send(ctx, proto.InputDispatchDragEventTypeDragEnter)
}

// IsNative reports whether the drag uses HTML drag and drop.
func (d *Drag) IsNative() bool { return d.data != nil }

// MoveTo moves in a line, in so many steps, and lets the page draw after each.
func (d *Drag) MoveTo(ctx context.Context, to proto.Point, steps int) error {
	for ; steps > 0; steps-- {
		d.at = d.at.Add(to.Minus(d.at).Scale(1 / float64(steps)))
		var err error
		if d.IsNative() {
			err = d.send(ctx, proto.InputDispatchDragEventTypeDragOver)
		} else {
			err = d.from.sendInput(ctx, leftButton(proto.InputDispatchMouseEventTypeMouseMoved, d.at, 0))
		}
		hasStarted := false
		if err == nil {
			err = d.from.Call(ctx, &hasStarted, "nativeDragStarted")
		}
		if err == nil && hasStarted && !d.IsNative() {
			err = d.takeOver(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeOver waits for the data of the drag that the page has started. The browser drops a drag whose source vanishes at once.
func (d *Drag) takeOver(ctx context.Context) error {
	const maxWait = 2 * time.Second
	for began := time.Now(); time.Since(began) < maxWait; {
		if d.from.tab.locked(func() { d.data = d.from.tab.dragged }); d.IsNative() {
			return d.send(ctx, proto.InputDispatchDragEventTypeDragEnter)
		}
		if err := web.Sleep(ctx, 5*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

// End drops what is dragged or, for HTML drag and drop, may cancel instead.
func (d *Drag) End(ctx context.Context, drops bool) error {
	defer d.from.tab.Conn.Post(d.from.target.window.session, proto.InputSetInterceptDrags{})
	switch {
	case !d.IsNative():
		return d.from.sendInput(ctx, leftButton(proto.InputDispatchMouseEventTypeMouseReleased, d.at, 1))
	case drops:
		return d.send(ctx, proto.InputDispatchDragEventTypeDrop)
	default:
		return d.send(ctx, proto.InputDispatchDragEventTypeDragCancel)
	}
}

func (d *Drag) send(ctx context.Context, action proto.InputDispatchDragEventType) error {
	return d.from.sendInput(ctx, proto.InputDispatchDragEvent{Type: action, X: d.at.X, Y: d.at.Y, Data: d.data})
}
