package dom

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/browser/source"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/web"
)

// overlay is what js/overlays.js reads from a dev server's error overlay.
type overlay struct {
	Message, Place, Excerpt string
	IsConsoleError          bool // it only repeats what the page logged
}

var (
	// As in "src/App.jsx:3:10", "app/page.js (3:10) @ Page" and "./src/a.js 3:10-14".
	placeInText  = lazyre.New(`([^\s\x60"']*[^\s\x60"':]\.\w+)(?:\?\S*?)?(?:: ?| \(| )(\d+):\d+`)
	numberedLine = lazyre.New(`(?m)^[ >]*(\d+) *[|│](.*)$`)
)

func (e *pageEnv) readOverlay(ctx context.Context) (shown *overlay) {
	_ = e.tab.Call(ctx, &shown, "errorOverlay") // a failed call counts as no overlay
	return shown
}

// awaitOverlayPlace waits while Next.js 16.5 looks up the source location for its overlay.
func (e *pageEnv) awaitOverlayPlace(ctx context.Context, o *overlay) *overlay {
	const maxIdle, maxWait = 250 * time.Millisecond, 4 * time.Second
	isLookUp := func(r *events.Request) bool { return strings.Contains(r.URL, "/__nextjs_original-stack-frame") }
	for began, lastLookUp := time.Now(), time.Now(); o != nil && o.Place == "" && time.Since(lastLookUp) < maxIdle && time.Since(began) < maxWait; {
		if _, isOpen := e.journal.Oldest(isLookUp); isOpen {
			lastLookUp = time.Now()
		}
		if web.Sleep(ctx, pollPause) != nil {
			break
		}
		o = cmp.Or(e.readOverlay(ctx), o)
	}
	return o
}

// isFailingOverlay reports whether an overlay fails the page. One that repeats an allowed or ignored fault does not.
func (e *pageEnv) isFailingOverlay(o *overlay) bool {
	return o != nil && !o.IsConsoleError && !e.journal.Allows(ruleErrorPage) && !e.journal.Ignores(o.Message, o.Place) &&
		!e.journal.IsExcused(tab.FirstLine(o.Message)) && !e.isOtherPageOverlay(*o)
}

// isOtherPageOverlay reports whether Vite has broadcast an error that names none of this page's failed requests.
func (e *pageEnv) isOtherPageOverlay(o overlay) bool {
	state := e.journal.State()
	return state.HasBroadcastError && !slices.ContainsFunc(state.Faults, func(f *events.Fault) bool {
		return f.Request != nil && strings.Contains(o.Place+o.Message, source.CleanPath(f.URL))
	})
}

func (t *tracer) overlayFailure(o overlay) checks.Failure {
	message, _ := events.SplitStack(events.CodeFrameLine().ReplaceAllString(o.Message, ""))
	if t.target.Root != "" {
		message = strings.ReplaceAll(message, t.target.Root+"/", "")
	}
	if head, rest, _ := strings.Cut(message, "\n"); strings.HasSuffix(head, ":") {
		message = head + " " + strings.TrimSpace(rest)
	}
	return t.overlayPlace(o).Apply(failureOf("error overlay: " + message))
}

func (t *tracer) overlayPlace(o overlay) source.Place {
	at := source.Place{Path: tab.FirstLine(o.Place)}
	for i, m := range placeInText().FindAllStringSubmatch(o.Place+"\n"+o.Message, -1) {
		// The message may repeat the file name with more of its path.
		if i == 0 || strings.HasSuffix(m[1], "/"+at.Path) {
			at.Path, at.Line = m[1], text.Number(m[2])
		}
	}
	if inProject, found := t.locator.Find(at); found {
		return inProject
	}
	for _, m := range numberedLine().FindAllStringSubmatch(o.Excerpt+"\n"+o.Message, -1) {
		if m[1] == strconv.Itoa(at.Line) {
			at.Text = m[2]
		}
	}
	at.Path = strings.TrimPrefix(at.Path, "./")
	return at
}

// mergeOverlay gives an overlay's place to the fault that it shows, and reports whether
// there is one. The fault's message is better, because it names the exception.
func (t *tracer) mergeOverlay(o *overlay) bool {
	if o == nil || tab.FirstLine(o.Message) == "" {
		return false
	}
	for _, f := range t.journal.State().Faults {
		if f.IsWarning || !strings.Contains(f.Message, tab.FirstLine(o.Message)) {
			continue
		}
		failure := t.failure(f)
		if shown := t.overlayPlace(*o); shown.Line > 0 && (shown.Path != failure.Path || shown.Line != failure.Line) {
			failure = shown.Apply(failureOf(f.Prefix + f.Message))
		}
		t.traced[f] = failure
		return true
	}
	return false
}
