package lint

import (
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// finding is a linter's or compiler's complaint, as it was printed.
type Finding struct {
	At                      place.Place
	Column                  int
	Severity, Rule, Message string
	Detail                  []string
}

// findings collects those of one lane.
type Findings struct {
	explain.Collector
	Project *place.Project
	// lint is unset amid tests, whose logs also hold places. Only what is surely an error counts there.
	IsLint bool
	// statedErrors counts the findings that call themselves errors.
	StatedErrors int
	// unprinted stands for the findings that a tool only counted, and incomplete is set when it did not even count them.
	Unprinted  []checks.Failure
	Incomplete bool
	// last is the finding that explanations are added to, if it was kept.
	last *checks.Failure
}

// maxExplanations is how many lines a finding keeps beside its message.
const maxDetail = 4

func (s *Findings) Report(f Finding) {
	s.last = nil
	stated := Severity(f.Severity) == "error"
	if !s.IsLint && !stated && (f.Column == 0 || !strings.HasSuffix(f.At.Path, ".go")) {
		return
	}
	if stated {
		s.StatedErrors++
	}
	failure := checks.Failure{Rule: f.Rule, Message: f.Message, Minor: isMinor(f.Severity)}
	if s.CountOnly(explain.CauseOf(failure)) {
		return
	}
	at := s.Project.Locate(f.At)
	failure.Path, failure.Line = at.Path, at.Line
	s.last = s.Add(explain.Tidy(s.Project, failure), f.Column)
	for _, detail := range f.Detail {
		s.addDetail(detail)
	}
}

func (s *Findings) addDetail(detail string) {
	if s.last != nil && detail != "" && len(s.last.Detail) < maxDetail && detail != s.last.Message {
		s.last.Detail = append(s.last.Detail, strings.Clone(text.Shorten(s.Project.Relative(detail), explain.ExcerptWidth)))
	}
}
