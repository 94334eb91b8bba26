package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// failureLines lays out the failures of one kind. If they do not all fit, cut is
// set and the last line names the command that shows the rest.
func failureLines(results []checks.Result, free capacity, command string) (lines []string, cut bool) {
	entries := rank(fold(entriesOf(results), free))
	if lines, hidden := layOut(entries, free); hidden == (omitted{}) {
		return lines, false
	}
	widestFooter := omitted{failures: 1 << 40, lines: 1 << 40}.footer(command)
	lines, hidden := layOut(entries, free.minus(widestFooter))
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

// rank sorts entries by priority: errors before warnings, and rare causes before
// common ones. It interleaves the checks, so that one suite cannot hide another.
func rank(entries []entry) []entry {
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(
			trueFirst(notRunReason(a) != "", notRunReason(b) != ""),
			trueFirst(!a.Minor, !b.Minor),
			a.failureCount()-b.failureCount(),
			trueFirst(a.New, b.New),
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
func layOut(ranked []entry, free capacity) (lines []string, hidden omitted) {
	entries := slices.Clone(ranked[:min(len(ranked), free.lines)])
	entries = entries[:len(free.take(headLines(entries, minWidth, false)))]
	for _, dropped := range ranked[len(entries):] {
		hidden.failures += max(dropped.failureCount(), 1)
	}
	slices.SortFunc(entries, readingOrder)

	details := distinctDetails(entries)
	split := free.fits(slices.Concat(headLines(entries, maxWidth, true), slices.Concat(details...))...)
	width := maxWidth
	for width > minWidth && !free.fits(headLines(entries, width, split)...) {
		width -= 20
	}
	blocks := make([]block, len(entries))
	for i, e := range entries {
		blocks[i] = block{
			head:  e.head(width, split),
			parts: [...]blockPart{{pending: details[i]}, {pending: e.repeatLines(free)}, {pending: e.variantLines(free)}},
		}
		free = free.minus(blocks[i].head...)
	}
	// Priority: the first lines of detail, then a few of the folded failures, then the rest.
	for _, turn := range []struct{ part, rounds int }{{detailPart, 3}, {variantPart, 3}, {repeatPart, 1}, {detailPart, 3}, {variantPart, showLimit.lines}, {detailPart, showLimit.lines}, {repeatPart, showLimit.lines}} {
		free = distribute(blocks, turn.part, turn.rounds, free)
	}
	for _, b := range blocks {
		lines = slices.Concat(lines, b.head, b.parts[detailPart].shown, b.parts[repeatPart].shown, b.parts[variantPart].shown)
		hidden.lines += len(b.parts[detailPart].pending) + len(b.parts[variantPart].pending)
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
		detail := e.detail()
		if text := causeKey(e) + e.Message + strings.Join(detail, "\n"); !seen[text] {
			seen[text], details[i] = true, detail
		}
	}
	return details
}
