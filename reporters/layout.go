package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// failureLines spends the room on the failures among results of one kind. When
// something had to go, cut is set and the last line names the command that shows it.
func failureLines(results []checks.Result, free room, command string) (lines []string, cut bool) {
	entries := rank(fold(entriesOf(results), free))
	if lines, lost := layOut(entries, free); lost == (loss{}) {
		return lines, false
	}
	longest := loss{failures: 1 << 40, lines: 1 << 40}.footer(command)
	lines, lost := layOut(entries, free.after(longest))
	return append(lines, lost.footer(command)), true
}

// loss is what a layout had no room for.
type loss struct {
	failures, lines int
}

func (l loss) footer(command string) string {
	if l.failures > 0 {
		return fmt.Sprintf("%s%d more %s: %s", tagMore, l.failures, singular("failures", l.failures), command)
	}
	return fmt.Sprintf("%s%d more %s of detail: %s", tagMore, l.lines, singular("lines", l.lines), command)
}

// rank orders entries by their claim to a line. Checks take turns, so that no
// suite hides another; an error outranks a warning, and a rare cause a common one.
func rank(entries []entry) []entry {
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(
			firstIf(blocker(a) != "", blocker(b) != ""),
			firstIf(!a.Minor, !b.Minor),
			a.weight()-b.weight(),
			firstIf(a.New, b.New),
		)
	})
	turns, turn := map[int]int{}, map[int]int{}
	for _, e := range entries {
		turn[e.position] = turns[e.source]
		turns[e.source]++
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(firstIf(!a.Minor, !b.Minor), turn[a.position]-turn[b.position])
	})
	return entries
}

// layOut gives the ranked entries a line each, and spare lines to their detail.
func layOut(ranked []entry, free room) (lines []string, lost loss) {
	entries := slices.Clone(ranked[:min(len(ranked), free.lines)])
	entries = entries[:len(free.take(ownLines(entries, minWidth, false)))]
	for _, dropped := range ranked[len(entries):] {
		lost.failures += max(dropped.weight(), 1)
	}
	slices.SortFunc(entries, readingOrder)

	details := distinctDetails(entries)
	split := free.holds(slices.Concat(ownLines(entries, maxWidth, true), slices.Concat(details...))...)
	width := maxWidth
	for width > minWidth && !free.holds(ownLines(entries, width, split)...) {
		width -= 20
	}
	blocks := make([]block, len(entries))
	for i, e := range entries {
		blocks[i] = block{
			own:   e.lines(width, split),
			extra: [...]extra{{waiting: details[i]}, {waiting: e.repeats(free)}, {waiting: e.variants(free)}},
		}
		free = free.after(blocks[i].own...)
	}
	// Each failure's first details come before other failures of its kind, and those before the rest.
	for _, turn := range []struct{ part, rounds int }{{detailPart, 3}, {variantPart, 3}, {repeatPart, 1}, {detailPart, 3}, {variantPart, showRoom.lines}, {detailPart, showRoom.lines}, {repeatPart, showRoom.lines}} {
		free = share(blocks, turn.part, turn.rounds, free)
	}
	for _, b := range blocks {
		lines = slices.Concat(lines, b.own, b.extra[detailPart].shown, b.extra[repeatPart].shown, b.extra[variantPart].shown)
		lost.lines += len(b.extra[detailPart].waiting) + len(b.extra[variantPart].waiting)
	}
	return lines, lost
}

// readingOrder puts failures before errors and keeps a linter's findings under it.
func readingOrder(a, b entry) int {
	section := 0
	if a.result.Kind == checks.Lint || a.result.Kind == checks.Tests {
		section = a.source - b.source
	}
	return cmp.Or(
		firstIf(a.shape != errorShape, b.shape != errorShape),
		section,
		firstIf(!a.Minor, !b.Minor),
		a.weight()-b.weight(),
		a.position-b.position,
	)
}

func ownLines(entries []entry, width int, split bool) []string {
	var lines []string
	for _, e := range entries {
		lines = append(lines, e.lines(width, split)...)
	}
	return lines
}

// distinctDetails gives each entry's detail, unless an earlier one said the very same.
func distinctDetails(entries []entry) [][]string {
	details := make([][]string, len(entries))
	seen := map[string]bool{}
	for i, e := range entries {
		detail := e.detail()
		if text := cause(e) + e.Message + strings.Join(detail, "\n"); !seen[text] {
			seen[text], details[i] = true, detail
		}
	}
	return details
}
