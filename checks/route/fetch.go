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

// visit is one route's check.
type visit struct {
	Settings
	client  *client
	address *url.URL
	target  checks.Target
	timeout time.Duration
	buffer  *bytes.Buffer
}

// answer is a response, or as much of one as came before err.
type answer struct {
	web.Response
	err error
	// location is where a redirect leads, and session what to send there.
	location *url.URL
	session  checks.Session
	// looped is set when the redirects that need no declaring had no end.
	looped    bool
	poweredBy string
	// waited is the time that a rate limit took, which is not the route's own.
	waited time.Duration
}

// fetch sends the request, and follows redirects that only add or drop a final slash.
func (v visit) fetch(ctx context.Context) answer {
	var waited time.Duration
	for hop := 0; ; hop++ {
		a := v.sendUntilAdmitted(ctx)
		waited += a.waited
		a.waited = waited
		if a.location == nil || v.declares(a.Status, a.location) || !web.SameExceptSlash(v.address, a.location) || !v.isSafe() && !keepsMethod(a.Status) {
			return a
		}
		if a.looped = hop == web.MaxRedirects; a.looped {
			return a
		}
		v = v.withSession(a.session)
		v.address = a.location
	}
}

// sendUntilAdmitted waits out a rate limit, unless the check expects one. Any
// method is sent again, since a 429 says that the request was not carried out.
func (v visit) sendUntilAdmitted(ctx context.Context) answer {
	started := time.Now()
	a := v.send(ctx)
	if a.RetryAfter == 0 || v.declares(a.Status, nil) {
		return a
	}
	defer v.client.holdBack()()
	for web.AwaitRetry(ctx, a.RetryAfter) {
		waited := time.Since(started)
		a = v.withSession(a.session).send(ctx)
		a.waited = waited
	}
	return a
}

// session holds the login's cookies and those of the check's own header, which a response may replace too.
func (v visit) session() checks.Session {
	for name, value := range v.Headers {
		if isCookie(name) {
			return web.WithCookieHeader(v.target.Session, value, v.address)
		}
	}
	return v.target.Session
}

// withSession is the visit with no cookies but the session's.
func (v visit) withSession(session checks.Session) visit {
	v.Headers, v.target.Session = maps.Clone(v.Headers), session
	maps.DeleteFunc(v.Headers, func(name, _ string) bool { return isCookie(name) })
	return v
}

func isCookie(header string) bool {
	return strings.EqualFold(header, "Cookie")
}

// keepsMethod is false of the redirects after which a browser drops the body and sends a GET.
func keepsMethod(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

func (v visit) send(ctx context.Context) answer {
	response, err := v.client.Do(v.request(ctx))
	if err != nil {
		return answer{err: err}
	}
	defer response.Body.Close()
	a := answer{session: web.WithCookies(v.session(), response), poweredBy: response.Header.Get("X-Powered-By")}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		response.Body = &eventStream{ReadCloser: response.Body, awaited: v.Contains}
	}
	a.Response, a.err = web.Read(response, v.buffer)
	if a.Status/100 == 3 {
		a.location, _ = response.Location() // a 304 has none
	}
	return a
}

func (v visit) request(ctx context.Context) *http.Request {
	request := web.NewRequest(ctx, v.method(), v.address, v.Body, v.session())
	if len(v.JSON) > 0 {
		request.Header.Set("Accept", "application/json")
	}
	if v.Body != "" {
		request.Header.Set("Content-Type", typeOf(v.Body))
	}
	for name, value := range v.Headers {
		switch value = strings.TrimSpace(value); http.CanonicalHeaderKey(name) {
		case "Host":
			request.Host = value
		case "Cookie": // it is in the session
		default:
			request.Header.Set(name, value)
		}
	}
	return request
}

// typeOf takes a body for JSON by its first character too, since a check may send broken JSON on purpose.
func typeOf(body string) string {
	if trimmed := strings.TrimSpace(body); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, "[") || json.Valid([]byte(body)) {
		return "application/json"
	}
	return "application/x-www-form-urlencoded"
}

// redirected is the visit to where a declared redirect leads. Another origin
// gets nothing of the check's: no header, cookie or body.
func (v visit) redirected(a answer) visit {
	sameOrigin := web.SameOrigin(v.address, a.location)
	if !sameOrigin || !keepsMethod(a.Status) {
		v.Method, v.Body = "", ""
	}
	if v = v.withSession(a.session); !sameOrigin {
		v.Headers, v.target.Session = nil, checks.Session{}
	}
	v.address, v.Redirect, v.Status = a.location, "", nil
	return v
}

// eventStream ends server-sent events, which never end by themselves, once all that is awaited has come.
type eventStream struct {
	io.ReadCloser
	awaited []string
	// recent is as much of the stream's end as an awaited text may have begun in.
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
