package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

// playwright reads Playwright Test's list, line and dot reporters.
type playwright struct {
	runner
	// closing is set within the counts, and outcome is the one whose tests are being listed.
	closing bool
	outcome string
	// declared is where the open failure's test starts, which is all that a time-out has.
	declared place
}

var (
	playwrightBanner = re(`^Running \d+ tests? using \d+ workers?`)
	playwrightTitle  = re(`^(?:\d+\) )?(\[.+?\] › )?(.+?):(\d+):\d+ › (.+?)(?: ─*)?$`)
	playwrightCount  = re(`^(\d+) (failed|flaky|skipped|passed|interrupted|did not run|errors? (?:was|were) not a part of any test)\b`)
	playwrightAside  = re(`^(?:Retry #\d+ ─|attachment #\d+: |\[\d+/\d+\] )`)
)

func (p *playwright) read(l line) bool {
	if playwrightBanner.matches(l.text) {
		p.begin()
		p.closing, p.dissect = false, p.dissectTest
		return true
	}
	if p.begun == 0 && !p.closing {
		return false
	}
	switch count, test := playwrightCount.find(l.text), playwrightTitle.find(l.text); {
	case count != nil && l.indent == 2:
		p.readCount(number(count[1]), count[2])
	case test != nil && p.closing:
		if p.outcome == "flaky" {
			p.failures.forget(test[1] + test[4])
		}
	case test != nil && l.indent == 2 && isDigit(l.text[0]):
		p.open(test[1] + test[4])
		p.declared = place{path: test[2], line: number(test[3])}
	case p.closing || playwrightAside.matches(l.text):
		p.close()
		p.closing = p.closing && (l.text == "" || l.indent > 0)
	default:
		return p.keep(l)
	}
	return true
}

func (p *playwright) dissectTest(lines []line) account {
	a := dissect(lines)
	if len(p.own(a.frames)) == 0 {
		a.frames = append(a.frames, p.declared)
	}
	return a
}

func (p *playwright) readCount(n int, outcome string) {
	if !p.closing {
		p.count(checks.Counts{Unit: unitTests})
	}
	p.closing, p.outcome = true, outcome
	switch {
	case outcome == "passed" || outcome == "flaky":
		p.amend(checks.Counts{Passed: n, Unit: unitTests})
	case outcome == "skipped" || outcome == "did not run":
		p.amend(checks.Counts{Skipped: n, Unit: unitTests})
	case strings.HasPrefix(outcome, "error"):
		p.broken = true
	default:
		p.amend(checks.Counts{Failed: n, Unit: unitTests})
	}
}
