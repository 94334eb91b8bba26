// Package web holds what routes and DOM checks share: where paths come from,
// how a server is reached, and how its errors are read.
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

// Parallel is how many requests may be under way at once.
const Parallel = 16

// remotePatience ends before a route's time-out, so that a host that is down is not taken for a slow page.
const remotePatience = 8 * time.Second

// NewClient returns a pooled client that follows no redirect, and reaches local
// hosts without a proxy and on either address family.
func NewClient() *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               proxy,
			DialContext:         Dial,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: Parallel,
			ReadBufferSize:      32 << 10, // most pages in one read
			// Before servers close theirs, since a POST is not sent again on a connection that was lost.
			IdleConnTimeout: time.Second,
		},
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

// proxy widens Go's exception, which misses app.localhost and 0.0.0.0.
func proxy(r *http.Request) (*url.URL, error) {
	if IsLocal(r.URL.Hostname()) {
		return nil, nil
	}
	return http.ProxyFromEnvironment(r)
}

// Dial resolves localhost names itself, as browsers do: a hosts file may list
// one family alone, and seldom lists subdomains.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer net.Dialer
	host, port, _ := net.SplitHostPort(address)
	if !IsLocal(host) {
		dialer.Timeout = remotePatience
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

// Unreachable says why a request never got to a server, and is empty if it did.
// It leaves the path out, so that the checks of one server share a line.
func Unreachable(err error, address *url.URL) string {
	origin := address.Scheme + "://" + address.Host
	failed, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case Untrusted(err):
		return "the certificate of " + origin + " is not trusted; add its authority to the system's, or use http"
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

// Untrusted reports whether a request failed on the server's certificate.
func Untrusted(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)
	return is
}
