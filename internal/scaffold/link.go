package scaffold

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/routes"
)

// This file points each front end at the APIs that verify starts, in place of the developer's own.

var (
	sendsRequests = lazyre.New(`\b(?:fetch|axios|useFetch|HttpClient|fetchBaseQuery|ApolloClient)\b`)
	apiPath       = lazyre.New("[\"'`}]/api\\b")
)

// linkSites connects the servers.
func linkSites(sites []*site) {
	apis := slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return s.role != api })
	for _, s := range sites {
		if s.role == frontEnd {
			s.link(apis, sites)
		}
		for _, other := range s.needs {
			if other.portVariable != "" {
				s.setEnv(other.portVariable, other.portReference())
			}
		}
	}
}

func (s *site) link(apis, all []*site) {
	var unmatched []address
	var direct []*site // the APIs that the browser calls itself
	connect := func(a address, to *site) bool {
		ok := s.connect(a, to)
		if ok && !a.isProxy && to != s && !slices.Contains(direct, to) {
			direct = append(direct, to)
		}
		return ok
	}
	for _, a := range s.addresses() {
		if to := s.serverAt(a, apis); to == nil || !connect(a, to) {
			unmatched = append(unmatched, a)
		}
	}
	// If no port gave it away, the repository's only API is the one that is meant.
	guessable := len(apis) == 1 && !slices.Contains(s.needs, apis[0])
	for _, a := range unmatched {
		switch linked := len(apis) == 1 && slices.Contains(s.needs, apis[0]); {
		case a.isOfOwnAPI() && (guessable || linked && !a.isLocal()) && connect(a, apis[0]):
			if a.host != "" {
				s.addNote("%s is taken to be the server %q; if it is another, correct the draft", a, apis[0].name)
			}
		case a.variable == "" && !slices.Contains(s.usualPorts(), a.port), a.isOfOwnAPI() && a.host+a.port != "":
			s.addOutside(a)
		}
	}
	switch {
	case len(apis) == 0 || len(s.needs) > 0:
	case len(s.outside) > 0:
		s.heldPages, s.pages, s.routes = s.pages, nil, nil
	case s.folder.Contains(sendsRequests(), s.code...):
		s.addNote("no address of an API was found in its code; if it calls %q, add that to its needs and pass it %s", apis[0].name, apis[0].urlReference())
	}
	for _, to := range direct {
		s.allowOrigin(to, all)
	}
}

// serverAt returns the server that the developer runs at the address, or nil if that is not clear.
func (s *site) serverAt(a address, apis []*site) *site {
	if !a.isLocal() {
		return nil
	}
	isOwnPort := a.port == s.usualPorts()[0]
	found := slices.DeleteFunc(slices.Clone(apis), func(to *site) bool { return !slices.Contains(to.usualPorts(), a.port) })
	slices.SortStableFunc(found, func(x, y *site) int { return s.distanceTo(x) - s.distanceTo(y) })
	switch {
	case isOwnPort && (len(found) == 0 || !a.isRequested()):
		return s
	case len(found) == 0, len(found) > 1 && s.distanceTo(found[0]) == s.distanceTo(found[1]):
		return nil
	default:
		return found[0]
	}
}

// distanceTo counts the folders on the way from one server to another.
func (s *site) distanceTo(other *site) int {
	isSlash := func(r rune) bool { return r == '/' }
	from, to := strings.FieldsFunc(s.folder.Dir, isSlash), strings.FieldsFunc(other.folder.Dir, isSlash)
	for len(from) > 0 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	return len(from) + len(to)
}

// connect makes the address lead to the server, and reports whether that is possible.
func (s *site) connect(a address, to *site) bool {
	switch {
	case a.variable == "" && !a.isLocal():
		return false
	case a.variable == "" && to == s && !a.isRequested(): // a link or a canonical URL, which no page requests
	case a.variable == "":
		if !to.pin(a, "fixed in "+strings.TrimPrefix(s.folder.Dir+"/"+a.file, "/")) {
			return false
		}
	case to == s:
		s.setEnv(a.variable, a.withPort("${PORT}"))
	case a.host == "" && a.port == "":
		s.setEnv(a.variable, to.urlReference()+s.missingPrefix(to))
	case strings.HasPrefix(a.scheme, "http"):
		s.setEnv(a.variable, to.urlReference()+a.path)
	default:
		s.setEnv(a.variable, a.withPort(to.portReference()))
	}
	if to != s && !slices.Contains(s.needs, to) {
		s.needs = append(s.needs, to)
	}
	return true
}

// withPort returns the address in the form that it had, on another port of this machine.
func (a address) withPort(port string) string {
	switch {
	case a.host == "":
		return port
	case a.scheme == "":
		return "localhost:" + port + a.path
	default:
		return strings.NewReplacer("https", "http", "wss", "ws").Replace(a.scheme) + "://localhost:" + port + a.path
	}
}

// missingPrefix returns "/api" if the API has its routes there, and the front end's code never says so.
func (s *site) missingPrefix(to *site) string {
	public, private := routes.Select(to.routes)
	if !slices.ContainsFunc(append(public, private...), func(path string) bool { return strings.HasPrefix(path, "/api/") }) {
		return ""
	}
	for _, text := range s.texts {
		if apiPath().MatchString(text) {
			return ""
		}
	}
	return "/api"
}

// pin gives the server the port of an address, unless it already has another.
func (s *site) pin(a address, reason string) bool {
	if s.fixedPort == "" {
		s.fixedPort, s.fixedReason = a.port, reason
		if a.host == "127.0.0.1" {
			s.host = a.host
		}
	}
	return s.fixedPort == a.port
}

func (s *site) addOutside(a address) {
	if !slices.ContainsFunc(s.outside, func(known address) bool { return known.host == a.host && known.port == a.port }) {
		s.outside = append(s.outside, a)
	}
}

// outsideWarning says which servers the pages use that verify does not start.
func (s *site) outsideWarning() string {
	const shown = 3
	var places []string
	for _, a := range s.outside[:min(len(s.outside), shown)] {
		places = append(places, a.String())
	}
	return fmt.Sprintf("its pages may call %s, which verify does not start", strings.Join(places, ", "))
}
