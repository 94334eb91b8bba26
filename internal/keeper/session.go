package keeper

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/verify/verify/internal/proc"
)

// Command is the hidden subcommand that calls Serve with its argument.
const Command = "keeper"

const (
	// startLimit allows for ending the servers of a keeper that was killed.
	startLimit = 20 * time.Second
	dialPause  = 5 * time.Millisecond
)

var errLost = errors.New("the keeper of the kept servers has ended")

// Session is one run's use of the keeper. It is safe for concurrent use.
type Session struct {
	conn *connection
	// lost is closed when the connection has ended, and no more output is passed on.
	lost chan struct{}

	mu        sync.Mutex
	requests  int
	replies   map[int]chan message
	processes map[string]*Process
}

// Exists reports whether file has a keeper, or had one that was killed.
func Exists(file string) bool {
	_, exists := readRecord(file)
	return exists
}

// Open starts a keeper for file if there is none, and waits until no other run has a session.
func Open(ctx context.Context, file string) (*Session, error) {
	const attempts = 50 // a keeper may end just as a run reaches it
	for range attempts {
		conn, err := connect(ctx, file)
		if err != nil {
			return nil, err
		}
		s := &Session{conn: conn, lost: make(chan struct{}), replies: map[int]chan message{}, processes: map[string]*Process{}}
		go s.receive()
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		reply, err := s.call(request{Op: opOpen})
		if stop() && err == nil && reply.State.Program == programID() {
			return s, nil
		}
		if conn.Close(); err == nil && ctx.Err() == nil { // another version of verify started it
			err = Down(ctx, file)
		}
		if err = cmp.Or(ctx.Err(), err); err != nil && !errors.Is(err, errLost) {
			return nil, err
		}
	}
	return nil, errLost
}

// connect starts a keeper again if one exits at once, as it does while the last is still ending.
func connect(ctx context.Context, file string) (*connection, error) {
	var exited <-chan struct{}
	for began, pause := time.Now(), dialPause; time.Since(began) < startLimit && ctx.Err() == nil; time.Sleep(pause) {
		r, _ := readRecord(file)
		if conn, err := proc.Dial(r.Socket); err == nil {
			return newConnection(conn), nil
		}
		select {
		case <-exited:
			exited, pause = nil, min(2*pause, tick)
		default:
		}
		if exited == nil {
			var err error
			if exited, err = proc.Detach(os.TempDir(), Command, file); err != nil {
				return nil, fmt.Errorf("cannot start the keeper of the kept servers: %w", err)
			}
		}
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("the keeper of the kept servers does not start; see why with `verify %s %s`", Command, filepath.ToSlash(file)))
}

// Down ends the keeper of file and its servers, and returns once they have gone.
func Down(ctx context.Context, file string) error {
	if !Exists(file) {
		return nil
	}
	conn, err := connect(ctx, file) // a new keeper ends what a killed one has left
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	conn.send(request{Op: opDown})
	_, _ = io.Copy(io.Discard, conn)
	return ctx.Err()
}

func (s *Session) receive() {
	for {
		var m message
		if s.conn.decoder.Decode(&m) != nil {
			break
		}
		s.mu.Lock()
		reply, p := s.replies[m.Number], s.processes[m.Instance]
		delete(s.replies, m.Number)
		s.mu.Unlock()
		if reply != nil {
			reply <- m
		} else if p != nil {
			p.take(m)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.lost)
	for _, p := range s.processes {
		p.finish(proc.Exit{Code: 1, Lost: true})
	}
}

func (s *Session) call(r request) (message, error) {
	reply := make(chan message, 1)
	s.mu.Lock()
	s.requests++
	r.Number, s.replies[s.requests] = s.requests, reply
	s.mu.Unlock()
	s.conn.send(r)
	select {
	case m := <-reply:
		if m.Error != "" {
			return m, errors.New(m.Error)
		}
		return m, nil
	case <-s.lost:
		return message{}, errLost
	}
}

// State returns what the keeper holds. If that is no server, the folder is a new one and there are no notes.
func (s *Session) State() (*State, error) {
	reply, err := s.call(request{Op: opRenew})
	return reply.State, err
}

// EmptyTmp deletes what is in the folder, and the notes. No server may be using it.
func (s *Session) EmptyTmp() (*State, error) {
	reply, err := s.call(request{Op: opEmpty})
	return reply.State, err
}

// Stop ends a server, after those that need it. It does nothing if there is none of that name.
func (s *Session) Stop(name string) {
	_, _ = s.call(request{Op: opStop, Name: name})
}

// Keep has a server outlive the session, until it has been idle so long, and leaves a note with it.
// Without that, a new server ends with the session.
func (s *Session) Keep(name string, idle time.Duration, pin bool, note any) {
	data, _ := json.Marshal(note)
	_, _ = s.call(request{Op: opKeep, Name: name, Idle: idle, Pin: pin, Note: data}) // the next run starts a server that has ended
}

// Note stores a value in State.Notes.
func (s *Session) Note(key string, note any) {
	data, _ := json.Marshal(note)
	_, _ = s.call(request{Op: opNote, Name: key, Note: data}) // without it the next run only does more
}

// Close returns once the servers that are not kept have ended, and the keeper too if it has no other.
func (s *Session) Close() {
	s.conn.send(request{Op: opClose})
	<-s.lost
	s.conn.Close()
}
