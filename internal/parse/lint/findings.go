package lint

import (
	"cmp"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// Finding is an error or warning of a linter or compiler, as it was printed.
type Finding struct {
	At                      place.Place
	Column                  int
	Severity, Rule, Message string
	Detail                  []string
	// Blocking is set if the layout shows that the code did not compile.
	Blocking bool
}

// Findings collects the findings in one task's output.
type Findings struct {
	explain.Collector
	Project *place.Project
	// IsLint is false for test output. Test logs also contain places, so only definite errors count there.
	IsLint bool
	// StatedErrors counts the findings with the explicit severity "error".
	StatedErrors int
	// Unprinted represents findings that a tool only counted. Incomplete is set if it omitted some without counting.
	Unprinted  []checks.Failure
	Incomplete bool
	// Formatter is the command of the first formatter that was recognised by its findings.
	Formatter string
	// last is the latest finding, to which detail is added. It is nil if that finding was not kept.
	last *checks.Failure
}

const maxDetail = 4

// Report adds a finding, with its path resolved.
func (all *Findings) Report(f Finding) {
	all.last = nil
	stated := strings.EqualFold(f.Severity, "error")
	if !all.IsLint && !stated && (f.Column == 0 || !strings.HasSuffix(f.At.Path, ".go")) {
		return
	}
	if stated {
		all.StatedErrors++
	}
	all.Formatter = cmp.Or(all.Formatter, formatterOfRule(f.Rule))
	failure := checks.Failure{Rule: f.Rule, Message: f.Message, Minor: isMinor(f.Severity)}
	if all.CountOnly(explain.CauseOf(failure)) {
		return
	}
	at := all.Project.Locate(f.At)
	failure.Path, failure.Line = at.Path, at.Line
	failure.Blocking = all.IsLint && (f.Blocking || isBlocking(failure, at.Path, stated))
	all.last = all.Add(explain.Tidy(all.Project, failure), f.Column)
	for _, detail := range f.Detail {
		all.addDetail(detail)
	}
}

func (all *Findings) addDetail(detail string) {
	if all.last != nil && detail != "" && len(all.last.Detail) < maxDetail && detail != all.last.Message {
		all.last.Detail = append(all.last.Detail, strings.Clone(text.Shorten(all.Project.Relative(detail), explain.ExcerptWidth)))
	}
}
