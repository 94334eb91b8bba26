package dom

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/web"
)

// How long an open request keeps a page from being quiet.
const (
	// The app's pages, scripts and styles may be compiling, and nothing works without them.
	codePatience  = time.Hour
	appPatience   = 5 * time.Second
	otherPatience = 2 * time.Second
)

func (j *journal) requestSent(e proto.NetworkRequestWillBeSent) {
	if e.Request == nil || !isWeb(e.Request.URL) {
		return
	}
	if r := j.open[e.RequestID]; r != nil {
		r.url, r.method = e.Request.URL, e.Request.Method
		return
	}
	r := &request{id: e.RequestID, loader: e.LoaderID, kind: e.Type, method: e.Request.Method, url: e.Request.URL}
	r.isPage = e.Type == proto.NetworkResourceTypeDocument && e.FrameID == j.frame
	r.posted = digestOf(e.Request.PostData)
	r.isPreflight = e.Initiator != nil && e.Initiator.Type == proto.NetworkInitiatorTypePreflight
	patience := j.patienceWith(r)
	r.isDue = patience >= appPatience && !isHotReload(r.url) && !j.isLongPoll(e.Request)
	j.begin(r, patience)
}

func (j *journal) patienceWith(r *request) time.Duration {
	switch {
	case r.isPage:
		return codePatience
	case r.loader == "", isFavicon(r), j.settings.ignores(r.url):
		return 0 // a worker's script has no loader, and ends out of our sight
	case r.kind == proto.NetworkResourceTypeEventSource, r.kind == proto.NetworkResourceTypeMedia, r.kind == proto.NetworkResourceTypePing:
		return 0
	case !j.app.isNear(r.url):
		return otherPatience
	case r.isCode():
		return codePatience
	default:
		return appPatience
	}
}

func (r *request) isCode() bool {
	return r.isPage || r.kind == proto.NetworkResourceTypeScript || r.kind == proto.NetworkResourceTypeStylesheet
}

func (r *request) isData() bool {
	return r.kind == proto.NetworkResourceTypeFetch || r.kind == proto.NetworkResourceTypeXHR
}

// isStaticFile goes by the name too, since PHP may serve a sound script as text/html.
func (r *request) isStaticFile() bool {
	isAsset := r.isCode() || r.kind == proto.NetworkResourceTypeFont
	return isAsset && slices.Contains([]string{".css", ".js", ".mjs", ".woff", ".woff2", ".ttf", ".otf"}, path.Ext(withoutQuery(r.url)))
}

// hasWrongType words how a missing file shows on a server that answers every path with a page.
func hasWrongType(name, contentType string) string {
	return name + " is missing, or has the wrong type: " + contentType
}

// isFavicon reports a request that some browsers make unasked.
func isFavicon(r *request) bool {
	name := path.Base(withoutQuery(r.url))
	return r.kind == proto.NetworkResourceTypeOther && (strings.Contains(name, "icon") || path.Ext(name) == ".ico")
}

// socketOpening awaits the handshake, since an app may get its first data that way.
func (j *journal) socketOpening(e proto.NetworkWebSocketCreated) {
	j.begin(&request{id: e.RequestID, kind: proto.NetworkResourceTypeWebSocket, url: e.URL}, otherPatience)
}

// socketFailed notes a handshake that the app refused. Below 500 that is only a
// warning, since a socket may be for those who are signed in.
func (j *journal) socketFailed(e proto.NetworkWebSocketFrameError) {
	_, code, refused := strings.Cut(e.ErrorMessage, "Unexpected response code: ")
	r := j.open[e.RequestID]
	if r == nil || !refused {
		return
	}
	if address := strings.Replace(r.url, "ws", "http", 1); j.app.isNear(address) && !isHotReload(address) {
		message := "websocket " + withoutQuery(j.app.short(address)) + " answered " + code
		j.note(&fault{check: allowRequests, message: message, url: address, minor: !strings.HasPrefix(code, "5")})
	}
}

// socketMessage hears what Vite, Astro and Next.js tell their pages.
func (j *journal) socketMessage(e proto.NetworkWebSocketFrameReceived) {
	says := func(start string) bool { return e.Response != nil && strings.HasPrefix(e.Response.PayloadData, start) }
	j.broadcast = j.broadcast || says(`{"type":"error","err":`) || says(`{"__isEnhancedAstroErrorPayload"`)
	j.disturbed = j.disturbed || j.stepping && (says(`{"type":"full-reload"`) || says(`{"type":"reloadPage"`))
}

