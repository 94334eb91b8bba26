package chrome

import (
	"context"

	"github.com/go-rod/rod/lib/proto"
)

// ListenToContext passes listener the attachment of each new page and shared or service worker of a browser context,
// and all of the browser's other events. A new target is paused until the listener sends Runtime.runIfWaitingForDebugger.
func (c *Conn) ListenToContext(ctx context.Context, id proto.BrowserBrowserContextID, listener func(Event)) (stop func(), err error) {
	c.contexts.Store(id, listener)
	c.autoAttach.Do(func() {
		c.Listen("", c.route)
		// Only the browser's own session can pause a new tab before its first request.
		filter := proto.TargetTargetFilter{{Type: "page"}, {Type: "service_worker"}, {Type: "shared_worker"}}
		err = proto.TargetSetAutoAttach{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: true, Filter: filter}.Call(c.Client(ctx, ""))
	})
	return func() { c.contexts.Delete(id) }, err
}

func (c *Conn) route(event Event) {
	if event.Method != (proto.TargetAttachedToTarget{}).ProtoEvent() {
		c.contexts.Range(func(_, listener any) bool {
			listener.(func(Event))(event)
			return true
		})
	}
	On(event, func(e proto.TargetAttachedToTarget) {
		if e.TargetInfo == nil {
			return
		}
		if listener, ok := c.contexts.Load(e.TargetInfo.BrowserContextID); ok {
			listener.(func(Event))(event)
		} else {
			c.Release("", e.SessionID) // a remote browser has other users
		}
	})
}

// Release lets a paused target run, and detaches from it. parent is the session that reported it.
func (c *Conn) Release(parent, session proto.TargetSessionID) {
	go func() {
		_ = c.Send(c.Alive, session, proto.RuntimeRunIfWaitingForDebugger{})
		c.Post(parent, proto.TargetDetachFromTarget{SessionID: session})
	}()
}
