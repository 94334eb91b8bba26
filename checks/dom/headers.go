package dom

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/web"
)

// browsersOwn are the headers that a browser does not let anyone replace.
var browsersOwn = []string{"Host", "Connection", "Content-Length", "Transfer-Encoding", "Cookie"}

// addHeaders has the tab send headers to their origin, for the rest of its life.
// Network.setExtraHTTPHeaders would give them to third parties too. Requests are
// paused in a DevTools session of their own, so that the tab's listener is free.
func (t *tab) addHeaders(ctx context.Context, byOrigin map[string]map[string]string) error {
	for origin, headers := range byOrigin {
		own, err := url.Parse(origin)
		if err != nil {
			return err
		}
		attached, err := proto.TargetAttachToTarget{TargetID: proto.TargetTargetID(t.frame), Flatten: true}.Call(t.connection.caller(ctx, ""))
		if err != nil {
			return err
		}
		t.connection.listeners.Store(string(attached.SessionID), func(event cdp.Event) {
			on(event, func(e proto.FetchRequestPaused) {
				go withHeaders(e, own, headers).Call(t.connection.caller(t.connection.alive, attached.SessionID)) //nolint:errcheck // the page may be gone
			})
		})
		if err := (proto.FetchEnable{}).Call(t.connection.caller(ctx, attached.SessionID)); err != nil {
			return err
		}
		if err := t.addCookieHeader(ctx, origin, headers); err != nil {
			return err
		}
	}
	return nil
}

// withHeaders replaces a header only in the request for a document. A script or
// an image keeps its own Accept.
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
		if !slices.Contains(browsersOwn, name) && (merged[name] == "" || e.ResourceType == proto.NetworkResourceTypeDocument) {
			merged[name] = strings.TrimSpace(value)
		}
	}
	for name, value := range merged {
		next.Headers = append(next.Headers, &proto.FetchHeaderEntry{Name: name, Value: value})
	}
	return next
}

func (t *tab) addCookieHeader(ctx context.Context, origin string, headers map[string]string) error {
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
	return t.send(ctx, requests...)
}
