package tab

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/redact"
)

var sameSiteModes = map[proto.NetworkCookieSameSite]http.SameSite{
	proto.NetworkCookieSameSiteStrict: http.SameSiteStrictMode,
	proto.NetworkCookieSameSiteLax:    http.SameSiteLaxMode,
	proto.NetworkCookieSameSiteNone:   http.SameSiteNoneMode,
}

// storage is the Stored of js/storage.js.
type storage struct {
	checks.Storage
	// Lost names the databases and records that cannot be copied.
	Lost []string
}

// Secrets returns the secrets in the cookies and in the storage of the pages and frames in use.
func (t *Tab) Secrets(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cookies, _ := t.cookies(ctx)
	session := checks.Session{Cookies: cookies, Storage: map[string]checks.Storage{}}
	// The databases come last, because a page may keep one busy.
	for _, withDatabases := range []bool{false, true} {
		for i, frame := range append(t.OtherFrames(), t.Top()) {
			var stored storage
			if frame.Call(ctx, &stored, "readStorage", withDatabases) == nil { // Chromium's error pages have no storage
				session.Storage[strconv.Itoa(i)] = stored.Storage
			}
		}
	}
	return redact.SecretsInSession(session)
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

// Session reads the tab's cookies, and the storage of each origin that it visited. lost names what it could not read.
func (t *Tab) Session(ctx context.Context) (session checks.Session, lost []string, err error) {
	t.HasPrivateCache = true
	t.Listen(nil)
	t.locked(t.returnToFirstWindow) // each window has its own session storage
	session.Storage = map[string]checks.Storage{}
	if session.Cookies, err = t.cookies(ctx); err != nil {
		return session, nil, err
	}
	for _, origin := range t.visitedOrigins() {
		var stored storage
		if err := t.callAt(ctx, origin, &stored, "readStorage", true); err != nil {
			return session, nil, err
		}
		if lost = append(lost, stored.Lost...); len(stored.Local)+len(stored.Session)+len(stored.Databases) > 0 {
			session.Storage[origin] = stored.Storage
		}
	}
	return session, lost, nil
}

// SignIn gives the tab a session's cookies and storage. Call it before Prepare.
func (t *Tab) SignIn(ctx context.Context, session checks.Session) error {
	if len(session.Cookies)+len(session.Storage) == 0 {
		return nil
	}
	t.HasPrivateCache = true
	cookies := make([]*proto.NetworkCookieParam, len(session.Cookies))
	for i, cookie := range session.Cookies {
		cookies[i] = toBrowserCookie(cookie)
	}
	// The cache may hold responses for an anonymous user.
	if err := t.Send(ctx, proto.NetworkSetCookies{Cookies: cookies}, proto.NetworkClearBrowserCache{}); err != nil || len(session.Storage) == 0 {
		return err
	}
	for origin, stored := range session.Storage {
		if err := t.callAt(ctx, origin, nil, "writeStorage", stored); err != nil {
			return err
		}
	}
	return t.Unload(ctx)
}

// callAt calls the page script in an empty page of an origin, the only way to reach
// its storage. It supplies that page itself, so no server or service worker sees a request.
func (t *Tab) callAt(ctx context.Context, origin string, result any, function string, args ...any) error {
	t.locked(func() { t.servesEmptyPages = true })
	defer t.locked(func() { t.servesEmptyPages = false })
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
	cookie := &proto.NetworkCookieParam{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: cmp.Or(c.Path, "/"), Secure: c.Secure, HTTPOnly: c.HttpOnly}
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
