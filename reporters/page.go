package reporters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// moreOutline shows what was cut. Nothing is stored, so the command has to run again.
const moreOutline = "add --format json"

// Page formats a page's result and outline, within a summary's limits.
func Page(result checks.Result, outline []string) string {
	results := []checks.Result{result}
	head := []string{fmt.Sprintf("## Page Outline (%s)", timeAndFreshness(results))}
	warnings := plainWarningLines(results)
	free := summaryLimit.minus(head...).minus(warnings...)

	// The failures get up to half of the room, and the visual faults up to half of what they leave.
	verdict := []string{passLine(tagOK, result)}
	if !checks.Passed(results) {
		verdict, _ = failureLines(results, capacity{free.lines / 2, free.bytes / 2}, moreOutline, false)
	}
	free = free.minus(verdict...)
	visual := visualLines(results, capacity{min(free.lines/2, visualLimit.lines), free.bytes / 2}, moreOutline)
	return strings.Join(slices.Concat(head, verdict, warnings, visual, outlineLines(outline, free.minus(visual...))), "\n") + "\n"
}

// Response is the summary of one route, with the outline of its body in the spare lines.
func Response(result checks.Result, outline []string) string {
	lines := summary([]checks.Result{result})
	return strings.Join(append(lines, outlineLines(outline, summaryLimit.minus(lines...))...), "\n") + "\n"
}

// outlineLines quotes as many lines as fit, and counts the rest.
func outlineLines(outline []string, free capacity) []string {
	lines := sanitizeLines(outline...)
	for i, line := range lines {
		lines[i] = clip(tagQuote+line, detailWidth)
	}
	if free.fits(lines...) {
		return lines
	}
	footer := func(n int) string { return fmt.Sprintf("%s%d more lines: %s", tagMore, n, moreOutline) }
	shown := free.minus(footer(len(lines))).take(lines)
	return free.take(append(shown, footer(len(lines)-len(shown))))
}
