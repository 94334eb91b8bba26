package server

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

const (
	firstPause = 2 * time.Millisecond
	// A refused connection costs the server nothing, and a request something.
	refusedPause  = 20 * time.Millisecond
	answeredPause = 200 * time.Millisecond
)

// probe asks a starting server whether it is ready.
type probe struct {
	client  *http.Client
	address *url.URL
	// anyAnswer is set when no `ready` path was given.
	anyAnswer bool
	child     *child

	// connected is set once a try got that far, and status is the last answer's.
	connected bool
	status    int
}

// awaitReady returns nil once the server is ready, or else what its checks get.
func awaitReady(ctx context.Context, s Settings, base *url.URL, c *child) *checks.Result {
	address, err := web.Address(base.String(), cmp.Or(s.Ready, "/"))
	if err != nil {
		return web.ErrorResult("the server's ready: " + err.Error())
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
	p := probe{client: web.NewClient(), address: address, anyAnswer: s.Ready == "", child: c}
	defer p.client.CloseIdleConnections()
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, refusedPause) {
		if settled, blocked := p.try(ctx); settled {
			return blocked
		}
		if p.connected {
			pause = answeredPause
		}
		web.Pause(ctx, pause)
	}
	select {
	case <-c.dead:
		return c.earlyExit()
	default:
		return p.timedOut(context.WithoutCancel(ctx), timeout)
	}
}

// try reports whether waiting is over, and if it was in vain, why.
func (p *probe) try(ctx context.Context) (settled bool, blocked *checks.Result) {
	followed := p.child.journal.Follow()
	response, err := p.ask(ctx)
	switch {
	case web.IsCertificateError(err):
		return true, web.ErrorResult(web.Unreachable(err, p.address))
	case web.Unreachable(err, p.address) != "", ctx.Err() != nil:
		return false, nil
	}
	p.connected, p.status = true, response.Status
	if response.Status == 0 {
		// A handler that panics drops the connection, which the checks can tell more of.
		web.Pause(ctx, refusedPause)
		cause, _ := web.Cause(followed(), p.child.target)
		return p.anyAnswer && cause.Path != "" && !p.child.gone(), nil
	}
	if p.isReady(response.Status) && !stillLoading(response) {
		return true, nil
	}
	// Waiting does not mend an exception in the project's code.
	if cause, _ := web.ErrorPage(response, p.child.target); cause.Path != "" {
		return true, web.BlockedResult(p.answer(), cause)
	}
	return false, nil
}

// ask reads the body only of an error, since a healthy page may be slow or endless.
func (p *probe) ask(ctx context.Context) (web.Response, error) {
	response, err := p.client.Do(web.NewRequest(ctx, http.MethodGet, p.address, "", checks.Session{}))
	if err != nil {
		return web.Response{}, err
	}
	defer response.Body.Close()
	if p.isReady(response.StatusCode) && response.StatusCode != http.StatusServiceUnavailable {
		return web.Response{Status: response.StatusCode}, nil
	}
	return web.Read(response, new(bytes.Buffer))
}

// isReady takes a redirect or a demand to sign in as the app's own answer.
func (p *probe) isReady(status int) bool {
	return p.anyAnswer || status < http.StatusNotFound
}

func (p *probe) answer() string {
	return fmt.Sprintf("the server's ready path %s answers %d", p.address.RequestURI(), p.status)
}

func (p *probe) timedOut(ctx context.Context, timeout time.Duration) *checks.Result {
	listens := accepts(ctx, web.HostPort(p.address))
	p.child.stop() // for a last line that it never finished
	switch {
	case p.status != 0:
		return p.child.failure(fmt.Sprintf("%s after %s", p.answer(), timeout))
	case listens:
		return p.child.failure(fmt.Sprintf("the server listens, but did not answer GET %s within %s", p.address.RequestURI(), timeout))
	default:
		return p.child.neverListened(web.Port(p.address), timeout)
	}
}
