package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Failures with the same cause are folded unless each has room for minDetailLines of detail.
const minDetailLines = 5

// fold merges similar entries until they fit, trying the strictest key first.
func fold(entries []entry, free capacity) []entry {
	entries = foldBy(entries, notRunReason, func([]entry) bool { return false })
	entries = foldBy(entries, causeKey, func(entries []entry) bool { return allFitWithDetail(entries, free) })
	for _, key := range []func(entry) string{placeKey, patternKey} {
		entries = foldBy(entries, key, func(entries []entry) bool { return allFit(entries, free) })
	}
	return entries
}

// foldBy merges entries that share a key, largest group first, until enough
// returns true. Entries with an empty key are never merged.
func foldBy(entries []entry, key func(entry) string, enough func([]entry) bool) []entry {
	merged := make([]bool, len(entries))
	count := len(entries)
	remaining := func() []entry {
		left := make([]entry, 0, count)
		for i, e := range entries {
			if !merged[i] {
				left = append(left, e)
			}
		}
		return left
	}
	for _, group := range groupsBy(entries, key) {
		if count <= showLimit.lines && enough(remaining()) {
			break
		}
		leader := &entries[group[0]]
		for _, i := range group[1:] {
			leader.folded = append(append(leader.folded, entries[i]), entries[i].folded...)
			leader.New = leader.New || entries[i].New
			merged[i] = true
			count--
		}
	}
	return remaining()
}

// groupsBy returns the indexes of entries that share a key, with warnings and large groups first.
func groupsBy(entries []entry, key func(entry) string) [][]int {
	var groups [][]int
	index := map[string]int{}
	for i, e := range entries {
		k := key(e)
		if k == "" || e.shape == linterShape {
			continue
		}
		k = fmt.Sprint(e.shape, e.Minor, k)
		if e.shape == findingShape || e.shape == testShape {
			k = fmt.Sprint(e.resultIndex, " ", k)
		}
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], i)
	}
	groups = slices.DeleteFunc(groups, func(group []int) bool { return len(group) < 2 })
	slices.SortStableFunc(groups, func(a, b []int) int {
		return cmp.Or(trueFirst(entries[a[0]].Minor, entries[b[0]].Minor), len(b)-len(a))
	})
	return groups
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

// notRunReason is empty for a check that ran.
func notRunReason(e entry) string {
	if e.shape == errorShape || e.result.NotRun {
		return e.description()
	}
	return ""
}

func causeKey(e entry) string {
	if e.shape == findingShape {
		return cmp.Or(e.Cause, e.Rule, e.Message, "no message")
	}
	return cmp.Or(e.Cause, statusCode(e)+joinNonEmpty(": ", e.Place(), cmp.Or(e.Message, e.result.Note)))
}

// placeKey groups the cases of a table test, which fail on one line with different values.
func placeKey(e entry) string {
	if e.shape == findingShape {
		return e.Rule
	}
	if e.Line == 0 {
		return ""
	}
	return statusCode(e) + e.Place()
}

// patternKey is the message without its numbers and quoted names.
func patternKey(e entry) string {
	if e.shape == errorShape || e.Rule != "" {
		return ""
	}
	words := slices.DeleteFunc(strings.Fields(e.Message), func(word string) bool {
		return strings.ContainsFunc(word, unicode.IsDigit) || strings.ContainsAny(word, "'\"`‘")
	})
	return statusCode(e) + strings.Join(words, " ")
}

// statusCode is part of the keys, so that a 404 is not folded with a 500.
func statusCode(e entry) string {
	if e.shape != responseShape {
		return ""
	}
	code, _, _ := strings.Cut(e.result.Note, " ")
	return code + " "
}

// allFit reports whether every entry can have a line.
func allFit(entries []entry, free capacity) bool {
	return len(entries) <= free.lines && free.fits(headLines(entries, detailWidth, false)...)
}

// allFitWithDetail reports whether every failure also fits with minDetailLines.
// Lint findings need no detail, because their place and rule are enough.
func allFitWithDetail(entries []entry, free capacity) bool {
	if len(entries) > free.lines {
		return false
	}
	lines := headLines(entries, maxWidth, true)
	for i, detail := range distinctDetails(entries) {
		if entries[i].shape != findingShape {
			lines = append(lines, detail[:min(len(detail), minDetailLines)]...)
		}
	}
	return free.fits(lines...)
}

// maxSmallFold is the largest fold that still lists each of its failures.
const maxSmallFold = 24

// differs reports whether a folded failure has another message than e.
// In a large fold of lint findings, it ignores digits.
func (e entry) differs(other entry) bool {
	if e.shape == findingShape && len(e.folded) > maxSmallFold {
		return withoutDigits(other.Message) != withoutDigits(e.Message)
	}
	return other.Message != e.Message
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// variantLines returns a line for each folded failure with another message, rarest
// first. A large fold shows only a few of those that differ only in their digits.
func (e entry) variantLines(free capacity) []string {
	counts := map[string]int{}
	var others []entry
	for _, other := range e.folded {
		if !e.differs(other) {
			continue
		}
		words := withoutDigits(other.Message)
		if counts[words]++; len(e.folded) <= maxSmallFold || counts[words] <= free.lines/4 {
			others = append(others, other)
		}
	}
	slices.SortStableFunc(others, func(a, b entry) int { return counts[withoutDigits(a.Message)] - counts[withoutDigits(b.Message)] })
	others = others[:min(len(others), showLimit.lines)]
	lines := make([]string, len(others))
	for i, other := range others {
		text := joinNonEmpty(" ", other.Place(), other.Message)
		if e.shape != findingShape {
			text = label(other.Name, 1) + " -- " + other.description()
		}
		lines[i] = clipMessage(tagQuote+"  also "+sanitize(text), detailWidth)
	}
	return lines
}

// repeatLines lists the names of the folded failures that have the same message.
// A large fold gets fewer lines for this than a small one.
func (e entry) repeatLines(free capacity) []string {
	if notRunReason(e) != "" {
		return nil
	}
	const start, rest = tagQuote + "  also ", ", " + ellipsis
	limit, isLarge := 3+free.lines/20, len(e.folded) > maxSmallFold
	if isLarge {
		limit -= 2
	}
	var lines []string
	files := map[string]bool{e.Path: true}
	for _, other := range e.folded {
		name, last := other.foldedLabel(e), len(lines)-1
		switch {
		case e.differs(other) || name == "":
		case isLarge && e.shape == findingShape && files[other.Path] && free.lines < summaryLimit.lines:
		case last >= 0 && len(lines[last])+len(", ")+len(name)+len(rest) <= detailWidth:
			lines[last] += ", " + name
		case len(lines) < limit:
			lines = append(lines, start+name)
		default:
			lines[last] += rest
			return lines
		}
		files[other.Path] = true
	}
	return lines
}

// foldedLabel is a folded failure's name, with its place if that differs from the leader's.
func (e entry) foldedLabel(leader entry) string {
	name := e.Name
	if e.Place() != leader.Place() {
		name = joinNonEmpty(" ", name, e.Place())
	}
	return label(name, 1)
}
