package chrome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/go-rod/rod/lib/proto"
)

// ErrGone is what every call returns once the connection is lost.
var ErrGone = errors.New("the browser ended in mid-run; run again, and if it recurs check the machine's memory")

// Conn is a DevTools protocol client that is safe for concurrent use. It replaces
// that of rod v0.116.2, whose lib/cdp imports lib/defaults. The init function
// there parses os.Args, and panics on a --rod=x meant for the user's command.
type Conn struct {
	// Alive is cancelled when the connection is lost or closed.
	Alive     context.Context
	markLost  context.CancelFunc
	transport transport
	lastID    atomic.Int64
	pending   sync.Map // call ID to chan message
	listeners sync.Map // session ID to func(Event)
}

// Event is a notification from the browser. On decodes it.
type Event struct {
	Method string
	Params json.RawMessage
}

// message is a reply if it has an ID, and otherwise an event.
type message struct {
	Event
	ID        int64
	SessionID proto.TargetSessionID
	Result    json.RawMessage
	Error     *protocolError
}

type protocolError struct {
	Code          int
	Message, Data string
}

func (e *protocolError) Error() string { return fmt.Sprint(*e) }

// IsProtocolError reports whether the browser replied with an error, as it does when a page navigates during a call.
func IsProtocolError(err error) bool {
	_, ok := errors.AsType[*protocolError](err)
	return ok
}

func newConn(t transport) *Conn {
	c := &Conn{transport: t}
	c.Alive, c.markLost = context.WithCancel(context.Background())
	go c.dispatch()
	return c
}

// dispatch delivers messages in order, so a call returns only after all earlier events were handled.
func (c *Conn) dispatch() {
	defer c.Close()
	for {
		data, err := c.transport.read()
		if err != nil {
			return
		}
		var m message
		if json.Unmarshal(data, &m) != nil {
			continue
		}
		if reply, ok := c.pending.LoadAndDelete(m.ID); ok {
			reply.(chan message) <- m
		} else if listener, ok := c.listeners.Load(m.SessionID); ok && m.ID == 0 {
			listener.(func(Event))(m.Event)
		}
	}
}

// Call sends a command to a session, or to the browser if that is empty, and waits for the result.
func (c *Conn) Call(ctx context.Context, session, method string, params any) ([]byte, error) {
	id, reply := c.lastID.Add(1), make(chan message, 1)
	data, err := json.Marshal(struct {
		ID      int64  `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  any    `json:"params,omitempty"`
	}{id, session, method, params})
	if err != nil {
		return nil, err
	}
	c.pending.Store(id, reply)
	defer c.pending.Delete(id)
	if c.transport.send(data) != nil {
		c.Close()
	}
	select {
	case m := <-reply:
		if m.Error != nil {
			return nil, m.Error
		}
		return m.Result, nil
	case <-ctx.Done():
	case <-c.Alive.Done():
	}
	if c.IsLost() {
		return nil, ErrGone
	}
	return nil, ctx.Err()
}

// Listen passes a session's events to listener until stop is called. A listener that waits for a call would deadlock.
func (c *Conn) Listen(session proto.TargetSessionID, listener func(Event)) (stop func()) {
	c.listeners.Store(session, listener)
	return func() { c.listeners.Delete(session) }
}

// IsLost reports whether the connection has ended.
func (c *Conn) IsLost() bool {
	return c.Alive.Err() != nil
}

// Close ends the connection.
func (c *Conn) Close() {
	c.markLost()
	c.transport.close()
}

// Client binds the connection to a context and a session, for the Call methods of package proto.
func (c *Conn) Client(ctx context.Context, session proto.TargetSessionID) proto.Client {
	return client{c, ctx, session}
}

type client struct {
	*Conn
	ctx     context.Context
	session proto.TargetSessionID
}

func (c client) GetContext() context.Context         { return c.ctx }
func (c client) GetSessionID() proto.TargetSessionID { return c.session }

// On calls handle if the event has type E. A field whose type a newer browser has changed stays empty.
func On[E proto.Event](event Event, handle func(E)) {
	var decoded E
	if event.Method == decoded.ProtoEvent() {
		_ = json.Unmarshal(event.Params, &decoded)
		handle(decoded)
	}
}
