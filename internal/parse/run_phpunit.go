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
	phpunitBanner  = re(`^PHPUnit \d\S* (?:#\w+ )?by Sebastian Bergmann`)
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
	if m := phpunitSection.find(l.raw); m != nil {
		p.close()
		p.listing = m[1] == "error" || m[1] == "failure"
		return p.listing
	} else if title := numbered.group(l.raw); title != "" && p.listing && p.previous == "" {
		p.open(title)
	} else if total := phpunitPassed.group(l.raw); total != "" {
		p.count(checks.Counts{Passed: number(total), Unit: unitTests})
	} else if phpunitTotals.matches(l.raw) || strings.HasPrefix(l.raw, "No tests executed!") {
		p.count(figuresOf(l.text).counts())
		p.listing = false
	} else if l.raw == "--" || l.raw == "FAILURES!" || l.raw == "ERRORS!" {
		p.close()
	} else {
		return p.keep(l)
	}
	return true
}
