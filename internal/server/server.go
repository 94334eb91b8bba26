// Package server starts, awaits and stops the servers that checks visit.
package server

import (
	"cmp"
	"context"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/expand"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/web"
)

// Settings are the keys of a [[servers]] table.
type Settings struct {
	Name    string            `toml:"name"`
	Run     string            `toml:"run"`
	URL     string            `toml:"url"`
	Ready   string            `toml:"ready"`
	Log     string            `toml:"log"`
	Dir     string            `toml:"dir"`
	Env     map[string]string `toml:"env"`
	Reuse   bool              `toml:"reuse"`
	Timeout time.Duration     `toml:"timeout"`
}

// Server is one that answers, whoever started it.
type Server struct {
	url     string
	process *proc.Process
}

// Start returns a server that is ready, or else the result that its checks get.
func Start(ctx context.Context, s Settings, target checks.Target) (*Server, *checks.Result) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, blocked(checks.Error, err.Error())
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	listener.Close()
	url, err := expand.String(strings.ReplaceAll(cmp.Or(s.URL, "http://localhost:${PORT}"), "${PORT}", port), os.LookupEnv)
	if err != nil {
		return nil, blocked(checks.Error, err.Error())
	}
	app := &Server{url: strings.TrimSuffix(url, "/")}
	if s.Run == "" {
		return app, nil
	}
	env := map[string]string{"PORT": port}
	for name, value := range s.Env {
		env[name] = value
	}
	app.process, err = proc.Start(proc.Command{Script: s.Run, Root: target.Root, Dir: s.Dir, Env: env})
	if err != nil {
		return nil, blocked(checks.Error, err.Error())
	}
	for end := time.Now().Add(cmp.Or(s.Timeout, time.Minute)); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if response, err := web.NewClient().Get(app.url + s.Ready); err == nil {
			response.Body.Close()
			return app, nil
		}
	}
	app.Stop()
	return nil, blocked(checks.Fail, "the server never got ready")
}

func blocked(status checks.Status, message string) *checks.Result {
	return &checks.Result{Status: status, NotRun: true, Failures: []checks.Failure{{Message: message}}}
}

// URL is the server's address, without a final slash.
func (s *Server) URL() string { return s.url }

// Started reports whether this run started the server.
func (s *Server) Started() bool { return s.process != nil }

// Log is nil when the server's output is out of reach.
func (s *Server) Log() checks.ServerLog { return nil }

// Crashed is closed when a server of ours has died.
func (s *Server) Crashed() <-chan struct{} {
	if s.process == nil {
		return nil
	}
	return s.process.Done()
}

// Crash is the result for checks that the crash cut short.
func (s *Server) Crash() checks.Result { return *blocked(checks.Fail, "the server exited") }

// Stop ends a server of ours, with all its descendants.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.Stop()
	}
}
