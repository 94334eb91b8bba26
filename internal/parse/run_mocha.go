package parse

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// mocha reads Mocha's spec, dot, list and min reporters, which give the counts
// first and the failures after them.
type mocha struct {
	runner
	// counting is set within the counts, and due is the number of failures still to come.
	counting bool
	due      int
	// naming is set within a title, which has a line for each suite.
	naming bool
}

var (
	mochaCount = re(`^(\d+) (?:(passing) \(\d+\w+\)|(pending|failing))$`)
	numbered   = re(`^\d+\) (.*)`)
)

func newMocha(r runner) *mocha {
	// The failure ends with its stack, whatever the next tool prints.
	r.dissect = func(lines []line) account {
		for i, l := range slices.Backward(lines) {
			if isFrame(l.text) {
				return dissect(lines[:i+1])
			}
		}
		return dissect(lines)
	}
	r.ownFiles = scriptFile
	return &mocha{runner: r}
}

func (m *mocha) read(l line) bool {
	if count := mochaCount.find(l.text); count != nil && l.indent == 2 && (m.counting || count[2] != "") {
		m.readCount(number(count[1]), count[2]+count[3])
		return true
	}
	m.counting = false
	if m.due == 0 && m.body == nil {
		return false
	}
	switch title := numbered.group(l.text); {
	case title != "" && l.indent == 2 && m.due > 0:
		m.open(strings.TrimSuffix(title, ":"))
		m.due, m.naming = m.due-1, !strings.HasSuffix(title, ":")
	case m.naming && l.text != "":
		m.title = shorten(m.title+" "+strings.TrimSuffix(l.text, ":"), maxText)
		m.naming = !strings.HasSuffix(l.text, ":")
	case m.due == 0 && l.text == "" && m.previous == "" && len(m.body.kept) > 3:
		m.close()
	default:
		return m.keep(l)
	}
	return true
}

// startsLikeMocha recognises the spec reporter, which has no banner, by two empty
// lines, a suite and a passed test.
func startsLikeMocha(lines []line) bool {
	for i := 2; i+1 < len(lines); i++ {
		if lines[i-2].text == "" && lines[i-1].text == "" && lines[i].indent == 2 && lines[i].text != "" {
			return slices.ContainsFunc(lines[i+1:], func(l line) bool { return l.indent >= 4 && strings.HasPrefix(l.text, "✔ ") })
		}
	}
	return false
}

func (m *mocha) readCount(n int, outcome string) {
	switch m.counting = true; outcome {
	case "passing":
		m.count(checks.Counts{Passed: n, Unit: unitTests})
	case "pending":
		m.amend(checks.Counts{Skipped: n, Unit: unitTests})
	default:
		m.amend(checks.Counts{Failed: n, Unit: unitTests})
		m.due = n
	}
}
