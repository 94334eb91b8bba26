package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// failureLines lays out the failures of one kind. If some are left out, cut is set and the last line
// names the command that shows the rest. Without all, it gives only examples of failures that are alike.
func failureLines(results []checks.Result, free capacity, command string, all bool) (lines []string, cut bool) {
	entries, thinned := fold(entriesOf(results), free), 0
	if !all {
		entries, thinned = thin(entries, free)
	}
	entries = rank(entries)
	if lines, hidden := layOut(entries, free, all); hidden == (omitted{}) && thinned == 0 {
		return lines, false
	}
	widestFooter := omitted{failures: 1 << 40, lines: 1 << 40}.footer(command)
	lines, hidden := layOut(entries, free.minus(widestFooter), all)
	hidden.failures += thinned
	return append(lines, hidden.footer(command)), true
}

// omitted counts what did not fit.
type omitted struct {
	failures, lines int
}

func (o omitted) footer(command string) string {
	if o.failures > 0 {
		return fmt.Sprintf("%s%d more %s: %s", tagMore, o.failures, singular("failures", o.failures), command)
	}
	return fmt.Sprintf("%s%d more %s of detail: %s", tagMore, o.lines, singular("lines", o.lines), command)
}

// rank sorts entries by priority: errors before warnings, new before old, and rare causes before
// common ones. It interleaves the checks, so that one suite cannot hide another.
func rank(entries []entry) []entry {
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(
			trueFirst(notRunReason(a) != "", notRunReason(b) != ""),
			trueFirst(a.shape == linterShape, b.shape == linterShape),
			trueFirst(!a.Minor, !b.Minor),
			trueFirst(!a.Flaky, !b.Flaky),
			trueFirst(a.New, b.New),
			a.failureCount()-b.failureCount(),
		)
	})
	seen, turn := map[int]int{}, map[int]int{}
	for _, e := range entries {
		turn[e.index] = seen[e.resultIndex]
		seen[e.resultIndex]++
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(trueFirst(!a.Minor, !b.Minor), turn[a.index]-turn[b.index])
	})
	return entries
}

// layOut gives each entry a line, in ranked order, and then fills the spare lines with detail.
func layOut(ranked []entry, free capacity, all bool) (lines []string, hidden omitted) {
	entries := slices.Clone(ranked[:min(len(ranked), free.lines)])
	entries = entries[:len(free.take(headLines(entries, minWidth, false)))]
	for _, dropped := range ranked[len(entries):] {
		hidden.failures += max(dropped.failureCount(), 1)
	}
	slices.SortFunc(entries, readingOrder)
	if !all {
		entries = withoutRepeats(entries)
	}

	blocks, below := make([]block, len(entries)), []string(nil)
	for i, detail := range distinctDetails(entries) {
		e := entries[i]
		if !all && e.isNamedTest() {
			short := limitChanges(detail)
			detail, hidden.lines = short, hidden.lines+len(detail)-len(short)
		}
		variants, names := e.foldedLines(free, all)
		blocks[i] = block{isTest: e.shape == testShape, parts: [...]blockPart{{pending: detail}, {pending: variants}, {pending: names}}}
		if below = append(below, detail...); e.shape == testShape {
			below = slices.Concat(below, variants, names)
		}
	}
	split := free.fits(append(headLines(entries, maxWidth, true), below...)...)
	width := maxWidth
	for width > minWidth && !free.fits(headLines(entries, width, split)...) {
		width -= 20
	}
	for i, e := range entries {
		blocks[i].head = e.head(width, split)
		free = free.minus(blocks[i].head...)
	}
	// Priority: the first lines of detail, then a few of the folded failures, then the rest.
	for _, turn := range []struct{ part, rounds int }{{detailPart, 3}, {variantPart, 3}, {namePart, 1}, {detailPart, 3}, {variantPart, showLimit.lines}, {detailPart, showLimit.lines}, {namePart, showLimit.lines}} {
		free = distribute(blocks, turn.part, turn.rounds, free)
	}
	for _, b := range blocks {
		lines = slices.Concat(lines, b.head, b.parts[detailPart].shown, b.parts[variantPart].shown, b.parts[namePart].shown)
		if hidden.lines += len(b.parts[detailPart].pending); !b.isTest || all {
			hidden.lines += len(b.parts[variantPart].pending)
		}
	}
	return lines, hidden
}

// readingOrder puts FAIL lines before ERR lines, and keeps a linter's findings below it.
func readingOrder(a, b entry) int {
	section := 0
	if a.result.Kind == checks.Lint || a.result.Kind == checks.Tests {
		section = a.resultIndex - b.resultIndex
	}
	return cmp.Or(
		trueFirst(a.shape != errorShape, b.shape != errorShape),
		section,
		trueFirst(!a.Minor, !b.Minor),
		a.failureCount()-b.failureCount(),
		a.index-b.index,
	)
}

func headLines(entries []entry, width int, split bool) []string {
	var lines []string
	for _, e := range entries {
		lines = append(lines, e.head(width, split)...)
	}
	return lines
}

// distinctDetails returns each entry's detail, or nil where it repeats an earlier entry's.
func distinctDetails(entries []entry) [][]string {
	details := make([][]string, len(entries))
	seen := map[string]bool{}
	for i, e := range entries {
		// The frames and the output that several tests share are given once.
		e.Detail = slices.DeleteFunc(slices.Clone(e.Detail), func(line string) bool {
			isRepeat := seen[line]
			seen[line] = e.shape == testShape && (isCallers(line) || strings.HasPrefix(line, checks.RaisedIn) || strings.HasPrefix(line, checks.Printed))
			return isRepeat
		})
		detail := e.detail("")
		if text := causeKey(e) + e.Message + strings.Join(detail, "\n"); !seen[text] {
			seen[text], details[i] = true, detail
		}
	}
	return details
}

// trueFirst is a comparison function that sorts true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
