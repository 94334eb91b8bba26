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
	// suites are the open suites, outermost first.
	suites []string
	// fullNames maps the line of each failed result to the test's name with its suites, which the closing
	// list leaves out. The name is empty once the failure is recorded.
	fullNames map[string]string
	// recorded keeps those names, because only the closing list gives a test's file.
	recorded map[string]string
	// result is the open failure's line.
	result string
	// declared is where the open failure's test starts, if the line before it said so.
	declared place.Place
	// inDotList is set in the dot reporter's list, which names each suite after its tests. Until then they
	// wait in unnamed, in one group for each test or suite.
	inDotList bool
	// inClosingList is set in the spec reporter's list of failures, which repeats them.
	inClosingList bool
	unnamed       [][]checks.Failure
}

// suiteSeparator stands between the names of a suite and its test.
const suiteSeparator = " > "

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
	if n.endFailure(); strings.HasPrefix(l.Text, "ℹ ") {
		n.noteLateError(l.Text)
	}
	// Node prints fractions of a millisecond, which distinguishes its lines from Mocha's.
	if m := nodeResult.Find(l.Text); m != nil && strings.Contains(l.Text[len(m[2]):], ".") {
		n.listResult(l, m[1], m[2], m[3])
		if m[1] == "✖" && m[3] == "" {
			n.openFailure(l, m[2])
		} else {
			n.lastResult = n.Number
		}
		return true
	}
	if m := nodeFigure.Find(l.Text); m != nil {
		n.readFigure(m[1], text.Number(m[2]))
		return true
	}
	switch suite, isSuite := strings.CutPrefix(l.Text, "▶ "); {
	case isSuite:
		n.suites = append(n.enclosing(l), suite)
	case l.Raw == "Failed tests:":
		n.recordUnnamed()
		n.inDotList = true
	case n.inDotList && strings.HasPrefix(l.Raw, "✖ "): // a cancelled test, which its suite counts
		n.addUnnamed(nil)
	}
	if l.Raw == "✖ failing tests:" {
		n.inClosingList, n.inUncountedList = true, n.inUncountedList || len(n.totals) > 0 && n.figures["failed"] == 0
	}
	return n.extent.from > 0 && text.HasAnyPrefix(l.Text, "test at ", "✖ failing tests:")
}

func (n *nodeTest) listResult(l text.Line, mark, title, directive string) {
	if directive != "" {
		mark = "skipped"
	}
	if n.inClosingList = n.inClosingList && mark != "✔"; !n.inClosingList && !n.inDotList {
		n.ListWord("", Qualify(n.enclosing(l), title), mark)
	}
}

// enclosing returns the suites around a line. Each level is indented by two spaces.
func (n *nodeTest) enclosing(l text.Line) []string {
	return n.suites[:min(len(n.suites), l.Indent/2)]
}

func (n *nodeTest) openFailure(l text.Line, title string) {
	name, listed := n.fullNames[l.Text]
	if !listed || l.Indent > 0 {
		n.suites = n.enclosing(l)
		if name = Qualify(n.suites, title); len(n.fullNames) < maxOpenTests {
			n.fullNames[l.Text] = name
		}
	}
	n.open(name)
	n.indent, n.result, n.declared = l.Indent, l.Text, place.Place{}
	if at, ok := strings.CutPrefix(n.Previous, "test at "); ok {
		n.declared, _, _, _ = place.Cut(at)
	}
}

// Qualify puts a test's suites before its name. It leaves out a suite that stands for a file, which the place shows.
func Qualify(suites []string, name string) string {
	if len(suites) == 0 {
		return name
	}
	return text.Join(suiteSeparator, append(slices.DeleteFunc(slices.Clone(suites), scriptFile.Matches), name)...)
}

func (n *nodeTest) readFigure(word string, value int) {
	if word == "tests" || n.figures == nil {
		n.figures, n.inUncountedList, n.inDotList = tally.Figures{}, false, false
	}
	if n.figures[tally.Outcome(word)] += value; word == "duration_ms" {
		n.newFailures++ // Node 24 explains the failures only after the counts
		n.countsParents = true
		n.Count(n.figures.Counts())
	}
}

var nodeLateError = pattern.New(`Test (".*?") at (.+?):(\d+):\d+ generated asynchronous activity .* created the error "(.*)" and would`)

// noteLateError remembers such an error, which Node does not count if a test of the file has failed too.
func (r *Runner) noteLateError(line string) {
	if r.StrayError == "" && strings.Contains(line, " generated asynchronous activity ") {
		r.StrayError = strings.Clone(text.Shorten(line, explain.MaxText))
	}
}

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
	n.endFailure()
	n.recordUnnamed()
}

func (n *nodeTest) endFailure() {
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
		n.fail(lines)
	case n.inDotList && strings.Contains(lines[0].Text, "subtest"):
		subtests, _ := text.CutNumber(strings.Trim(lines[0].Text, "'"))
		n.nameSuite(subtests)
	case n.title != "" && strings.Contains(lines[0].Text, "'test failed") && !slices.ContainsFunc(n.failures.Kept, known):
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

func (n *nodeTest) fail(lines []text.Line) {
	n.UncountedFailure = n.UncountedFailure || n.inUncountedList
	name := n.title
	if n.TestFile = n.declared.Path; name == "" {
		name = n.recorded[n.result]
	}
	if _, listed := n.fullNames[n.result]; listed {
		n.recorded[n.result] = name
		n.fullNames[n.result] = ""
	}
	switch {
	case n.title == "":
	case n.inDotList:
		f := explain.Parse(lines).Failure(n.Project)
		f.Name = n.title
		n.markSeen()
		n.addUnnamed([]checks.Failure{f})
	default:
		n.Fail(n.title, lines)
	}
	if n.title == "" {
		n.placeFailure(n.failures.Kept, name, n.declared.Path)
	}
	// A time-out has no stack.
	title := nodeResult.Find(n.result)[2]
	for i, f := range n.failures.Kept[:min(len(n.failures.Kept), explain.MaxDetailed)] {
		if f.Path == "" && n.declared.Line > 0 && strings.HasSuffix(f.Name, title) {
			at := n.Project.Locate(n.declared)
			n.failures.Kept[i].Path, n.failures.Kept[i].Line = at.Path, at.Line
			break
		}
	}
}

func (n *nodeTest) addUnnamed(group []checks.Failure) {
	if len(n.unnamed) >= explain.MaxFailures {
		n.recordUnnamed()
	}
	n.unnamed = append(n.unnamed, group)
}

// nameSuite puts the open suite's name before those of its failed subtests, which are the last in the list.
func (n *nodeTest) nameSuite(subtests int) {
	first := max(0, len(n.unnamed)-subtests)
	group := slices.Concat(n.unnamed[first:]...)
	for i, f := range group {
		if len(f.Name) < explain.MaxText {
			group[i].Name = Qualify([]string{n.title}, f.Name)
		}
	}
	if n.unnamed = append(n.unnamed[:first], group); len(group) >= explain.MaxFailures {
		n.recordUnnamed()
	}
}

func (n *nodeTest) recordUnnamed() {
	for _, f := range slices.Concat(n.unnamed...) {
		n.Record(f)
	}
	n.unnamed = nil
}

// hasFailedEarly is true from the first failure, because Node prints its counts only after all test processes exit.
func (n *nodeTest) hasFailedEarly(bool) bool {
	return len(n.totals) == 0 && (n.body != nil || n.newFailures > 0 || len(n.unnamed) > 0)
}
