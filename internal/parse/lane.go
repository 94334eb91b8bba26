package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// source is what the readers of one lane share.
type source struct {
	project
	// number is that of the line being read, and previous the text of the one before.
	number   int
	previous string
	// lastCounted is the number of the line where a runner last gave counts.
	lastCounted int
	// rest holds the lines that no test runner claimed.
	rest block
	// logged holds the errors that tests logged, where a runner claims those lines.
	logged   block
	findings findings
}

// lane reads the output of one tool at a time. Tools that run side by side,
// each with a prefix on its lines, get a lane each.
type lane struct {
	source
	tests   []testReader
	linters []lintReader
	// current is the reader that claimed a line last. It is asked first.
	current   testReader
	documents documents
	folders   []string
	// lastClaimed is the number of the last line that a test runner claimed.
	lastClaimed int
	repeats     int
}

func newLane(p project, lint bool) *lane {
	l := &lane{source: source{project: p}}
	l.findings = findings{project: &l.project, lint: lint}
	l.tests, l.linters = testReaders(&l.source), lintReaders(&l.findings)
	l.documents.source, l.documents.retried.source = &l.source, &l.source
	l.current = &l.documents
	return l
}

// maxRepeats is how often a line that nothing claims is read before its repeats are skipped.
const maxRepeats = 50

func (l *lane) read(next line) {
	if next.text != l.previous || l.lastClaimed == l.number || l.documents.isOpen() {
		l.repeats = 0
	} else if l.repeats++; l.repeats > maxRepeats {
		return
	}
	l.number++
	next.number = l.number
	if len(next.raw) > 2*maxLine {
		next = l.readLong(next)
	}
	if l.claim(next) {
		l.lastClaimed = l.number
	} else {
		l.followFolder(next.text)
		next.spent = l.lint(next)
		l.rest.add(next)
	}
	l.previous = next.text
}

// readLong offers a whole document to its reader, and leaves others a line of the usual size.
func (l *lane) readLong(long line) line {
	short := newLine(shorten(long.raw, maxLine))
	if l.documents.read(long) {
		short = line{}
	}
	short.number = long.number
	return short
}

func (l *lane) claim(next line) bool {
	if l.current.read(next) {
		return true
	}
	if l.current != &l.documents && l.documents.read(next) {
		l.current = &l.documents
		return true
	}
	for _, reader := range l.tests {
		if reader != l.current && reader.read(next) {
			l.current = reader
			return true
		}
	}
	return false
}

func (l *lane) lint(next line) (spent bool) {
	for _, reader := range l.linters {
		spent = reader.read(next, spent) || spent
	}
	return spent
}

var folderChange = re("^(?:g?make(?:\\[\\d+\\])?|ninja): (Entering|Leaving) directory [`'‘](.*)['’]$")

// followFolder tracks the folder that the tools under make or npm print their paths from.
func (l *lane) followFolder(text string) {
	if m := scriptBanner.find(text); m != nil && strings.HasPrefix(m[2]+"/", l.root+"/") && m[2] != "" {
		l.enter(m[2])
	} else if m != nil {
		l.enterPackage(m[1])
	}
	switch m := folderChange.find(text); {
	case m == nil:
	case m[1] == "Entering" && len(l.folders) < maxRuns:
		l.folders = append(l.folders, l.dir)
		l.enter(m[2])
	case len(l.folders) > 0:
		l.dir, l.folders = l.folders[len(l.folders)-1], l.folders[:len(l.folders)-1]
	}
}

func (l *lane) end() {
	l.lint(line{number: l.number + 1})
	for _, reader := range l.tests {
		reader.end()
	}
	l.documents.end()
}

// runners returns the state of each runner that was seen, except those whose
// output a test of another runner printed.
func (l *lane) runners() []*runner {
	var seen []*runner
next:
	for _, reader := range l.tests {
		r := reader.state()
		for _, other := range l.tests {
			if r.extent.from == 0 || r.within(other.state()) {
				continue next
			}
		}
		seen = append(seen, r)
	}
	return seen
}

// besideRunners returns what was surely printed outside the runners' tests:
// before the first run, and after the last counts.
func (l *lane) besideRunners() [][]line {
	runners := l.runners()
	if len(runners) == 0 {
		return nil
	}
	beside := [][]line{l.rest.since(l.lastCounted)}
	first := slices.MinFunc(runners, func(a, b *runner) int {
		return cmp.Or(a.extent.from-b.extent.from, len(b.tallies)-len(a.tallies))
	})
	before := slices.DeleteFunc(l.rest.lines(), func(each line) bool { return each.number > first.extent.from })
	if len(first.runs) > 0 && first.runs[0].from == first.extent.from {
		return append(beside, before)
	}
	return append(beside, l.foreignRun(before, first.ownFiles))
}

var testFile = re(`(?i)(?:^|[/_.-])(?:tests?|specs?|t|features?)(?:[/_.-]|$)|(?-i:[a-z](?:Tests?|Spec)\.)`)

// foreignRun finds a failed run in the lines before a runner that has no banner. That runner's
// tests may have printed them, unless Mocha starts only below or they name a test in another language.
func (p *project) foreignRun(lines []line, ownFiles *pattern) []line {
	end := len(lines)
	for end > 0 && !statesFailure(lines[end-1].text) {
		end--
	}
	if end == 0 || ownFiles == nil {
		return nil
	}
	run := lines[:min(len(lines), end+briefDetail)]
	isForeign := func(f checks.Failure) bool { return testFile.matches(f.Path) && !ownFiles.matches(f.Path) }
	if startsLikeMocha(lines[end:]) || !startsLikeMocha(lines) && slices.ContainsFunc(p.titled(run), isForeign) {
		return run
	}
	return nil
}
