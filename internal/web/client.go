// Package web holds what route and DOM checks share: path sources, the HTTP client, and finding the
// cause of a failed request in the response or the server's log.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// MaxParallel is the maximum number of concurrent requests.
const MaxParallel = 16

// remoteDialTimeout is shorter than a route's timeout, so that a host that is down is not reported as a slow page.
const remoteDialTimeout = 8 * time.Second

// NewClient returns a pooled client that follows no redirects. It reaches local hosts without a proxy,
// over IPv4 or IPv6.
func NewClient() *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport:     transport{newTransport(nil), newTransport(&tls.Config{InsecureSkipVerify: true})},
	}
}

func newTransport(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:               proxy,
		DialContext:         Dial,
		TLSClientConfig:     config,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: MaxParallel,
		ReadBufferSize:      32 << 10, // most pages in one read
		// Close idle connections before the server does, because net/http does not retry a POST on a stale one.
		IdleConnTimeout: time.Second,
	}
}

// IsLocal reports whether a host name or address means this machine.
func IsLocal(host string) bool {
	address, err := netip.ParseAddr(host)
	return isLocalhost(host) || err == nil && (address.IsLoopback() || address.IsUnspecified())
}

func isLocalhost(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// proxy bypasses the proxy for every local host. Go 1.26's own exception misses app.localhost and 0.0.0.0.
func proxy(r *http.Request) (*url.URL, error) {
	if IsLocal(r.URL.Hostname()) {
		return nil, nil
	}
	return http.ProxyFromEnvironment(r)
}

// Dial resolves localhost names itself, as browsers do, because a hosts file may list only IPv4 or
// only IPv6, and seldom lists subdomains.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer net.Dialer
	host, port, _ := net.SplitHostPort(address)
	if !IsLocal(host) {
		dialer.Timeout = remoteDialTimeout
	}
	if !isLocalhost(host) {
		return dialer.DialContext(ctx, network, address)
	}
	conn, err := dialer.DialContext(ctx, network, net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		if conn, err := dialer.DialContext(ctx, network, net.JoinHostPort("::1", port)); err == nil {
			return conn, nil
		}
	}
	return conn, err
}

// DescribeUnreachable explains why a request did not reach the server, or returns "" if it did. The message
// omits the path, so that all checks of one server fold into one line.
func DescribeUnreachable(err error, address *url.URL) string {
	origin := OriginKey(address)
	failed, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case IsCertificateError(err):
		return "the certificate of " + origin + " is not trusted; set insecure = true in its [[servers]] table, or add its authority to the system's"
	case errors.Is(err, http.ErrSchemeMismatch):
		return origin + " does not speak TLS; write http://"
	case isNetwork && failed.Op == "proxyconnect":
		return "the proxy for " + origin + " does not answer; mend HTTP_PROXY or HTTPS_PROXY, or list the host in NO_PROXY"
	case !isNetwork || failed.Op != "dial":
		return ""
	}
	if _, unknown := errors.AsType[*net.DNSError](err); unknown {
		return "the host of " + origin + " was not found"
	}
	return "nothing answers at " + origin + "; start the server, or give it a `run` in [[servers]]"
}

// IsCertificateError reports whether a request failed because the server's certificate is not trusted.
func IsCertificateError(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)
	return is
}

// WithoutURL removes the URL, which may hold a token, from a request's error.
func WithoutURL(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}
