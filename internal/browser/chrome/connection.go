package chrome

import (
	"cmp"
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
	pending   sync.Map // call ID to call
	listeners sync.Map // session ID to func(Event)

	contexts   sync.Map // browser context ID to func(Event)
	autoAttach sync.Once
}

// call is a command that awaits its reply.
type call struct {
	session proto.TargetSessionID
	reply   chan message
}

// Event is a notification from the browser. On decodes it.
type Event struct {
	Method    string
	Params    json.RawMessage
	SessionID proto.TargetSessionID // empty for the browser itself
}

// message is a reply if it has an ID, and otherwise an event.
type message struct {
	Event
	ID     int64
	Result json.RawMessage
	Error  *protocolError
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
		if sent, ok := c.pending.LoadAndDelete(m.ID); ok {
			sent.(call).reply <- m
		} else if listener, ok := c.listeners.Load(m.SessionID); ok && m.ID == 0 {
			listener.(func(Event))(m.Event)
		}
	}
}

// failCalls ends the calls to a tab or frame that has closed, which get no reply.
func (c *Conn) failCalls(session proto.TargetSessionID) {
	c.pending.Range(func(id, sent any) bool {
		if sent := sent.(call); sent.session == session && c.pending.CompareAndDelete(id, sent) {
			sent.reply <- message{Error: &protocolError{Message: "the target has closed"}}
		}
		return true
	})
}

// Call sends a command to a session, or to the browser if that is empty, and waits for the result.
func (c *Conn) Call(ctx context.Context, session, method string, params any) ([]byte, error) {
	return c.start(proto.TargetSessionID(session), method, params)(ctx)
}

// Send sends commands in order, then waits for them all, and discards their results.
func (c *Conn) Send(ctx context.Context, session proto.TargetSessionID, requests ...proto.Request) (first error) {
	waits := make([]func(context.Context) ([]byte, error), len(requests))
	for i, request := range requests {
		waits[i] = c.start(session, request.ProtoReq(), request)
	}
	for _, wait := range waits {
		_, err := wait(ctx)
		first = cmp.Or(first, err)
	}
	return first
}

// Post sends commands in order, and does not wait. A listener may call it.
func (c *Conn) Post(session proto.TargetSessionID, requests ...proto.Request) {
	for _, request := range requests {
		_ = c.write(c.lastID.Add(1), session, request.ProtoReq(), request)
	}
}

func (c *Conn) start(session proto.TargetSessionID, method string, params any) (wait func(context.Context) ([]byte, error)) {
	id, reply := c.lastID.Add(1), make(chan message, 1)
	c.pending.Store(id, call{session, reply})
	err := c.write(id, session, method, params)
	return func(ctx context.Context) ([]byte, error) {
		defer c.pending.Delete(id)
		if err != nil {
			return nil, err
		}
		return c.await(ctx, reply)
	}
}

func (c *Conn) write(id int64, session proto.TargetSessionID, method string, params any) error {
	data, err := json.Marshal(struct {
		ID      int64                 `json:"id"`
		Session proto.TargetSessionID `json:"sessionId,omitempty"`
		Method  string                `json:"method"`
		Params  any                   `json:"params,omitempty"`
	}{id, session, method, params})
	if err == nil && c.transport.send(data) != nil {
		c.Close()
	}
	return err
}

func (c *Conn) await(ctx context.Context, reply <-chan message) ([]byte, error) {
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

// Listen passes a session's events to listener until stop is called, which also ends its open calls.
// A listener that waits for a call would deadlock.
func (c *Conn) Listen(session proto.TargetSessionID, listener func(Event)) (stop func()) {
	c.listeners.Store(session, listener)
	return func() {
		c.listeners.Delete(session)
		c.failCalls(session)
	}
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
	var kind E
	if event.Method == kind.ProtoEvent() {
		var decoded E // declared here, because it is allocated
		_ = json.Unmarshal(event.Params, &decoded)
		handle(decoded)
	}
}
