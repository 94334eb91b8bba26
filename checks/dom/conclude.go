package dom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
)

// inspection is what js/inspect.js finds.
type inspection struct {
	Overlay      *overlay
	Findings     map[string]string // each rule's message, or "" if the page passes it
	BrokenImages []struct{ URL, Name string }
	Hints        []string
}

// conclude inspects the page and returns the result. err is what ended the visit early, if anything.
func (v *visit) conclude(visitCtx context.Context, err error) checks.Result {
	ctx, cancel := context.WithTimeout(visitCtx, reportTimeout)
	defer cancel()
	if _, isDown := errors.AsType[unreachableError](err); isDown {
		return checks.ErrorResult(err.Error())
	}
	timedOut, stopped := errors.Is(err, context.DeadlineExceeded), errors.Is(err, errStopped)
	if timedOut {
		v.explainTimeout(ctx)
	}
	var page inspection
	if stopped && !v.hasPage() {
		err = nil
	} else if ctx.Err() == nil && !v.isHung && (err == nil || timedOut || stopped) {
		page, err = v.inspect(ctx)
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil && !errors.Is(err, context.DeadlineExceeded) {
		v.markHung(err.Error())
	} else if err != nil && v.pageFailure == nil {
		v.markHung("the page stopped answering: a script never ends")
	}
	if v.tab.Conn.IsLost() {
		return checks.ErrorResult(chrome.ErrGone.Error())
	}
	// The state is taken first, so that nothing which the page does during the visual rules can fail it.
	b := resultBuilder{pageEnv: v.pageEnv, outcome: v.outcome, page: page, state: v.journal.State(), tracer: v.tracer, neverHydrated: v.settler.neverHydrated}
	if isShown := page.Findings != nil && page.Findings[ruleBlank] == "" && page.Overlay == nil && v.pageFailure == nil; isShown && v.settings.Visual != "off" {
		b.visual = v.visualFaults(visitCtx, b.state)
	}
	return b.build(timedOut)
}

func (o *outcome) markHung(message string) {
	o.isHung, o.pageFailure = true, &checks.Failure{Message: message}
}

// hasPage is false if no document has loaded, as after a download.
func (e *pageEnv) hasPage() bool {
	return e.journal.State().Location != nil
}

func (v *visit) inspect(ctx context.Context) (page inspection, err error) {
	err = retryNavigation(ctx, func() error { return v.tab.Call(ctx, &page, "inspect", ruleNames(true)) })
	for _, image := range page.BrokenImages {
		isOurs := v.app.IsFirstParty(image.URL) || !urls.IsHTTP(image.URL)
		message := fmt.Sprintf("image %s is broken: what was served is no image (%s)", tab.Truncate(urls.StripQuery(v.app.Short(image.URL)), quoteWidth), image.Name)
		v.journal.Add(&events.Fault{Rule: events.Requests, Message: message, URL: image.URL, IsWarning: !isOurs, IsThirdParty: !isOurs})
	}
	if err == nil && v.needsHints() {
		page.Hints = v.completeHints(ctx, page.Hints)
	}
	if v.pageFailure == nil && err == nil {
		v.tracer.traceFaults(ctx)
	}
	if v.isFailingOverlay(page.Overlay) && (v.pageFailure == nil || v.pageFailure.Line == 0) {
		page.Overlay = v.awaitOverlayPlace(ctx, page.Overlay)
	}
	return page, err
}

// explainTimeout records what the page was doing when its time ran out.
func (v *visit) explainTimeout(ctx context.Context) {
	prefix := fmt.Sprintf("timed out after %gs", min(v.timeout, time.Since(v.began)).Round(100*time.Millisecond).Seconds())
	if v.step != "" && len(v.misses) == 0 {
		prefix += " in " + v.step
	}
	switch r, isWaiting := v.journal.OldestBlocking(); {
	case r.IsPage && r.Status == 0:
		v.markHung(prefix + ": no answer to " + r.Name(v.app))
	case !v.isResponsive(ctx):
		v.markHung(prefix + ": the page is unresponsive, as in a script's endless loop")
	case r.IsPage:
		v.markHung(fmt.Sprintf("%s: the page never finished loading (%dB so far)", prefix, r.Size))
	case isWaiting:
		v.misses = append(v.misses, checks.Failure{Message: prefix + ", still waiting for " + r.Name(v.app)})
	case len(v.misses) == 0:
		v.misses = []checks.Failure{{Message: prefix + "; if it needs longer, set timeout"}}
	}
}

func (v *visit) isResponsive(ctx context.Context) bool {
	timeout := time.Second
	if len(v.misses) > 0 {
		timeout = reportTimeout / 2 // the page has been responding, so the machine may just be busy
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := v.tab.Send(ctx, proto.RuntimeEvaluate{Expression: "0"})
	return err == nil || chrome.IsProtocolError(err)
}
