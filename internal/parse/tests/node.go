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

// nodeTest reads the spec and dot reporters of node --test. The tap reader handles its TAP.
type nodeTest struct {
	Runner
	indent  int
	figures tally.Figures
	// lastResult is the line number of the last result. A test file's crash is printed after it.
	lastResult int
	// inUncountedList is set if failures are listed although the counts show none. Those are suites, which Node does not count.
	inUncountedList bool
}

var (
	nodeResult = pattern.New(`^([✖✔﹣⚠]) (.+) \([\d.]+ms\)( # .*)?$`)
	nodeFigure = pattern.New(`^ℹ (\w+) ([\d.]+)$`)
	// nodeParentMessage matches the message of a suite or file whose real failure is printed elsewhere.
	nodeParentMessage = pattern.New(`^'?(?:\d+ subtests? failed|test failed)'?$`)
)

func (n *nodeTest) Read(l text.Line) bool {
	// Node 24 explains failures only at the end, so another result may directly follow a failed one.
	if n.body != nil && (l.Text == "" || l.Indent > n.indent && !nodeResult.Matches(l.Text) && !strings.HasPrefix(l.Text, "▶ ")) {
		return n.keep(l)
	}
	n.End()
	// Node prints fractions of a millisecond, which distinguishes its lines from Mocha's.
	if m := nodeResult.Find(l.Text); m != nil && strings.Contains(l.Text[len(m[2]):], ".") {
		if m[1] == "✖" && m[3] == "" {
			n.open(m[2])
			n.indent = l.Indent
		} else {
			n.lastResult = n.Number
		}
		return true
	}
	if m := nodeFigure.Find(l.Text); m != nil {
		n.readFigure(m[1], text.Number(m[2]))
		return true
	}
	if l.Raw == "✖ failing tests:" && len(n.totals) > 0 && n.figures["failed"] == 0 {
		n.inUncountedList = true
	}
	return n.extent.from > 0 && text.HasAnyPrefix(l.Text, "test at ", "✖ failing tests:")
}

func (n *nodeTest) readFigure(word string, value int) {
	if word == "tests" || n.figures == nil {
		n.figures, n.inUncountedList = tally.Figures{}, false
	}
	if n.figures[tally.Outcome(word)] += value; word == "duration_ms" {
		n.newFailures++ // Node 24 explains the failures only after the counts
		n.Count(n.figures.Counts())
	}
}

var nodeLateError = pattern.New(`Test (".*?") at (.+?):(\d+):\d+ generated asynchronous activity .* created the error "(.*)" and would`)

// findLateError finds an error that a test threw after it had ended. Node fails the whole file for it.
func findLateError(p *place.Project, lines []text.Line) (checks.Failure, bool) {
	for _, l := range lines {
		if m := nodeLateError.Find(l.Text); m != nil {
			at := p.Locate(place.At(m[2], m[3]))
			return checks.Failure{Path: at.Path, Line: at.Line, Message: m[4], Detail: []string{"thrown after the test " + m[1] + " had ended"}}, true
		}
	}
	return checks.Failure{}, false
}

func (n *nodeTest) End() {
	if n.body == nil {
		return
	}
	lines := slices.DeleteFunc(n.body.Lines(), func(l text.Line) bool { return l.Text == "" })
	n.body = nil
	known := func(f checks.Failure) bool { return f.Name == n.Project.Relative(n.title) }
	switch {
	case len(lines) == 0:
		return
	case !nodeParentMessage.Matches(lines[0].Text):
		n.Fail(n.title, lines)
		n.UncountedFailure = n.UncountedFailure || n.inUncountedList
	case strings.Contains(lines[0].Text, "'test failed") && !slices.ContainsFunc(n.failures.Kept, known):
		printed := n.Rest.Since(n.lastResult)
		f, ok := findLateError(n.Project, printed)
		if !ok {
			f = explain.Abort(n.Project, printed, "")
			f.Detail = slices.DeleteFunc(f.Detail, func(s string) bool { return s == explain.EndedEarly })
		}
		f.Name = n.title
		n.Record(f)
	}
	n.lastResult = n.Number
}

// hasFailedEarly is true from the first failure, because Node prints its counts only after all test processes exit.
func (n *nodeTest) hasFailedEarly(bool) bool {
	return len(n.totals) == 0 && (n.body != nil || n.newFailures > 0)
}
