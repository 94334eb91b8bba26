package route

import (
	"bytes"
	"net/http"
	"path"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

// healthCheck matches the paths of health endpoints, which may have no body.
var healthCheck = lazyre.New(`(?i)/[_.]*(?:health(?:[-_]?check)?z?|(?:a?live|ready|startup|status)z?|liveness|readiness|heartbeat|ping|up)/?$|/_*health(?:[-_]?check)?z?/`)

// lacksBody reports whether a 200 that should have content is empty or only white space.
func (v visit) lacksBody(r web.Response) bool {
	if r.Status != http.StatusOK || len(bytes.TrimSpace(r.Body)) > 0 || v.method() == http.MethodHead || v.method() == http.MethodOptions || v.allows(blank) {
		return false
	}
	if media := errorpage.MediaOf(r.ContentType); media == errorpage.HTML || media == errorpage.JSON {
		return true
	}
	// Go and Node send no Content-Type when a handler writes nothing, and Go sniffs white space as text/plain.
	untyped := r.ContentType == "" || len(r.Body) > 0 && strings.HasPrefix(r.ContentType, "text/plain") && path.Ext(v.address.Path) == ""
	return v.method() == http.MethodGet && (untyped || strings.Contains(r.ContentType, "xml")) && !healthCheck().MatchString(v.address.Path)
}
