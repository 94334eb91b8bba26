// Package transcript finds, in the whole output of a run, what one failed test printed and all that its
// runner said about it. The parser fills a Log only for `verify show`, so a run keeps none of this.
package transcript

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// Log is the output of one command.
type Log struct {
	// Line is the number of the log's line that is being parsed.
	Line int
	// Source holds the project's files as they were in the run, or is nil.
	Source fs.FS
	Counts checks.Counts
	tasks  []*Task
}

// Task holds the lines and failures of one of the tasks whose output a log interleaves.
type Task struct {
	log     *Log
	project *place.Project
	// Each line's Number is its line in the log.
	lines    []text.Line
	failures []failure
}

type failure struct {
	checks.Failure
	// report holds the lines from which the failure was parsed. They lie in Task.lines[start:end].
	report     []text.Line
	start, end int
	// recorded is how many lines had been read when the failure was complete.
	recorded int
}

// NewTask returns nil for a nil Log.
func (l *Log) NewTask(p *place.Project) *Task {
	if l == nil {
		return nil
	}
	l.tasks = append(l.tasks, &Task{log: l, project: p})
	return l.tasks[len(l.tasks)-1]
}

// AddLine takes the task's lines in the order of their numbers, which start at 1.
func (t *Task) AddLine(l text.Line) {
	l.Number = t.log.Line
	t.lines = append(t.lines, l)
}

// AddFailure notes a failure that a reader has recorded. A nil Task ignores it.
func (t *Task) AddFailure(f checks.Failure) {
	if t != nil {
		t.failures = append(t.failures, failure{Failure: f, start: len(t.lines), end: len(t.lines), recorded: len(t.lines)})
	}
}

// AddReport gives the lines from which the last failure was parsed. A nil Task ignores them.
func (t *Task) AddReport(lines []text.Line) {
	if t == nil {
		return
	}
	f, previous := &t.failures[len(t.failures)-1], 0
	for i, l := range lines {
		if l.Number < 1 || l.Number > len(t.lines) { // a reader made it, or took it from a document
			l.Number = t.log.Line
			f.report = append(f.report, l)
			continue
		}
		if previous > 0 && i >= text.BlockLines-text.BlockTail && l.Number > previous { // a long block has lost its middle
			f.report = append(f.report, t.lines[previous:l.Number-1]...)
		}
		f.start, f.end, previous = min(f.start, l.Number-1), l.Number, l.Number
		l.Number = t.lines[l.Number-1].Number
		f.report = append(f.report, l)
	}
}

// test is a failure in its task.
type test struct {
	*Task
	failure
}

// finders each return what a test printed, or nil if its runner is another one. They remove from the
// test's report what they return.
var finders = []func(*test) *checks.Quote{
	printedInGo, printedInPytest, printedInUnittest, printedInJest, printedInVitest,
	printedInMocha, printedInNode, printedInRSpec, printedInMinitest, printedInCargo,
}

var printedLabel = pattern.OneOf(checks.Printed, `Std(?:out|err):`)

// Quote returns a stored failure with what the log holds about it.
func (l *Log) Quote(stored checks.Failure) checks.Quoted {
	t, found := l.find(stored)
	if !found {
		return checks.Quoted{Failure: stored, Quotes: l.surroundings(stored)}
	}
	var printed *checks.Quote
	for i := 0; printed == nil && i < len(finders); i++ {
		printed = finders[i](&t)
	}
	quoted := withReport(stored, t.project, t.report)
	if printed == nil && t.start == t.end {
		quoted.Quotes = append(quoted.Quotes, l.surroundings(stored)...)
		return quoted
	}
	if printed == nil {
		printed = t.printedEarlier()
	}
	if len(printed.Lines) > 0 {
		// From its label on, the detail has the last lines that the test printed.
		if i := slices.IndexFunc(quoted.Detail, printedLabel.Matches); i >= 0 {
			var texts []string
			for _, line := range printed.Lines {
				texts = append(texts, line.Text)
			}
			quoted.Detail = slices.Concat(quoted.Detail[:i], withoutRepeats(quoted.Detail[i:], texts))
		}
	} else {
		printed.Title = "the log has nothing that it printed"
	}
	if len(printed.Lines) > 0 || stored.Name != "" {
		quoted.Quotes = append(quoted.Quotes, *printed)
	}
	return quoted
}

// find returns the first failure that is most like the stored one. Tests of several files may share a name.
func (l *Log) find(stored checks.Failure) (best test, found bool) {
	most := 0
	for _, task := range l.tasks {
		for _, f := range task.failures {
			samePlace := f.Line == stored.Line && (strings.HasSuffix(stored.Path, f.Path) || strings.HasSuffix(f.Path, stored.Path))
			sameTest := f.Name == stored.Name || samePlace && f.Name != "" && stored.Name != "" && explain.IsSameTest(f.Name, stored.Name)
			if !sameTest || f.Name == "" && f.Message != stored.Message {
				continue
			}
			likeness := 0
			for _, same := range []bool{true, f.Name == stored.Name, samePlace, f.Path == stored.Path, f.Message == stored.Message} {
				if same {
					likeness++
				}
			}
			if likeness > most {
				best, most = test{task, f}, likeness
			}
		}
	}
	return best, most > 0
}

// source returns a file as it was in the run, or "".
func (t *Task) source(path string) string {
	if t.log.Source == nil {
		return ""
	}
	source, _ := fs.ReadFile(t.log.Source, path)
	return string(source)
}

// above returns the text of the nth line above the test's report that is not blank.
func (t *test) above(n int) string {
	at := t.start
	for ; n > 0 && at >= 0; n-- {
		at = t.previous(at, func(l text.Line) bool { return l.Text != "" })
	}
	if at < 0 {
		return ""
	}
	return t.lines[at].Text
}

// previous returns the index of the last matching line before an index, or -1.
func (t *Task) previous(before int, matches func(text.Line) bool) int {
	for i := before - 1; i >= 0; i-- {
		if matches(t.lines[i]) {
			return i
		}
	}
	return -1
}

// next returns the index of the first matching line from an index on, or the number of lines.
func (t *Task) next(from int, matches func(text.Line) bool) int {
	for i := from; i < len(t.lines); i++ {
		if matches(t.lines[i]) {
			return i
		}
	}
	return len(t.lines)
}
