package scaffold

import (
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	nextTrailingSlash = lazyre.New(`\btrailingSlash:\s*true`)
	nextHandler       = lazyre.New(`export\s+(?:async\s+)?(?:function|const)\s+GET\b|\bas GET\b`)
)

func (n nodePackage) addNext(p *project) {
	p.label = "Next.js"
	// Without -H, next dev listens on every interface.
	p.site = &site{name: "next", run: n.devCommand("next dev", "-H 127.0.0.1 -p $PORT"), slowStart: true}
	settings := StripComments(n.Texts("next.config.*"), "//")
	base := n.basePath("next.config.*", "basePath")
	for _, file := range n.Glob("{,src/}{app,pages}/**/*.{js,jsx,ts,tsx,mdx}") {
		r, isPage, ok := n.nextRoute(file)
		if !ok {
			continue
		}
		if r = base.join(r.path, r.needsLogin); nextTrailingSlash().MatchString(settings) {
			r = r.joinKeepingSlash("", false)
		}
		if p.site.routes = append(p.site.routes, r); isPage {
			p.site.pages = append(p.site.pages, r)
		}
	}
	p.generated = append(p.generated, "/.next/", "next-env.d.ts")
	if n.versionAtLeast("next", 16, 2) && !strings.Contains(n.Text("AGENTS.md"), "nextjs-agent-rules") {
		p.toolEdited = append(p.toolEdited, "AGENTS.md", "CLAUDE.md") // next dev edits them when an agent starts it
	}
}

func (n nodePackage) nextRoute(file string) (r Route, isPage, ok bool) {
	router, rest, _ := strings.Cut(strings.TrimPrefix(file, "src/"), "/")
	rest = "/" + strings.TrimSuffix(rest, path.Ext(rest))
	if strings.Contains(rest, "/_") || strings.Contains(rest, "/@") || strings.Contains(rest, "/(.") || MatchesAny(JSTestFiles[:1], file) {
		return Route{}, false, false // a private folder, parallel slot, intercepting route or test
	}
	text := n.Text(file)
	r = Route{folderPath(path.Dir(rest)), jsLoginCheck().MatchString(text) || n.nextLayoutNeedsLogin(file)}
	switch name := path.Base(rest); {
	case router == "app" && name == "route":
		return r, false, nextHandler().MatchString(text) && !strings.Contains(text, "searchParams")
	case router == "app":
		return r, true, name == "page"
	default: // skip pages/api, whose handlers accept any method
		r.path = folderPath(strings.TrimSuffix(rest, "/index"))
		return r, true, !strings.HasPrefix(rest, "/api/") && !strings.HasSuffix(rest, ".d")
	}
}

// nextLayoutNeedsLogin checks the layouts above a file. It skips the root layout, which often reads
// the session for public pages too.
func (n nodePackage) nextLayoutNeedsLogin(file string) bool {
	for dir := Parent(file); path.Base(dir) != "app" && dir != ""; dir = Parent(dir) {
		if jsLoginCheck().MatchString(n.Text(dir+"/layout.tsx") + n.Text(dir+"/layout.jsx") + n.Text(dir+"/layout.js")) {
			return true
		}
	}
	return false
}
