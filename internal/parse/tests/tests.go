package tests

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

type Stream struct {
	Project *place.Project
	IsLint  bool
	// number is that of the line being read, and previous the text of the one before.
	Number   int
	Previous string
	// rest holds the lines that no test runner claimed.
	Rest text.Block
	// Nested x
	Nested func(*place.Project, []text.Line) []checks.Failure
	// lastCounted is the number of the line where a runner last gave counts.
	lastCounted int
	// logged holds the errors that tests logged, where a runner claims those lines.
	logged text.Block
}

// A testReader follows the output of one test runner.
type Reader interface {
	// read reports whether the line is the runner's own, which others then never see.
	Read(l text.Line) bool
	// end is called after the last line.
	End()
	state() *Runner
}

// testReaders lists the runners, in the order in which they are offered a line.
func newReaders(s *Stream) []Reader {
	plain, inParts := Runner{Stream: s}, Runner{Stream: s, countsInParts: true}
	return []Reader{
		&goTest{Runner: inParts},
		&ctest{Runner: plain},
		&pytest{Runner: Runner{Stream: s, parse: ParsePytest}},
		&unittest{Runner: plain},
		&bun{Runner: plain},
		&jest{Runner: Runner{Stream: s, parse: parseJest, ownFiles: scriptFile}},
		&vitest{Runner: plain},
		&playwright{Runner: plain},
		&mocha{Runner: Runner{Stream: s, parse: parseMocha, ownFiles: scriptFile}},
		&nodeTest{Runner: plain},
		&jasmine{Runner: plain},
		&minitest{Runner: plain},
		&rspec{Runner: Runner{Stream: s, parse: ParseRSpec, ownFiles: rubyFile}},
		&nextest{Runner: plain},
		&cargo{Runner: inParts},
		&phpunit{Runner: plain},
		&googleTest{Runner: plain},
		&boostTest{Runner: plain},
		&surefire{Runner: inParts},
		&junitConsole{Runner: plain},
		&tap{Runner: Runner{Stream: s, parse: ParseTAP}, planned: -1},
	}
}

type Set struct {
	Readers []Reader
	stream  *Stream
	// current is the reader that claimed a line last. It is asked first.
	current, reports Reader
}

func NewSet(s *Stream, reports Reader) *Set {
	return &Set{Readers: newReaders(s), stream: s, current: reports, reports: reports}
}

func (s *Set) Read(l text.Line) bool {
	if s.current.Read(l) {
		return true
	}
	if s.current != s.reports && s.reports.Read(l) {
		s.current = s.reports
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

func (s *Set) End() {
	for _, reader := range s.Readers {
		reader.End()
	}
	s.reports.End()
}

func (s *Set) Runners() []*Runner {
	var seen []*Runner
	for _, reader := range s.Readers {
		if r := reader.state(); r.extent.from > 0 && !slices.ContainsFunc(s.Readers, r.isNestedIn) {
			seen = append(seen, r)
		}
	}
	return seen
}

func (s *Set) IsUnknown() bool {
	return len(s.Runners()) == 0 && len(s.reports.state().totals) == 0
}
