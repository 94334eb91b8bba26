package route

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

// outcome is the result of a visit, before the server's log is consulted.
type outcome struct {
	reply
	note     string
	failures []checks.Failure
	warnings []string
	elapsed  time.Duration
	tooSlow  bool
	captures map[string]string
	outline  []string
	// blocked is the final result if the route could not be checked.
	blocked *checks.Result
	// gist is what the page tells a visitor, as the first failure quotes it.
	gist string

	// serverError is a failure that the server's log may explain. wanted is a prefix for its message.
	serverError *errorpage.Finding
	wanted      string
	readLog     func() string
	// skipLog is set for a client error, where any error in the log belongs to another request.
	skipLog bool
	// refused is set when a server that this run started has stopped listening.
	refused bool
}

func (o *outcome) fail(format string, args ...any) {
	o.failures = append(o.failures, checks.Failure{Message: fmt.Sprintf(format, args...)})
}

func (o *outcome) failed() bool {
	return len(o.failures) > 0 || o.serverError != nil
}

func (v visit) check(ctx context.Context) outcome {
	started := time.Now()
	out := outcome{reply: v.fetch(ctx)}
	out.elapsed = time.Since(started) - out.waited
	out.note = v.note(out.reply)
	if out.err != nil {
		v.checkTransportError(&out)
		return out
	}
	// Values are captured first, so that no failure quotes one. An unexpected error has none, only a cause to show.
	if out.Status < http.StatusBadRequest || v.expects(out.Status, nil) {
		out.captures = v.capture(out.reply)
		v.target.Secrets = append(slices.Clip(v.target.Secrets), secretsInCaptures(out.captures)...)
	}
	if !v.checkStatus(&out) {
		return out // assertions on the body of the wrong response would only add noise
	}
	if v.Redirect == "" {
		v.checkBody(&out)
	}
	if !out.failed() {
		v.checkCaptures(&out)
	}
	if v.Redirect != "" && !out.failed() && (v.readsBody() || v.ContentType != "") {
		out = v.checkRedirectTarget(ctx, out)
	}
	if out.tooSlow = v.MaxTime > 0 && out.elapsed > v.MaxTime; out.tooSlow {
		out.fail("took %s, over the max_time of %s", out.elapsed.Round(time.Millisecond), v.MaxTime)
	}
	return out
}

func (v visit) checkRedirectTarget(ctx context.Context, redirect outcome) outcome {
	out := v.followRedirect(redirect.reply).check(ctx)
	out.note, out.elapsed = strings.TrimSuffix(redirect.note+", "+out.note, ", "), redirect.elapsed+out.elapsed
	maps.Copy(redirect.captures, out.captures)
	out.captures = redirect.captures
	if !web.SameOrigin(v.address, redirect.location) { // the target got none of the cookies
		out.session.Cookies = slices.Concat(redirect.session.Cookies, out.session.Cookies)
	}
	return out
}

func (v visit) note(r reply) string {
	switch {
	case r.Status == 0:
		return ""
	case r.location != nil:
		return strconv.Itoa(r.Status) + " to " + web.ShortURL(v.address, r.location)
	case errors.Is(r.err, web.ErrTooLarge):
		return strconv.Itoa(r.Status)
	default:
		return strconv.Itoa(r.Status) + " (" + strconv.Itoa(r.Size) + "B)"
	}
}

// checkTransportError handles a request that got no complete response.
func (v visit) checkTransportError(out *outcome) {
	_, isNetwork := errors.AsType[*net.OpError](out.err)
	dropped := isNetwork || errors.Is(out.err, io.EOF) || errors.Is(out.err, io.ErrUnexpectedEOF)
	switch cause := web.DescribeUnreachable(out.err, v.address); {
	case cause != "" && v.target.Started && strings.HasPrefix(v.address.String(), v.target.BaseURL+"/"):
		out.refused = true
		out.serverError = new(errorpage.GenericFinding("the server no longer listens"))
	case cause != "":
		out.blocked = web.ErrorResult(cause)
	case errors.Is(out.err, web.ErrTooLarge):
		out.fail(`%v; check it with method = "HEAD"`, out.err)
	case errors.Is(out.err, context.DeadlineExceeded) && out.Status == 0:
		out.fail("timed out: no answer within %s", v.timeout)
	case errors.Is(out.err, context.DeadlineExceeded):
		out.fail("timed out: the body did not end within %s", v.timeout)
	case dropped && out.Status == 0:
		out.note = "no answer"
		out.serverError = new(errorpage.GenericFinding("before the server closed the connection"))
	case dropped:
		out.serverError = new(errorpage.GenericFinding("the connection closed before the end of the body"))
	default:
		out.fail("%v", web.WithoutURL(out.err))
	}
}

