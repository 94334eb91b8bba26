package route

import (
	"bytes"
	"context"
	"hash/crc32"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

const (
	catchAllWarning = `the server answers any path with the same page, so a 200 proves little; check pages with [[dom]], or set allow = ["same-page"]`
	absentPath      = "/verify-no-such-page"
	// A single-page app's shell is small, and only a small page is worth parsing to find out.
	maxShell = 8 << 10
)

// catchAlls finds servers that give a path that cannot exist the page of a route.
//
// Asking costs a request, and an error in the log of an honest server, so each
// is asked once, and only when a page gives reason to.
type catchAlls struct {
	// firstPaths holds the path that each digest was first seen at.
	firstPaths sync.Map
	// fallbacks holds for each host a function that gives the digest of an absent path's page.
	fallbacks sync.Map
}

type digest struct {
	host string
	size int
	sum  uint32
}

func (v visit) digest(a answer) digest {
	if a.Status != http.StatusOK || a.err != nil {
		return digest{}
	}
	return digest{v.address.Host, len(a.Body), crc32.ChecksumIEEE(a.Body)}
}

// answered reports whether the route's page is the one that any path gets.
func (c *catchAlls) answered(ctx context.Context, v visit, a answer) bool {
	if v.method() != http.MethodGet || v.Redirect != "" || v.allows(samePage) || errorpage.MediaOf(a.ContentType) != errorpage.HTML {
		return false
	}
	page, path := v.digest(a), strings.TrimSuffix(v.address.Path, "/")
	first, _ := c.firstPaths.LoadOrStore(page, path)
	// PHP's own server gives index.php for any path without an extension.
	suspect := first != path || strings.HasPrefix(a.poweredBy, "PHP") && path != "" || isShell(a)
	if page.size == 0 || !suspect {
		return false
	}
	fallback, _ := c.fallbacks.LoadOrStore(v.address.Host, sync.OnceValue(func() digest { return v.askAbsent(ctx) }))
	return fallback.(func() digest)() == page
}

func isShell(a answer) bool {
	return len(a.Body) <= maxShell && bytes.Contains(a.Body, []byte("<script")) && errorpage.VisibleText(a.Body, a.ContentType) == ""
}

func (v visit) askAbsent(ctx context.Context) digest {
	absent, err := web.Address(v.target.BaseURL, absentPath)
	if err != nil || !web.SameOrigin(absent, v.address) {
		absent = v.address.ResolveReference(&url.URL{Path: absentPath})
	}
	v.address, v.buffer = absent, new(bytes.Buffer)
	return v.digest(v.send(ctx))
}
