package tab

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/redact"
)

var sameSiteModes = map[proto.NetworkCookieSameSite]http.SameSite{
	proto.NetworkCookieSameSiteStrict: http.SameSiteStrictMode,
	proto.NetworkCookieSameSiteLax:    http.SameSiteLaxMode,
	proto.NetworkCookieSameSiteNone:   http.SameSiteNoneMode,
}

// Secrets returns the secrets in the cookies and in the current page's storage.
func (t *Tab) Secrets(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cookies, _ := t.cookies(ctx)
	areas := map[string]map[string]string{}
	for _, area := range []string{"localStorage", "sessionStorage"} {
		var stored map[string]string
		_ = t.Call(ctx, &stored, "readStorage", area) // Chromium's error pages have no storage
		areas[area] = stored
	}
	return redact.SecretsInSession(checks.Session{Cookies: cookies, LocalStorage: areas})
}

func (t *Tab) cookies(ctx context.Context) (cookies []*http.Cookie, err error) {
	jar, err := proto.StorageGetCookies{BrowserContextID: t.contextID}.Call(t.Conn.Client(ctx, ""))
	if err != nil {
		return nil, err
	}
	for _, cookie := range jar.Cookies {
		cookies = append(cookies, toHTTPCookie(cookie))
	}
	return cookies, nil
}

// Session reads the tab's cookies, and the local storage of each origin that it visited.
func (t *Tab) Session(ctx context.Context) (checks.Session, error) {
	t.HasPrivateCache = true
	cookies, err := t.cookies(ctx)
	session := checks.Session{Cookies: cookies, LocalStorage: map[string]map[string]string{}}
	if err != nil {
		return session, err
	}
	for _, origin := range t.visitedOrigins() {
		var stored map[string]string
		if err := t.callAt(ctx, origin, &stored, "readStorage", "localStorage"); err != nil {
			return session, err
		}
		if len(stored) > 0 {
			session.LocalStorage[origin] = stored
		}
	}
	return session, nil
}

// SignIn gives the tab a session's headers, cookies and local storage.
func (t *Tab) SignIn(ctx context.Context, session checks.Session) error {
	if err := t.addHeaders(ctx, session.Headers); err != nil {
		return err
	}
	if len(session.Cookies)+len(session.LocalStorage) == 0 {
		return nil
	}
	t.HasPrivateCache = true
	cookies := make([]*proto.NetworkCookieParam, len(session.Cookies))
	for i, cookie := range session.Cookies {
		cookies[i] = toBrowserCookie(cookie)
	}
	// The cache may hold responses for an anonymous user.
	if err := t.Send(ctx, proto.NetworkSetCookies{Cookies: cookies}, proto.NetworkClearBrowserCache{}); err != nil || len(session.LocalStorage) == 0 {
		return err
	}
	for origin, stored := range session.LocalStorage {
		if err := t.callAt(ctx, origin, nil, "writeStorage", stored); err != nil {
			return err
		}
	}
	return t.Unload(ctx)
}

// callAt calls the page script in an empty page of an origin, the only way to reach
// its storage. It supplies that page itself, so no server or service worker sees a request.
func (t *Tab) callAt(ctx context.Context, origin string, result any, function string, args ...any) error {
	t.Listen(func(event chrome.Event) {
		chrome.On(event, func(e proto.FetchRequestPaused) {
			go t.Send(ctx, proto.FetchFulfillRequest{ //nolint:errcheck // the navigation fails then
				RequestID: e.RequestID, ResponseCode: http.StatusOK, Body: []byte(`<link rel="icon" href="data:,">`),
				ResponseHeaders: []*proto.FetchHeaderEntry{{Name: "Content-Type", Value: "text/html"}},
			})
		})
	})
	defer t.Listen(nil)
	defer t.Send(ctx, proto.FetchDisable{}, proto.NetworkSetBypassServiceWorker{}) //nolint:errcheck // a later call fails too
	if err := t.Send(ctx, proto.FetchEnable{}, proto.NetworkSetBypassServiceWorker{Bypass: true}); err != nil {
		return err
	}
	if err := t.Send(ctx, proto.PageNavigate{URL: origin + "/verify-storage"}); err != nil {
		return err
	}
	return t.Call(ctx, result, function, args...)
}

func toHTTPCookie(c *proto.NetworkCookie) *http.Cookie {
	cookie := &http.Cookie{
		Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path,
		Secure: c.Secure, HttpOnly: c.HTTPOnly, SameSite: sameSiteModes[c.SameSite],
	}
	if !c.Session {
		cookie.Expires = time.Unix(int64(c.Expires), 0)
	}
	return cookie
}

func toBrowserCookie(c *http.Cookie) *proto.NetworkCookieParam {
	cookie := &proto.NetworkCookieParam{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HttpOnly}
	if strings.HasPrefix(c.Name, "__Host-") {
		cookie.Domain, cookie.URL = "", "https://"+c.Domain // the prefix forbids a domain
	}
	if !c.Expires.IsZero() {
		cookie.Expires = proto.TimeSinceEpoch(c.Expires.Unix())
	}
	for name, mode := range sameSiteModes {
		if mode == c.SameSite {
			cookie.SameSite = name
		}
	}
	return cookie
}
