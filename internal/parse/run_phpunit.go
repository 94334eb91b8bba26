package parse

import (
	"strings"

	"github.com/verify/verify/checks"
)

// phpunit reads PHPUnit's default report. With --testdox it gives the counts, and titled the rest.
type phpunit struct {
	runner
	// listing is set within the errors and failures, as against the risky or skipped tests.
	listing bool
}

var (
	phpunitBanner  = re(`^PHPUnit \d\S* (?:#\w+ )?by `)
	phpunitSection = re(`^(?:There (?:was|were) \d+ (.+?)s?|\d+ tests? triggered .+):$`)
	phpunitPassed  = re(`^OK \((\d+) tests?, `)
	phpunitTotals  = re(`^Tests: \d+, Assertions: \d+`)
)

func (p *phpunit) read(l line) bool {
	if phpunitBanner.matches(l.raw) {
		p.begin()
		return true
	}
	if p.begun == 0 {
		return false
	}
	switch section, title, passed := phpunitSection.find(l.raw), numbered.group(l.raw), phpunitPassed.group(l.raw); {
	case section != nil:
		p.close()
		p.listing = section[1] == "error" || section[1] == "failure"
		return p.listing
	case title != "" && p.listing && p.previous == "":
		p.open(title)
	case passed != "":
		p.count(checks.Counts{Passed: number(passed), Unit: unitTests})
	case phpunitTotals.matches(l.raw) || strings.HasPrefix(l.raw, "No tests executed!"):
		p.count(figuresOf(l.text).counts())
		p.listing = false
	case l.raw == "--" || l.raw == "FAILURES!" || l.raw == "ERRORS!":
		p.close()
	default:
		return p.keep(l)
	}
	return true
}
