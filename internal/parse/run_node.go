package parse

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// nodeTest reads the spec and dot reporters of Node's own runner. Its TAP is read by tap.
type nodeTest struct {
	runner
	indent int
	totals figures
	// mark is the last result, after which a file's own crash is printed.
	mark int
	// uncounted is set in a list of failures below clean counts, which leave suites out.
	uncounted bool
}

var (
	nodeResult = re(`^([✖✔﹣⚠]) (.+) \([\d.]+ms\)( # .*)?$`)
	nodeFigure = re(`^ℹ (\w+) ([\d.]+)$`)
	// nodeEcho is all that a suite or a file says of a failure that was told elsewhere.
	nodeEcho = re(`^'?(?:\d+ subtests? failed|test failed)'?$`)
)

func (n *nodeTest) read(l line) bool {
	// Newer versions explain a failure only at the end, so that results follow right below it.
	if n.body != nil && (l.text == "" || l.indent > n.indent && !nodeResult.matches(l.text) && !strings.HasPrefix(l.text, "▶ ")) {
		return n.keep(l)
	}
	n.end()
	// Only Node gives fractions of a millisecond, which keeps Mocha's lines out.
	if m := nodeResult.find(l.text); m != nil && strings.Contains(l.text[len(m[2]):], ".") {
		if m[1] == "✖" && m[3] == "" {
			n.open(m[2])
			n.indent = l.indent
		} else {
			n.mark = n.number
		}
		return true
	}
	if m := nodeFigure.find(l.text); m != nil {
		n.readFigure(m[1], number(m[2]))
		return true
	}
	if l.raw == "✖ failing tests:" && len(n.tallies) > 0 && n.totals["failed"] == 0 {
		n.uncounted = true
	}
	return n.extent.from > 0 && startsWithAny(l.text, "test at ", "✖ failing tests:")
}

func (n *nodeTest) readFigure(word string, value int) {
	if word == "tests" || n.totals == nil {
		n.totals, n.uncounted = figures{}, false
	}
	if n.totals[meaning(word)] += value; word == "duration_ms" {
		n.pending++ // newer versions list the failures only after the counts
		n.count(n.totals.counts())
	}
}

var nodeLateError = re(`Test (".*?") at (.+?):(\d+):\d+ generated asynchronous activity .* created the error "(.*)" and would`)

// lateError finds what a test threw after it had ended, for which Node fails the whole file.
func (p *project) lateError(lines []line) (checks.Failure, bool) {
	for _, l := range lines {
		if m := nodeLateError.find(l.text); m != nil {
			at := p.locate(place{path: m[2], line: number(m[3])})
			return checks.Failure{Path: at.path, Line: at.line, Message: m[4], Detail: []string{"thrown after the test " + m[1] + " had ended"}}, true
		}
	}
	return checks.Failure{}, false
}

func (n *nodeTest) end() {
	if n.body == nil {
		return
	}
	lines := slices.DeleteFunc(n.body.lines(), func(l line) bool { return l.text == "" })
	n.body = nil
	known := func(f checks.Failure) bool { return f.Name == n.relative(n.title) }
	switch {
	case len(lines) == 0:
		return
	case !nodeEcho.matches(lines[0].text):
		n.fail(n.title, lines)
		n.broken = n.broken || n.uncounted
	case strings.Contains(lines[0].text, "'test failed") && !slices.ContainsFunc(n.failures.kept, known):
		if f, ok := n.lateError(n.rest.since(n.mark)); ok {
			f.Name = n.title
			n.record(f)
			break
		}
		f := n.lastWords(n.rest.since(n.mark), "")
		f.Name, f.Detail = n.title, slices.DeleteFunc(f.Detail, func(text string) bool { return text == endedEarly })
		n.record(f)
	}
	n.mark = n.number
}
