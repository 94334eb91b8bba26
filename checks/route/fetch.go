package route

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

// visit is the check of one route.
type visit struct {
	Settings
	wants   Wants
	client  *client
	address *url.URL
	target  checks.Target
	timeout time.Duration
	buffer  *bytes.Buffer
	// redirected is set on the visit to an expected redirect's target.
	redirected bool
}

// reply is a response, or the part of it that arrived before err.
type reply struct {
	web.Response
	err error
	// location is a redirect's target, and session holds the cookies to send there.
	location *url.URL
	session  checks.Session
	// looped is set when trailing-slash redirects exceeded web.MaxRedirects.
	looped bool
	header http.Header
	// waited is the time spent on a rate limit, which does not count towards max_time.
	waited time.Duration
}

// fetch sends the request, and follows redirects that only add or drop a trailing slash.
func (v visit) fetch(ctx context.Context) reply {
	var waited time.Duration
	for hop := 0; ; hop++ {
		r := v.sendWithRetry(ctx)
		waited += r.waited
		r.waited = waited
		if r.location == nil || v.expects(r.Status, r.location) || !web.SameExceptSlash(v.address, r.location) || !v.isSafe() && !keepsMethod(r.Status) {
			return r
		}
		if r.looped = hop == web.MaxRedirects; r.looped {
			return r
		}
		v = v.withSession(r.session)
		v.address = r.location
	}
}

// sendWithRetry waits out a rate limit, unless the check expects a 429. Any method may be retried,
// because a 429 means that the request was not processed.
func (v visit) sendWithRetry(ctx context.Context) reply {
	started := time.Now()
	r := v.send(ctx)
	if r.RetryAfter == 0 || v.expects(r.Status, nil) {
		return r
	}
	defer v.client.blockNewRoutes()()
	for web.AwaitRetry(ctx, r.RetryAfter) {
		waited := time.Since(started)
		r = v.withSession(r.session).send(ctx)
		r.waited = waited
	}
	return r
}

// session merges the login's cookies with the check's Cookie header, so that a response can replace either.
func (v visit) session() checks.Session {
	for name, value := range v.Headers {
		if isCookie(name) {
			return web.WithCookieHeader(v.target.Session, value, v.address)
		}
	}
	return v.target.Session
}

// withSession returns a copy of the visit that sends only the session's cookies.
func (v visit) withSession(session checks.Session) visit {
	v.Headers, v.target.Session = maps.Clone(v.Headers), session
	maps.DeleteFunc(v.Headers, func(name, _ string) bool { return isCookie(name) })
	return v
}

func isCookie(header string) bool {
	return strings.EqualFold(header, "Cookie")
}

// keepsMethod reports whether a browser keeps the method and body after this redirect, rather than send a GET.
func keepsMethod(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

func (v visit) send(ctx context.Context) reply {
	if err := web.ValidateHeaders(v.Headers); err != nil { // a captured value may hold anything
		return reply{err: err}
	}
	v = v.withSession(v.session())
	response, err := web.Send(v.client.Client, v.request(ctx), v.target.Origins, v.Headers)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	r := reply{session: web.WithCookies(v.target.Session, response), header: response.Header}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = &eventStream{ReadCloser: response.Body, awaited: v.Contains}
	}
	r.Response, r.err = web.Read(response, v.buffer, web.MaxBody)
	if r.Status/100 == 3 {
		r.location, _ = response.Location() // a 304 has none
	}
	return r
}

func (v visit) request(ctx context.Context) *http.Request {
	request := web.NewRequest(ctx, v.method(), v.address, v.Body, v.target.Session)
	if len(v.JSON) > 0 || v.captures(Capture.readsJSON) {
		request.Header.Set("Accept", "application/json")
	}
	if v.Body != "" {
		request.Header.Set("Content-Type", guessContentType(v.Body))
	}
	return request
}

// guessContentType also treats a body that starts with { or [ as JSON, because a check may send
// invalid JSON on purpose.
func guessContentType(body string) string {
	if trimmed := strings.TrimSpace(body); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") || json.Valid([]byte(body)) {
		return "application/json"
	}
	return "application/x-www-form-urlencoded"
}

// followRedirect returns the visit to an expected redirect's target. No header, cookie or body is sent
// to another origin.
func (v visit) followRedirect(r reply) visit {
	sameOrigin := web.SameOrigin(v.address, r.location)
	if !sameOrigin || !keepsMethod(r.Status) {
		v.Method, v.Body = "", ""
	}
	if v = v.withSession(r.session); !sameOrigin {
		v.Headers, v.target.Session = nil, checks.Session{}
	}
	v.address, v.Redirect, v.Status, v.MaxTime, v.redirected = r.location, "", nil, 0, true
	return v
}

// eventStream wraps an endless stream of server-sent events, and ends it once every awaited text has arrived.
type eventStream struct {
	io.ReadCloser
	awaited []string
	// recent is the end of the stream, kept because an awaited text may span two reads.
	recent []byte
}

func (s *eventStream) Read(p []byte) (int, error) {
	if len(s.awaited) == 0 {
		return 0, io.EOF
	}
	n, err := s.ReadCloser.Read(p)
	s.recent = append(s.recent, p[:n]...)
	s.awaited = slices.DeleteFunc(slices.Clone(s.awaited), func(text string) bool { return bytes.Contains(s.recent, []byte(text)) })
	s.recent = s.recent[max(0, len(s.recent)-len(strings.Join(s.awaited, ""))):]
	return n, err
}
