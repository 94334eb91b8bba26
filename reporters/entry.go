package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// shape is the form of an entry's line.
type shape int

const (
	testShape     shape = iota // FAIL name -- place, with the message below it
	responseShape              // FAIL name -- note place: message
	linterShape                // FAIL name -- note, above its findings
	findingShape               //   | place rule message
	errorShape                 // ERR  name -- not run: message
)

const newMark = " (new)"

// entry is a failure's line in a summary. Others of its cause may be folded into it.
type entry struct {
	checks.Failure
	shape  shape
	result *checks.Result
	// source is the position of the result, and position that of the entry.
	source, position int
	folded           []entry
}

// entriesOf lists the failures among results of one kind, in their order.
func entriesOf(results []checks.Result) []entry {
	var all []entry
	for i := range results {
		for _, e := range resultEntries(&results[i]) {
			if e.shape == testShape && len(results) > 1 && e.Name != results[i].Name {
				e.Name = results[i].Name + ": " + e.Name
			}
			e.result, e.source, e.position = &results[i], i, len(all)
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

// responseEntries gives a route or page one entry, with its later failures as detail.
func responseEntries(r *checks.Result) []entry {
	e := entry{shape: responseShape}
	if len(r.Failures) > 0 {
		e.Failure = r.Failures[0]
		e.Detail = slices.Clone(e.Detail)
		for _, later := range r.Failures[1:] {
			e.Detail = append(e.Detail, joined(": ", later.Place(), later.Message))
			e.Detail = append(e.Detail, later.Detail...)
		}
	}
	e.Name, e.More = r.Name, 0
	return []entry{e}
}

// weight is the number of failures that the entry stands for.
func (e entry) weight() int {
	if e.shape == linterShape {
		return 0
	}
	n := 1 + e.More
	for _, other := range e.folded {
		n += 1 + other.More
	}
	return n
}

// canSplit reports whether the message may stand on a line of its own.
func (e entry) canSplit() bool {
	return e.shape == testShape && e.weight() == 1 && e.Path != "" && e.Message != ""
}

// lines gives the entry's own line within width, and when split its message below.
func (e entry) lines(width int, split bool) []string {
	mark := ""
	if e.New {
		mark = newMark
	}
	if split && e.canSplit() {
		head := tagFail + label(e.Name, 1) + " -- " + plain(e.Place())
		return []string{clip(head, width-len(mark)) + mark, clipValue(tagQuote+plain(e.Message), width)}
	}
	if e.shape == findingShape && e.weight() > 1 && e.Path != "" {
		mark = fmt.Sprintf(" (first: %s)%s", clipMiddle(plain(e.Place()), nameWidth), mark)
	}
	return []string{clipValue(e.text(), width-len(mark)) + mark}
}

func (e entry) text() string {
	name, n := label(e.Name, max(e.weight(), 1)), e.weight()
	switch {
	case e.shape == errorShape:
		return tagError + name + " -- not run: " + plain(e.what())
	case e.shape == linterShape:
		return tagFail + name + " -- " + plain(cmp.Or(e.result.Note, "failed"))
	case e.shape == findingShape && n > 1:
		return tagQuote + plain(joined(" ", fmt.Sprintf("x%d", n), e.Rule, e.Message))
	case e.shape == findingShape:
		return tagQuote + plain(e.what())
	default:
		return tagFail + name + " -- " + plain(e.what())
	}
}

// what says all of a failure but its name and detail.
func (e entry) what() string {
	var text string
	switch e.shape {
	case findingShape:
		text = joined(" ", e.Place(), e.Rule, e.Message)
	case responseShape:
		text = joined(" ", e.result.Note, joined(": ", e.Place(), e.Message))
	default:
		text = joined(": ", e.Place(), e.Message)
	}
	return cmp.Or(strings.TrimSpace(text), "failed")
}

// detail gives the quoted lines that explain the failure.
func (e entry) detail() []string {
	indent := ""
	if e.shape == findingShape && e.Path != "" {
		indent = "  "
	}
	lines := plainLines(e.Detail...)
	for i, line := range lines {
		lines[i] = clipValue(tagQuote+indent+line, detailWidth)
	}
	return lines
}
