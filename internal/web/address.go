package web

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
)

// Address is the URL of a check's path, which may be a whole URL itself.
func Address(baseURL, path string) (*url.URL, error) {
	address := path
	if !isURL(path) {
		if baseURL == "" {
			return nil, fmt.Errorf("no server answers %q; add a [[servers]] table, or write a whole URL", path)
		}
		address = baseURL + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("%q is not a URL", path)
	}
	return u, nil
}

func isURL(address string) bool {
	scheme, _, found := strings.Cut(address, "://")
	return found && !strings.ContainsAny(scheme, "/? ")
}

// SameOrigin compares scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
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
