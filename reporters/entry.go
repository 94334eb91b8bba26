package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// shape is the layout of an entry's line.
type shape int

const (
	testShape     shape = iota // FAIL name -- place, with the message below it
	responseShape              // FAIL name -- note place: message
	linterShape                // FAIL name -- note, above its findings
	findingShape               //   | place rule message
	errorShape                 // ERR  name -- not run: message
)

const newMark, flakyMark = " (new)", " (flaky)"

// entry is one failure in a summary, with the similar ones that are folded into it.
type entry struct {
	checks.Failure
	shape  shape
	result *checks.Result
	// resultIndex is the result's position among the results, and index the entry's among the entries.
	resultIndex, index int
	folded             []entry
}

// entriesOf lists the failures of results of one kind, in order.
func entriesOf(results []checks.Result) []entry {
	all := make([]entry, 0, len(results))
	for i := range results {
		for _, e := range resultEntries(&results[i]) {
			if e.shape == testShape && len(results) > 1 && e.Name != results[i].Name {
				e.Name = results[i].Name + ": " + e.Name
			}
			e.result, e.resultIndex, e.index = &results[i], i, len(all)
			all = append(all, e)
		}
	}
	return all
}

func resultEntries(r *checks.Result) []entry {
	switch {
	case r.Status == checks.Pass || r.Status == checks.Skip:
		return nil
	case r.Status == checks.Error:
		e := responseEntries(r)[0]
		e.shape = errorShape
		return []entry{e}
	case r.NotRun || len(r.Failures) == 0:
		return responseEntries(r)
	default:
		return wordings[r.Kind].entries(r)
	}
}

func testEntries(r *checks.Result) []entry {
	entries := make([]entry, len(r.Failures))
	for i, failure := range r.Failures {
		entries[i] = entry{Failure: failure, shape: testShape}
		entries[i].Name = cmp.Or(failure.Name, r.Name)
	}
	return entries
}

func findingEntries(r *checks.Result) []entry {
	entries := []entry{{Failure: checks.Failure{Name: r.Name}, shape: linterShape}}
	for _, failure := range r.Failures {
		entries = append(entries, entry{Failure: failure, shape: findingShape})
	}
	return entries
}

// responseEntries returns a single entry for a route or page. Failures after the first become its detail.
func responseEntries(r *checks.Result) []entry {
	e := entry{shape: responseShape}
	if len(r.Failures) > 0 {
		e.Failure = r.Failures[0]
		e.Detail = slices.Clone(e.Detail)
		for _, later := range r.Failures[1:] {
			e.Detail = append(e.Detail, joinNonEmpty(": ", later.Place(), later.Message))
			e.Detail = append(e.Detail, later.Detail...)
		}
	}
	e.Name, e.More = r.Name, 0
	return []entry{e}
}

// isNamedTest is false for a failure outside any test, such as a compile error or an excerpt.
func (e entry) isNamedTest() bool {
	return e.shape == testShape && e.Name != e.result.Name
}

// failureCount includes the folded failures.
func (e entry) failureCount() int {
	if e.shape == linterShape {
		return 0
	}
	n := 1 + e.More
	for _, other := range e.folded {
		n += 1 + other.More
	}
	return n
}

// head returns the entry's first line, cut to width. With split, a single test's message goes on a second line.
func (e entry) head(width int, split bool) []string {
	mark := ""
	if e.New {
		mark = newMark
	}
	if e.Flaky { // it leads a fold only if all in that are flaky
		mark += flakyMark
	}
	if split && e.shape == testShape && e.failureCount() == 1 && e.Path != "" && e.Message != "" && !e.refersToEarlier() {
		first := tagFail + label(e.Name, 1) + " -- " + sanitize(e.Place())
		return []string{clip(first, width-len(mark)) + mark, clipMessage(tagQuote+sanitize(e.Message), width)}
	}
	if e.shape == testShape && e.Path != "" && e.Message != "" {
		// A long name or path must not take the message's room.
		start := tagFail + label(e.Name, e.failureCount()) + " -- " + clipMiddle(sanitize(e.Place()), nameWidth) + ": "
		return []string{strings.TrimRight(start+clipMessage(sanitize(e.Message), max(width-len(start), minMessageWidth)), " ") + mark}
	}
	if e.shape == findingShape && e.failureCount() > 1 && e.Path != "" {
		mark = fmt.Sprintf(" (first: %s)%s", clipMiddle(sanitize(e.Place()), nameWidth), mark)
	}
	return []string{clipMessage(e.text(), width-len(mark)) + mark}
}

func (e entry) text() string {
	name, n := label(e.Name, max(e.failureCount(), 1)), e.failureCount()
	switch {
	case e.shape == errorShape:
		return tagError + name + " -- not run: " + sanitize(e.description())
	case e.shape == linterShape:
		return tagFail + name + " -- " + sanitize(cmp.Or(e.result.Note, "failed"))
	case e.shape == findingShape && n > 1:
		return tagQuote + sanitize(joinNonEmpty(" ", fmt.Sprintf("x%d", n), e.Rule, e.Message))
	case e.shape == findingShape:
		return tagQuote + sanitize(e.description())
	default:
		return tagFail + name + " -- " + sanitize(e.description())
	}
}

// description is the failure without its name and detail.
func (e entry) description() string {
	var text string
	switch e.shape {
	case findingShape:
		text = joinNonEmpty(" ", e.Place(), e.Rule, e.Message)
	case responseShape:
		text = joinNonEmpty(" ", e.result.Note, joinNonEmpty(": ", e.Place(), e.Message))
	default:
		text = joinNonEmpty(": ", e.Place(), e.Message)
	}
	return cmp.Or(strings.TrimSpace(text), "failed")
}

// detail returns the quoted lines below the failure.
func (e entry) detail(indent string) []string {
	if e.shape == findingShape && e.Path != "" {
		indent = "  "
	}
	lines := sanitizeLines(e.Detail...)
	for i, line := range lines {
		lines[i] = clipMessage(tagQuote+indent+line, detailWidth)
	}
	return lines
}
