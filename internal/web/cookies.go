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

// Cookies follow RFC 6265, with their values kept byte for byte as a browser
// keeps them. net/http and its cookiejar drop quotes, and refuse JSON.

// cookieHeader puts the cookies with longer paths first, since servers take the first of a name.
func cookieHeader(cookies []*http.Cookie, address *url.URL) string {
	sent := slices.DeleteFunc(slices.Clone(cookies), func(c *http.Cookie) bool { return !appliesTo(c, address) })
	slices.SortStableFunc(sent, func(a, b *http.Cookie) int { return len(pathOfCookie(b)) - len(pathOfCookie(a)) })
	pairs := make([]string, len(sent))
	for i, c := range sent {
		pairs[i] = strings.TrimPrefix(c.Name+"="+c.Value, "=")
	}
	return strings.Join(pairs, "; ")
}

// appliesTo takes this machine to be secure, as a browser does.
func appliesTo(c *http.Cookie, address *url.URL) bool {
	path, within := cmp.Or(address.EscapedPath(), "/"), pathOfCookie(c)
	onPath := path == within || strings.HasPrefix(path, strings.TrimSuffix(within, "/")+"/")
	expired := !c.Expires.IsZero() && !c.Expires.After(time.Now())
	return onHost(address.Hostname(), c.Domain) && onPath && !expired && (!c.Secure || address.Scheme == "https" || IsLocal(address.Hostname()))
}

// onHost takes a domain with a leading dot to cover its subdomains.
func onHost(host, domain string) bool {
	host, domain = strings.ToLower(host), strings.ToLower(strings.Trim(domain, "[]"))
	return host == domain || strings.HasPrefix(domain, ".") && strings.HasSuffix("."+host, domain)
}

func pathOfCookie(c *http.Cookie) string {
	return cmp.Or(c.Path, "/")
}

// WithCookieHeader adds the cookies of a Cookie header to a session, for all of the address's host.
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

// WithCookies is the session after a response that may have set or removed some.
func WithCookies(session checks.Session, response *http.Response) checks.Session {
	for _, line := range response.Header.Values("Set-Cookie") {
		set, ok := parseSetCookie(line, response.Request)
		if !ok {
			continue
		}
		session.Cookies = append(slices.DeleteFunc(slices.Clone(session.Cookies), func(c *http.Cookie) bool {
			return c.Name == set.Name && pathOfCookie(c) == set.Path && strings.EqualFold(strings.Trim(c.Domain, ".[]"), strings.Trim(set.Domain, "."))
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

// parseSetCookie refuses a cookie for a domain that the request did not go to.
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
	case domain != "." && onHost(host, domain):
		c.Domain = domain
	case domain == ".", onHost((&url.URL{Host: request.Host}).Hostname(), domain): // a check may set Host
		c.Domain = host
	default:
		return nil, false
	}
	return c, c.Name+c.Value != ""
}

// expiry is zero for a cookie that lasts the session. Max-Age overrides Expires.
func expiry(c *http.Cookie) time.Time {
	const longest = 400 * 24 * 60 * 60 // as in browsers
	if c.MaxAge != 0 {
		return time.Now().Add(time.Duration(min(c.MaxAge, longest)) * time.Second)
	}
	date := strings.Replace(c.RawExpires, "-", " ", 2)
	for _, layout := range []string{"Mon, 2 Jan 2006 15:04:05 MST", "Mon, 2 Jan 06 15:04:05 MST", "Monday, 2 Jan 06 15:04:05 MST", time.RFC1123Z, time.ANSIC} {
		if at, err := time.Parse(layout, date); err == nil {
			return at.Add(time.Nanosecond) // .NET removes a cookie with the year 1, which is Go's zero
		}
	}
	return c.Expires
}
