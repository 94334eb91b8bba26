package reporters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// Page gives a page's verdict and its outline, within a summary's limits.
func Page(result checks.Result, outline []string) string {
	results := []checks.Result{result}
	head := []string{fmt.Sprintf("## Page Outline (%s)", age(results))}
	warnings := warningLines(results)
	free := summaryRoom.after(head...).after(warnings...)

	verdict := []string{passLine(tagOK, result)}
	if !checks.Passed(results) {
		verdict, _ = failureLines(results, room{lines: free.lines / 2, bytes: free.bytes / 2}, "verify dom --format json URL")
	}
	free = free.after(verdict...)

	lines := plainLines(outline...)
	for i, line := range lines {
		lines[i] = clip(tagQuote+line, detailWidth)
	}
	if !free.holds(lines...) {
		footer := func(n int) string { return fmt.Sprintf("%s%d more lines: add --format json", tagMore, n) }
		shown := free.after(footer(len(lines))).take(lines)
		lines = slices.Concat(shown, []string{footer(len(lines) - len(shown))})
	}
	return strings.Join(slices.Concat(head, verdict, warnings, lines), "\n") + "\n"
}
