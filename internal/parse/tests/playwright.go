package tests

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// playwright reads Playwright Test's list, line and dot reporters.
type playwright struct {
	Runner
	// inCounts is set within the final counts. outcome is the count whose tests are being listed.
	inCounts bool
	outcome  string
	// declared is where the open failure's test is declared. A timeout has no other place.
	declared place.Place
}

var (
	playwrightBanner = pattern.New(`^Running \d+ tests? using \d+ workers?`)
	playwrightTitle  = pattern.New(`^(?:\d+\) )?(\[.+?\] › )?(.+?):(\d+):\d+ › (.+?)(?: ─*)?$`)
	playwrightCount  = pattern.New(`^(\d+) (failed|flaky|skipped|passed|interrupted|did not run|errors? (?:was|were) not a part of any test)\b`)
	playwrightResult = pattern.New(`^(✓|ok|✘|x|-) +\d+ (\[.+?\] › )?(.+?):\d+:\d+ › (.+?)(?: \(retry #\d+\))?(?: \([\d.]+(?:ms|s|m|h)\))?$`)
	playwrightExtra  = pattern.New(`^(?:Retry #\d+ ─|attachment #\d+: |\[\d+/\d+\] )`)
)

func (p *playwright) Read(l text.Line) bool {
	if playwrightBanner.Matches(l.Text) {
		p.begin()
		p.inCounts, p.parse = false, p.parseTest
		return true
	}
	if p.startLine == 0 && !p.inCounts {
		return false
	}
	if m := playwrightResult.Find(l.Text); m != nil && p.body == nil {
		p.ListWord(m[3], m[2]+m[4], m[1])
	}
	switch count, test := playwrightCount.Find(l.Text), playwrightTitle.Find(l.Text); {
	case count != nil && l.Indent == 2:
		p.readCount(text.Number(count[1]), count[2])
	case test != nil && p.inCounts:
		if p.outcome == "flaky" {
			p.failures.Remove(test[1] + test[4])
		}
	case test != nil && l.Indent == 2 && text.IsDigit(l.Text[0]):
		p.open(test[1] + test[4])
		p.declared, p.TestFile = place.At(test[2], test[3]), test[2]
	case p.inCounts || playwrightExtra.Matches(l.Text):
		p.close()
		if p.inCounts && l.Text != "" && l.Indent == 0 {
			p.inCounts = false
			return false // the counts are over, so this is another program's line
		}
	default:
		return p.keep(l)
	}
	return true
}

func (p *playwright) parseTest(lines []text.Line) explain.Parsed {
	parsed := explain.Parse(lines)
	if len(p.Project.Own(parsed.Frames...)) == 0 {
		parsed.Frames = append(parsed.Frames, p.declared)
	}
	return parsed
}

func (p *playwright) readCount(n int, outcome string) {
	if !p.inCounts {
		p.Count(checks.Counts{Unit: tally.Tests})
	}
	if p.inCounts, p.outcome = true, outcome; outcome == "did not run" || outcome == "interrupted" {
		p.completion = checks.Bailed
	}
	switch {
	case outcome == "passed" || outcome == "flaky":
		p.addCounts(checks.Counts{Passed: n, Unit: tally.Tests})
	case outcome == "skipped" || outcome == "did not run":
		p.addCounts(checks.Counts{Skipped: n, Unit: tally.Tests})
	case strings.HasPrefix(outcome, "error"):
		p.UncountedFailure = true
	default:
		p.addCounts(checks.Counts{Failed: n, Unit: tally.Tests})
	}
}
