package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// mocha reads Mocha's spec, dot, list and min reporters, which print the counts before the failures.
type mocha struct {
	Runner
	// inCounts is set within the lines of counts. remaining is the number of failures still to come.
	inCounts  bool
	remaining int
	// inTitle is set within a failure's title, which has a line for each enclosing suite.
	inTitle bool
	// suites are open in the spec reporter's list. beforeOutput is what they were when a test began to print.
	suites, beforeOutput outline
	inOutput             bool
}

var (
	mochaCount    = pattern.New(`^(\d+) (?:(passing) \(\d+\w+\)|(pending|failing))$`)
	numberedTitle = pattern.New(`^\d+\) (.*)`)
	mochaTime     = pattern.New(`(?: \(\d+ms\)|: \d+ms)$`)
)

func (m *mocha) Read(l text.Line) bool {
	if count := mochaCount.Find(l.Text); count != nil && l.Indent == 2 && (m.inCounts || count[2] != "") {
		m.readCount(text.Number(count[1]), count[2]+count[3])
		return true
	}
	m.inCounts = false
	if m.remaining == 0 && m.body == nil {
		m.readList(l)
		return false
	}
	switch title := numberedTitle.Group(l.Text); {
	case title != "" && l.Indent == 2 && m.remaining > 0:
		m.open(strings.TrimSuffix(title, ":"))
		m.remaining, m.inTitle = m.remaining-1, !strings.HasSuffix(title, ":")
	case m.inTitle && l.Text != "":
		m.title = text.Shorten(m.title+" "+strings.TrimSuffix(l.Text, ":"), explain.MaxText)
		m.inTitle = !strings.HasSuffix(l.Text, ":")
	case m.remaining == 0 && l.Text == "" && m.Previous == "" && m.body.Len() > 3:
		m.close()
	default:
		return m.keep(l)
	}
	return true
}

// readList follows the spec reporter. Any line may be part of its list, which counts only if Mocha's counts follow.
func (m *mocha) readList(l text.Line) {
	if l.Indent == 0 {
		m.readOutput(l.Text)
		return
	}
	depth := l.Indent/2 - 1
	if l.Text == "" || l.Indent%2 != 0 || depth > len(m.suites) {
		return
	}
	mark, title := cutMark(l.Text)
	if l.Text[0] == '-' {
		mark, title = text.CutWord(l.Text)
	} else if text.IsDigit(l.Text[0]) && numberedTitle.Matches(l.Text) {
		mark, title = "x", numberedTitle.Group(l.Text)
	}
	if outcome, isTest := outcomeOf(mark); isTest {
		m.inOutput = false
		m.List("", m.suites.name(depth, mochaTime.Replace(title, "")), outcome)
	} else if !m.inOutput || !strings.HasPrefix(l.Text, "at ") {
		m.suites.enter(depth, l.Text)
	}
}

// readOutput keeps the indented lines of a printed object from being taken for suites.
func (m *mocha) readOutput(s string) {
	switch {
	case s == "":
		m.inOutput = false
	case m.inOutput && (s[0] == '}' || s[0] == ']'):
		m.suites, m.inOutput = append(m.suites[:0], m.beforeOutput...), false
	case !m.inOutput:
		m.beforeOutput, m.inOutput = append(m.beforeOutput[:0], m.suites...), true
	}
}

// HasMochaStart reports whether Mocha's spec reporter starts in the lines. It has no banner, so the signs
// are two blank lines, a suite and a passed test.
func HasMochaStart(lines []text.Line) bool {
	for i := 2; i+1 < len(lines); i++ {
		if lines[i-2].Text == "" && lines[i-1].Text == "" && lines[i].Indent == 2 && lines[i].Text != "" {
			return slices.ContainsFunc(lines[i+1:], func(l text.Line) bool { return l.Indent >= 4 && strings.HasPrefix(l.Text, "✔ ") })
		}
	}
	return false
}

func (m *mocha) readCount(n int, outcome string) {
	switch m.inCounts = true; outcome {
	case "passing":
		m.suites, m.inOutput = nil, false
		m.Count(checks.Counts{Passed: n, Unit: tally.Tests})
	case "pending":
		m.addCounts(checks.Counts{Skipped: n, Unit: tally.Tests})
	default:
		m.addCounts(checks.Counts{Failed: n, Unit: tally.Tests})
		m.remaining = n
	}
}

// parseMocha ends the failure at its last stack frame, because the next tool's output may follow.
func parseMocha(lines []text.Line) explain.Parsed {
	for i, l := range slices.Backward(lines) {
		if place.IsFrame(l.Text) {
			return explain.Parse(lines[:i+1])
		}
	}
	return explain.Parse(lines)
}
