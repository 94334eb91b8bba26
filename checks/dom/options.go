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

// tabOptions says how a check's tab treats requests and frames.
func tabOptions(s Settings, target checks.Target, stubs *stubServer) tab.Options {
	o := tab.Options{Headers: map[string]map[string]string{}, EntersFrames: s.entersFrames()}
	if len(s.Stubs) > 0 {
		o.Respond = stubs.respond
	}
	for _, origin := range slices.Sorted(maps.Keys(target.Origins)) {
		if addHeaders(o.Headers, origin, target.Origins[origin].Headers); target.Origins[origin].Insecure {
			o.Insecure = append(o.Insecure, origin)
		}
	}
	for origin, headers := range target.Session.Headers {
		addHeaders(o.Headers, origin, headers) // last, because a check's own win
	}
	return o
}

// addHeaders spells each origin and header in one way, so that a later one replaces an earlier.
func addHeaders(byOrigin map[string]map[string]string, origin string, headers map[string]string) {
	address, err := url.Parse(origin)
	if err != nil || len(headers) == 0 {
		return
	}
	origin = address.Scheme + "://" + net.JoinHostPort(strings.ToLower(address.Hostname()), web.Port(address))
	if byOrigin[origin] == nil {
		byOrigin[origin] = map[string]string{}
	}
	for name, value := range headers {
		byOrigin[origin][http.CanonicalHeaderKey(name)] = value
	}
}

// entersFrames reports whether a selector may enter a frame.
func (s Settings) entersFrames() bool {
	inFrame := func(a Assertion) bool { return strings.Contains(a.Selector, ">>") }
	return slices.ContainsFunc(s.Expect, inFrame) || slices.ContainsFunc(s.Steps, func(step Step) bool {
		return step.JS == "" && strings.Contains(step.actions()[0].target+step.To, ">>") || slices.ContainsFunc(step.Expect, inFrame)
	})
}
