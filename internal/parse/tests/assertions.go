package tests

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/similar"
)

// assertion is one of several things that a test reported, in a runner that lets it go on after a failure.
type assertion struct {
	place string
	lines []text.Line
	// mayBeLog is set if it does not sound like a failure, and the runner prints logs alike.
	mayBeLog bool
	explain  func() checks.Failure
	index    int
}

// statement holds the assertions of one line of a test.
type statement struct {
	assertions []assertion
	errors     int
}

func (s *statement) isError() bool {
	return s.errors > 0
}

// Limits on what is shown of one test: the statements that failed, and those that look harmless but may be failures.
const maxErrors, maxLogs = 10, 6

// explainEach splits a test's lines where each of its assertions starts, and explains them together.
func explainEach(lines []text.Line, start *pattern.Pattern, explainOne func([]text.Line) checks.Failure) checks.Failure {
	var all []assertion
	end := len(lines)
	for i, l := range slices.Backward(lines) {
		if start.Matches(l.Text) {
			all, end = append(all, assertion{lines: lines[i:end]}), i
		}
	}
	if len(all) < 2 {
		return explainOne(lines)
	}
	slices.Reverse(all)
	for i, a := range all {
		f := explainOne(a.lines)
		all[i].place, all[i].explain = f.Place(), func() checks.Failure { return f }
		all[i].lines = text.Lines(strings.Join(append([]string{f.Message}, f.Detail...), "\n"))
	}
	return explainTogether(all, len(lines))
}

// explainTogether takes the message from the first statement that failed. Of each statement it gives a few
// examples, and counts the rest. lines is how many the runner printed, as far as they were kept.
func explainTogether(all []assertion, lines int) (f checks.Failure) {
	if len(all) == 1 {
		return all[0].explain()
	}
	count := func(n int, what string) string {
		if lines >= text.BlockLines {
			return fmt.Sprintf("and at least %d more %s", n, what)
		}
		return fmt.Sprintf("and %d more %s", n, what)
	}
	statements, hidden := chooseStatements(all)
	for i, s := range statements {
		examples := s.examples(statements[0].assertions[0])
		for j, a := range examples {
			other := a.explain()
			if i == 0 && j == 0 {
				f = other
				continue
			}
			if j == 0 {
				other.Message = text.Join(": ", other.Place(), other.Message)
			}
			if s.isError() {
				other.Message = checks.Also + other.Message
			}
			isRepeat := func(line string) bool {
				return strings.HasPrefix(line, checks.CalledFrom) && slices.Contains(f.Detail, line)
			}
			f.Detail = slices.Concat(f.Detail, []string{other.Message}, slices.DeleteFunc(other.Detail, isRepeat))
		}
		if rest := len(s.assertions) - len(examples); rest > 0 && s.isError() {
			f.Detail = append(f.Detail, count(rest, "like it"))
		}
	}
	if f.Detail = f.Detail[:min(len(f.Detail), explain.MaxDetail)]; hidden > 0 {
		f.Detail = append(f.Detail, count(hidden, "at other lines of this test"))
	}
	return f
}

// chooseStatements returns the first that failed, or else the last, and then the others to show in order.
// hidden counts the assertions of the failed ones that it leaves out.
func chooseStatements(assertions []assertion) (chosen []*statement, hidden int) {
	var all []*statement
	var last *statement
	byPlace := map[string]*statement{}
	for i, a := range assertions {
		if last = byPlace[a.place]; last == nil {
			last = &statement{}
			all, byPlace[a.place] = append(all, last), last
		}
		a.index = i
		if last.assertions = append(last.assertions, a); !a.mayBeLog {
			last.errors++
		}
	}
	if slices.ContainsFunc(all, func(s *statement) bool { return s.errors == len(s.assertions) }) {
		for _, s := range all {
			if 2*s.errors < len(s.assertions) {
				s.errors = 0 // beside a clear error, it is a log whose values sound like errors
			}
		}
	}
	logs := maxLogs
	if last.isError() {
		logs = 2 // the test ended on a clear error
	}
	first := slices.IndexFunc(all, (*statement).isError)
	if first < 0 {
		first, last.errors = slices.Index(all, last), len(last.assertions)
	}
	chosen = append(chosen, all[first])
	errors, logsLeft := 1, len(slices.DeleteFunc(slices.Clone(all), (*statement).isError))
	for _, s := range slices.Delete(all, first, first+1) {
		switch {
		case s.isError() && errors == maxErrors:
			hidden += len(s.assertions)
		case s.isError():
			chosen, errors = append(chosen, s), errors+1
		default:
			if logsLeft--; logsLeft < logs {
				chosen = append(chosen, s)
			}
		}
	}
	return chosen, hidden
}

// examples returns a few assertions that differ. Of a log it returns the last before the first error, which may name the case.
func (s *statement) examples(firstError assertion) []assertion {
	if !s.isError() {
		next := slices.IndexFunc(s.assertions, func(a assertion) bool { return a.index > firstError.index })
		if next <= 0 {
			next = len(s.assertions)
		}
		return s.assertions[next-1 : next]
	}
	texts := make([]string, len(s.assertions))
	for i, a := range s.assertions {
		texts[i] = strings.Join(text.Texts(a.lines), "\n")
	}
	var examples []assertion
	for _, i := range similar.Examples(texts, nil) {
		examples = append(examples, s.assertions[i])
	}
	return examples
}