func (j *journal) responseReceived(e proto.NetworkResponseReceived) {
	r := j.open[e.RequestID]
	if r == nil || e.Response == nil {
		return
	}
	header := headerOf(e.Response.Headers)
	r.status, r.contentType, r.retryAfter = e.Response.Status, e.Response.MIMEType, web.RetryAfter(e.Response.Status, header)
	r.hasEnd = r.willEnd(header)
	if r.isData() && r.method == http.MethodGet {
		j.noteAnswer(r.url)
	}
	switch {
	case r.isPage:
	case r.status == http.StatusGatewayTimeout && strings.Contains(r.url, "/deps/") || strings.HasPrefix(e.Response.StatusText, "Outdated"):
		j.outdatedSince = time.Now()
		fallthrough
	case r.status >= http.StatusBadRequest:
		j.noteRequest(r)
	case r.isData() && r.contentType == "text/html":
		j.pageForData = j.app.name(*r)
	case r.contentType == "text/html" && r.isStaticFile() && j.app.isNear(r.url):
		j.note(&fault{check: allowRequests, message: hasWrongType(j.app.name(*r), r.contentType), url: r.url})
	}
	// A stream has no end to wait for, and that of another site's frame is out of our sight.
	if r.contentType == "text/event-stream" || r.kind == proto.NetworkResourceTypeDocument && !r.isPage {
		j.end(r.id)
	} else if limit := time.Now().Add(otherPatience); !r.isCode() && (r.awaitedUntil.After(limit) || r.isDue && !r.isRepeated) {
		r.awaitedUntil = limit // for the body, however late the headers came
	}
}

func headerOf(headers proto.NetworkHeaders) http.Header {
	header := http.Header{}
	for name, value := range headers {
		header.Set(name, value.Str())
	}
	return header
}

// headersReceived hears the status even of an answer that the browser keeps from the page, as CORS does.
func (j *journal) headersReceived(e proto.NetworkResponseReceivedExtraInfo) {
	if r := j.open[e.RequestID]; r != nil {
		r.hiddenStatus = e.StatusCode
	}
}

func (j *journal) dataReceived(e proto.NetworkDataReceived) {
	if r := j.open[e.RequestID]; r != nil {
		if r.size += e.DataLength; r.isPage && r.size > maxBody {
			j.abort(errTooLarge)
		}
	}
}

func (j *journal) requestFailed(e proto.NetworkLoadingFailed) {
	r := j.open[e.RequestID]
	j.end(e.RequestID)
	// Pages cancel their own requests, and a bad status has been noted already.
	if r == nil || e.Canceled || e.ErrorText == "net::ERR_ABORTED" {
		return
	}
	switch {
	case e.CorsErrorStatus != nil:
		r.failure = "CORS: " + string(e.CorsErrorStatus.CorsError)
	case e.BlockedReason != "":
		r.failure = "blocked by " + string(e.BlockedReason)
	default:
		r.failure = strings.TrimPrefix(e.ErrorText, "net::")
	}
	if r.isPage {
		j.document = r
	} else if r.status < http.StatusBadRequest {
		r.status = cmp.Or(r.status, r.hiddenStatus)
		j.noteRequest(r)
	}
}

func (j *journal) noteRequest(r *request) {
	// The request that a preflight asks about fails too, and has the method that the page used.
	if isFavicon(r) || isHotReload(r.url) || r.isPreflight {
		return
	}
	failed := *r
	// A beacon to another origin is for statistics, which a page works without.
	isOurs := j.app.serves(r.url) || j.app.isNear(r.url) && r.kind != proto.NetworkResourceTypePing
	isGuess := r.kind == proto.NetworkResourceTypePrefetch
	j.note(&fault{check: allowRequests, message: j.app.describe(failed), url: r.url, request: &failed, foreign: !isOurs, minor: !isOurs || isGuess})
}

// devToolsPort is where the standalone devtools of React and Vue, and Sentry's Spotlight, listen while they are open.
var devToolsPort = lazyre.New(`^http://localhost:(?:809[78]/$|8969/stream)`)

func isHotReload(address string) bool {
	return containsAny(address, "/__nextjs_", "/_next/webpack-hmr", "/_next/hmr", "/__vite_ping", "/__webpack_hmr", ".hot-update.", "/sockjs-node", "/livereload", "/browser-sync/") ||
		devToolsPort().MatchString(address)
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
