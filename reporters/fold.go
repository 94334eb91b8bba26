package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// keptDetail is how many lines of detail a failure should keep before others
// of one cause get a line each.
const keptDetail = 5

// fold merges entries until they fit, from the surest likeness to the loosest.
func fold(entries []entry, free room) []entry {
	entries = foldBy(entries, blocker, func([]entry) bool { return false })
	entries = foldBy(entries, cause, func(entries []entry) bool { return fitWithDetail(entries, free) })
	for _, likeness := range []func(entry) string{place, pattern} {
		entries = foldBy(entries, likeness, func(entries []entry) bool { return fit(entries, free) })
	}
	return entries
}

// foldBy merges the entries that share a key, the largest group first, until
// they are few enough. An empty key never merges.
func foldBy(entries []entry, key func(entry) string, enough func([]entry) bool) []entry {
	absorbed := make([]bool, len(entries))
	count := len(entries)
	remaining := func() []entry {
		left := make([]entry, 0, count)
		for i, e := range entries {
			if !absorbed[i] {
				left = append(left, e)
			}
		}
		return left
	}
	for _, group := range groupsBy(entries, key) {
		if count <= showRoom.lines && enough(remaining()) {
			break
		}
		lead := &entries[group[0]]
		for _, i := range group[1:] {
			lead.folded = append(append(lead.folded, entries[i]), entries[i].folded...)
			lead.New = lead.New || entries[i].New
			absorbed[i] = true
			count--
		}
	}
	return remaining()
}

// groupsBy returns the positions of the entries that share a key, warnings and
// large groups first.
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
			k = fmt.Sprint(e.source, " ", k)
		}
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], i)
	}
	groups = slices.DeleteFunc(groups, func(group []int) bool { return len(group) < 2 })
	slices.SortStableFunc(groups, func(a, b []int) int {
		return cmp.Or(firstIf(entries[a[0]].Minor, entries[b[0]].Minor), len(b)-len(a))
	})
	return groups
}

// firstIf orders true before false.
func firstIf(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// blocker is what kept a check from running.
func blocker(e entry) string {
	if e.shape == errorShape || e.result.NotRun {
		return e.what()
	}
	return ""
}

func cause(e entry) string {
	if e.shape == findingShape {
		return cmp.Or(e.Cause, e.Rule, e.Message, "no message")
	}
	return cmp.Or(e.Cause, status(e)+joined(": ", e.Place(), cmp.Or(e.Message, e.result.Note)))
}

// place is shared by the cases of one table of tests, whose values differ.
func place(e entry) string {
	if e.shape == findingShape {
		return e.Rule
	}
	if e.Line == 0 {
		return ""
	}
	return status(e) + e.Place()
}

// pattern is the message without its numbers and quoted names.
func pattern(e entry) string {
	if e.shape == errorShape || e.Rule != "" {
		return ""
	}
	words := slices.DeleteFunc(strings.Fields(e.Message), func(word string) bool {
		return strings.ContainsFunc(word, unicode.IsDigit) || strings.ContainsAny(word, "'\"`‘")
	})
	return status(e) + strings.Join(words, " ")
}

// status keeps a 404 from folding with a 500.
func status(e entry) string {
	if e.shape != responseShape {
		return ""
	}
	code, _, _ := strings.Cut(e.result.Note, " ")
	return code + " "
}

// fit reports whether every entry can have a line.
func fit(entries []entry, free room) bool {
	return len(entries) <= free.lines && free.holds(ownLines(entries, detailWidth, false)...)
}

// fitWithDetail reports whether every failure can also have its first details.
// Findings need none: their place and rule are what fixes them.
func fitWithDetail(entries []entry, free room) bool {
	if len(entries) > free.lines {
		return false
	}
	lines := ownLines(entries, maxWidth, true)
	for i, detail := range distinctDetails(entries) {
		if entries[i].shape != findingShape {
			lines = append(lines, detail[:min(len(detail), keptDetail)]...)
		}
	}
	return free.holds(lines...)
}

// fewFolded is the size up to which a fold tells of each of its failures.
const fewFolded = 24

// differs reports whether a folded failure says something else than e. Among
// many findings of one rule, another number is no news.
func (e entry) differs(other entry) bool {
	if e.shape == findingShape && len(e.folded) > fewFolded {
		return withoutDigits(other.Message) != withoutDigits(e.Message)
	}
	return other.Message != e.Message
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

// variants gives a line to each folded failure that says something else than
// the entry's own line does, the rarest message first. Of many that differ only
// in their numbers, a few are enough.
func (e entry) variants(free room) []string {
	times := map[string]int{}
	var others []entry
	for _, other := range e.folded {
		if !e.differs(other) {
			continue
		}
		words := withoutDigits(other.Message)
		if times[words]++; len(e.folded) <= fewFolded || times[words] <= free.lines/4 {
			others = append(others, other)
		}
	}
	slices.SortStableFunc(others, func(a, b entry) int { return times[withoutDigits(a.Message)] - times[withoutDigits(b.Message)] })
	others = others[:min(len(others), showRoom.lines)]
	lines := make([]string, len(others))
	for i, other := range others {
		text := joined(" ", other.Place(), other.Message)
		if e.shape != findingShape {
			text = label(other.Name, 1) + " -- " + other.what()
		}
		lines[i] = clipValue(tagQuote+"  also "+plain(text), detailWidth)
	}
	return lines
}

// repeats names the folded failures with the entry's own message: all of a few,
// and of many those that fit in a line or, with much room, in several.
func (e entry) repeats(free room) []string {
	if blocker(e) != "" {
		return nil
	}
	const start, rest = tagQuote + "  also ", ", " + ellipsis
	limit, many := 3+free.lines/20, len(e.folded) > fewFolded
	if many {
		limit -= 2
	}
	var lines []string
	files := map[string]bool{e.Path: true}
	for _, other := range e.folded {
		name, last := other.mention(e), len(lines)-1
		switch {
		case e.differs(other) || name == "":
		case many && e.shape == findingShape && files[other.Path] && free.lines < summaryRoom.lines:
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

// mention tells a folded failure from the one that it repeats.
func (e entry) mention(lead entry) string {
	name := e.Name
	if e.Place() != lead.Place() {
		name = joined(" ", name, e.Place())
	}
	return label(name, 1)
}
