package dom

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

const emptyResponse = "ERR_EMPTY_RESPONSE"

// unreachable is a page that the code cannot have broken.
type unreachable struct{ error }

// navigate loads a page. It waits out a rate limit, unless the check expects one.
func (v *visit) navigate(ctx context.Context, address *url.URL) error {
	for earlier := v.journal.state().faults; ; {
		err := v.load(ctx, address)
		doc := v.journal.state().document
		if err != nil && !errors.Is(err, errStopped) || slices.Contains(v.settings.Status, doc.status) || !web.AwaitRetry(ctx, doc.retryAfter) {
			return err
		}
		// Going to the tab's own address would only scroll, if that has a fragment.
		if err := v.tab.leavePage(ctx); err != nil {
			return err
		}
		v.note, v.broken = "", nil
		v.journal.change(func() { v.journal.faults, v.journal.document, v.journal.documents = slices.Clone(earlier), nil, 0 })
	}
}

// load goes to an address, and waits until the page there is quiet.
func (v *visit) load(ctx context.Context, address *url.URL) error {
	reply, err := proto.PageNavigate{URL: address.String()}.Call(v.tab.caller(ctx))
	if isRefusal(err) {
		return v.stop("", checks.Failure{Message: "the browser cannot open " + address.Redacted()})
	} else if err != nil {
		return err
	}
	v.stirred = time.Now()
	var asked request
	v.journal.change(func() {
		if v.journal.navigation != nil {
			asked = *v.journal.navigation
		}
	})
	switch failure := strings.TrimPrefix(reply.ErrorText, "net::"); {
	case failure == "" || asked.status >= http.StatusBadRequest:
		return v.checkpoint(ctx)
	case failure == "ERR_ABORTED":
		return v.stop(statusNote(asked), checks.Failure{Message: "the answer is a download or has no content, so there is no page; check it under [[routes]]"})
	default:
		asked.failure = failure
		return v.judgeFailure(ctx, asked)
	}
}

// stop ends the visit on a page that is not the wanted one.
func (v *visit) stop(note string, failure checks.Failure) error {
	v.note, v.broken = note, &failure
	return errStopped
}

func statusNote(r request) string {
	if r.status == 0 {
		return ""
	}
	return strconv.Itoa(r.status)
}

// judgeDocument looks, once, at the response that the tab now shows.
func (v *visit) judgeDocument(ctx context.Context) error {
	doc := v.journal.state().document
	if !doc.done || doc.id == v.judged {
		return nil
	}
	if doc.failure != "" && doc.status < http.StatusBadRequest {
		return v.judgeFailure(ctx, doc)
	}
	v.judged = doc.id
	if v.settings.allows(allowErrorPage) || doc.status >= http.StatusBadRequest && slices.Contains(v.settings.Status, doc.status) {
		return nil
	}
	if doc.status >= http.StatusBadRequest {
		return v.stop(statusNote(doc), v.afterStep(doc, v.explain(ctx, doc)))
	}
	if cause, isError := web.ErrorPage(v.response(ctx, doc), v.target); isError && !v.settings.ignores(cause.Message) {
		return v.stop(statusNote(doc), v.afterStep(doc, cause))
	}
	return nil
}

// afterStep names the page in a failure, if a step has led away from the check's own.
func (v *visit) afterStep(doc request, failure checks.Failure) checks.Failure {
	if v.step != "" {
		failure.Message += fmt.Sprintf(" (%s, after %s)", v.app.name(doc), v.step)
	} else if at, err := url.Parse(doc.url); err == nil && !samePage(v.address, at) {
		failure.Message += fmt.Sprintf(" (redirected to %s)", v.app.short(doc.url))
	}
	return failure
}

