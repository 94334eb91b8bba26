package web

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
)

// Address is the URL of a check's path, which may be a whole URL itself.
func Address(baseURL, path string) (*url.URL, error) {
	address := path
	if !IsURL(path) {
		if baseURL == "" {
			return nil, fmt.Errorf("no server answers %q; add a [[servers]] table, or write a whole URL", path)
		}
		address = baseURL + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid address: %w", path, errors.Unwrap(err))
	}
	if !IsHTTP(u) {
		return nil, fmt.Errorf("%q is not a web address; start it with http:// or https:// and a host", path)
	}
	u.RawQuery = escapeQuery(u.RawQuery)
	return u, nil
}

// escapeQuery encodes what a browser would, and net/url sends as it is.
func escapeQuery(query string) string {
	var escaped strings.Builder
	for _, b := range []byte(query) {
		if b <= ' ' || b > '~' || b == '"' || b == '<' || b == '>' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

// IsHTTP reports whether a URL is one to send a request to.
func IsHTTP(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// IsURL tells a whole URL from a path, whose query may hold one.
func IsURL(address string) bool {
	scheme, _, found := strings.Cut(address, "://")
	return found && !strings.ContainsAny(scheme, "/? ")
}

// SameOrigin compares scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && Port(a) == Port(b)
}

// HostPort is the address to dial for a URL.
func HostPort(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), Port(u))
}

// Port is the scheme's own unless the URL names one.
func Port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// OnlySlash reports whether two URLs differ by no more than a final slash. Such
// a redirect needs no declaring.
func OnlySlash(from, to *url.URL) bool {
	return SameOrigin(from, to) && strings.TrimSuffix(from.Path, "/") == strings.TrimSuffix(to.Path, "/") &&
		from.Query().Encode() == to.Query().Encode()
}

// Short writes a URL as a summary shows it: without the origin, if that is from's.
func Short(from, to *url.URL) string {
	if SameOrigin(from, to) {
		return to.RequestURI()
	}
	return to.Redacted()
}
