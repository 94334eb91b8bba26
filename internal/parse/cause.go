package parse

import (
	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// Cause finds the exception or error in a server's log. It prefers the last exception with a stack frame
// in the project, then a compile error, then any exception, then a line that sounds like an error.
func Cause(log string, o Options) (checks.Failure, bool) {
	p, lines := place.NewProject(o.Root, o.Dir, o.Files), text.Lines(log)
	crash, crashed := explain.LastCrash(p, lines)
	if crash.Path != "" {
		return crash, true
	}
	if f, ok := compileError(p, lines); ok {
		return f, true
	}
	if crashed {
		return crash, true
	}
	return explain.LastErrorLine(p, lines)
}

// compileError returns the first compile error, with the others as its detail.
func compileError(p *place.Project, lines []text.Line) (checks.Failure, bool) {
	found := readAll(p, lines).findings.All()
	if len(found) == 0 {
		return checks.Failure{}, false
	}
	first := withRuleInMessage(found[0])
	for _, other := range found[1:min(len(found), explain.MaxDetail)] {
		first.Detail = append(first.Detail, other.Place()+": "+withRuleInMessage(other).Message)
	}
	return first, true
}
