package dom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	if ctx.Err() == nil && !v.isHung && (ended == nil || timedOut || errors.Is(ended, errStopped)) {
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
		isOurs := v.app.serves(image.URL) || !isWeb(image.URL)
		message := fmt.Sprintf("image %s is broken: what was served is no image (%s)", shorten(withoutQuery(v.app.short(image.URL)), quoteWidth), image.Name)
		v.journal.change(func() {
			v.journal.note(&fault{check: allowRequests, message: message, url: image.URL, minor: !isOurs, foreign: !isOurs})
		})
	}
	if v.broken == nil && err == nil {
		v.traceFaults(ctx)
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
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	err := v.tab.send(ctx, proto.RuntimeEvaluate{Expression: "0"})
	return err == nil || isRefusal(err)
}

func (v *visit) result(page inspection, timedOut bool) checks.Result {
	state := v.journal.state()
	result := checks.Result{Note: v.note, Failures: v.failures(state, page), Warnings: v.warnings(state)}
	result.Status = checks.Verdict(checks.Evidence{TimedOut: timedOut, Failures: len(result.Failures)})
	if result.Status == checks.Pass {
		result.Note = v.passNote(state)
		return result
	}
	if len(v.misses) > 0 || v.step != "" {
		last := &result.Failures[len(result.Failures)-1]
		last.Detail = slices.Concat(last.Detail, v.hints(state, page))
	}
	for i := range result.Failures {
		f := &result.Failures[i]
		f.Message, f.Detail = v.word(f.Message), v.wordAll(f.Detail)
	}
	return result
}

// failures lists causes before their effects, and leaves out those that add nothing.
func (v *visit) failures(state state, page inspection) (failures []checks.Failure) {
	if v.counts(page.Overlay) && (v.broken == nil || v.broken.Line == 0) {
		return []checks.Failure{v.overlayFailure(*page.Overlay)}
	}
	if v.broken != nil {
		failures = append(failures, *v.broken)
		if v.note != "" {
			return failures
		}
	}
	for _, f := range bySeverity(state.faults) {
		if !f.minor {
			failures = append(failures, f.failure())
		}
	}
	if v.broken != nil {
		return failures
	}
	if page.Blank != "" && !v.settings.allows(allowBlank) {
		failures = append(failures, checks.Failure{Message: page.Blank})
	}
	failures = append(failures, v.misses...)
	if wanted := v.settings.Status; len(wanted) > 0 && !slices.Contains(wanted, state.document.status) {
		failures = append(failures, checks.Failure{Message: fmt.Sprintf("status is %d, want %s", state.document.status, strings.Trim(fmt.Sprint(wanted), "[]"))})
	}
	if page.Overflow != "" && !v.settings.allows(allowOverflow) && !v.settings.ignores(page.Overflow) {
		failures = append(failures, checks.Failure{Message: page.Overflow})
	}
	return failures
}

// hints tell what a visitor would have seen of a step or an assertion that missed.
func (v *visit) hints(state state, page inspection) []string {
	hints := page.Hints
	if n := len(state.dialogs); n > 0 {
		hints = append(hints, "a dialog said "+mark(state.dialogs[n-1]))
	}
	if n := len(state.popups); n > 0 {
		hints = append(hints, "another window opened, at "+v.app.short(state.popups[n-1])+"; to check that page, add a goto step")
	}
	if at := state.location; at != nil && v.broken == nil && !samePage(v.address, at) && !strings.HasPrefix(v.misses0(), "url is ") {
		hints = append(hints, "the page is now "+v.app.short(at.String()))
	}
	return hints
}

func (v *visit) misses0() string {
	if len(v.misses) == 0 {
		return ""
	}
	return v.misses[0].Message
}

const maxWarnings = 5

func (v *visit) warnings(state state) (warnings []string) {
	for _, f := range state.faults {
		failure := f.failure()
		switch {
		case f.foreign && f.check == allowRequests:
			warnings = append(warnings, "third party: "+failure.Message)
		case f.foreign:
			warnings = append(warnings, fmt.Sprintf("third party: %s: %s", withoutQuery(cmp.Or(f.origin(), f.url)), failure.Message))
		case f.minor:
			warnings = append(warnings, strings.TrimPrefix(failure.Place()+": "+failure.Message, ": "))
		}
	}
	if r, waits := v.journal.oldestOpen(); waits && v.broken == nil && len(v.misses) == 0 && r.status == 0 && v.app.serves(r.url) && time.Since(r.started) > appPatience/2 {
		warnings = append(warnings, "judged without an answer to "+v.app.name(r))
	}
	return v.wordAll(warnings[:min(len(warnings), maxWarnings)])
}

func (v *visit) passNote(state state) string {
	var parts []string
	for _, part := range []struct {
		n    int
		noun string
	}{{len(v.settings.Expect), "assertion"}, {len(v.settings.Steps), "step"}, {len(state.dialogs), "dialog"}} {
		if part.n > 0 {
			parts = append(parts, counted(part.n, part.noun))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "rendered")
}

func (v *visit) wordAll(texts []string) (worded []string) {
	for _, text := range texts {
		worded = append(worded, v.word(text))
	}
	return worded
}

// outline describes the page, and puts its status in the result's note.
func (v *visit) outline(ctx context.Context, result *checks.Result) []string {
	state := v.journal.state()
	result.Note = statusNote(state.document)
	var lines []string
	if state.document.failure != "" || v.tab.call(ctx, &lines, "outline") != nil {
		return nil
	}
	return v.wordAll(lines)
}
