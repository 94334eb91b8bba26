package dom

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/rodflag"
)

func init() {
	rodflag.Restore()
}

var errBrowserGone = errors.New("the browser ended in mid-run; run again, and if it recurs check the machine's memory")

// connection is rod's protocol client. Its Browser and Page are not used: they
// bring a launcher that downloads, and waits that outlast their deadlines.
type connection struct {
	transport
	client *cdp.Client
	// alive ends when the browser does.
	alive context.Context
	lose  context.CancelFunc
	// listeners holds a func(cdp.Event) for each tab's session.
	listeners sync.Map
}

func newConnection(t transport) *connection {
	c := &connection{transport: t}
	c.alive, c.lose = context.WithCancel(context.Background())
	c.client = cdp.New().Start(c)
	return c
}

// Read gives rod the next reply. Events go to their listener from here, so that
// a call returns only after all that happened before it is known. A malformed
// message is dropped, since rod would panic on it.
func (c *connection) Read() ([]byte, error) {
	for {
		data, err := c.transport.Read()
		if err != nil {
			c.lose()
			return nil, err
		}
		var message struct {
			cdp.Event
			cdp.Response
		}
		if json.Unmarshal(data, &message) != nil {
			continue
		}
		if message.ID != 0 {
			return data, nil
		}
		if listener, ok := c.listeners.Load(message.SessionID); ok {
			listener.(func(cdp.Event))(message.Event)
		}
	}
}

// Call is rod's, but ends with the browser and then says so.
func (c *connection) Call(ctx context.Context, session, method string, params any) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.alive, cancel)()
	reply, err := c.client.Call(ctx, session, method, params)
	if err != nil && !isRefusal(err) && ctx.Err() == nil {
		c.close() // the message could not be sent
	}
	if err != nil && c.isLost() {
		return nil, errBrowserGone
	}
	return reply, err
}

// isRefusal reports whether the browser answered with an error, as it does
// when a page navigates in the middle of a call.
func isRefusal(err error) bool {
	_, refused := errors.AsType[*cdp.Error](err)
	return refused
}

func (c *connection) isLost() bool {
	return c.alive.Err() != nil
}

func (c *connection) close() {
	c.lose()
	_ = c.Close()
}

// caller is what rod's protocol types take: a connection, a context and a
// tab's session, or none for the browser itself.
type caller struct {
	*connection
	ctx     context.Context
	session proto.TargetSessionID
}

func (c *connection) caller(ctx context.Context, session proto.TargetSessionID) caller {
	return caller{c, ctx, session}
}

func (c caller) GetContext() context.Context         { return c.ctx }
func (c caller) GetSessionID() proto.TargetSessionID { return c.session }

// on calls handle if the event is of its type. A field that a newer browser has
// changed stays empty, and the others still count.
func on[E proto.Event](event cdp.Event, handle func(E)) {
	var decoded E
	if event.Method == decoded.ProtoEvent() {
		_ = json.Unmarshal(event.Params, &decoded)
		handle(decoded)
	}
}
