package dom

import (
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/web"
)

// tabOptions says how a check's tab treats requests and frames. A check's own Cookie header becomes
// part of the session, so that scripts can read it and the server can replace it.
func tabOptions(s Settings, target checks.Target, stubs *stubServer) (tab.Options, checks.Session) {
	o, session := tab.Options{Headers: map[string]map[string]string{}, EntersFrames: s.entersFrames()}, target.Session
	if len(s.Stubs) > 0 {
		o.Respond = stubs.respond
	}
	for _, origin := range slices.Sorted(maps.Keys(target.Origins)) {
		if addHeaders(o.Headers, origin, target.Origins[origin].Headers); target.Origins[origin].Insecure {
			o.Insecure = append(o.Insecure, origin)
		}
	}
	for origin, headers := range session.Headers {
		address, merged := addHeaders(o.Headers, origin, headers) // last, because a check's own win
		for name, value := range headers {
			if strings.EqualFold(name, "Cookie") && address != nil {
				session = web.WithCookieHeader(session, value, address)
				delete(merged, "Cookie")
			}
		}
	}
	return o, session
}

// addHeaders spells each origin and header in one way, so that a later one replaces an earlier. It returns the origin and all its headers.
func addHeaders(byOrigin map[string]map[string]string, origin string, headers map[string]string) (*url.URL, map[string]string) {
	address, err := url.Parse(origin)
	if err != nil || len(headers) == 0 {
		return nil, nil
	}
	origin = address.Scheme + "://" + net.JoinHostPort(strings.ToLower(address.Hostname()), web.Port(address))
	if byOrigin[origin] == nil {
		byOrigin[origin] = map[string]string{}
	}
	for name, value := range headers {
		byOrigin[origin][http.CanonicalHeaderKey(name)] = value
	}
	return address, byOrigin[origin]
}

// entersFrames reports whether a selector may enter a frame.
func (s Settings) entersFrames() bool {
	inFrame := func(a Assertion) bool { return strings.Contains(a.Selector, ">>") }
	return slices.ContainsFunc(s.Expect, inFrame) || slices.ContainsFunc(s.Steps, func(step Step) bool {
		return step.JS == "" && strings.Contains(step.actions()[0].target+step.To, ">>") || slices.ContainsFunc(step.Expect, inFrame)
	})
}
