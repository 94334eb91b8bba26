package dom

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// overlay is what js/overlays.js reads from a dev server's error overlay.
type overlay struct {
	Message, Place, Excerpt string
	// IsEcho is set when it only shows what the page has logged.
	IsEcho bool
}

var (
	// As in "src/App.jsx:3:10", "app/page.js (3:10) @ Page" and "./src/a.js 3:10-14".
	placeInText  = lazyre.New(`([^\s\x60"']*[^\s\x60"':]\.\w+)(?:\?\S*?)?(?:: ?| \(| )(\d+):\d+`)
	numberedLine = lazyre.New(`(?m)^[ >]*(\d+) *[|│](.*)$`)
	// frameLine is a line of the drawing around an excerpt.
	frameLine = lazyre.New(`(?m)^[ >]*(?:\d* *[|│]|[╭╰─]).*$`)
)

func (v *visit) readOverlay(ctx context.Context) (shown *overlay) {
	_ = v.tab.call(ctx, &shown, "errorOverlay") // a page that does not answer shows none
	return shown
}

// placePatience is how long Next.js gets to look up the place for its overlay.
const placePatience = 4 * time.Second

func (v *visit) awaitPlace(ctx context.Context, o *overlay) *overlay {
	isLookUp := func(r *request) bool { return strings.Contains(r.url, "/__nextjs_original-stack-frame") }
	for began, asked := time.Now(), time.Now(); o != nil && o.Place == "" && time.Since(asked) < idleWait && time.Since(began) < placePatience; {
		if _, isAsking := v.journal.oldestWhere(isLookUp); isAsking {
			asked = time.Now()
		}
		if sleep(ctx, pollPause) != nil {
			break
		}
		o = cmp.Or(v.readOverlay(ctx), o)
	}
	return o
}

// counts reports whether an overlay fails the page. One that repeats an
// exception or a console error stands or falls with that.
func (v *visit) counts(o *overlay) bool {
	return o != nil && !o.IsEcho && !v.settings.allows(allowErrorPage) && !v.settings.ignores(o.Message, o.Place) &&
		!v.journal.hasExcused(firstLine(o.Message)) && !v.isAnothers(*o)
}

// isAnothers reports whether Vite shows the error of a file that this page did not fail to load.
func (v *visit) isAnothers(o overlay) bool {
	state := v.journal.state()
	return state.broadcast && !slices.ContainsFunc(state.faults, func(f *fault) bool {
		return f.request != nil && strings.Contains(o.Place+o.Message, cleanSource(f.url))
	})
}

func (v *visit) overlayFailure(o overlay) checks.Failure {
	message, _ := splitStack(frameLine().ReplaceAllString(o.Message, ""))
	if v.target.Root != "" {
		message = strings.ReplaceAll(message, v.target.Root+"/", "")
	}
	if head, rest, _ := strings.Cut(message, "\n"); strings.HasSuffix(head, ":") {
		message = head + " " + strings.TrimSpace(rest)
	}
	return v.overlayPlace(o).mark(failureOf("error overlay: " + message))
}

func (v *visit) overlayPlace(o overlay) place {
	at := place{path: firstLine(o.Place)}
	for i, m := range placeInText().FindAllStringSubmatch(o.Place+"\n"+o.Message, -1) {
		// The message may give the folder of a name that many files have.
		if i == 0 || strings.HasSuffix(m[1], "/"+at.path) {
			at.path = m[1]
			at.line, _ = strconv.Atoi(m[2])
		}
	}
	if inProject, found := v.files.find(at); found {
		return inProject
	}
	for _, m := range numberedLine().FindAllStringSubmatch(o.Excerpt+"\n"+o.Message, -1) {
		if m[1] == strconv.Itoa(at.line) {
			at.text = m[2]
		}
	}
	at.path = strings.TrimPrefix(at.path, "./")
	return at
}

// lendPlace gives an overlay's place to the fault that it shows, whose own
// words name the exception. It reports whether there is such a fault.
func (v *visit) lendPlace(o *overlay) bool {
	if o == nil || firstLine(o.Message) == "" {
		return false
	}
	for _, f := range v.journal.state().faults {
		if f.minor || !strings.Contains(f.message, firstLine(o.Message)) {
			continue
		}
		failure := f.failure()
		if shown := v.overlayPlace(*o); shown.line > 0 && (shown.path != failure.Path || shown.line != failure.Line) {
			failure = shown.mark(failureOf(f.label + f.message))
		}
		f.traced = &failure
		return true
	}
	return false
}
