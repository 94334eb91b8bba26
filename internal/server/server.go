// Package server starts, awaits and stops the servers that checks visit.
package server

import (
	"context"
	"fmt"
	"net/url"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

// Server is a server for checks to visit, whoever started it.
type Server struct {
	address  *url.URL
	compiles bool
	// journal is nil when the output is out of reach, and child unless this run started the server.
	journal *journal
	child   *child
}

// Start returns a server that is ready, or else the result that its checks get.
func Start(ctx context.Context, s Settings, target checks.Target) (*Server, *checks.Result) {
	if s.picksPort() {
		return startOnFreePort(ctx, s, target)
	}
	address, err := s.address(s.Env["PORT"])
	if err != nil {
		return nil, web.ErrorResult(err.Error())
	}
	if s.Run == "" {
		return outside(s, address, target), nil
	}
	port, claimed := claimPort(web.Port(address))
	taken := accepts(ctx, web.HostPort(address))
	if claimed && !taken {
		return launch(ctx, s, address, port, target)
	}
	port.release()
	if taken && s.Reuse {
		return outside(s, address, target), nil
	}
	return nil, web.ErrorResult(fmt.Sprintf(
		"port %s is in use by another process; stop it, or drop url and listen on $PORT, or set reuse = true if it is this app", port.port))
}

func startOnFreePort(ctx context.Context, s Settings, target checks.Target) (*Server, *checks.Result) {
	port, err := claimFreePort(ctx)
	if err != nil {
		return nil, web.ErrorResult(err.Error())
	}
	address, err := s.address(port.port)
	if err != nil {
		port.release()
		return nil, web.ErrorResult(err.Error())
	}
	return launch(ctx, s, address, port, target)
}

func launch(ctx context.Context, s Settings, address *url.URL, port claim, target checks.Target) (*Server, *checks.Result) {
	c, err := startChild(s, port, target)
	if err != nil {
		port.release()
		return nil, web.ErrorResult(err.Error())
	}
	blocked := awaitReady(ctx, s, address, c)
	if blocked == nil {
		return &Server{address: address, compiles: compilesOnDemand(c.output()), journal: c.journal, child: c}, nil
	}
	c.stop()
	if running, ok := runningNext(ctx, s.Folder(target.Root), c.output()); ok {
		running.Path = address.Path
		return outside(s, running, target), nil
	}
	return nil, blocked
}

// outside is a server that this run did not start, and will not stop.
func outside(s Settings, address *url.URL, target checks.Target) *Server {
	app := &Server{address: address}
	if file := s.logFile(target.Root); file != "" {
		app.journal = newJournal(file, target.Secrets)
	}
	next, ok := nextAddress(s.Folder(target.Root))
	app.compiles = ok && web.Port(next) == web.Port(address)
	return app
}

// URL is the server's address, without a final slash.
func (s *Server) URL() string {
	return s.address.String()
}

// Started reports whether this run started the server.
func (s *Server) Started() bool {
	return s.child != nil
}

// Compiles reports whether the server builds each page when it is first asked for.
func (s *Server) Compiles() bool {
	return s.compiles
}

// Log is nil when the server's output is out of reach.
func (s *Server) Log() checks.ServerLog {
	if s.journal == nil {
		return nil
	}
	return s.journal
}

// Crashed is closed when a server of ours has died.
func (s *Server) Crashed() <-chan struct{} {
	if s.child == nil {
		return nil
	}
	return s.child.dead
}

// Crash is the result of the checks that the crash cut short, once Crashed is closed.
func (s *Server) Crash() checks.Result {
	return s.child.crash()
}

// Stop ends a server of ours, with all its descendants.
func (s *Server) Stop() {
	if s.child != nil {
		s.child.stop()
	}
}
