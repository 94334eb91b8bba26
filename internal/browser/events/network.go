package events

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/web"
)

// How long an open request keeps a page busy.
const (
	codeWait  = time.Hour // the app's pages, scripts and styles may be compiling, and nothing works without them
	appWait   = 5 * time.Second
	otherWait = 2 * time.Second
)

// CertificateRemedy ends a message about an untrusted certificate.
const CertificateRemedy = "trust it, or set insecure = true in its [[servers]] table"

func (j *Journal) onRequest(e proto.NetworkRequestWillBeSent) {
	if e.Request == nil || !urls.IsHTTP(e.Request.URL) {
		return
	}
	if r := j.open[e.RequestID]; r != nil { // a redirect
		r.URL, r.Method, r.IsStubbed = e.Request.URL, e.Request.Method, j.isStubbed(e.Request)
		return
	}
	r := &Request{ID: e.RequestID, Kind: e.Type, Method: e.Request.Method, URL: e.Request.URL, loader: e.LoaderID, bodyHash: hashBody(e.Request.PostData)}
	r.IsPage = e.Type == proto.NetworkResourceTypeDocument && e.FrameID == j.event.Window
	r.page, r.session, r.IsStubbed = j.pageOf(j.event.Window), j.event.SessionID, j.isStubbed(e.Request)
	if r.IsPage {
		j.onPageRequest(r)
	}
	r.isPreflight = e.Initiator != nil && e.Initiator.Type == proto.NetworkInitiatorTypePreflight
	wait := j.maxWait(r)
	r.isRequired = wait >= appWait && !isDevTooling(r.URL) && !j.isLongPoll(e.Request)
	j.begin(r, wait)
}

func (j *Journal) isStubbed(r *proto.NetworkRequest) bool {
	return j.IsStubbed != nil && j.IsStubbed(r.Method, r.URL)
}

func (j *Journal) maxWait(r *Request) time.Duration {
	switch {
	case r.IsPage:
		return codeWait
	case r.loader == "", r.isFavicon(), j.Ignores(r.URL):
		return 0 // a worker's script has no loader, and the tab is not told when it ends
	case r.Kind == proto.NetworkResourceTypeEventSource, r.Kind == proto.NetworkResourceTypeMedia, r.Kind == proto.NetworkResourceTypePing:
		return 0
	case !j.App.IsFirstParty(r.URL):
		return otherWait
	case r.isCode():
		return codeWait
	default:
		return appWait
	}
}

// onSocket waits for the handshake, because an app may get its first data over a WebSocket.
func (j *Journal) onSocket(e proto.NetworkWebSocketCreated) {
	j.begin(&Request{ID: e.RequestID, Kind: proto.NetworkResourceTypeWebSocket, URL: e.URL, page: j.pageOf(j.event.Window)}, otherWait)
}

// onSocketError records a refused handshake. A status below 500 is a warning, because the socket may need a login.
func (j *Journal) onSocketError(e proto.NetworkWebSocketFrameError) {
	_, code, refused := strings.Cut(e.ErrorMessage, "Unexpected response code: ")
	r := j.open[e.RequestID]
	if r == nil || !refused {
		return
	}
	if address := strings.Replace(r.URL, "ws", "http", 1); j.App.IsFirstParty(address) && !isDevTooling(address) {
		message := "websocket " + urls.StripQuery(j.App.Short(address)) + " answered " + code
		j.add(&Fault{Rule: Requests, Message: message, URL: address, IsWarning: !strings.HasPrefix(code, "5")})
	}
}

// onSocketMessage reads the hot-reload messages of Vite 8.4, Astro and Next.js 16.5.
func (j *Journal) onSocketMessage(e proto.NetworkWebSocketFrameReceived) {
	hasPrefix := func(start string) bool { return e.Response != nil && strings.HasPrefix(e.Response.PayloadData, start) }
	s := &j.state
	s.HasBroadcastError = s.HasBroadcastError || hasPrefix(`{"type":"error","err":`) || hasPrefix(`{"__isEnhancedAstroErrorPayload"`)
	s.ReloadedAfterStep = s.ReloadedAfterStep || j.hasSteps && (hasPrefix(`{"type":"full-reload"`) || hasPrefix(`{"type":"reloadPage"`))
}

