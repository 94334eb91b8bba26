package dom

import (
	"context"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
)

// Wants says what Visit returns besides the result.
type Wants struct {
	Session, Outline, Screenshot bool
	// Within, if set, is the selector of the one element to outline.
	Within string
}

// Page is what a visit found.
type Page struct {
	Result checks.Result
	// Session holds the cookies and storage, to sign other pages in. It is set only if the page passed.
	Session checks.Session
	// Secrets are those in the cookies and storage of a login, or of a page that the result quotes.
	Secrets []string
	Outline []string
	// Screenshot is a PNG of the viewport.
	Screenshot []byte
}

// describe adds what `verify page` asks for. It is called if a document has loaded, whether or not the check passed.
func (v *visit) describe(ctx context.Context, wants Wants, page *Page) {
	doc := v.journal.State().Document
	if wants.Outline {
		page.Result.Note = statusOf(doc)
	}
	if doc.Failure != "" {
		return
	}
	if wants.Outline {
		var problem string
		if page.Outline, problem = v.outline(ctx, wants.Within); problem != "" {
			page.fail(problem)
		}
		if viewport := v.settings.Viewport(); viewport != "" { // it may come from a check that the user did not name
			page.Outline = slices.Insert(page.Outline, 0, "viewport: "+viewport)
		}
		if at := v.journal.State().Location; at != nil && at.String() != v.address.String() && len(v.settings.Steps) > 0 {
			page.Outline = slices.Insert(page.Outline, 0, "url: "+v.clean(v.app.Short(at.String())))
		}
	}
	if wants.Screenshot {
		if shot, err := (proto.PageCaptureScreenshot{}).Call(v.tab.Client(ctx)); err != nil {
			page.fail("--screenshot: " + err.Error())
		} else {
			page.Screenshot = shot.Data
		}
	}
}

func (p *Page) fail(message string) {
	p.Result.Failures = append(p.Result.Failures, checks.Failure{Message: message})
	p.Result.Status = checks.Verdict(checks.Evidence{Failures: len(p.Result.Failures)})
}
