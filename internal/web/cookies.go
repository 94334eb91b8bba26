package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
)

// cookieHeader writes values as the browser stored them. net/http would drop their quotes.
func cookieHeader(cookies []*http.Cookie, address *url.URL) string {
	var pairs []string
	for _, c := range cookies {
		if appliesTo(c, address) {
			pairs = append(pairs, c.Name+"="+c.Value)
		}
	}
	return strings.Join(pairs, "; ")
}

// appliesTo follows RFC 6265, and like a browser takes this machine to be secure.
func appliesTo(c *http.Cookie, address *url.URL) bool {
	host, domain := strings.ToLower(address.Hostname()), strings.ToLower(strings.Trim(c.Domain, "[]"))
	onHost := host == domain || strings.HasPrefix(domain, ".") && strings.HasSuffix("."+host, domain)
	onPath := strings.HasPrefix(address.EscapedPath()+"/", strings.TrimSuffix(c.Path, "/")+"/")
	expired := c.MaxAge < 0 || c.Expires.Unix() > 0 && c.Expires.Before(time.Now())
	return onHost && onPath && !expired && (!c.Secure || address.Scheme == "https" || IsLocal(host))
}

// WithCookies is the session after a response that may have set some, for following its redirect.
func WithCookies(session checks.Session, response *http.Response) checks.Session {
	for _, set := range response.Cookies() {
		set.Domain, set.Path = response.Request.URL.Hostname(), cmp.Or(set.Path, "/")
		others := slices.DeleteFunc(slices.Clone(session.Cookies), func(c *http.Cookie) bool { return c.Name == set.Name })
		session.Cookies = slices.Insert(others, 0, set)
	}
	return session
}
