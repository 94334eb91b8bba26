package dom

import (
	"context"

	"github.com/verify/verify/checks"
)

// Wants says what Visit returns besides the result.
type Wants struct{ Session, Outline bool }

// Page is what a visit found.
type Page struct {
	Result checks.Result
	// Session holds the cookies and storage, to sign other pages in. It is set only if the page passed.
	Session checks.Session
	// Secrets are those in the cookies and storage of a login, or of a page that the result quotes.
	Secrets []string
	Outline []string
}

// describe adds what `verify page` asks for. It is called if a document has loaded, whether or not the check passed.
func (v *visit) describe(ctx context.Context, wants Wants, page *Page) {
	if wants.Outline {
		page.Outline, page.Result.Note = v.outline(ctx)
	}
}
