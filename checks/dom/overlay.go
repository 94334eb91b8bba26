package dom

import (
	"context"
	"strconv"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// overlay is what js/overlays.js reads from a dev server's error overlay.
type overlay struct {
	Message, Place, Excerpt string
}

var (
	// As in "src/App.jsx:3:10", "app/page.js (3:10) @ Page" and "./src/a.js 3:10-14".
	overlayPlace = lazyre.New(`([^\s\x60"']*[^\s\x60"':]\.\w+)(?:\?\S*?)?(?::| \(| )(\d+):\d+`)
	markedLine   = lazyre.New(`(?m)^\s*>\s*\d+\s*\|(.*)$`)
)

func (v *visit) hasOverlay(ctx context.Context) bool {
	var shown *overlay
	return v.tab.call(ctx, &shown, "errorOverlay") == nil && v.counts(shown)
}

// counts reports whether an overlay fails the page. One that only repeats an
// exception or a console error stands or falls with that.
func (v *visit) counts(o *overlay) bool {
	return o != nil && !v.settings.allows(allowErrorPage) && !v.settings.ignores(o.Message, o.Place) && !v.journal.hasExcused(firstLine(o.Message))
}

func (v *visit) overlayFailure(o overlay) checks.Failure {
	message, _ := splitStack(strings.ReplaceAll(o.Message, v.target.Root+"/", ""))
	failure := failureOf(message)
	failure.Message = "error overlay: " + failure.Message
	at := place{path: firstLine(o.Place)}
	if m := overlayPlace().FindStringSubmatch(o.Place + "\n" + o.Message); m != nil {
		at.path = m[1]
		at.line, _ = strconv.Atoi(m[2])
	}
	if file, found := v.files.find(at); found {
		at.path = file
	}
	failure.Path, failure.Line = strings.TrimPrefix(at.path, "./"), at.line
	if m := markedLine().FindStringSubmatch(o.Excerpt); m != nil {
		failure.Detail = append(place{text: m[1]}.excerpt(), failure.Detail...)
	}
	return failure
}
