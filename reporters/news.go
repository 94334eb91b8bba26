package reporters

import (
	"slices"

	"github.com/verify/verify/checks"
)

// newsLimit leaves room below 1,200 bytes for the JSON that an agent wants around the text.
var newsLimit = capacity{lines: summaryLimit.lines, bytes: 1050}

// maxFixed is how many fixes of one check get a line each.
const maxFixed, fixedWidth = 3, 140

// Change is a result with what is new in it.
type Change struct {
	checks.Result
	// Untold are those of the result's failures that are news.
	Untold []checks.Failure
	// Fixed names the earlier failures that the result shows to be gone.
	Fixed []string
}

// News formats the untold failures and the fixes, under the heading of all the results of their kind.
// It is empty if there are none.
func News(changes []Change) string {
	var all []checks.Result
	byKind, hasNews := map[checks.Kind][]Change{}, map[checks.Kind]bool{}
	for _, c := range changes {
		hasNews[c.Kind] = hasNews[c.Kind] || len(c.Untold)+len(c.Fixed) > 0
	}
	for _, c := range changes {
		if hasNews[c.Kind] {
			all, byKind[c.Kind] = append(all, c.Result), append(byKind[c.Kind], c)
		}
	}
	return formatByKind(all, func(results []checks.Result) []string {
		head := heading(results)
		free := capacity{newsLimit.lines, newsLimit.bytes/len(byKind) - len("\n")}.minus(head...)
		untold, fixed := splitChanges(byKind[results[0].Kind])
		if !checks.Passed(untold) {
			fixed = capacity{maxFixed, free.bytes / 3}.take(fixed)
		}
		fixed = free.take(fixed)
		failures, _ := failureLines(untold, free.minus(fixed...), "verify show", false)
		return slices.Concat(head, failures, fixed)
	})
}

// splitChanges returns the results with only their untold failures, and the lines for the fixes.
func splitChanges(changes []Change) (untold []checks.Result, fixed []string) {
	for _, c := range changes {
		r := c.Result
		if r.Failures = c.Untold; len(c.Untold) == 0 {
			r.Status = checks.Skip
		}
		untold = append(untold, r)
		note := " -- fixed"
		if r.Partial != nil {
			note += " (partial)"
		}
		for _, name := range c.Fixed {
			if len(c.Fixed) > maxFixed {
				fixed = append(fixed, tagOK+clipMiddle(label(name, len(c.Fixed)), fixedWidth)+note)
				break
			}
			fixed = append(fixed, tagOK+clipMiddle(label(name, 1), fixedWidth)+note)
		}
	}
	return untold, fixed
}
