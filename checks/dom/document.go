package dom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/web"
)

// unreachableError is a failure to load that the project's code cannot have caused.
type unreachableError struct{ error }

// navigate loads a page. It retries after a rate limit, unless the check expects that status.
func (v *visit) navigate(ctx context.Context, address *url.URL) error {
	for before := v.journal.State(); ; {
		err := v.load(ctx, address)
		doc := v.journal.State().Document
		if err != nil && !errors.Is(err, errStopped) || slices.Contains(v.settings.Status, doc.Status) || !web.AwaitRetry(ctx, doc.RetryAfter) {
			return err
		}
		// Otherwise navigating to the same URL with a fragment would only scroll.
		if err := v.tab.Unload(ctx); err != nil {
			return err
		}
		v.statusNote, v.pageFailure = "", nil
		v.journal.Rewind(before)
	}
}

// load navigates once, and waits until the page is quiet.
func (v *visit) load(ctx context.Context, address *url.URL) error {
	answers := len(v.tab.UnusedAnswers())
	reply, err := proto.PageNavigate{URL: address.String()}.Call(v.tab.Client(ctx))
	if chrome.IsProtocolError(err) {
		return v.stop("", checks.Failure{Message: "the browser cannot open " + address.Redacted()})
	} else if err != nil {
		return err
	}
	v.settler.markBusy()
	request := v.journal.State().Navigation
	failure := strings.TrimPrefix(reply.ErrorText, "net::")
	if failure == "ERR_ABORTED" && strings.Contains(request.Failure, "ERR_CERT_") {
		failure = request.Failure
	}
	switch {
	case failure == "" || request.Status >= http.StatusBadRequest:
		return v.checkpoint(ctx)
	case failure == "ERR_ABORTED" && len(v.tab.UnusedAnswers()) < answers: // a dialog step has chosen to stay
		return v.checkpoint(ctx)
	case failure == "ERR_ABORTED":
		return v.stop(statusOf(request), checks.Failure{Message: "the answer is a download or has no content, so there is no page; check it under [[routes]]"})
	default:
		request.Failure = failure
		return v.failLoad(ctx, request)
	}
}

// stop records that the wanted page did not load, and returns errStopped.
func (o *outcome) stop(status string, failure checks.Failure) error {
	o.statusNote, o.pageFailure = status, &failure
	return errStopped
}

func statusOf(r events.Request) string {
	if r.Status == 0 {
		return ""
	}
	return strconv.Itoa(r.Status)
}

// checkDocument stops the visit if a window shows an error page.
func (v *visit) checkDocument(ctx context.Context) error {
	for _, doc := range v.journal.State().Documents {
		if err := v.checkResponse(ctx, doc); err != nil {
			return err
		}
	}
	return nil
}

// checkResponse checks each document once.
func (v *visit) checkResponse(ctx context.Context, doc events.Request) error {
	if !doc.Done || doc.IsStubbed || v.checked[doc.ID] {
		return nil
	}
	if doc.Failure != "" && doc.Status < http.StatusBadRequest {
		return v.failLoad(ctx, doc)
	}
	v.checked[doc.ID] = true
	if v.journal.Allows(ruleErrorPage) || doc.Status >= http.StatusBadRequest && slices.Contains(v.settings.Status, doc.Status) {
		return nil
	}
	if doc.Status >= http.StatusBadRequest {
		return v.stop(statusOf(doc), v.withPageName(doc, v.tracer.explain(ctx, doc)))
	}
	if cause, isError := web.ErrorPage(doc.Response(ctx, v.tab), v.target); isError && !v.journal.Ignores(cause.Message) {
		return v.stop(statusOf(doc), v.withPageName(doc, cause))
	}
	return nil
}

// withPageName names the document in a failure, if a step or a redirect led to it.
func (e *pageEnv) withPageName(doc events.Request, failure checks.Failure) checks.Failure {
	if e.step != "" {
		failure.Message += fmt.Sprintf(" (%s, after %s)", doc.Name(e.app), cmp.Or(e.action, e.step))
	} else if at, err := url.Parse(doc.URL); err == nil && !isSamePage(e.address, at) {
		failure.Message += fmt.Sprintf(" (redirected to %s)", e.app.Short(doc.URL))
	}
	return failure
}

// failLoad stops the visit because of a document's network error.
func (v *visit) failLoad(ctx context.Context, doc events.Request) error {
	origin := web.OriginKey(v.address)
	if v.step == "" && (doc.URL == "" || v.app.Serves(doc.URL)) {
		switch {
		case text.ContainsAny(doc.Failure, "CONNECTION_REFUSED", "NAME_NOT_RESOLVED", "ADDRESS_UNREACHABLE", "INTERNET_DISCONNECTED", "PROXY", "TUNNEL"):
			return unreachableError{fmt.Errorf("nothing answers at %s (%s); start the server, or give [[servers]] a run command", origin, doc.Failure)}
		case strings.Contains(doc.Failure, "ERR_CERT_"):
			return unreachableError{fmt.Errorf(`the browser distrusts the certificate of %s (%s); %s`, origin, doc.Failure, events.CertificateRemedy)}
		case doc.Failure == "ERR_UNSAFE_PORT":
			return unreachableError{fmt.Errorf("browsers refuse the port of %s; serve on another", origin)}
		}
	}
	failure := checks.Failure{Message: "the page did not load (" + doc.Failure + ")"}
	if doc.Failure == "ERR_TOO_MANY_REDIRECTS" {
		failure.Message = "redirects in a loop, through " + v.app.Short(doc.URL)
	} else if strings.Contains(doc.Failure, "ERR_CERT_") {
		failure.Message = fmt.Sprintf("the browser distrusts the page's certificate (%s); %s", doc.Failure, events.CertificateRemedy)
	} else if cause := v.tracer.explain(ctx, doc); cause.Path != "" {
		cause.Message += " (" + doc.Failure + ")"
		failure = cause
	}
	return v.stop("", v.withPageName(doc, failure))
}

// checkRedirect stops the visit if the server or a script has redirected the page.
func (v *visit) checkRedirect() error {
	at := v.journal.State().Location
	if !v.isUnexpected(at) {
		return nil
	}
	return v.stop("", checks.Failure{
		Message: "redirected to " + v.app.Short(at.String()),
		Detail:  []string{fmt.Sprintf("if that is right, add { url = %q } to expect; if the page needs a user, set login", urls.StripQuery(v.app.Short(at.String())))},
		Cause:   "redirected to " + urls.StripQuery(at.String()),
	})
}

// isUnexpected reports whether a location is another page than the check's, and no url assertion allows for that.
func (e *pageEnv) isUnexpected(at *url.URL) bool {
	return at != nil && !isSamePage(e.address, at) && !slices.ContainsFunc(e.settings.Expect, func(a Assertion) bool { return a.URL != "" })
}

// isSamePage ignores a trailing slash, the query, and any fragment but a route such as #/cart.
func isSamePage(want, at *url.URL) bool {
	route := func(u *url.URL) string { return strings.TrimSuffix(urls.StripQuery(u.Fragment), "/") }
	isRouted := strings.HasPrefix(want.Fragment, "/") || strings.HasPrefix(at.Fragment, "/")
	return web.SameOrigin(want, at) && strings.TrimSuffix(want.Path, "/") == strings.TrimSuffix(at.Path, "/") &&
		(!isRouted || route(want) == route(at))
}
