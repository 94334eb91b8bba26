package dom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
)

// inspection is what js/inspect.js finds.
type inspection struct {
	Overlay         *overlay
	Blank, Overflow string
	BrokenImages    []struct{ URL, Name string }
	Hints           []string
}

// conclude gives the visit's result. ended is why it did not get to its end.
func (v *visit) conclude(ctx context.Context, ended error) checks.Result {
	timedOut := errors.Is(ended, context.DeadlineExceeded)
	var page inspection
	if timedOut {
		v.explainTimeout(ctx)
	}
	if _, isDown := errors.AsType[unreachable](ended); isDown {
		return unable(ended)
	}
	if errors.Is(ended, errStopped) && !v.hasPage() {
		ended = nil
	} else if ctx.Err() == nil && !v.isHung && (ended == nil || timedOut || errors.Is(ended, errStopped)) {
		page, ended = v.inspect(ctx)
	}
	if ended = cmp.Or(context.Cause(ctx), ended); ended != nil && !errors.Is(ended, context.DeadlineExceeded) {
		v.isHung, v.broken = true, &checks.Failure{Message: ended.Error()}
	} else if ended != nil && v.broken == nil {
		v.isHung, v.broken = true, &checks.Failure{Message: "the page stopped answering: a script never ends"}
	}
	if v.tab.connection.isLost() {
		return unable(errBrowserGone)
	}
	return v.result(page, timedOut)
}

// hasPage is false while the tab shows nothing that the visit asked for, as after a download.
func (v *visit) hasPage() bool {
	return v.journal.state().location != nil
}

func (v *visit) inspect(ctx context.Context) (page inspection, err error) {
	for {
		if err = v.tab.call(ctx, &page, "inspect"); !errors.Is(err, errBetweenPages) {
			break
		}
		if err = sleep(ctx, pollPause); err != nil {
			break
		}
	}
	for _, image := range page.BrokenImages {
		isOurs := v.app.isNear(image.URL) || !isWeb(image.URL)
		message := fmt.Sprintf("image %s is broken: what was served is no image (%s)", shorten(withoutQuery(v.app.short(image.URL)), quoteWidth), image.Name)
		v.journal.change(func() {
			v.journal.note(&fault{check: allowRequests, message: message, url: image.URL, minor: !isOurs, foreign: !isOurs})
		})
	}
	if v.broken == nil && err == nil {
		v.traceFaults(ctx)
	}
	if v.counts(page.Overlay) && (v.broken == nil || v.broken.Line == 0) {
		page.Overlay = v.awaitPlace(ctx, page.Overlay)
	}
	return page, err
}

// explainTimeout says what the page was doing when its time ran out.
func (v *visit) explainTimeout(ctx context.Context) {
	after := "timed out after " + seconds(min(v.timeout, time.Since(v.began)))
	if v.step != "" && len(v.misses) == 0 {
		after += " in " + v.step
	}
	fail := func(cause string) {
		v.isHung, v.broken = true, &checks.Failure{Message: after + ": " + cause}
	}
	waiting, waits := v.journal.oldestOpen()
	switch {
	case waits && waiting.isPage && waiting.status == 0:
		fail("no answer to " + v.app.name(waiting))
	case !v.answers(ctx):
		fail("the page is unresponsive, as in a script's endless loop")
	case waits && waiting.isPage:
		fail(fmt.Sprintf("the page never finished loading (%dB so far)", waiting.size))
	case waits:
		v.misses = append(v.misses, checks.Failure{Message: after + ", still waiting for " + v.app.name(waiting)})
	case len(v.misses) == 0:
		v.misses = []checks.Failure{{Message: after + "; if it needs longer, set timeout"}}
	}
}

func (v *visit) answers(ctx context.Context) bool {
	patience := answerTimeout
	if len(v.misses) > 0 {
		patience = reportTimeout / 2 // it has been answering, so the machine may just be busy
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := v.tab.send(ctx, proto.RuntimeEvaluate{Expression: "0"})
	return err == nil || isRefusal(err)
}
