package dom

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/phrase"
)

func (v *visit) result(page inspection, timedOut bool) checks.Result {
	state := v.journal.state()
	result := checks.Result{Note: v.note, Failures: v.failures(state, page), Warnings: v.warnings(state, page)}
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
	isExplained := v.broken != nil && v.broken.Line > 0 || v.note == "" && v.lendPlace(page.Overlay)
	if !isExplained && v.counts(page.Overlay) {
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
	if at := state.location; at != nil && v.broken == nil && !samePage(v.address, at) && !v.settings.expectsURL() {
		hints = append(hints, "the page is now "+v.app.short(at.String()))
	}
	return hints
}

const maxWarnings = 5

func (v *visit) warnings(state state, page inspection) (warnings []string) {
	if v.neverStarted {
		warnings = append(warnings, "React did not hydrate the page, so it takes no clicks")
	}
	if o := page.Overlay; o != nil && v.isAnothers(*o) && v.broken == nil && !state.hasFailed() && !v.settings.ignores(o.Message, o.Place) {
		warnings = append(warnings, "elsewhere in the app: "+placed(v.overlayFailure(*o)))
	}
	for _, f := range state.faults {
		failure := f.failure()
		switch {
		case f.foreign && f.check == allowRequests:
			warnings = append(warnings, "third party: "+failure.Message)
		case f.foreign:
			warnings = append(warnings, fmt.Sprintf("third party: %s: %s", withoutQuery(cmp.Or(f.origin(), f.url)), failure.Message))
		case f.minor:
			warnings = append(warnings, placed(failure))
		}
	}
	unanswered := func(r *request) bool { return r.isOwed() && r.status == 0 && time.Since(r.started) > pollingAfter }
	if r, waits := v.journal.oldestWhere(unanswered); waits && v.broken == nil && len(v.misses) == 0 && !state.hasFailed() {
		warnings = append(warnings, "judged without an answer to "+v.app.name(r)+"; if it is a long poll, list it in ignore")
	}
	return v.wordAll(warnings[:min(len(warnings), maxWarnings)])
}

func placed(f checks.Failure) string {
	return strings.TrimPrefix(f.Place()+": "+f.Message, ": ")
}

func (v *visit) passNote(state state) string {
	var parts []string
	for _, part := range []struct {
		n    int
		noun string
	}{{len(v.settings.Expect), "assertion"}, {len(v.settings.Steps), "step"}, {len(state.dialogs), "dialog"}} {
		if part.n > 0 {
			parts = append(parts, phrase.Count(part.n, part.noun))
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
