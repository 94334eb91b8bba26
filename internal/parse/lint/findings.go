package lint

import (
	"cmp"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/phrase"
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
	// Unprinted represents findings that a tool only counted. stopped is set if it said that it omitted some.
	Unprinted []checks.Failure
	stopped   bool
	// IsGolangci is set by the totals that golangci-lint 2 prints.
	IsGolangci bool
	// Reported counts the findings that were read, even twice. Total is the tool's own count, if HasTotal.
	Reported, Total int
	HasTotal        bool
	// InReports counts those that came from JSON or XML, which is either whole or known not to be.
	InReports int
	// BuildFailed is set if Cargo said that it did not get to all targets.
	BuildFailed bool
	strays
	// Formatter is the command of the first formatter that was recognised by its findings.
	Formatter string
	// last is the latest finding, to which detail is added. It is nil if that finding was not kept.
	last *checks.Failure
}

// Note counts findings, as in "3 errors, 1 warning".
func Note(findings []checks.Failure) string {
	var parts []string
	errors, warnings := tally.BySeverity(findings)
	if errors > 0 {
		parts = append(parts, phrase.Count(errors, "error"))
	}
	if warnings > 0 {
		parts = append(parts, phrase.Count(warnings, "warning"))
	}
	return strings.Join(parts, ", ")
}

const maxDetail = 4

// Report adds a finding, with its path resolved.
func (all *Findings) Report(f Finding) {
	all.last = nil
	stated := strings.EqualFold(f.Severity, "error")
	if !all.IsLint && !stated && (f.Column == 0 || !strings.HasSuffix(f.At.Path, ".go")) {
		return
	}
	if all.Reported++; stated {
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
