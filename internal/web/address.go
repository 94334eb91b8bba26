package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// Address resolves a check's path against baseURL. The path may also be an absolute URL.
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

// escapeQuery percent-encodes the characters that a browser would. net/url leaves RawQuery unescaped.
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

// IsHTTP reports whether u is an http or https URL with a host.
func IsHTTP(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// IsURL reports whether address is an absolute URL. A path with a URL in its query is not.
func IsURL(address string) bool {
	scheme, _, found := strings.Cut(address, "://")
	return found && !strings.ContainsAny(scheme, "/? ")
}

// SameOrigin compares scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && Port(a) == Port(b)
}

// OriginKey is scheme://host:port as the address spells it, by which a checks.Target lists servers.
func OriginKey(address *url.URL) string {
	return address.Scheme + "://" + address.Host
}

// Port returns the URL's port, or the default for its scheme.
func Port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// SameExceptSlash reports whether two URLs are equal apart from a trailing slash.
func SameExceptSlash(from, to *url.URL) bool {
	return SameOrigin(from, to) && strings.TrimSuffix(from.Path, "/") == strings.TrimSuffix(to.Path, "/") &&
		from.Query().Encode() == to.Query().Encode()
}

// ShortURL formats u for a summary. It omits the origin if base has the same one.
func ShortURL(base, u *url.URL) string {
	if SameOrigin(base, u) {
		return u.RequestURI()
	}
	return u.Redacted()
}
