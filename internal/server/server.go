// Package server starts, awaits and stops the servers that checks visit.
package server

import (
	"context"
	"fmt"
	"net/url"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

// Server is a server that checks visit. This run may or may not have started it.
type Server struct {
	address  *url.URL
	compiles bool
	// log is nil if the server's output is not available. child is nil unless this run started the server.
	log   *serverLog
	child *child
}

// Start returns a server that is ready, or else the result to give its checks.
func Start(ctx context.Context, s Settings, target checks.Target) (*Server, *checks.Result) {
	if s.picksPort() {
		return startOnFreePort(ctx, s, target)
	}
	address, err := s.address(s.Env["PORT"])
	if err != nil {
		return nil, web.ErrorResult(err.Error())
	}
	if s.Run == "" {
		return attach(s, address, target), nil
	}
	port, locked := lockPort(web.Port(address))
	taken := isListening(ctx, address)
	if locked && !taken {
		return launch(ctx, s, address, port, target)
	}
	port.release()
	if taken && s.Reuse {
		return attach(s, address, target), nil
	}
	return nil, web.ErrorResult(fmt.Sprintf(
		"port %s is in use by another process; stop it, or drop url and listen on $PORT, or set reuse = true if it is this app", port.port))
}

func startOnFreePort(ctx context.Context, s Settings, target checks.Target) (*Server, *checks.Result) {
	port, err := lockFreePort(ctx)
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

func launch(ctx context.Context, s Settings, address *url.URL, port portLock, target checks.Target) (*Server, *checks.Result) {
	c, err := startChild(s, port, target)
	if err != nil {
		port.release()
		return nil, web.ErrorResult(err.Error())
	}
	blocked := awaitReady(ctx, s, address, c)
	if blocked == nil {
		return &Server{address: address, compiles: compilesOnDemand().MatchString(c.output()), log: c.log, child: c}, nil
	}
	c.stop()
	if running, ok := findRunningNext(ctx, s.WorkDir(target.Root), c.output()); ok {
		running.Path = address.Path
		return attach(s, running, target), nil
	}
	return nil, blocked
}

// attach returns a server that this run did not start, and will not stop.
func attach(s Settings, address *url.URL, target checks.Target) *Server {
	app := &Server{address: address}
	if file := s.LogFile(target.Root); file != "" {
		app.log = newServerLog(file, target.Secrets)
	}
	next, ok := nextAddress(s.WorkDir(target.Root))
	app.compiles = ok && web.Port(next) == web.Port(address)
	return app
}

// URL is the server's address, without a trailing slash.
func (s *Server) URL() string {
	return s.address.String()
}

// Started reports whether this run started the server.
func (s *Server) Started() bool {
	return s.child != nil
}

// Compiles reports whether the server compiles each page on its first request.
func (s *Server) Compiles() bool {
	return s.compiles
}

// Log returns nil if the server's output is not available.
func (s *Server) Log() checks.ServerLog {
	if s.log == nil {
		return nil
	}
	return s.log
}

// Crashed is closed when a server that this run started has died.
func (s *Server) Crashed() <-chan struct{} {
	if s.child == nil {
		return nil
	}
	return s.child.dead
}

// Crash returns the result for the checks that the crash interrupted. Call it only after Crashed is closed.
func (s *Server) Crash() checks.Result {
	return s.child.crash()
}

// Stop ends the server and all its descendants, if this run started it.
func (s *Server) Stop() {
	if s.child != nil {
		s.child.stop()
	}
}
