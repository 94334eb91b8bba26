package keeper

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// connection sends and receives lines of JSON.
type connection struct {
	net.Conn
	decoder *json.Decoder
	sending sync.Mutex
}

func newConnection(conn net.Conn) *connection {
	return &connection{Conn: conn, decoder: json.NewDecoder(conn)}
}

// send does nothing for a nil connection. An error is left for the reader to find.
func (c *connection) send(value any) {
	if c != nil {
		c.sending.Lock()
		defer c.sending.Unlock()
		_ = json.NewEncoder(c).Encode(value)
	}
}

func (k *keeper) accept(ctx context.Context, listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			k.end()
			return
		}
		go func() {
			var first request
			switch c := newConnection(conn); {
			case c.decoder.Decode(&first) != nil:
				c.Close()
			case first.Op == opDown:
				k.endAndHold(c)
			default:
				k.serveSession(ctx, c, first)
			}
		}()
	}
}

// endAndHold ends the keeper, and keeps the connection open until the process exits, which its other end waits for.
func (k *keeper) endAndHold(c *connection) {
	k.end()
	_, _ = io.Copy(io.Discard, c)
}

func (k *keeper) serveSession(ctx context.Context, c *connection, open request) {
	k.countRun(1)
	defer k.countRun(-1)
	select {
	case k.turn <- struct{}{}:
	case <-ctx.Done():
		return
	}
	k.setClient(c)
	k.stopUnwanted()
	c.send(message{Number: open.Number, State: k.state()})
	var handling sync.WaitGroup
	for {
		var r request
		if c.decoder.Decode(&r) != nil || r.Op == opClose {
			break
		}
		handling.Go(func() {
			reply, err := k.handle(r, c)
			if reply.Number = r.Number; err != nil {
				reply.Error = err.Error()
			}
			c.send(reply)
		})
	}
	handling.Wait()
	k.stopUnwanted()
	for _, h := range k.filter(func(*hosted) bool { return true }) {
		h.attach(nil, time.Now())
	}
	if k.setClient(nil); k.isUnused(1) {
		k.endAndHold(c)
		return
	}
	c.Close()
	<-k.turn
}

func (k *keeper) countRun(change int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.waiting += change
}

func (k *keeper) setClient(c *connection) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.client = c
}

var errGone = errors.New("the server has ended")

func (k *keeper) handle(r request, c *connection) (reply message, err error) {
	switch h := k.server(r.Name); {
	case r.Op == opStart:
		err = k.start(r.Name, r.Command, c)
	case r.Op == opRenew:
		err = k.renewTmp()
		reply.State = k.state()
	case r.Op == opEmpty:
		err = k.emptyTmp()
		reply.State = k.state()
	case r.Op == opNote:
		k.mu.Lock()
		defer k.mu.Unlock()
		k.notes[r.Name] = r.Note
	case h == nil:
		err = errGone
	case r.Op == opAttach:
		h.attach(c, r.Since)
	case r.Op == opMembers:
		reply.Members = h.process.Members()
	case r.Op == opStop:
		k.stop(h)
		k.mu.Lock()
		defer k.mu.Unlock()
		if len(k.pins) > 0 {
			k.lastStop = time.Now()
		}
	case r.Op == opKeep:
		k.mu.Lock()
		defer k.mu.Unlock()
		if h.Note, h.idleLimit, h.lastUse = r.Note, r.Idle, time.Now(); r.Pin {
			k.pins[r.Name], k.lastStop = r.Note, time.Time{}
		}
	}
	return reply, err
}
