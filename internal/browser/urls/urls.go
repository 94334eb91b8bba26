// Package urls classifies, shortens and fetches the URLs that a page uses.
package urls

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

// App tells the URLs of the app under test from those of third parties.
type App struct {
	Home *url.URL
}

// Serves reports whether a URL is on the app's own origin.
func (a App) Serves(address string) bool {
	u, err := url.Parse(address)
	return err == nil && web.SameOrigin(a.Home, u)
}

// IsFirstParty is like Serves, but also accepts other ports, subdomains and
// loopback hosts, where an app may have its API or its asset server.
func (a App) IsFirstParty(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (web.IsLocal(u.Hostname()) || site(u.Hostname()) == site(a.Home.Hostname()))
}

func site(host string) string {
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && net.ParseIP(host) == nil {
		return domain
	}
	return host
}

// Short removes the app's origin from a URL.
func (a App) Short(address string) string {
	u, err := url.Parse(address)
	if err != nil || !web.IsHTTP(u) {
		return address
	}
	if u.Fragment != "" && web.SameOrigin(a.Home, u) {
		return u.RequestURI() + "#" + u.EscapedFragment()
	}
	return web.ShortURL(a.Home, u)
}

// IsHTTP reports whether address is an http or https URL.
func IsHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && web.IsHTTP(u)
}

// StripQuery removes the query and the fragment, which may hold tokens and cache keys.
func StripQuery(address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		return address[:end]
	}
	return address
}

// Get fetches up to limit bytes of a URL, without the browser, but with its server's headers and trust.
func Get(ctx context.Context, address string, origins map[string]checks.Origin, limit int64) (body []byte, status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, 0, err
	}
	client := web.NewClient()
	defer client.CloseIdleConnections()
	response, err := web.Send(client, request, origins, nil)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	body, _ = io.ReadAll(io.LimitReader(response.Body, limit))
	return body, response.StatusCode, nil
}
