package dom

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/events"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/parse/text"
)

const maxWarnings = 5

// resultBuilder turns what a visit found into a result, without calling the browser.
type resultBuilder struct {
	*pageEnv
	outcome
	page          inspection
	state         events.State
	tracer        *tracer
	neverHydrated bool
	visual        []string // a line for each kind of visual fault
}

func (b resultBuilder) build(timedOut bool) checks.Result {
	result := checks.Result{Note: b.statusNote, Failures: b.failures(), Warnings: b.warnings()}
	result.Status = checks.Verdict(checks.Evidence{TimedOut: timedOut, Failures: len(result.Failures)})
	if result.Status == checks.Pass {
		result.Note = b.passNote()
		return result
	}
	switch last := len(result.Failures) - 1; {
	case len(b.misses) > 0 || b.step != "":
		result.Failures[last].Detail = slices.Concat(result.Failures[last].Detail, b.hints())
	case last >= 0 && b.statusNote == "" && (b.pageFailure != nil || b.missesStatus()):
		result.Failures[last].Detail = slices.Concat(b.page.Hints, result.Failures[last].Detail)
	}
	for i := range result.Failures {
		f := &result.Failures[i]
		f.Message, f.Detail = b.clean(f.Message), b.cleanAll(f.Detail)
	}
	if result.Doubt = b.doubt(result.Failures); result.Doubt == "" {
		result.Completion = checks.Complete
	}
	return result
}

// doubt says why the page may have a fault that is not among its failures, or is empty.
func (b resultBuilder) doubt(failures []checks.Failure) string {
	switch {
	case b.isHung || slices.ContainsFunc(failures, checks.Failure.IsTimeOut):
		return "it timed out, or the page hung"
	case b.inSteps:
		return b.step + " failed, so what follows it did not run; mend that step, or move it to a check of its own"
	case len(b.state.Faults) >= events.MaxFaults:
		return "it has more faults than verify keeps"
	default:
		return ""
	}
}

// failures lists causes before their effects, and omits those that add nothing.
func (b resultBuilder) failures() (failures []checks.Failure) {
	isExplained := b.pageFailure != nil && b.pageFailure.Line > 0 || b.statusNote == "" && b.tracer.mergeOverlay(b.page.Overlay)
	if !isExplained && b.isFailingOverlay(b.page.Overlay) {
		return []checks.Failure{b.tracer.overlayFailure(*b.page.Overlay)}
	}
	if b.pageFailure != nil {
		if failures = append(failures, *b.pageFailure); b.statusNote != "" {
			return failures
		}
	}
	for _, f := range events.BySeverity(b.state.Faults) {
		if !f.IsWarning {
			failures = append(failures, b.tracer.failure(f))
		}
	}
	if b.pageFailure != nil {
		return failures
	}
	failures = slices.Concat(failures, b.ruleFailures(true), b.misses)
	if want, got := b.settings.Status, b.state.Document.Status; b.missesStatus() {
		failures = append(failures, checks.Failure{Message: fmt.Sprintf("status is %d, want %s", got, strings.Trim(fmt.Sprint(want), "[]"))})
	}
	return slices.Concat(failures, b.ruleFailures(false), b.visualFailures())
}

func (b resultBuilder) visualFailures() (failures []checks.Failure) {
	if b.settings.Visual != "fail" {
		return nil
	}
	for _, line := range b.visual {
		failures = append(failures, checks.Failure{Message: line, Cause: checks.VisualCause(b.clean(line))})
	}
	return failures
}

func (b resultBuilder) ruleFailures(explainsMisses bool) (failures []checks.Failure) {
	for _, r := range rules {
		finding := b.page.Findings[r.name]
		if finding != "" && r.explainsMisses == explainsMisses && !b.journal.Allows(r.name) && (explainsMisses || !b.journal.Ignores(finding)) {
			failures = append(failures, checks.Failure{Message: finding})
		}
	}
	return failures
}

func (b resultBuilder) warnings() (warnings []string) {
	if b.neverHydrated {
		warnings = append(warnings, "React did not hydrate the page, so it takes no clicks")
	}
	isHealthy := b.pageFailure == nil && !b.state.HasFailed()
	if o := b.page.Overlay; o != nil && b.isOtherPageOverlay(*o) && isHealthy && !b.journal.Ignores(o.Message, o.Place) {
		failure := b.tracer.overlayFailure(*o)
		warnings = append(warnings, text.Join(": ", "elsewhere in the app", failure.Place(), failure.Message))
	}
	for _, f := range b.state.Faults {
		switch failure := b.tracer.failure(f); {
		case f.IsThirdParty && f.Rule == events.Requests:
			warnings = append(warnings, "third party: "+failure.Message)
		case f.IsThirdParty:
			warnings = append(warnings, fmt.Sprintf("third party: %s: %s", urls.StripQuery(cmp.Or(f.Script(), f.URL)), failure.Message))
		case f.IsWarning:
			warnings = append(warnings, text.Join(": ", failure.Place(), failure.Message))
		}
	}
	if r, isOpen := b.journal.Oldest((*events.Request).IsOverdue); isOpen && isHealthy && len(b.misses) == 0 {
		warnings = append(warnings, "judged without an answer to "+r.Name(b.app)+"; if it is a long poll, list it in ignore")
	}
	if warnings = warnings[:min(len(warnings), maxWarnings)]; b.settings.Visual != "fail" {
		warnings = append(warnings, b.visual...)
	}
	return b.cleanAll(warnings)
}
