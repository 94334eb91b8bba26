package web

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/verify/verify/checks"
)

// Send sends a request through a client of NewClient, as the configuration says for its origin. The origin's
// headers replace the request's defaults, and a check's own headers replace both.
func Send(client *http.Client, request *http.Request, origins map[string]checks.Origin, own map[string]string) (*http.Response, error) {
	origin := OriginOf(origins, request.URL)
	for _, headers := range []map[string]string{origin.Headers, own} {
		if err := ValidateHeaders(headers); err != nil {
			return nil, err
		}
		setHeaders(request, headers)
	}
	if origin.Insecure {
		request = request.WithContext(context.WithValue(request.Context(), insecureKey{}, true))
	}
	return client.Do(request)
}

// OriginOf returns the settings of the address's origin, which are empty for any but a configured server.
func OriginOf(origins map[string]checks.Origin, address *url.URL) checks.Origin {
	for key, origin := range origins {
		if configured, err := url.Parse(key); err == nil && SameOrigin(configured, address) {
			return origin
		}
	}
	return checks.Origin{}
}

// ValidateHeaders returns an error for the first header that HTTP cannot carry. It does not show the value.
func ValidateHeaders(headers map[string]string) error {
	if len(headers) == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf(`headers: %q is not a header's name; write one such as headers = { Accept = "text/csv" }`, name)
		}
		if !httpguts.ValidHeaderFieldValue(strings.TrimSpace(headers[name])) {
			return fmt.Errorf("headers: %s: the value holds a line break or another control character; keep it to one line", name)
		}
	}
	return nil
}

func setHeaders(request *http.Request, headers map[string]string) {
	for name, value := range headers {
		switch value = strings.TrimSpace(value); http.CanonicalHeaderKey(name) {
		case "Host":
			request.Host = value
		case "Cookie":
			addCookies(request, value)
		default:
			request.Header.Set(name, value)
		}
	}
}

// addCookies adds those cookies of a Cookie header whose names the request does not have yet.
func addCookies(request *http.Request, header string) {
	pairs := withoutBlanks(strings.Split(request.Header.Get("Cookie"), "; "))
	for _, pair := range withoutBlanks(strings.Split(header, ";")) {
		name, _ := splitPair(pair)
		if !slices.ContainsFunc(pairs, func(sent string) bool { return sent == pair || strings.HasPrefix(sent, name+"=") }) {
			pairs = append(pairs, strings.TrimSpace(pair))
		}
	}
	if len(pairs) > 0 {
		request.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
}

// insecureKey marks the context of a request whose server's certificate is not to be verified.
type insecureKey struct{}

// transport keeps unverified connections in a pool of their own, so that no other request can reuse one.
type transport struct{ verified, unverified *http.Transport }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Context().Value(insecureKey{}) != nil {
		return t.unverified.RoundTrip(request)
	}
	return t.verified.RoundTrip(request)
}

func (t transport) CloseIdleConnections() {
	t.verified.CloseIdleConnections()
	t.unverified.CloseIdleConnections()
}
