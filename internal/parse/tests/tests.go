// Package tests reads the console output of test runners. Each runner, or family of runners, has a file.
package tests

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/parse/transcript"
)

// Stream is the state that all the readers of one task's output share.
type Stream struct {
	Project *place.Project
	IsLint  bool
	// KeepAll is that of explain.Collector.
	KeepAll bool
	// Number is the number of the current line, and Previous the text of the line before.
	Number   int
	Previous string
	// Rest holds the lines that no reader claimed.
	Rest text.Block
	// Nested explains the output of a test that is a program of its own.
	Nested func(*place.Project, []text.Line) []checks.Failure
	// Transcript, if set, keeps every line and where each failure was.
	Transcript *transcript.Task
	// lastCounted is the number of the last line with a runner's counts.
	lastCounted int
	// logged holds the errors that tests logged on lines that a reader claimed.
	logged text.Block
}

// A Reader recognises the output of one test runner. It embeds a Runner.
type Reader interface {
	// Read reports whether it claims the line. Other readers never see a claimed line.
	Read(l text.Line) bool
	End()
	state() *Runner
}

// newReaders lists the readers in the order in which they are offered a line. A new runner adds a row here.
func newReaders(s *Stream) []Reader {
	plain, inParts := Runner{Stream: s}, Runner{Stream: s, countsInParts: true}
	return []Reader{
		&goTest{Runner: inParts, tests: map[string]*goCase{}, suitePackages: map[int]checks.Counts{}},
		&ctest{Runner: plain},
		&pytest{Runner: Runner{Stream: s, parse: ParsePytest}, failedTeardowns: map[string]bool{}},
		&trial{Runner: plain},
		&unittest{Runner: plain, failedTests: map[string]bool{}},
		&bun{Runner: plain},
		&jest{Runner: Runner{Stream: s, parse: parseJest, ownFiles: scriptFile}},
		&vitest{Runner: Runner{Stream: s, parse: parseVitest}},
		&playwright{Runner: plain},
		&mocha{Runner: Runner{Stream: s, parse: parseMocha, ownFiles: scriptFile}},
		&nodeTest{Runner: plain, fullNames: map[string]string{}, recorded: map[string]string{}},
		&jasmine{Runner: Runner{Stream: s, assertionStart: jasmineMessage}},
		&minitest{Runner: plain},
		&rspec{Runner: Runner{Stream: s, parse: ParseRSpec, assertionStart: rspecPart, ownFiles: rubyFile}},
		&nextest{Runner: plain},
		&cargo{Runner: inParts},
		&phpunit{Runner: plain},
		&googleTest{Runner: plain},
		&boostTest{Runner: plain},
		&surefire{Runner: inParts},
		&junitConsole{Runner: plain, figures: tally.Figures{}},
		&tap{Runner: Runner{Stream: s, parse: ParseTAP}, planned: -1, stated: tally.Figures{}},
	}
}

// Set holds the readers of one Stream.
type Set struct {
	Readers []Reader
	stream  *Stream
	// current is the reader that claimed a line last. A line is offered to it first, then to reports, then to the others.
	current, reports Reader
}

// NewSet returns a reader for each runner. reports is the reader of JSON and XML reports in the output.
func NewSet(s *Stream, reports Reader) *Set {
	set := &Set{Readers: newReaders(s), stream: s, current: reports, reports: reports}
	for _, reader := range append(slices.Clip(set.Readers), reports) {
		reader.state().failures.KeepAll = s.KeepAll
	}
	return set
}

// Read offers a line to the readers, and reports whether one claimed it.
func (s *Set) Read(l text.Line) bool {
	if s.ReadData(l) {
		return true
	}
	for _, reader := range s.Readers {
		if reader != s.current && reader.Read(l) {
			s.current = reader
			return true
		}
	}
	return false
}

// ReadData is Read for a line with which no runner's output can begin.
func (s *Set) ReadData(l text.Line) bool {
	if s.current.Read(l) {
		return true
	}
	if s.current != s.reports && s.reports.Read(l) {
		s.current = s.reports
		return true
	}
	return false
}

// End tells the readers that the output has ended.
func (s *Set) End() {
	for _, reader := range s.Readers {
		reader.End()
	}
	s.reports.End()
}

// Runners returns the runners that were seen, except those whose output was printed by another runner's test.
func (s *Set) Runners() []*Runner {
	var seen []*Runner
	for _, reader := range s.Readers {
		if r := reader.state(); r.extent.from > 0 && !slices.ContainsFunc(s.Readers, r.isNestedIn) {
			seen = append(seen, r)
		}
	}
	return seen
}

// IsUnknown reports whether no reader has recognised a test run or a report of one.
func (s *Set) IsUnknown() bool {
	return len(s.Runners()) == 0 && len(s.reports.state().totals) == 0
}
