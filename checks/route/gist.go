package route

import (
	"net/http"
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/internal/web/errorpage"
)

// isPage reports whether a response is HTML, by its header or by its start.
func isPage(r web.Response) bool {
	return errorpage.MediaOf(r.ContentType) == errorpage.HTML || errorpage.MediaOf(http.DetectContentType(r.Body)) == errorpage.HTML
}

// addGist adds what the response tells a visitor to the first failure, unless that already quotes it.
func (v visit) addGist(out *outcome) errorpage.Gist {
	first, secrets := &out.failures[0], slices.Concat(v.target.Secrets, redact.SecretsInSession(out.session))
	contentType, label := out.ContentType, "it reads: "
	if isPage(out.Response) {
		contentType, label = "text/html", "the page says: "
	}
	gist := errorpage.GistOf(out.Body, contentType, secrets)
	switch withoutColons := strings.NewReplacer(":", "").Replace; {
	case gist.Text == "" && len(out.Body) > 0 && isPage(out.Response):
		first.Message = text.Join("; ", first.Message, "the page has no text")
	case !strings.Contains(withoutColons(first.Message), withoutColons(gist.Text)):
		first.Message, out.gist = text.Join("; ", first.Message, label+gist.Text), gist.Text
	}
	return gist
}

// failUnexpected fails a response that is no error, but not the one wanted.
func (v visit) failUnexpected(out *outcome) {
	out.fail("%s", v.expectation())
	isData := errorpage.MediaOf(out.ContentType) == errorpage.JSON && !errorpage.HasJSONError(out.Body)
	if out.location != nil || isData {
		return
	}
	// Pages that should all have been refused share a cause, whatever their headings.
	if gist := v.addGist(out); v.isSafe() && !gist.IsAlert {
		out.failures[0].Cause = v.expectation()
	}
}
