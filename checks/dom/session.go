package dom

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/redact"
)

var sameSiteModes = map[proto.NetworkCookieSameSite]http.SameSite{
	proto.NetworkCookieSameSiteStrict: http.SameSiteStrictMode,
	proto.NetworkCookieSameSiteLax:    http.SameSiteLaxMode,
	proto.NetworkCookieSameSiteNone:   http.SameSiteNoneMode,
}

// Wants says what Visit gives besides the result.
type Wants struct {
	// Session asks for all that a page that passes leaves behind, to sign other pages in.
	Session bool
	Outline bool
}

// Page is what a visit found.
type Page struct {
	Result checks.Result
	// Session is set when it was wanted and the page passed.
	Session checks.Session
	// Secrets are those in the cookies and storage of a login, or of a page that is quoted.
	Secrets []string
	Outline []string
}

// Visit opens a page, takes the steps, and judges what it shows. It masks the
// page's own cookies and storage in all that it quotes.
func (b *Browser) Visit(ctx context.Context, s Settings, path string, target checks.Target, wants Wants) (page Page) {
	page.Result = b.check(ctx, s, path, target, func(ctx context.Context, v *visit, result *checks.Result) (err error) {
		if wants.Outline {
			page.Outline = v.outline(ctx, result)
		}
		passed := result.Status == checks.Pass
		if !passed || wants.Session || wants.Outline || len(result.Warnings) > 0 {
			page.Secrets = v.tab.secrets(ctx)
		}
		if passed && wants.Session {
			page.Session, err = v.tab.session(ctx)
			page.Secrets = append(page.Secrets, redact.OfSession(page.Session)...)
		}
		return err
	})
	page.Result, page.Outline = redact.Result(page.Result, page.Secrets), redact.Lines(page.Outline, page.Secrets)
	return page
}

// secrets gives those of the cookies and storage that can be read without leaving the page.
func (t *tab) secrets(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout/2)
	defer cancel()
	cookies, _ := t.cookies(ctx)
	areas := map[string]map[string]string{}
	for _, area := range []string{"localStorage", "sessionStorage"} {
		var stored map[string]string
		_ = t.call(ctx, &stored, "readStorage", area) // an error page of the browser's has none
		areas[area] = stored
	}
	return redact.OfSession(checks.Session{Cookies: cookies, LocalStorage: areas})
}

func (t *tab) cookies(ctx context.Context) (cookies []*http.Cookie, err error) {
	jar, err := proto.StorageGetCookies{BrowserContextID: t.context}.Call(t.connection.caller(ctx, ""))
	if err != nil {
		return nil, err
	}
	for _, cookie := range jar.Cookies {
		cookies = append(cookies, fromBrowser(cookie))
	}
	return cookies, nil
}

// session reads the tab's cookies, and the local storage of each origin that it visited.
func (t *tab) session(ctx context.Context) (checks.Session, error) {
	t.mayBePrivate = true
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

// signIn gives the tab what a login left behind.
func (t *tab) signIn(ctx context.Context, session checks.Session) error {
	if err := t.addHeaders(ctx, session.Headers); err != nil {
		return err
	}
	if len(session.Cookies)+len(session.LocalStorage) == 0 {
		return nil
	}
	t.mayBePrivate = true
	cookies := make([]*proto.NetworkCookieParam, len(session.Cookies))
	for i, cookie := range session.Cookies {
		cookies[i] = toBrowser(cookie)
	}
	// The cache may hold what a stranger got.
	if err := t.send(ctx, proto.NetworkSetCookies{Cookies: cookies}, proto.NetworkClearBrowserCache{}); err != nil || len(session.LocalStorage) == 0 {
		return err
	}
	for origin, stored := range session.LocalStorage {
		if err := t.callAt(ctx, origin, nil, "writeStorage", stored); err != nil {
			return err
		}
	}
	return t.leavePage(ctx)
}

// callAt calls the page script in an empty page of an origin, which is the only
// way to its storage. No server or service worker is asked for that page.
func (t *tab) callAt(ctx context.Context, origin string, result any, function string, args ...any) error {
	t.listen(func(event cdp.Event) {
		on(event, func(e proto.FetchRequestPaused) {
			go t.send(ctx, proto.FetchFulfillRequest{ //nolint:errcheck // the navigation fails then
				RequestID: e.RequestID, ResponseCode: http.StatusOK, Body: []byte(`<link rel="icon" href="data:,">`),
				ResponseHeaders: []*proto.FetchHeaderEntry{{Name: "Content-Type", Value: "text/html"}},
			})
		})
	})
	defer t.listen(nil)
	defer t.send(ctx, proto.FetchDisable{}, proto.NetworkSetBypassServiceWorker{}) //nolint:errcheck // a later call fails too
	if err := t.send(ctx, proto.FetchEnable{}, proto.NetworkSetBypassServiceWorker{Bypass: true}); err != nil {
		return err
	}
	if err := t.send(ctx, proto.PageNavigate{URL: origin + "/verify-storage"}); err != nil {
		return err
	}
	return t.call(ctx, result, function, args...)
}

func fromBrowser(c *proto.NetworkCookie) *http.Cookie {
	cookie := &http.Cookie{
		Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path,
		Secure: c.Secure, HttpOnly: c.HTTPOnly, SameSite: sameSiteModes[c.SameSite],
	}
	if !c.Session {
		cookie.Expires = time.Unix(int64(c.Expires), 0)
	}
	return cookie
}

func toBrowser(c *http.Cookie) *proto.NetworkCookieParam {
	cookie := &proto.NetworkCookieParam{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HttpOnly}
	if strings.HasPrefix(c.Name, "__Host-") {
		cookie.Domain, cookie.URL = "", "https://"+c.Domain // such a cookie may name no domain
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
