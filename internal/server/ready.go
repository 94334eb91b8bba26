package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

const (
	firstInterval = 2 * time.Millisecond
	// Poll faster while connections are refused, because that costs the server nothing.
	refusedInterval   = 20 * time.Millisecond
	connectedInterval = 200 * time.Millisecond
	// patience is how long a 503, or a connection that closes at once, is taken to mean that the app is still starting.
	patience = 3 * time.Second
)

// probe polls a starting server until it is ready.
type probe struct {
	client  *http.Client
	address *url.URL
	origins map[string]checks.Origin
	// anyAnswer is set when no `ready` path was given.
	anyAnswer bool
	// isForwarded is set when the command is a program that accepts connections for another.
	isForwarded bool
	child       *child

	// connected is set once an attempt has connected, and status is that of the last response.
	connected bool
	status    int
	// doubtedSince is when the first answer came that may come from a server that is still starting.
	doubtedSince time.Time
}

// awaitReady returns nil once the server is ready, or else the result to give its checks.
func (app *Server) awaitReady(ctx context.Context, s Settings, c *child) *checks.Result {
	address := app.Address
	if s.SpeaksHTTP() || s.Ready != "" {
		var err error
		if address, err = web.Address(app.Address.String(), cmp.Or(s.Ready, "/")); err != nil {
			return web.ErrorResult("the server's ready: " + err.Error())
		}
	}
	timeout := cmp.Or(s.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	go func() {
		select {
		case <-c.dead:
			cancel()
		case <-ctx.Done():
		}
	}()
	p := probe{client: web.NewClient(), address: address, anyAnswer: s.Ready == "", isForwarded: forwardsPorts().MatchString(s.Run), child: c}
	p.origins = map[string]checks.Origin{web.OriginKey(app.Address): app.Origin}
	defer p.client.CloseIdleConnections()
	for pause := firstInterval; ctx.Err() == nil; pause = min(2*pause, refusedInterval) {
		if done, blocked := p.try(ctx); done {
			return blocked
		}
		if p.connected {
			pause = connectedInterval
		}
		_ = web.Sleep(ctx, pause)
	}
	select {
	case <-c.dead:
		return c.startupExitResult()
	default:
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && !p.doubtedSince.IsZero() && !p.isForwarded {
		return nil // it answers, and the checks can say how
	}
	return p.timedOut(context.WithoutCancel(ctx), timeout)
}

// try makes one attempt, and reports whether to stop waiting. blocked is set if the server will not get ready.
func (p *probe) try(ctx context.Context) (done bool, blocked *checks.Result) {
	if p.address.Scheme == schemeTCP {
		return p.tryTCP(ctx), nil
	}
	readLog := p.child.log.Follow()
	response, err := p.get(ctx)
	switch {
	case web.IsCertificateError(err):
		return true, web.ErrorResult(web.DescribeUnreachable(err, p.address))
	case web.DescribeUnreachable(err, p.address) != "", ctx.Err() != nil:
		return false, nil
	}
	p.connected, p.status = true, response.Status
	if response.Status == 0 {
		// A handler that panics drops the connection. That counts as ready, because the checks report it better.
		_ = web.Sleep(ctx, refusedInterval)
		cause, _ := web.Cause(readLog(), p.child.target)
		return p.anyAnswer && cause.Path != "" && !p.child.hasExited(), nil
	}
	if p.isReady(response.Status) && !isLoadingScreen(response) && !p.isStillStarting(response.Status) {
		return true, nil
	}
	// An exception in the project's code will not go away with waiting.
	if cause, _ := web.ErrorPage(response, p.child.target); cause.Path != "" {
		if p.anyAnswer {
			return true, nil
		}
		return true, web.BlockedResult(p.describeStatus(), cause)
	}
	return false, nil
}

// isStillStarting recognises what a proxy answers before the app behind it listens.
func (p *probe) isStillStarting(status int) bool {
	if status < http.StatusBadGateway || status > http.StatusGatewayTimeout {
		return false
	}
	return p.isDoubtful() || status != http.StatusServiceUnavailable
}

// isDoubtful is called for an answer that may come from a starting server, and reports whether to wait for a better one.
func (p *probe) isDoubtful() bool {
	if p.doubtedSince.IsZero() {
		p.doubtedSince = time.Now()
	}
	return p.isForwarded || time.Since(p.doubtedSince) < patience
}

// tryTCP holds the connection for a moment, because a forwarder such as docker-proxy accepts it and then closes it.
func (p *probe) tryTCP(ctx context.Context) bool {
	conn, err := web.Dial(ctx, "tcp", p.address.Host)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(2 * refusedInterval))
	if _, err = conn.Read(make([]byte, 1)); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		p.connected = true
		return !p.isDoubtful() && !p.child.hasExited()
	}
	return !isDatabaseStarting(p.child.output())
}

// get reads the body only of an error response, because a healthy page may be slow or endless.
func (p *probe) get(ctx context.Context) (web.Response, error) {
	response, err := web.Send(p.client, web.NewRequest(ctx, http.MethodGet, p.address, "", checks.Session{}), p.origins, nil)
	if err != nil {
		return web.Response{}, err
	}
	defer response.Body.Close()
	if p.isReady(response.StatusCode) && response.StatusCode < http.StatusBadGateway {
		return web.Response{Status: response.StatusCode}, nil
	}
	return web.Read(response, new(bytes.Buffer), web.MaxBody)
}

// isReady accepts redirects, 401 and 403, because they show that the app is running.
func (p *probe) isReady(status int) bool {
	return p.anyAnswer || status < http.StatusNotFound
}

func (p *probe) describeStatus() string {
	return fmt.Sprintf("the server's ready path %s answers %d", p.address.RequestURI(), p.status)
}

func (p *probe) timedOut(ctx context.Context, timeout time.Duration) *checks.Result {
	listens := isListening(ctx, p.address)
	p.child.stop() // flushes an unfinished last line
	switch {
	case p.status != 0:
		return p.child.failure(fmt.Sprintf("%s after %s", p.describeStatus(), timeout))
	case listens && p.address.Scheme == schemeTCP:
		return p.child.failure(fmt.Sprintf("the server's port accepts connections, but nothing behind it was ready within %s", timeout))
	case listens:
		return p.child.failure(fmt.Sprintf("the server listens, but did not answer GET %s within %s", p.address.RequestURI(), timeout))
	default:
		return p.child.notListeningResult(web.Port(p.address), timeout)
	}
}
