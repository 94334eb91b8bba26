package keeper

import (
	"crypto/rand"
	"os"
	"sync"
	"time"

	"github.com/verify/verify/internal/proc"
)

// Process stands for a server's processes during a session. It counts as ended once the session has.
type Process struct {
	Instance string

	session *Session
	name    string
	done    chan struct{}
	ending  sync.Once
	exit    proc.Exit

	mu      sync.Mutex
	receive func(at time.Time, output []byte)
}

// Process returns the handle of a server in State.Servers.
func (s *Session) Process(name, instance string) *Process {
	p := &Process{Instance: instance, session: s, name: name, done: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.lost:
		p.finish(proc.Exit{Code: 1, Lost: true})
	default:
		s.processes[instance] = p
	}
	return p
}

// Start has the keeper start a server in this process's environment. needs names all the servers that it depends on.
func (s *Session) Start(name string, c proc.Command, needs []string) (*Process, error) {
	p := s.Process(name, rand.Text())
	p.receive = func(_ time.Time, output []byte) { _, _ = c.Stdout.Write(output) }
	sent := &command{Instance: p.Instance, Script: c.Script, Root: c.Root, Dir: c.Dir, Env: map[string][]byte{}, Needs: needs}
	for name, value := range c.Env {
		sent.Env[name] = []byte(value)
	}
	for _, variable := range os.Environ() {
		sent.Inherited = append(sent.Inherited, []byte(variable))
	}
	_, err := s.call(request{Op: opStart, Name: name, Command: sent})
	return p, err
}

func (p *Process) take(m message) {
	if m.Exit != nil {
		p.finish(*m.Exit)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.receive != nil {
		p.receive(m.At, m.Output)
	}
}

func (p *Process) finish(exit proc.Exit) {
	p.ending.Do(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.exit, p.receive = exit, nil
		close(p.done)
	})
}

// Attach passes on the output since the given time, and all that follows.
func (p *Process) Attach(since time.Time, receive func(at time.Time, output []byte)) {
	p.mu.Lock()
	p.receive = receive
	p.mu.Unlock()
	if _, err := p.session.call(request{Op: opAttach, Name: p.name, Since: since}); err != nil {
		p.finish(proc.Exit{Code: 1})
	}
}

// Members lists the processes that still run.
func (p *Process) Members() []proc.Member {
	reply, _ := p.session.call(request{Op: opMembers, Name: p.name})
	return reply.Members
}

// Done is closed when all the processes have ended.
func (p *Process) Done() <-chan struct{} {
	return p.done
}

// Exit says how the command ended, once Done is closed.
func (p *Process) Exit() proc.Exit {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.exit
}

// Alive reports whether Done is still open.
func (p *Process) Alive() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Stop ends the server, after those that need it.
func (p *Process) Stop() {
	if p.Alive() {
		p.session.Stop(p.name)
		p.finish(proc.Exit{Code: 1})
	}
}
