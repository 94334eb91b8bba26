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

// This file implements RFC 6265 and keeps values byte for byte, as a browser does. Go 1.26's net/http
// and cookiejar alter or reject values that contain quotes, such as JSON.

// cookieHeader lists cookies with longer paths first, because servers use the first of each name.
func cookieHeader(cookies []*http.Cookie, address *url.URL) string {
	sent := slices.DeleteFunc(slices.Clone(cookies), func(c *http.Cookie) bool { return !appliesTo(c, address) })
	slices.SortStableFunc(sent, func(a, b *http.Cookie) int { return len(cookiePath(b)) - len(cookiePath(a)) })
	pairs := make([]string, len(sent))
	for i, c := range sent {
		pairs[i] = strings.TrimPrefix(c.Name+"="+c.Value, "=")
	}
	return strings.Join(pairs, "; ")
}

// appliesTo reports whether c is sent to address. As in a browser, a local host counts as secure.
func appliesTo(c *http.Cookie, address *url.URL) bool {
	path, scope := cmp.Or(address.EscapedPath(), "/"), cookiePath(c)
	onPath := path == scope || strings.HasPrefix(path, strings.TrimSuffix(scope, "/")+"/")
	expired := !c.Expires.IsZero() && !c.Expires.After(time.Now())
	return matchesDomain(address.Hostname(), c.Domain) && onPath && !expired && (!c.Secure || address.Scheme == "https" || IsLocal(address.Hostname()))
}

// matchesDomain reports whether host is the domain, or a subdomain of one with a leading dot.
func matchesDomain(host, domain string) bool {
	host, domain = strings.ToLower(host), strings.ToLower(strings.Trim(domain, "[]"))
	return host == domain || strings.HasPrefix(domain, ".") && strings.HasSuffix("."+host, domain)
}

func cookiePath(c *http.Cookie) string {
	return cmp.Or(c.Path, "/")
}

// WithCookieHeader adds the cookies of a Cookie header to a session, for every path on the address's host.
func WithCookieHeader(session checks.Session, header string, address *url.URL) checks.Session {
	var added []*http.Cookie
	for pair := range strings.SplitSeq(header, ";") {
		if name, value := splitPair(pair); name+value != "" {
			added = append(added, &http.Cookie{Name: name, Value: value, Domain: address.Hostname()})
		}
	}
	session.Cookies = append(added, session.Cookies...)
	return session
}

// WithCookies returns the session with the response's Set-Cookie headers applied.
func WithCookies(session checks.Session, response *http.Response) checks.Session {
	for _, line := range response.Header.Values("Set-Cookie") {
		set, ok := parseSetCookie(line, response.Request)
		if !ok {
			continue
		}
		session.Cookies = append(slices.DeleteFunc(slices.Clone(session.Cookies), func(c *http.Cookie) bool {
			return c.Name == set.Name && cookiePath(c) == set.Path && strings.EqualFold(strings.Trim(c.Domain, ".[]"), strings.Trim(set.Domain, "."))
		}), set)
	}
	return session
}

func splitPair(pair string) (name, value string) {
	name, value, named := strings.Cut(pair, "=")
	if !named {
		name, value = "", name
	}
	return strings.TrimSpace(name), strings.TrimSpace(value)
}

// parseSetCookie rejects a cookie for a domain that the request did not go to.
func parseSetCookie(line string, request *http.Request) (*http.Cookie, bool) {
	pair, attributes, _ := strings.Cut(line, ";")
	c, err := http.ParseSetCookie("name=value;" + attributes)
	if err != nil {
		return nil, false
	}
	c.Name, c.Value = splitPair(pair)
	c.Expires = expiry(c)
	if path := request.URL.EscapedPath(); !strings.HasPrefix(c.Path, "/") {
		c.Path = cmp.Or(path[:max(0, strings.LastIndex(path, "/"))], "/")
	}
	host, domain := request.URL.Hostname(), "."+strings.TrimPrefix(c.Domain, ".")
	switch {
	case domain != "." && matchesDomain(host, domain):
		c.Domain = domain
	case domain == ".", matchesDomain((&url.URL{Host: request.Host}).Hostname(), domain): // a check may set Host
		c.Domain = host
	default:
		return nil, false
	}
	return c, c.Name+c.Value != ""
}

// expiry is zero for a session cookie. Max-Age overrides Expires.
func expiry(c *http.Cookie) time.Time {
	const maxAge = 400 * 24 * 60 * 60 // as in browsers
	if c.MaxAge != 0 {
		return time.Now().Add(time.Duration(min(c.MaxAge, maxAge)) * time.Second)
	}
	date := strings.Replace(c.RawExpires, "-", " ", 2)
	for _, layout := range []string{"Mon, 2 Jan 2006 15:04:05 MST", "Mon, 2 Jan 06 15:04:05 MST", "Monday, 2 Jan 06 15:04:05 MST", time.RFC1123Z, time.ANSIC} {
		if at, err := time.Parse(layout, date); err == nil {
			return at.Add(time.Nanosecond) // .NET deletes a cookie with the year 1, which is Go's zero time
		}
	}
	return c.Expires
}
