package tab

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// interception is the state of a tab's handling of requests.
type interception struct {
	servesEmptyPages bool
	// cachedFor holds the headers under which the HTTP cache was filled.
	cachedFor map[string]map[string]string
	// accepted lists the origins whose certificates may have been accepted.
	accepted []string
}

// Request is a request that Options.Respond may answer.
type Request struct {
	Method, URL string
	Kind        proto.NetworkResourceType
	// IsPreflight is set if the browser only asks whether it may send the request to another origin.
	IsPreflight bool
}

// Response is an answer in the server's place. Any origin may read it.
type Response struct {
	Status            int
	ContentType, Body string
}

// intercept returns the call that answers a paused request, or lets it go on.
func (t *Tab) intercept(e proto.FetchRequestPaused) proto.Request {
	if t.servesEmptyPages {
		return fulfil(e, nil, Response{http.StatusOK, "text/html", `<link rel="icon" href="data:,">`})
	}
	if e.ResponseStatusCode != nil || e.ResponseErrorReason != "" {
		return proto.FetchContinueRequest{RequestID: e.RequestID}
	}
	header := http.Header{}
	for name, value := range e.Request.Headers {
		header.Set(name, value.Str())
	}
	request := Request{Method: e.Request.Method, URL: e.Request.URL, Kind: e.ResourceType}
	if asked := header.Get("Access-Control-Request-Method"); asked != "" && request.Method == http.MethodOptions {
		request.Method, request.IsPreflight = asked, true
	}
	if t.options.Respond != nil {
		if response := t.options.Respond(request); response != nil && request.IsPreflight {
			return fulfil(e, header, Response{Status: http.StatusNoContent})
		} else if response != nil {
			return fulfil(e, header, *response)
		}
	}
	next := proto.FetchContinueRequest{RequestID: e.RequestID, InterceptResponse: IsDownload(e)}
	// Network.setExtraHTTPHeaders would send them to third parties too. These do not follow a redirect.
	for origin, added := range t.options.Headers {
		if isOnOrigin(request.URL, origin) {
			next.Headers = headerEntries(withHeaders(header, added, request.Kind))
		}
	}
	return next
}

// fulfil answers a request, allowing whatever its CORS headers ask for.
func fulfil(e proto.FetchRequestPaused, asked http.Header, r Response) proto.Request {
	header := http.Header{
		"Content-Type":                     {r.ContentType},
		"Cache-Control":                    {"no-cache"},
		"Access-Control-Allow-Origin":      {cmp.Or(asked.Get("Origin"), "*")},
		"Access-Control-Allow-Credentials": {"true"},
		"Access-Control-Allow-Methods":     {asked.Get("Access-Control-Request-Method")},
		"Access-Control-Allow-Headers":     {asked.Get("Access-Control-Request-Headers")},
		"Access-Control-Max-Age":           {"0"},
		"Cross-Origin-Resource-Policy":     {"cross-origin"},
	}
	entries := slices.DeleteFunc(headerEntries(header), func(entry *proto.FetchHeaderEntry) bool { return entry.Value == "" })
	// Chromium 156 refuses a status that it has no name for, unless it gets one.
	phrase := cmp.Or(http.StatusText(r.Status), "Unknown")
	return proto.FetchFulfillRequest{RequestID: e.RequestID, ResponseCode: r.Status, ResponsePhrase: phrase, ResponseHeaders: entries, Body: []byte(r.Body)}
}

func headerEntries(header http.Header) (entries []*proto.FetchHeaderEntry) {
	for name := range header {
		entries = append(entries, &proto.FetchHeaderEntry{Name: name, Value: header.Get(name)})
	}
	return entries
}

// forbiddenHeaders are those that the browser does not let us replace.
var forbiddenHeaders = []string{"Host", "Connection", "Content-Length", "Transfer-Encoding"}

// withHeaders overwrites existing headers only for a document, so a script or an image keeps its own Accept.
func withHeaders(header http.Header, added map[string]string, kind proto.NetworkResourceType) http.Header {
	for name, value := range added {
		if strings.EqualFold(name, "Cookie") {
			header.Set(name, strings.TrimPrefix(header.Get(name)+"; "+value, "; "))
		} else if !slices.Contains(forbiddenHeaders, http.CanonicalHeaderKey(name)) && (header.Get(name) == "" || kind == proto.NetworkResourceTypeDocument) {
			header.Set(name, strings.TrimSpace(value))
		}
	}
	return header
}
