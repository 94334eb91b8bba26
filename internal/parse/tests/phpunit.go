package tests

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// phpunit reads PHPUnit's default report. With --testdox it reads only the counts, and explain.TitledFailures the rest.
type phpunit struct {
	Runner
	// listing is set within the lists of errors and failures, but not those of risky or skipped tests.
	listing bool
}

var (
	phpunitBanner  = pattern.New(`^PHPUnit \d\S* (?:#\w+ )?by `)
	phpunitSection = pattern.New(`^(?:There (?:was|were) \d+ (.+?)s?|\d+ tests? triggered .+):$`)
	phpunitPassed  = pattern.New(`^OK \((\d+) tests?, `)
	phpunitTotals  = pattern.New(`^Tests: \d+, Assertions: \d+`)
)

func (p *phpunit) Read(l text.Line) bool {
	if phpunitBanner.Matches(l.Raw) {
		p.begin()
		return true
	}
	if p.startLine == 0 {
		return false
	}
	switch section, title, passed := phpunitSection.Find(l.Raw), numberedTitle.Group(l.Raw), phpunitPassed.Group(l.Raw); {
	case section != nil:
		p.close()
		p.listing = section[1] == "error" || section[1] == "failure"
		return p.listing
	case title != "" && p.listing && p.Previous == "":
		p.open(title)
	case passed != "":
		p.Count(checks.Counts{Passed: text.Number(passed), Unit: tally.Tests})
	case phpunitTotals.Matches(l.Raw) || strings.HasPrefix(l.Raw, "No tests executed!"):
		p.Count(tally.Parse(l.Text).Counts())
		p.listing = false
	case l.Raw == "--" || l.Raw == "FAILURES!" || l.Raw == "ERRORS!":
		p.close()
	default:
		return p.keep(l)
	}
	return true
}
