package transcript

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var (
	jestFile    = pattern.New(`^ ?(?:PASS|FAIL) +(?:\S+ +)??(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$`)
	jestConsole = pattern.New(`^console\.\w+(?: \S+:\d+)?$`)
	jestTest    = pattern.New(`^(?:it|test)[.(]`)
)

// consoleCall is the output of one call of console.log or the like.
type consoleCall struct {
	lines []text.Line
	// test is the line of the test file on which the test that made the call starts, or 0 if its stack does not say.
	test int
}

// printedInJest tells tests apart by their lines in the source, because Jest gives only the file and a stack for each call.
func printedInJest(t *test) *checks.Quote {
	heading := t.previous(t.start, func(l text.Line) bool { return jestFile.Matches(l.Raw) })
	if heading < 0 || !strings.HasPrefix(t.above(1), "● ") {
		return nil
	}
	file := t.readTestFile(jestFile.Group(t.lines[heading].Raw))
	// With --verbose or one file, the calls come above the file's heading, and less indented.
	start := t.previous(heading, func(l text.Line) bool { return jestFile.Matches(l.Raw) }) + 1
	calls := slices.Concat(file.calls(t.lines[start:heading], 2), file.calls(t.lines[heading:t.start], 4))

	names := strings.Split(t.Name, " › ")
	title := names[len(names)-1]
	mine := file.testIn(t.report)
	if mine == 0 {
		mine = file.testTitled(title)
	}
	// The rows of a table share their lines, which do not have a row's title.
	isShared := mine == 0 || !strings.Contains(strings.Join(text.Texts(file.lines[mine-1:min(mine+1, len(file.lines))]), " "), title)
	// Tests run in order, so a call from a helper lies between those of the tests around its own.
	var printed, unsure []text.Line
	sawMine := false
	for _, call := range calls {
		if mine > 0 && call.test > mine {
			break
		}
		switch {
		case call.test == 0 || mine == 0:
			unsure = append(unsure, call.lines...)
		case call.test < mine:
			unsure = nil
		default:
			isShared = isShared || len(unsure) > 0 && !sawMine
			printed, unsure, sawMine = slices.Concat(printed, unsure, call.lines), nil, true
		}
	}
	if isShared || len(unsure) > 0 {
		return shared(append(printed, unsure...), "")
	}
	return own(printed)
}

// testFile is the source of a Jest test file. It has no lines if it may have changed since the run.
type testFile struct {
	project *place.Project
	path    string
	lines   []text.Line
}

func (t *test) readTestFile(name string) testFile {
	file := testFile{project: t.project, path: t.project.Locate(place.Place{Path: name}).Path}
	for line := range strings.Lines(t.source(file.path)) {
		file.lines = append(file.lines, text.NewLine(line))
	}
	return file
}

// calls reads the blocks whose headings have the given indent.
func (f testFile) calls(lines []text.Line, indent int) (calls []consoleCall) {
	for i, l := range lines {
		if l.Indent != indent || !jestConsole.Matches(l.Text) {
			continue
		}
		block := lines[i+1:]
		isOutside := func(l text.Line) bool { return l.Text != "" && l.Indent <= indent && !explain.CodeLine.Matches(l.Text) }
		if end := slices.IndexFunc(block, isOutside); end >= 0 {
			block = block[:end]
		}
		end := len(block)
		for end > 0 && (block[end-1].Text == "" || place.IsFrame(block[end-1].Text) || explain.CodeLine.Matches(block[end-1].Text) && end > 1) {
			end--
		}
		calls = append(calls, consoleCall{block[:end], f.testIn(block[end:])})
	}
	return calls
}

// testIn returns the first line of the test that a stack passes through, or 0.
func (f testFile) testIn(stack []text.Line) int {
	for _, l := range stack {
		frame, _ := place.Frame(l.Text)
		if at := f.project.Locate(frame); at.Path == f.path && at.Line > 0 && at.Line <= len(f.lines) {
			if start := f.testAround(at.Line); start > 0 {
				return start
			}
		}
	}
	return 0
}

// testAround goes outwards from a line, by indent, to the test that holds it.
func (f testFile) testAround(line int) int {
	indent := f.lines[line-1].Indent + 1
	for i := line; i > 0; i-- {
		l := f.lines[i-1]
		if l.Text == "" || l.Indent >= indent {
			continue
		}
		if jestTest.Matches(l.Text) {
			return i
		}
		if !text.HasAnyPrefix(l.Text, "]", "`") { // the end of a table, which the test's function follows
			indent = l.Indent
		}
	}
	return 0
}

// testTitled returns the first line of the only test with a title, or 0.
func (f testFile) testTitled(title string) int {
	hasTitle := func(l text.Line) bool {
		return jestTest.Matches(l.Text) && text.ContainsAny(l.Text, `"`+title+`"`, "'"+title+"'", "`"+title+"`")
	}
	first := slices.IndexFunc(f.lines, hasTitle)
	if slices.ContainsFunc(f.lines[first+1:], hasTitle) {
		return 0
	}
	return first + 1
}
