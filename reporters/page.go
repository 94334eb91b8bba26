package reporters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// Page formats a page's result and outline, within a summary's limits.
func Page(result checks.Result, outline []string) string {
	results := []checks.Result{result}
	head := []string{fmt.Sprintf("## Page Outline (%s)", timeAndFreshness(results))}
	warnings := warningLines(results)
	free := summaryLimit.minus(head...).minus(warnings...)

	verdict := []string{passLine(tagOK, result)}
	if !checks.Passed(results) {
		verdict, _ = failureLines(results, capacity{lines: free.lines / 2, bytes: free.bytes / 2}, "verify dom --format json URL", false)
	}
	free = free.minus(verdict...)

	lines := sanitizeLines(outline...)
	for i, line := range lines {
		lines[i] = clip(tagQuote+line, detailWidth)
	}
	if !free.fits(lines...) {
		footer := func(n int) string { return fmt.Sprintf("%s%d more lines: add --format json", tagMore, n) }
		shown := free.minus(footer(len(lines))).take(lines)
		lines = slices.Concat(shown, []string{footer(len(lines) - len(shown))})
	}
	return strings.Join(slices.Concat(head, verdict, warnings, lines), "\n") + "\n"
}
