package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/internal/similar"
)

// maxAlike is how many tests may fail with one wording at different places, and still all be shown when lines are short.
const maxAlike = 6

// thin drops failed tests if there is no room for the values of all, because a few with their values are of
// more use than many without. It returns how many failures it dropped.
func thin(entries []entry, free capacity) (kept []entry, dropped int) {
	if allFitWithValues(entries, free) {
		return entries, 0
	}
	kept = withoutAlike(entries)
	if !allFitWithValues(kept, free) {
		kept = rarestAndCommonest(kept, free.lines/2)
	}
	return kept, countFailures(entries) - countFailures(kept)
}

// withoutAlike keeps only examples of the tests that fail with one wording. New and old ones are kept apart.
func withoutAlike(entries []entry) []entry {
	drop := map[int]bool{}
	for _, group := range groupsBy(entries, func(e entry) string {
		if !e.isNamedTest() {
			return ""
		}
		return fmt.Sprint(e.New, " ", similar.Wording(e.Message))
	}, maxAlike+1) {
		texts := make([]string, len(group))
		for i, member := range group {
			texts[i], drop[entries[member].index] = entries[member].Path+" "+entries[member].content(), true
		}
		for _, i := range similar.Examples(texts, nil) {
			drop[entries[group[i]].index] = false
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return drop[e.index] })
}

// allFitWithValues reports whether every entry can have a line, and one more for its diff.
func allFitWithValues(entries []entry, free capacity) bool {
	if len(entries) > free.lines {
		return false
	}
	lines := headLines(entries, minWidth, false)
	for _, e := range entries {
		changes := slices.DeleteFunc(slices.Clone(e.Detail), func(line string) bool { return !isChange(line) })
		if len(changes) > 0 && e.isNamedTest() {
			lines = append(lines, clip(tagQuote+sanitize(strings.Join(changes[:min(len(changes), 2)], lineBreak)), detailWidth))
		}
	}
	return free.fits(lines...)
}

// rarestAndCommonest keeps up to limit tests: the largest folds, and the rest by rank. Other entries all stay.
func rarestAndCommonest(entries []entry, limit int) []entry {
	tests := rank(slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !e.isNamedTest() }))
	if len(tests) <= limit {
		return entries
	}
	rest := tests[limit-limit/4:]
	slices.SortStableFunc(rest, func(a, b entry) int { return cmp.Or(trueFirst(a.New, b.New), b.failureCount()-a.failureCount()) })
	drop := map[int]bool{}
	for _, e := range tests[limit:] {
		drop[e.index] = true
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return drop[e.index] })
}

func countFailures(entries []entry) (n int) {
	for _, e := range entries {
		n += e.failureCount()
	}
	return n
}

// maxChanges limits the changed lines of one test in a summary. Later ones are nearly always more of the same.
const maxChanges = 10

// limitChanges drops the later lines of a long diff from a test's quoted detail.
func limitChanges(detail []string) []string {
	changes := 0
	return slices.DeleteFunc(slices.Clone(detail), func(line string) bool {
		if isChange(strings.TrimPrefix(line, tagQuote)) {
			changes++
			return changes > maxChanges
		}
		return false
	})
}

func isChange(line string) bool {
	return strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "+ ")
}

// A message of at least minRepeat bytes is given once. It then reads asAbove, or sameMessage above other detail.
const minRepeat, asAbove, sameMessage = 48, "as above", "same message"

func (e entry) refersToEarlier() bool {
	return e.Message == asAbove || e.Message == sameMessage
}

// withoutRepeats moves each test that says what an earlier one says below that one, and refers to it. The
// test keeps its detail if only the message is the same.
func withoutRepeats(entries []entry) []entry {
	var original, shown []entry
	for _, e := range entries {
		at, short := len(original), e
		canRefer := func(other entry) bool {
			return other.resultIndex == e.resultIndex && other.Message == e.Message && e.isNamedTest() && len(e.folded) == 0
		}
		if i := slices.IndexFunc(original, func(other entry) bool { return canRefer(other) && other.content() == e.content() }); i >= 0 && len(e.content()) >= minRepeat {
			at, short.Message, short.Detail = i+1, asAbove, slices.DeleteFunc(slices.Clone(e.Detail), func(line string) bool { return !isCallers(line) })
		} else if i := slices.IndexFunc(original, canRefer); i >= 0 && len(e.Message) >= minRepeat && len(e.Detail) > 0 {
			at, short.Message = i+1, sameMessage
		}
		// It goes below those that already refer to the same entry.
		for at < len(original) && shown[at].refersToEarlier() && (short.Message == sameMessage || original[at].content() == e.content()) {
			at++
		}
		original, shown = slices.Insert(original, at, e), slices.Insert(shown, at, short)
	}
	return shown
}
