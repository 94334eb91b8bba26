package dom

import (
	"context"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web/errorpage"
)

// shownMarkup evaluates to the body's HTML without what the style sheets hide. The copy is made in an inert
// document, so it loads and runs nothing.
const shownMarkup = `(() => {
  const copy = document.implementation.createHTMLDocument().importNode(document.body, true);
  const copies = copy.querySelectorAll("*");
  document.body.querySelectorAll("*").forEach((element, i) => {
    const { display, visibility, opacity } = getComputedStyle(element);
    if (display === "none" || visibility === "hidden" || opacity === "0") Element.prototype.remove.call(copies[i]);
  });
  return copy.outerHTML.slice(0, 1 << 20);
})()`

// completeHints says what the page tells its visitor, as a route would, if the inspection found no hint or
// several fields with one message. A heading is only of use on the wrong page.
func (v *visit) completeHints(ctx context.Context, hints []string) []string {
	if len(hints) == 1 || len(hints) > 1 && hints[0] != hints[1] {
		return hints
	}
	reply, err := v.tab.Evaluate(ctx, proto.RuntimeEvaluate{Expression: shownMarkup})
	if err != nil || reply.Result.Type != proto.RuntimeRemoteObjectTypeString {
		return hints
	}
	gist := errorpage.GistOf([]byte(reply.Result.Value.Str()), "text/html", v.target.Secrets)
	if gist.Text == "" || !gist.IsAlert && !v.stepsLedElsewhere() && !v.missesStatus() {
		return hints
	}
	return []string{"the page says: " + gist.Text}
}

// stepsLedElsewhere reports whether the steps ended at another URL than the wanted one.
func (v *visit) stepsLedElsewhere() bool {
	isURLMiss := func(f checks.Failure) bool { return strings.HasPrefix(f.Message, "url is ") }
	return len(v.settings.Steps) > 0 && slices.ContainsFunc(v.misses, isURLMiss)
}

// needsHints reports whether the check failed on a page that loaded, which may then say why.
func (v *visit) needsHints() bool {
	return len(v.misses) > 0 || v.statusNote == "" && (v.pageFailure != nil || v.missesStatus())
}

func (e *pageEnv) missesStatus() bool {
	return len(e.settings.Status) > 0 && !slices.Contains(e.settings.Status, e.journal.State().Document.Status)
}
