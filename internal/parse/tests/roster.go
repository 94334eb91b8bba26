package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// List adds a test to the roster, under the name that it would have as a failure. file is its test file as
// printed, or "". With no name, it says that the file ran to its end.
func (r *Runner) List(file, name string, outcome checks.Outcome) {
	if !r.roster.IsFull() && file+name != "" {
		r.roster.Add(r.scopeOf(file), text.Shorten(r.Project.Relative(name), explain.MaxText), outcome)
	}
}

// ListWord lists a test whose outcome is a word or a mark. It ignores one that is none.
func (r *Runner) ListWord(file, name, word string) {
	if outcome, known := outcomeOf(word); known {
		r.List(file, name, outcome)
	}
}

func outcomeOf(word string) (outcome checks.Outcome, known bool) {
	switch word {
	case "✓", "✔", "√", ".", "ok", "OK", "PASS", "PASSED", "XPASS", "pass", "passed", "expected", "flaky":
		return checks.TestPassed, true
	case "✕", "×", "✖", "✗", "✘", "❯", "x", "F", "E", "FAIL", "FAILED", "ERROR", "fail", "failed", "unexpected":
		return checks.TestFailed, true
	case "○", "✎", "↓", "□", "﹣", "»", "-", "S", "SKIP", "SKIPPED", "XFAIL", "skip", "skipped", "pending", "todo", "ignored", "disabled":
		return checks.TestSkipped, true
	default:
		return 0, false
	}
}

// scopeOf returns a test file's path from the root.
func (r *Runner) scopeOf(file string) string {
	if file == "" {
		return ""
	}
	if _, known := r.scopes[file]; !known {
		if r.scopes == nil || len(r.scopes) >= maxOpenTests {
			r.scopes = map[string]string{}
		}
		r.scopes[strings.Clone(file)] = strings.Clone(text.Shorten(r.Project.Locate(place.Place{Path: file}).Path, explain.MaxText))
	}
	return r.scopes[file]
}

// runFailures returns the failures that were kept since the last counts.
func (r *Runner) runFailures() []checks.Failure {
	return r.failures.Kept[min(r.keptBefore, len(r.failures.Kept)):]
}

// setScope gives the run's failures, and its tests in the roster, a scope that is no file.
func (r *Runner) setScope(scope string) {
	scope = strings.Clone(text.Shorten(scope, explain.MaxText))
	r.roster.SetScope(r.listedBefore, scope)
	for i := range r.runFailures() {
		r.runFailures()[i].Scope = scope
	}
}

// placeFailure gives a file to the first of the failures that has the name and none yet, for a runner that lists
// them again with their files.
func (r *Runner) placeFailure(failures []checks.Failure, name, file string) {
	failures = failures[:min(len(failures), maxPlaced)]
	if i := slices.IndexFunc(failures, func(f checks.Failure) bool { return f.Scope == "" && f.Name == name }); i >= 0 {
		failures[i].Scope = r.scopeOf(file)
	}
}

// maxPlaced keeps the time of placeFailure in proportion to the output.
const maxPlaced = 500

// outline holds the titles of the open suites in a list that shows them by indenting, outermost first.
type outline []string

// enter opens a suite. It is ignored if one around it was not printed.
func (o *outline) enter(depth int, title string) {
	if depth >= 0 && depth <= len(*o) && depth < maxSuiteDepth {
		*o = append((*o)[:depth], title)
	}
}

const maxSuiteDepth = 30

// name returns a test's title after those of its suites, or "" if one of them was not printed.
func (o *outline) name(depth int, title string) string {
	if depth < 0 || depth > len(*o) {
		return ""
	}
	*o = (*o)[:depth]
	return text.Join(" ", strings.Join(*o, " "), title)
}

// cutMark splits "✓ adds up" into its mark and the rest. The mark is "" if the line has none.
func cutMark(s string) (mark, rest string) {
	if len(s) > len("✓ ") && s[0] >= 0x80 && s[len("✓")] == ' ' {
		return s[:len("✓")], s[len("✓ "):]
	}
	if rest, ok := strings.CutPrefix(s, "× "); ok {
		return "×", rest
	}
	return "", s
}
