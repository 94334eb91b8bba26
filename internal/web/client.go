// Package web holds what routes and DOM checks share: where paths come from,
// how a server is reached, and how its errors are read.
package web

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Parallel is how many requests may be under way at once.
const Parallel = 16

// NewClient returns a pooled client that follows no redirect, and reaches local
// hosts without a proxy and on either address family.
func NewClient() *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               proxy,
			DialContext:         dial,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: Parallel,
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

// dial resolves localhost names itself, as browsers do: a hosts file may list
// one family alone, and seldom lists subdomains.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer net.Dialer
	host, port, _ := net.SplitHostPort(address)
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
