// Package routes finds the paths that a web app serves, by reading its source code.
package routes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// maxPaths keeps a first run short: a dev server may compile each page.
const maxPaths = 25

// maxNesting limits recursion, for example through routers that include each other.
const maxNesting = 6

// dynamicPart stands for a path segment that is a parameter or depends on a condition.
const dynamicPart = ":unknown"

// Route is a path that answers GET.
type Route struct {
	path string
	// needsLogin is set when the code shows an authentication check.
	needsLogin bool
}

// symbol is a name defined in a source file, such as a router or a view.
type symbol struct{ file, name string }

// Home returns a list that holds only the route /.
func Home() []Route {
	return []Route{{path: "/"}}
}

var (
	literalPath = lazyre.New(`^/[\pL\pN_./~-]*$`)
	// A GET of these paths has side effects, streams forever, or needs a query.
	unsafePath = lazyre.New(`(?i)(?:^|[/_.-])(?:log_?-?out|sign_?-?out|delete|destroy|remove|reset|clear|purge|flush|seed|migrate|shutdown|restart|` +
		`cron|send|sync|unsubscribe|callback|oauth2?|confirm|webhooks?|ws|websocket|socket|sse|stream|cable|pprof|404|422|500)(?:$|[/_.-])`)
	authCheck = lazyre.New(`(?i)auth(?:$|[^o]|oriz|oris)|log(?:ged)?_?in_?required|required?_?(?:login|user|admin|role)|logged_?in|signed_?in|` +
		`permission_?required|staff_member|passes_?test|current_?user|jwt|protect|verify_?token`)
)

// Select returns the literal paths that are safe to request, shallowest first, split by whether they need a login.
func Select(routes []Route) (public, private []string) {
	routes = slices.DeleteFunc(slices.Clone(routes), func(r Route) bool {
		return !literalPath().MatchString(r.path) || unsafePath().MatchString(r.path)
	})
	depth := func(r Route) int { return strings.Count(strings.TrimSuffix(r.path, "/"), "/") }
	slices.SortStableFunc(routes, func(a, b Route) int {
		return cmp.Or(depth(a)-depth(b), strings.Compare(a.path, b.path))
	})
	for _, r := range routes {
		if r.needsLogin {
			private = append(private, r.path)
		} else {
			public = append(public, r.path)
		}
	}
	// A path that has both a public and a signed-in page counts as public.
	public = slices.Compact(public)
	public = public[:min(len(public), maxPaths)]
	private = slices.DeleteFunc(slices.Compact(private), func(path string) bool { return slices.Contains(public, path) })
	return public, private[:min(len(private), maxPaths)]
}

// join appends rest to the path, and drops a trailing slash.
func (r Route) join(rest string, needsLogin bool) Route {
	joined := strings.Trim(strings.TrimSuffix(r.path, "/")+"/"+strings.Trim(rest, "/"), "/")
	return Route{"/" + joined, r.needsLogin || needsLogin}
}

// joinKeepingSlash is join for routers in which a trailing slash matters.
func (r Route) joinKeepingSlash(rest string, needsLogin bool) Route {
	return Route{strings.TrimSuffix(r.path, "/") + "/" + strings.TrimPrefix(rest, "/"), r.needsLogin || needsLogin}
}
