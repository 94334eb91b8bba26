package scaffold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// maxPaths keeps a first run short: a dev server may compile each page.
const maxPaths = 25

// maxNesting ends the search through routers that include each other.
const maxNesting = 6

// unknowable stands for a part of a path that is a parameter, or that depends on a condition.
const unknowable = ":unknown"

// route is a path that answers GET.
type route struct {
	path string
	// guarded is set when the code shows that it needs a login.
	guarded bool
}

var (
	literalPath = lazyre.New(`^/[\pL\pN_./~-]*$`)
	// A GET of these acts on something, never ends, or means nothing without a query.
	unfitPath = lazyre.New(`(?i)(?:^|[/_.-])(?:log_?-?out|sign_?-?out|delete|destroy|remove|reset|clear|purge|flush|seed|migrate|shutdown|restart|` +
		`cron|send|sync|unsubscribe|callback|oauth2?|confirm|webhooks?|ws|websocket|socket|sse|stream|cable|pprof|404|422|500)(?:$|[/_.-])`)
	guard = lazyre.New(`(?i)auth(?:$|[^o]|oriz|oris)|log(?:ged)?_?in_?required|required?_?(?:login|user|admin|role)|logged_?in|signed_?in|` +
		`permission_?required|staff_member|passes_?test|current_?user|jwt|protect|verify_?token`)
)

// sortOut picks the paths that can be requested as they stand, shallowest first.
func sortOut(routes []route) (open, guarded []string) {
	routes = slices.DeleteFunc(slices.Clone(routes), func(r route) bool {
		return !literalPath().MatchString(r.path) || unfitPath().MatchString(r.path)
	})
	depth := func(r route) int { return strings.Count(strings.TrimSuffix(r.path, "/"), "/") }
	slices.SortStableFunc(routes, func(a, b route) int {
		return cmp.Or(depth(a)-depth(b), strings.Compare(a.path, b.path))
	})
	for _, r := range routes {
		if r.guarded {
			guarded = append(guarded, r.path)
		} else {
			open = append(open, r.path)
		}
	}
	// One path may have a page for visitors and another for users.
	open = slices.Compact(open)
	open = open[:min(len(open), maxPaths)]
	guarded = slices.DeleteFunc(slices.Compact(guarded), func(path string) bool { return slices.Contains(open, path) })
	return open, guarded[:min(len(guarded), maxPaths)]
}

// below is the route at rest under r, for routers that ignore a final slash.
func (r route) below(rest string, guarded bool) route {
	joined := strings.Trim(strings.TrimSuffix(r.path, "/")+"/"+strings.Trim(rest, "/"), "/")
	return route{"/" + joined, r.guarded || guarded}
}

// then is the route at rest under r, for routers to which a final slash matters.
func (r route) then(rest string, guarded bool) route {
	return route{strings.TrimSuffix(r.path, "/") + "/" + strings.TrimPrefix(rest, "/"), r.guarded || guarded}
}