// checkStatus reports whether the status is the expected one. An error page with status 200 fails, and
// a streamed 404 or redirect counts as that status.
func (v visit) checkStatus(out *outcome) bool {
	if out.Status/100 == 2 {
		found, isError := errorpage.Detect(out.Body, out.ContentType, v.target)
		if streamed, _ := v.address.Parse(found.Location); found.Status != 0 && v.expects(found.Status, streamed) {
			out.location = streamed
			return true
		}
		if isError && !v.allows(errorPage) {
			v.failWith(out, found, found.Status == 0)
			return false
		}
	}
	switch {
	case out.looped:
		out.fail("in an endless loop")
	case v.expects(out.Status, out.location), len(v.Status) == 0 && v.Redirect == "" && out.Status/100 == 2:
		return true
	case out.RetryAfter > 0:
		out.fail("%s; raise timeout, or lift the limit", web.RateLimitMessage(out.RetryAfter))
	case out.Status >= http.StatusBadRequest:
		out.wanted = v.expectation()
		found := errorpage.Explain(out.Body, out.ContentType, v.target)
		// A generic 404 or 401 needs no explanation, but a 400, 406 or 422 without an alert may hide an exception.
		mayHideException := (found.Generic && !found.Gist.IsAlert || found.Message == "") && out.Status != http.StatusNotFound && out.Status != http.StatusUnauthorized
		v.failWith(out, found, out.Status >= http.StatusInternalServerError || mayHideException)
	case out.location != nil && web.SameExceptSlash(v.address, out.location) && !v.isSafe():
		out.fail("which would turn the %s into a GET; write that path", v.method())
	default:
		v.failUnexpected(out)
	}
	return false
}

func (v visit) failWith(out *outcome, found errorpage.Finding, searchLog bool) {
	if found.Message == "" {
		found.Message, found.Generic = http.StatusText(out.Status), true
	}
	out.serverError, out.skipLog, out.gist = &found, !searchLog, found.Gist.Text
}

// checkBody applies the default checks and then the assertions.
func (v visit) checkBody(out *outcome) {
	media := errorpage.MediaOf(out.ContentType)
	isEmpty := len(bytes.TrimSpace(out.Body)) == 0
	isBlank := v.lacksBody(out.Response)
	switch {
	case isBlank && media != errorpage.JSON && len(v.JSON) == 0:
		v.failWith(out, errorpage.GenericFinding(`the page is empty; if it is meant to be, set allow = ["blank"]`), true)
		return
	case len(v.JSON) > 0, media == errorpage.JSON && (isBlank || !isEmpty) && !v.allows(errorPage) && out.Status != http.StatusPartialContent:
		if problem := v.jsonSyntaxProblem(out.Response); problem != "" {
			if out.fail("%s", problem); isPage(out.Response) {
				v.addGist(out)
			}
			return
		}
	}
	for _, problem := range slices.Concat(v.contentTypeProblems(out.ContentType), v.jsonProblems(out.Body), v.textProblems(out.Response)) {
		out.fail("%s", problem)
	}
	if len(out.failures) > 0 && len(v.JSON) == 0 && (isPage(out.Response) || !strings.Contains(out.failures[0].Message, "…")) {
		v.addGist(out)
	}
}

// cause is the key by which failures fold. It omits the route's own path from the message, and the
// numbers from the page's text, such as the time or a request's id.
func (v visit) cause(out outcome) string {
	first := out.failures[0]
	message, gist := cmp.Or(first.Cause, first.Message), out.gist
	if path := strings.Trim(v.address.Path, "/"); path != "" && first.Path == "" {
		message, gist = strings.ReplaceAll(message, "/"+path, ""), strings.ReplaceAll(gist, "/"+path, "")
	}
	message = strings.Replace(message, gist, fmt.Sprint(text.Shape(gist)), 1)
	if out.location != nil {
		message += " " + out.location.Host + out.location.Path
	}
	return fmt.Sprint(out.Status, " ", first.Place(), " ", message)
}