// judgeFailure words a page that never came.
func (v *visit) judgeFailure(ctx context.Context, doc request) error {
	origin := v.address.Scheme + "://" + v.address.Host
	if v.step == "" && (doc.url == "" || v.app.serves(doc.url)) {
		switch {
		case containsAny(doc.failure, "CONNECTION_REFUSED", "NAME_NOT_RESOLVED", "ADDRESS_UNREACHABLE", "INTERNET_DISCONNECTED", "PROXY", "TUNNEL"):
			return unreachable{fmt.Errorf("nothing answers at %s (%s); start the server, or give [[servers]] a run command", origin, doc.failure)}
		case strings.Contains(doc.failure, "ERR_CERT_"):
			return unreachable{fmt.Errorf(`the browser distrusts the certificate of %s (%s); trust it, or set args = ["--ignore-certificate-errors"] under [browser]`, origin, doc.failure)}
		case doc.failure == "ERR_UNSAFE_PORT":
			return unreachable{fmt.Errorf("browsers refuse the port of %s; serve on another", origin)}
		}
	}
	failure := checks.Failure{Message: "the page did not load (" + doc.failure + ")"}
	if doc.failure == "ERR_TOO_MANY_REDIRECTS" {
		failure.Message = "redirects in a loop, through " + v.app.short(doc.url)
	} else if cause := v.explain(ctx, doc); cause.Path != "" {
		cause.Message += " (" + doc.failure + ")"
		failure = cause
	}
	return v.stop("", v.afterStep(doc, failure))
}

// explain finds why a request failed, in its body or in the server's log.
func (v *visit) explain(ctx context.Context, r request) checks.Failure {
	response, log := v.response(ctx, r), v.serverLog
	if !v.app.serves(r.url) {
		log = nil
	}
	if r.kind == proto.NetworkResourceTypeScript && len(response.Body) == 0 {
		// The browser keeps nothing of a script that failed, and Vite's says why.
		response.Body = download(ctx, r.url)
	}
	if r.method == http.MethodGet && v.step == "" {
		return web.Explain(ctx, response, r.url, log, v.target)
	}
	// Nothing else may be sent twice, to see which of the log's errors is its own.
	found := errorpage.Explain(response.Body, response.ContentType, v.target)
	if found.Message = cmp.Or(found.Message, http.StatusText(r.status)); r.status/100 == 4 {
		return found.Failure
	}
	return web.Trail{Followed: log}.Improve(ctx, found, v.target)
}

// response has no body where the browser has kept none.
func (v *visit) response(ctx context.Context, r request) web.Response {
	response := web.Response{Status: r.status, ContentType: r.contentType, RetryAfter: r.retryAfter}
	reply, err := proto.NetworkGetResponseBody{RequestID: r.id}.Call(v.tab.caller(ctx))
	switch {
	case err != nil || r.failure != "":
	case reply.Base64Encoded:
		response.Body, _ = base64.StdEncoding.DecodeString(reply.Body)
	default:
		response.Body = []byte(reply.Body)
	}
	return response
}

// judgeRedirect fails a page that is not where it was asked for, whether the
// server or a script sent it on. A url assertion declares that.
func (v *visit) judgeRedirect() error {
	at := v.journal.state().location
	if at == nil || samePage(v.address, at) || v.settings.expectsURL() {
		return nil
	}
	return v.stop("", checks.Failure{
		Message: "redirected to " + v.app.short(at.String()),
		Detail:  []string{fmt.Sprintf("if that is right, add { url = %q } to expect; if the page needs a user, set login", withoutQuery(v.app.short(at.String())))},
		Cause:   "redirected to " + withoutQuery(at.String()),
	})
}

// samePage lets a page add a final slash, and keep its state in the query or
// the fragment. A fragment such as #/cart is a page of its own.
func samePage(asked, at *url.URL) bool {
	route := func(u *url.URL) string { return strings.TrimSuffix(withoutQuery(u.Fragment), "/") }
	isRouted := strings.HasPrefix(asked.Fragment, "/") || strings.HasPrefix(at.Fragment, "/")
	return web.SameOrigin(asked, at) && strings.TrimSuffix(asked.Path, "/") == strings.TrimSuffix(at.Path, "/") &&
		(!isRouted || route(asked) == route(at))
}
