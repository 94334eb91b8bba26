package events

import (
	"context"
	"encoding/base64"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/web"
)

// Request is one request of a page, including its redirects.
type Request struct {
	ID          proto.NetworkRequestID
	Kind        proto.NetworkResourceType
	Method, URL string
	IsPage      bool // a window's document
	IsStubbed   bool
	Status      int // zero until the headers arrive
	RetryAfter  time.Duration
	Size        int
	Failure     string // such as ERR_EMPTY_RESPONSE
	Done        bool

	page                   *page
	session                proto.TargetSessionID
	loader                 proto.NetworkLoaderID
	bodyHash               uint32
	contentType            string
	rawStatus              int // known even if CORS hides the response
	isPreflight, isPolling bool
	hasBegun               bool // the browser has announced the download
	// isRequired is set if the page cannot pass before the response, and hasFiniteBody if that includes the body.
	isRequired, hasFiniteBody bool
	// The request keeps the page busy until awaitedUntil.
	started, awaitedUntil time.Time
}

// Name describes a request, as in "script /app.js" or "POST /api/cart".
func (r Request) Name(app urls.App) string {
	address := app.Short(r.URL)
	if !r.isData() || !app.IsFirstParty(r.URL) {
		address = urls.StripQuery(address)
	}
	if r.isData() || r.IsPage {
		return r.Method + " " + address
	}
	return strings.ToLower(string(r.Kind)) + " " + address
}

// Response reads the response from the tab. Its body is empty if the browser has not kept it.
func (r Request) Response(ctx context.Context, t *tab.Tab) web.Response {
	response := web.Response{Status: r.Status, ContentType: r.contentType, RetryAfter: r.RetryAfter}
	reply, err := proto.NetworkGetResponseBody{RequestID: r.ID}.Call(t.Conn.Client(ctx, r.session))
	switch {
	case err != nil || r.Failure != "":
	case reply.Base64Encoded:
		response.Body, _ = base64.StdEncoding.DecodeString(reply.Body)
	default:
		response.Body = []byte(reply.Body)
	}
	return response
}

func (r *Request) isCode() bool {
	return r.IsPage || r.Kind == proto.NetworkResourceTypeScript || r.Kind == proto.NetworkResourceTypeStylesheet
}

func (r *Request) isData() bool {
	return r.Kind == proto.NetworkResourceTypeFetch || r.Kind == proto.NetworkResourceTypeXHR
}

// isStaticFile also checks the extension, because PHP may serve a valid script as text/html.
func (r *Request) isStaticFile() bool {
	isAsset := r.isCode() || r.Kind == proto.NetworkResourceTypeFont
	return isAsset && slices.Contains([]string{".css", ".js", ".mjs", ".woff", ".woff2", ".ttf", ".otf"}, path.Ext(urls.StripQuery(r.URL)))
}

// isFavicon matches the icon requests that full browsers make by themselves.
func (r *Request) isFavicon() bool {
	name := path.Base(urls.StripQuery(r.URL))
	return r.Kind == proto.NetworkResourceTypeOther && (strings.Contains(name, "icon") || path.Ext(name) == ".ico")
}

// devToolsPort matches the standalone devtools of React and Vue, and Sentry's Spotlight, which are often not running.
var devToolsPort = lazyre.New(`^http://localhost:(?:809[78]/$|8969/stream)`)

// isDevTooling reports whether a URL belongs to hot reloading or to developer tools.
func isDevTooling(address string) bool {
	return text.ContainsAny(address, "/__nextjs_", "/_next/webpack-hmr", "/_next/hmr", "/__vite_ping", "/__webpack_hmr", ".hot-update.", "/sockjs-node", "/livereload", "/browser-sync/") ||
		devToolsPort().MatchString(address)
}
