// Package services holds what the checks of a run share: dev servers, the
// browser, the HTTP client, the logs and the secrets to mask in them. Each starts
// on first use, and lives until the pool's owner closes it.
package services

import (
	"io"
	"path/filepath"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/checks/route"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/store"
)

// Options configures a Pool.
type Options struct {
	Root    string
	Browser dom.BrowserSettings
	// ReadSecrets collects the project's secrets. It is called at most once.
	ReadSecrets func() *redact.Project
	// KeepLogs writes the output of commands and servers to .verify/logs.
	KeepLogs bool
	// Servers are all that the configuration has.
	Servers []*server.Settings
	// Keeping is nil for a run that neither keeps servers nor uses kept ones.
	Keeping *Keeping
}

// Pool is safe for concurrent use.
type Pool struct {
	Routes  *route.Runner
	Browser *dom.Browser
	Secrets *Secrets
	Servers *Servers

	options    Options
	endDaemons func()

	mu sync.Mutex
	// logKinds holds the kinds that have opened a log.
	logKinds map[string]bool
}

// NewPool starts nothing. Daemons that commands leave behind live until Close.
func NewPool(options Options) *Pool {
	p := &Pool{
		Routes: route.NewRunner(), Browser: dom.NewBrowser(options.Browser), Secrets: newSecrets(options.Root, options.ReadSecrets),
		options: options, endDaemons: proc.KeepDaemons(),
		logKinds: map[string]bool{},
	}
	p.Servers = newServers(p)
	return p
}

// Target describes the project to a check, with the secrets that are known so far.
func (p *Pool) Target(session checks.Session) checks.Target {
	return checks.Target{Root: p.options.Root, Secrets: p.Secrets.Known(), AddSecrets: p.Secrets.AddIssued, Session: session}
}

// OpenLog opens the log of a check or server, and returns its path for Result.Log. Close it before the pool.
func (p *Pool) OpenLog(kind, name string, partial bool) (io.WriteCloser, string) {
	if !p.options.KeepLogs {
		return discard{io.Discard}, ""
	}
	p.mu.Lock()
	p.logKinds[kind] = true
	p.mu.Unlock()
	return store.At(p.options.Root).RunLog(kind, name, partial)
}

// RedactLog masks, in a closed log, the secrets that were found since it was written with the given ones.
// Close does that too, but a result can be shown before then.
func (p *Pool) RedactLog(kind checks.Kind, path string, masked []string) {
	if path != "" && len(p.Secrets.Known()) > len(masked) {
		p.Secrets.Redactor(kind).Logs(store.At(p.options.Root).LogDir(), filepath.Base(path))
	}
}

type discard struct{ io.Writer }

func (discard) Close() error { return nil }

// Close stops all that the pool started. No check may still be running.
func (p *Pool) Close() {
	p.Routes.Close()
	p.Browser.Close()
	p.Servers.close()
	p.redactLogs()
	p.endDaemons()
	p.Servers.tmp.Remove()
}

// redactLogs masks the secrets that became known after the logs were written.
func (p *Pool) redactLogs() {
	if len(p.logKinds) == 0 {
		return
	}
	if p.Secrets.Refresh(); p.Secrets.added() == 0 {
		return
	}
	for kind := range p.logKinds {
		p.Secrets.Redactor(checks.Kind(kind)).Logs(store.At(p.options.Root).LogDir(), kind+"-")
	}
}
