// Package server starts, awaits and stops the servers that checks visit.
package server

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/web"
)

// Server is a server that checks use. This run may or may not have started it.
type Server struct {
	Address *url.URL
	Origin  checks.Origin
	Traits  Traits
	// log is nil if the server's output is not available. child is nil unless verify started the server.
	log   *serverLog
	child *child
}

// Traits are what a server's first output says about it.
type Traits struct {
	// Compiles is set if it compiles each page on its first request.
	Compiles bool
	// Reloader is set if it loads changed files without logging anything.
	Reloader *SilentReloader
}

// Options holds what a server gets from the run.
type Options struct {
	// Port is set if the settings leave the port to verify. The caller releases it.
	Port      string
	Variables Variables
	// Spawn, if set, starts the process somewhere else than under this one.
	Spawn func(proc.Command) (Process, error)
}

// Process is a server's command with its descendants.
type Process interface {
	Done() <-chan struct{}
	Exit() proc.Exit
	Alive() bool
	Stop()
}

// Start returns a server that is ready, or else the result to give its checks.
func Start(ctx context.Context, s Settings, options Options, target checks.Target) (*Server, *checks.Result) {
	app, err := newServer(s, options)
	if err != nil {
		return nil, web.ErrorResult(err.Error())
	}
	if s.Run == "" {
		return app.attach(s, target), nil
	}
	if s.PicksPort() {
		return app.launch(ctx, s, options, Port{}, target)
	}
	port, locked := LockPort(web.Port(app.Address))
	taken := isListening(ctx, app.Address)
	if locked && !taken {
		return app.launch(ctx, s, options, port, target)
	}
	port.Release()
	if taken && s.Reuse {
		return app.attach(s, target), nil
	}
	return nil, web.ErrorResult(fmt.Sprintf(
		"port %s is in use by another process; stop it, or drop url and listen on $PORT, or set reuse = true if it is this app", port.Number))
}

func newServer(s Settings, options Options) (app *Server, err error) {
	app = new(Server)
	if app.Address, err = s.Address(options.Port, options.Variables); err == nil {
		app.Origin, err = s.Origin(app.Address, options.Variables)
	}
	return app, err
}

func (app *Server) launch(ctx context.Context, s Settings, options Options, port Port, target checks.Target) (*Server, *checks.Result) {
	c := newChild(s, target)
	if err := c.start(s, app.Address, options, port); err != nil {
		port.Release()
		return nil, web.ErrorResult(err.Error())
	}
	blocked := app.awaitReady(ctx, s, c)
	if blocked == nil {
		app.Traits, app.log, app.child = traitsOf(c.output(), c.target.Dir), c.log, c
		return app, nil
	}
	c.stop()
	// The developer's server would use the developer's database and API, in place of this run's.
	isAlone := len(s.Requires) == 0 && !s.Mentions(slices.Collect(maps.Keys(options.Variables))...)
	if running, ok := findRunningNext(ctx, s.WorkDir(target.Root), c.output()); ok && isAlone {
		running.Path, app.Address = app.Address.Path, running
		return app.attach(s, target), nil
	}
	return nil, blocked
}

// attach completes a server that verify did not start, and will not stop.
func (app *Server) attach(s Settings, target checks.Target) *Server {
	if file := s.LogFile(target.Root); file != "" {
		app.log = newServerLog(file, target.Secrets)
	}
	next, ok := nextAddress(s.WorkDir(target.Root))
	app.Traits.Compiles = ok && web.Port(next) == web.Port(app.Address)
	return app
}

// Unreachable returns the result for the checks of a server that verify did not start and that is down, or else nil.
// It does not ask a remote HTTP server, which may be reachable only through a proxy.
func (app *Server) Unreachable(ctx context.Context) *checks.Result {
	if app.Started() || web.IsHTTP(app.Address) && !web.IsLocal(app.Address.Hostname()) || isListening(ctx, app.Address) {
		return nil
	}
	return web.ErrorResult("nothing answers at " + web.OriginKey(app.Address) + "; start the server, or give it a `run` in [[servers]]")
}

// Started reports whether verify started the server.
func (app *Server) Started() bool {
	return app.child != nil
}

// Log returns nil if the server's output is not available.
func (app *Server) Log() checks.ServerLog {
	if app.log == nil {
		return nil
	}
	return app.log
}

// Crashed is closed when a server that verify started has died.
func (app *Server) Crashed() <-chan struct{} {
	if app.child == nil {
		return nil
	}
	return app.child.dead
}

// Crash returns the result for the checks that the server's death interrupted, or nil if it lives.
func (app *Server) Crash() *checks.Result {
	if app.child == nil || !app.child.isEnding.Load() {
		return nil
	}
	<-app.child.dead
	return app.child.crash()
}

// Stop ends the server and all its descendants, if verify started it.
func (app *Server) Stop() {
	if app.child != nil {
		app.child.stop()
	}
}
