package tab

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/web"
)

// forbiddenHeaders are those that the browser does not let us replace.
var forbiddenHeaders = []string{"Host", "Connection", "Content-Length", "Transfer-Encoding", "Cookie"}

// addHeaders adds headers to all later requests to their origin.
// Network.setExtraHTTPHeaders would send them to third parties too. A separate
// DevTools session intercepts the requests, so that Listen does not interfere.
func (t *Tab) addHeaders(ctx context.Context, byOrigin map[string]map[string]string) error {
	for origin, headers := range byOrigin {
		originURL, err := url.Parse(origin)
		if err != nil {
			return err
		}
		attached, err := proto.TargetAttachToTarget{TargetID: proto.TargetTargetID(t.Frame), Flatten: true}.Call(t.Conn.Client(ctx, ""))
		if err != nil {
			return err
		}
		t.Conn.Listen(attached.SessionID, func(event chrome.Event) {
			chrome.On(event, func(e proto.FetchRequestPaused) {
				go withHeaders(e, originURL, headers).Call(t.Conn.Client(t.Conn.Alive, attached.SessionID)) //nolint:errcheck // the page may be gone
			})
		})
		if err := (proto.FetchEnable{}).Call(t.Conn.Client(ctx, attached.SessionID)); err != nil {
			return err
		}
		if err := t.addCookieHeader(ctx, origin, headers); err != nil {
			return err
		}
	}
	return nil
}

// withHeaders overwrites existing headers only for a document, so a script or an image keeps its own Accept.
func withHeaders(e proto.FetchRequestPaused, origin *url.URL, headers map[string]string) proto.FetchContinueRequest {
	next := proto.FetchContinueRequest{RequestID: e.RequestID}
	if address, err := url.Parse(e.Request.URL); err != nil || !web.SameOrigin(origin, address) {
		return next
	}
	merged := map[string]string{}
	for name, value := range e.Request.Headers {
		merged[http.CanonicalHeaderKey(name)] = value.Str()
	}
	for name, value := range headers {
		name = http.CanonicalHeaderKey(name)
		if !slices.Contains(forbiddenHeaders, name) && (merged[name] == "" || e.ResourceType == proto.NetworkResourceTypeDocument) {
			merged[name] = strings.TrimSpace(value)
		}
	}
	for name, value := range merged {
		next.Headers = append(next.Headers, &proto.FetchHeaderEntry{Name: name, Value: value})
	}
	return next
}

func (t *Tab) addCookieHeader(ctx context.Context, origin string, headers map[string]string) error {
	var requests []proto.Request
	for name, header := range headers {
		if !strings.EqualFold(name, "Cookie") {
			continue
		}
		for pair := range strings.SplitSeq(header, ";") {
			if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
				requests = append(requests, proto.NetworkSetCookie{Name: name, Value: value, URL: origin, Path: "/"})
			}
		}
	}
	return t.Send(ctx, requests...)
}
