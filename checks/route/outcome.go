package route

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

// outcome is what a visit came to, before the server's log is asked.
type outcome struct {
	answer
	note     string
	failures []checks.Failure
	warnings []string
	elapsed  time.Duration
	tooSlow  bool
	// blocked is the whole result, when the route could not be checked.
	blocked *checks.Result

	// unexplained is a failure on the server, of which its log may tell more.
	// wanted goes before its message.
	unexplained *errorpage.Finding
	wanted      string
	followed    func() string
	// unlogged is set when the client is at fault, so that an error in the log would be another request's.
	unlogged bool
	// refused is set when a server of ours no longer listens.
	refused bool
}

func (o *outcome) fail(format string, args ...any) {
	o.failures = append(o.failures, checks.Failure{Message: fmt.Sprintf(format, args...)})
}

func (v visit) check(ctx context.Context) outcome {
	started := time.Now()
	out := outcome{answer: v.fetch(ctx)}
	out.elapsed = time.Since(started) - out.waited
	out.note = v.note(out.answer)
	if out.err != nil {
		v.judgeBroken(&out)
		return out
	}
	if !v.judgeStatus(&out) {
		return out // the body of the wrong answer proves nothing
	}
	switch {
	case v.Redirect == "":
		v.judgeBody(&out)
	case v.readsBody() || v.ContentType != "":
		next := v.redirected(out.answer)
		next.MaxTime = 0
		note, elapsed := out.note, out.elapsed
		out = next.check(ctx)
		out.note, out.elapsed = strings.TrimSuffix(note+", "+out.note, ", "), elapsed+out.elapsed
	}
	if out.tooSlow = v.MaxTime > 0 && out.elapsed > v.MaxTime; out.tooSlow {
		out.fail("took %s, over the max_time of %s", out.elapsed.Round(time.Millisecond), v.MaxTime)
	}
	return out
}

func (v visit) note(a answer) string {
	switch {
	case a.Status == 0:
		return ""
	case a.location != nil:
		return strconv.Itoa(a.Status) + " to " + web.Short(v.address, a.location)
	case errors.Is(a.err, web.ErrTooLarge):
		return strconv.Itoa(a.Status)
	default:
		return strconv.Itoa(a.Status) + " (" + strconv.Itoa(a.Size) + "B)"
	}
}

// judgeBroken takes an exchange that did not come to its end.
func (v visit) judgeBroken(out *outcome) {
	lost := func(message string) {
		out.unexplained = &errorpage.Finding{Failure: checks.Failure{Message: message}, Generic: true}
	}
	_, isNetwork := errors.AsType[*net.OpError](out.err)
	dropped := isNetwork || errors.Is(out.err, io.EOF) || errors.Is(out.err, io.ErrUnexpectedEOF)
	switch cause := web.Unreachable(out.err, v.address); {
	case cause != "" && v.target.Started && strings.HasPrefix(v.address.String(), v.target.BaseURL+"/"):
		out.refused = true
		lost("the server no longer listens")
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
		lost("before the server closed the connection")
	case dropped:
		lost("the connection closed before the end of the body")
	default:
		out.fail("%v", withoutAddress(out.err))
	}
}

func withoutAddress(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}

// judgeStatus reports whether the answer is the one that the check wants. A 200
// that is an error page is not, and one that streams a 404 or a redirect counts as that.
func (v visit) judgeStatus(out *outcome) bool {
	if out.Status/100 == 2 {
		found, isError := errorpage.Detect(out.Body, out.ContentType, v.target)
		if streamed, _ := v.address.Parse(found.Location); found.Status != 0 && v.declares(found.Status, streamed) {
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
	case v.declares(out.Status, out.location), len(v.Status) == 0 && v.Redirect == "" && out.Status/100 == 2:
		return true
	case out.RetryAfter > 0:
		out.fail("%s; raise timeout, or lift the limit", web.RateLimitMessage(out.RetryAfter))
	case out.Status >= http.StatusBadRequest:
		out.wanted = v.wanted()
		found := errorpage.Explain(out.Body, out.ContentType, v.target)
		// A bare 404 or 401 says it all, but a bare 400, 406 or 422 hides an exception.
		hidden := (found.Generic || found.Message == "") && out.Status != http.StatusNotFound && out.Status != http.StatusUnauthorized
		v.failWith(out, found, out.Status >= http.StatusInternalServerError || hidden)
	case out.location != nil && web.SameExceptSlash(v.address, out.location) && !v.isSafe():
		out.fail("which would turn the %s into a GET; write that path", v.method())
	default:
		out.fail("%s", v.wanted())
	}
	return false
}

func (v visit) failWith(out *outcome, found errorpage.Finding, logged bool) {
	if found.Message == "" {
		found.Message, found.Generic = http.StatusText(out.Status), true
	}
	out.unexplained, out.unlogged = &found, !logged
}

// judgeBody applies the default checks and then the assertions.
func (v visit) judgeBody(out *outcome) {
	media := errorpage.MediaOf(out.ContentType)
	isEmpty := len(bytes.TrimSpace(out.Body)) == 0
	isBlank := v.lacksBody(out.Response)
	switch {
	case isBlank && media != errorpage.JSON && len(v.JSON) == 0:
		v.failWith(out, errorpage.Finding{Failure: checks.Failure{Message: `the page is empty; if it is meant to be, set allow = ["blank"]`}, Generic: true}, true)
		return
	case len(v.JSON) > 0, media == errorpage.JSON && (isBlank || !isEmpty) && !v.allows(errorPage) && out.Status != http.StatusPartialContent:
		if problem := v.notJSON(out.Response); problem != "" {
			out.fail("%s", problem)
			return
		}
	}
	for _, problem := range slices.Concat(v.wrongType(out.ContentType), v.wrongJSON(out.Body), v.wrongText(out.Response)) {
		out.fail("%s", problem)
	}
}

// cause is equal among routes that one fix would mend, although each message names its own path.
func (v visit) cause(out outcome) string {
	first := out.failures[0]
	message := first.Message
	if path := strings.Trim(v.address.Path, "/"); path != "" && first.Path == "" {
		message = strings.ReplaceAll(message, "/"+path, "")
	}
	if out.location != nil {
		message += " " + out.location.Host + out.location.Path
	}
	return fmt.Sprint(out.Status, " ", first.Place(), " ", message)
}
