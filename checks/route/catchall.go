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
	// A single-page app's shell is small, so larger pages need not be parsed.
	maxShell = 8 << 10
)

// catchAllDetector finds servers that answer a nonexistent path with the same page as a route.
//
// The probe costs a request and logs a 404, so each host is probed once, and only if a page looks suspicious.
type catchAllDetector struct {
	// firstPaths maps each digest to the path at which it was first seen.
	firstPaths sync.Map
	// fallbacks maps each host to a memoized function that returns the digest of its page for absentPath.
	fallbacks sync.Map
}

type digest struct {
	host string
	size int
	sum  uint32
}

func (v visit) digest(r reply) digest {
	if r.Status != http.StatusOK || r.err != nil {
		return digest{}
	}
	return digest{v.address.Host, len(r.Body), crc32.ChecksumIEEE(r.Body)}
}

// isCatchAll reports whether the route's page is the one that the server returns for any path.
func (c *catchAllDetector) isCatchAll(ctx context.Context, v visit, r reply) bool {
	if v.method() != http.MethodGet || v.Redirect != "" || v.allows(samePage) || errorpage.MediaOf(r.ContentType) != errorpage.HTML {
		return false
	}
	page, path := v.digest(r), strings.TrimSuffix(v.address.Path, "/")
	first, _ := c.firstPaths.LoadOrStore(page, path)
	// PHP 8.2's built-in server serves index.php for any path without an extension.
	suspect := first != path || strings.HasPrefix(r.header.Get("X-Powered-By"), "PHP") && path != "" || isAppShell(r)
	if page.size == 0 || !suspect {
		return false
	}
	probe, isKnown := c.fallbacks.Load(v.address.Host)
	if !isKnown {
		prober := v // only this copy goes to the heap
		probe, _ = c.fallbacks.LoadOrStore(v.address.Host, sync.OnceValue(func() digest { return prober.probeAbsentPath(ctx) }))
	}
	return probe.(func() digest)() == page
}

func isAppShell(r reply) bool {
	return len(r.Body) <= maxShell && bytes.Contains(r.Body, []byte("<script")) && errorpage.VisibleText(r.Body, r.ContentType) == ""
}

func (v visit) probeAbsentPath(ctx context.Context) digest {
	absent, err := web.Address(v.target.BaseURL, absentPath)
	if err != nil || !web.SameOrigin(absent, v.address) {
		absent = v.address.ResolveReference(&url.URL{Path: absentPath})
	}
	v.address, v.buffer = absent, new(bytes.Buffer)
	return v.digest(v.send(ctx))
}
