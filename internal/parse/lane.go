package parse

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/reports"
	"github.com/verify/verify/internal/parse/tests"
	"github.com/verify/verify/internal/parse/text"
)

// A lane parses the output of one task. Parallel tasks that prefix their lines get one lane each.
type lane struct {
	tests.Stream
	tests    *tests.Set
	reports  *reports.Reader
	linters  []lint.Reader
	findings *lint.Findings
	// lastClaimed is the number of the last line that a test runner claimed.
	lastClaimed int
	// repeats and members count the unclaimed lines in a row that are equal, and that are inside a JSON value.
	repeats, members int
}

func newLane(p *place.Project, o Options) *lane {
	l := &lane{Stream: tests.Stream{Project: p.Clone(), IsLint: o.Lint, KeepAll: o.KeepAll, Nested: explainNested}}
	l.findings = &lint.Findings{Project: l.Project, IsLint: o.Lint}
	l.findings.KeepAll = o.KeepAll
	l.reports = reports.NewReader(&l.Stream, l.findings)
	l.tests, l.linters = tests.NewSet(&l.Stream, l.reports), lint.Readers(l.findings)
	return l
}

// maxRepeats is how many consecutive copies of an unclaimed line are parsed. The rest are skipped.
const maxRepeats = 50

// maxMembers is how many lines of one JSON value are offered to every reader. Such lines are short, so a large value has very many.
const maxMembers = 200

func isJSONMember(l text.Line) bool {
	return l.Indent > 0 && (text.HasAnyPrefix(l.Text, `"`, `{"`, `["`) || strings.Trim(l.Text, "{}[],-.0123456789") == "")
}

func (l *lane) read(next text.Line) {
	if next.Text != l.Previous || l.lastClaimed == l.Number || l.reports.IsOpen() {
		l.repeats = 0
	} else if l.repeats++; l.repeats > maxRepeats {
		return
	}
	l.Number++
	next.Number = l.Number
	if l.Transcript != nil {
		l.Transcript.AddLine(next)
	}
	if len(next.Raw) > 2*text.MaxLine {
		next = l.readLong(next)
	}
	if l.members++; !isJSONMember(next) {
		l.members = 0
	}
	isData := l.members > maxMembers
	if isData && l.tests.ReadData(next) || !isData && l.tests.Read(next) {
		l.lastClaimed, l.members = l.Number, 0
	} else {
		l.Project.FollowDirectory(next.Text)
		if next.InFinding = !isData && l.offerToLinters(next); next.InFinding {
			l.members = 0
		}
		if l.Rest.Add(next); l.IsLint && !next.InFinding && !l.reports.IsOpen() {
			l.findings.AddStray(next)
		}
	}
	l.Previous = next.Text
}

// readLong offers a very long line to the report reader. It returns the line shortened, or blank if it was a report.
func (l *lane) readLong(long text.Line) text.Line {
	short := text.NewLine(text.Shorten(long.Raw, text.MaxLine))
	if l.reports.Read(long) {
		short = text.Line{}
	}
	short.Number = long.Number
	return short
}

func (l *lane) offerToLinters(next text.Line) (claimed bool) {
	for _, reader := range l.linters {
		claimed = reader.Read(next, claimed) || claimed
	}
	return claimed
}

func (l *lane) end() {
	l.offerToLinters(text.Line{Number: l.Number + 1})
	l.tests.End()
}

func readAll(p *place.Project, lines []text.Line) *lane {
	l := newLane(p, Options{})
	for _, each := range lines {
		l.read(each)
	}
	l.end()
	return l
}

// explainNested returns the failures in the output of one CTest test, which may be another runner's.
func explainNested(p *place.Project, lines []text.Line) []checks.Failure {
	// Dropping CTest's banner limits the recursion to one level.
	withoutCTest := slices.DeleteFunc(slices.Clone(lines), func(l text.Line) bool { return strings.HasPrefix(l.Raw, "Test project ") })
	var found tests.Results
	for _, r := range readAll(p, withoutCTest).tests.Runners() {
		found.Add(r, true)
	}
	if len(found.Failures) > 0 {
		return found.Failures
	}
	return explain.Diagnose(p, lines)
}