func (j *Journal) onResponse(e proto.NetworkResponseReceived) {
	r := j.open[e.RequestID]
	if r == nil || e.Response == nil {
		return
	}
	header := headerOf(e.Response.Headers)
	r.Status, r.contentType, r.RetryAfter = e.Response.Status, e.Response.MIMEType, web.RetryAfter(e.Response.Status, header)
	r.hasFiniteBody = r.willEnd(header)
	if r.isData() && r.Method == http.MethodGet {
		j.recordResponse(r.URL)
	}
	switch {
	case r.IsPage, r.IsStubbed:
	case r.Status == http.StatusGatewayTimeout && strings.Contains(r.URL, "/deps/") || strings.HasPrefix(e.Response.StatusText, "Outdated"):
		j.state.OutdatedSince = time.Now()
		fallthrough
	case r.Status >= http.StatusBadRequest:
		j.addRequestFault(*r)
	case r.isData() && r.contentType == "text/html":
		j.htmlResponse = r.Name(j.App)
	case r.contentType == "text/html" && r.isStaticFile() && j.App.IsFirstParty(r.URL):
		j.add(&Fault{Rule: Requests, Message: wrongTypeMessage(r.Name(j.App), r.contentType), URL: r.URL})
	}
	// An event stream never ends, and the tab is not told when a cross-site frame's document does.
	if r.contentType == "text/event-stream" || r.Kind == proto.NetworkResourceTypeDocument && !r.IsPage {
		j.end(r.ID)
	} else if limit := time.Now().Add(otherWait); !r.isCode() && (r.awaitedUntil.After(limit) || r.isRequired && !r.isPolling) {
		r.awaitedUntil = limit // the body gets this long, however late the headers came
	}
}

// wrongTypeMessage says "missing" too, because many servers answer an unknown path with a page.
func wrongTypeMessage(name, contentType string) string {
	return name + " is missing, or has the wrong type: " + contentType
}

func headerOf(headers proto.NetworkHeaders) http.Header {
	header := http.Header{}
	for name, value := range headers {
		header.Set(name, value.Str())
	}
	return header
}

func (j *Journal) onRawHeaders(e proto.NetworkResponseReceivedExtraInfo) {
	if r := j.open[e.RequestID]; r != nil {
		r.rawStatus = e.StatusCode
	}
}

func (j *Journal) onData(e proto.NetworkDataReceived) {
	if r := j.open[e.RequestID]; r != nil {
		if r.Size += e.DataLength; r.IsPage && r.Size > tab.MaxBody {
			j.Abort(errTooLarge)
		}
	}
}

func (j *Journal) onRequestFailed(e proto.NetworkLoadingFailed) {
	r := j.open[e.RequestID]
	j.end(e.RequestID)
	if r == nil {
		return
	}
	switch {
	case j.badCertificates[hostOf(r.URL)] != "":
		r.Failure = j.badCertificates[hostOf(r.URL)]
	case e.Canceled || e.ErrorText == "net::ERR_ABORTED":
		return // a page may cancel its own requests
	case e.CorsErrorStatus != nil:
		r.Failure = "CORS: " + string(e.CorsErrorStatus.CorsError)
	case e.BlockedReason != "":
		r.Failure = "blocked by " + string(e.BlockedReason)
	default:
		r.Failure = strings.TrimPrefix(e.ErrorText, "net::")
	}
	if r.IsPage {
		r.page.document = r
	} else if r.Status < http.StatusBadRequest { // onResponse has recorded the others
		r.Status = cmp.Or(r.Status, r.rawStatus)
		j.addRequestFault(*r)
	}
}

// onCertificateError remembers a refused certificate, because the request then looks cancelled.
func (j *Journal) onCertificateError(e proto.SecurityCertificateError) {
	if !j.AcceptsCertificate(e.RequestURL) {
		j.badCertificates[hostOf(e.RequestURL)] = strings.TrimPrefix(e.ErrorType, "net::")
	}
}

func hostOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

func (j *Journal) addRequestFault(r Request) {
	// When a preflight fails, so does the real request, which names the method that the page used.
	if r.isFavicon() || isDevTooling(r.URL) || r.isPreflight {
		return
	}
	message := fmt.Sprintf("%s failed (%s)", r.Name(j.App), r.Failure)
	if r.Status >= http.StatusBadRequest {
		message = fmt.Sprintf("%s answered %d", r.Name(j.App), r.Status)
	}
	// A beacon to another origin is for analytics, which a page works without.
	isOurs := j.App.Serves(r.URL) || j.App.IsFirstParty(r.URL) && r.Kind != proto.NetworkResourceTypePing
	if isOurs && strings.Contains(r.Failure, "ERR_CERT_") {
		message += "; " + CertificateRemedy
	}
	j.add(&Fault{Rule: Requests, Message: message, URL: r.URL, Request: &r, IsThirdParty: !isOurs, IsWarning: !isOurs || r.Kind == proto.NetworkResourceTypePrefetch})
}
