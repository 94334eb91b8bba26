package scaffold

import (
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	nextSlash   = lazyre.New(`\btrailingSlash:\s*true`)
	nextHandler = lazyre.New(`export\s+(?:async\s+)?(?:function|const)\s+GET\b|\bas GET\b`)
)

func (n nodePackage) addNext(p *project) {
	p.label = "Next.js"
	// Without -H it listens on every interface.
	p.site = &site{name: "next", run: n.devServer("next dev", "-H 127.0.0.1 -p $PORT"), slow: true}
	settings := withoutComments(n.texts("next.config.*"), "//")
	base := n.basePath("next.config.*", "basePath")
	for _, file := range n.glob("{,src/}{app,pages}/**/*.{js,jsx,ts,tsx,mdx}") {
		r, isPage, ok := n.nextRoute(file)
		if !ok {
			continue
		}
		if r = base.below(r.path, r.guarded); nextSlash().MatchString(settings) {
			r = r.then("", false)
		}
		if p.site.routes = append(p.site.routes, r); isPage {
			p.site.pages = append(p.site.pages, r)
		}
	}
	p.generated = append(p.generated, "/.next/", "next-env.d.ts")
	if n.atLeast("next", 16, 2) && !strings.Contains(n.text("AGENTS.md"), "nextjs-agent-rules") {
		p.rewritten = append(p.rewritten, "AGENTS.md", "CLAUDE.md") // when an agent is what runs it
	}
}

func (n nodePackage) nextRoute(file string) (r route, isPage, ok bool) {
	router, rest, _ := strings.Cut(strings.TrimPrefix(file, "src/"), "/")
	rest = "/" + strings.TrimSuffix(rest, path.Ext(rest))
	if strings.Contains(rest, "/_") || strings.Contains(rest, "/@") || strings.Contains(rest, "/(.") || matchesAny(nodeTestFiles[:1], file) {
		return route{}, false, false // private, a slot, an interception or a test
	}
	text := n.text(file)
	r = route{folderPath(path.Dir(rest)), sendsAway().MatchString(text) || n.layoutSendsAway(file)}
	switch name := path.Base(rest); {
	case router == "app" && name == "route":
		return r, false, nextHandler().MatchString(text) && !strings.Contains(text, "searchParams")
	case router == "app":
		return r, true, name == "page"
	default: // an API route there takes every method, so what it wants cannot be told
		r.path = folderPath(strings.TrimSuffix(rest, "/index"))
		return r, true, !strings.HasPrefix(rest, "/api/") && !strings.HasSuffix(rest, ".d")
	}
}

// layoutSendsAway looks at the layouts below the root's, which often reads the session for all.
func (n nodePackage) layoutSendsAway(file string) bool {
	for dir := parent(file); path.Base(dir) != "app" && dir != ""; dir = parent(dir) {
		if sendsAway().MatchString(n.text(dir+"/layout.tsx") + n.text(dir+"/layout.jsx") + n.text(dir+"/layout.js")) {
			return true
		}
	}
	return false
}
