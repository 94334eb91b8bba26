package dom

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/verify/verify/internal/web"
)

// app tells the checked app's addresses from those of third parties.
type app struct {
	home *url.URL
}

// serves reports whether an address is on the app's own origin.
func (a app) serves(address string) bool {
	u, err := url.Parse(address)
	return err == nil && web.SameOrigin(a.home, u)
}

// isNear also takes in other ports, subdomains and every name of this machine,
// where an app keeps its API and its asset server.
func (a app) isNear(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	return web.IsLocal(u.Hostname()) || site(u.Hostname()) == site(a.home.Hostname())
}

func site(host string) string {
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && net.ParseIP(host) == nil {
		return domain
	}
	return host
}

// short writes an address without the app's origin.
func (a app) short(address string) string {
	u, err := url.Parse(address)
	if err != nil || !isWeb(address) {
		return address
	}
	if u.Fragment != "" && web.SameOrigin(a.home, u) {
		return u.RequestURI() + "#" + u.EscapedFragment()
	}
	return web.Short(a.home, u)
}

// name words a request, as in "script /app.js" or "POST /api/cart".
func (a app) name(r request) string {
	address := a.short(r.url)
	if !r.isData() || !a.isNear(r.url) {
		address = withoutQuery(address)
	}
	if r.isData() || r.isPage {
		return r.method + " " + address
	}
	return strings.ToLower(string(r.kind)) + " " + address
}

// describe words a request that failed.
func (a app) describe(r request) string {
	if r.status >= http.StatusBadRequest {
		return fmt.Sprintf("%s answered %d", a.name(r), r.status)
	}
	return fmt.Sprintf("%s failed (%s)", a.name(r), r.failure)
}
