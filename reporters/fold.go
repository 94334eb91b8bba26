package reporters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/similar"
)

const (
	// Routes, pages and findings with the same cause are folded unless each has room for minDetailLines of detail.
	minDetailLines = 5
	// More than maxRepeats failures that say the same are folded even if there is room.
	maxRepeats = 4
)

// fold merges the tests of one cause, and repeats. It then merges similar entries until they fit, trying the strictest key first.
func fold(entries []entry, free capacity) []entry {
	never := func([]entry) bool { return false }
	entries = foldGroups(entries, groupsBy(entries, notRunReason, 2), never)
	entries = foldGroups(entries, testsByCause(entries), never)
	entries = foldGroups(entries, groupsBy(entries, visualKey, 2), never)
	entries = foldGroups(entries, groupsBy(entries, repeatKey, maxRepeats+1), never)
	entries = foldGroups(entries, groupsBy(entries, causeKey, 2), func(entries []entry) bool { return allFitWithDetail(entries, free) })
	for _, key := range []func(entry) string{placeKey, wordingKey} {
		entries = foldGroups(entries, groupsBy(entries, key, 2), func(entries []entry) bool { return allFit(entries, free) })
	}
	return entries
}

// foldGroups merges the entries of each group, in order, until enough returns true. A new failure leads its fold.
func foldGroups(entries []entry, groups [][]int, enough func([]entry) bool) []entry {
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
	for _, group := range groups {
		if count <= showLimit.lines && enough(remaining()) {
			break
		}
		slices.SortStableFunc(group, func(a, b int) int {
			return cmp.Or(trueFirst(!entries[a].Flaky, !entries[b].Flaky), trueFirst(entries[a].New, entries[b].New))
		})
		leader := &entries[group[0]]
		leader.folded = slices.Grow(leader.folded, len(group))
		for _, i := range group[1:] {
			leader.folded = append(append(leader.folded, entries[i]), entries[i].folded...)
			merged[i] = true
			count--
		}
	}
	return remaining()
}

// groupsBy returns the indexes of at least minSize entries that share a key, with warnings and large groups
// first. Entries with an empty key are in no group.
func groupsBy(entries []entry, key func(entry) string, minSize int) [][]int {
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
	groups = slices.DeleteFunc(groups, func(group []int) bool { return len(group) < minSize })
	slices.SortStableFunc(groups, func(a, b []int) int {
		return cmp.Or(trueFirst(entries[a[0]].Minor, entries[b[0]].Minor), len(b)-len(a))
	})
	return groups
}

// testsByCause groups the tests that failed at one line with the same exceptions, whatever their values. A
// line that passes on others' errors can have several causes, whose messages have no words in common.
func testsByCause(entries []entry) (causes [][]int) {
	for _, group := range groupsBy(entries, func(e entry) string {
		if e.shape != testShape || e.Line == 0 {
			return ""
		}
		return e.Place() + " " + e.exceptions()
	}, 2) {
		messages := make([]string, len(group))
		for i, member := range group {
			messages[i] = entries[member].Message
		}
		first := len(causes)
		for i, topic := range similar.Topics(messages) {
			if first+topic == len(causes) {
				causes = append(causes, nil)
			}
			causes[first+topic] = append(causes[first+topic], group[i])
		}
	}
	return causes
}

// exceptions names the class of a failure's exception, the class of its root cause, and the helper that raised it.
func (e entry) exceptions() string {
	names := []string{similar.Class(e.Message)}
	for _, line := range e.Detail {
		if root, ok := strings.CutPrefix(line, checks.CausedBy); ok {
			names = append(names, similar.Class(root))
		} else if strings.HasPrefix(line, checks.RaisedIn) {
			names = append(names, line)
		}
	}
	return strings.Join(names, " ")
}

// caller returns the nearest caller in a failure's detail, or "".
func (e entry) caller() string {
	i := slices.IndexFunc(e.Detail, isCallers)
	if i < 0 {
		return ""
	}
	nearest, _, isInner := strings.Cut(e.Detail[i], ", ")
	if !isInner {
		return "" // it is the test
	}
	return nearest
}

// repeatKey is equal for tests that say the same at any place, for exceptions of one wording below one
// caller, and for routes or pages with one cause.
func repeatKey(e entry) string {
	switch {
	case e.shape == testShape && e.Line == 0:
		return e.Path + " " + similar.Wording(e.content())
	case e.shape == testShape && similar.Class(e.Message) != "" && e.caller() != "":
		return e.exceptions() + similar.Wording(e.Message) + e.caller()
	case e.shape == testShape:
		return e.content()
	case e.shape == responseShape:
		return causeKey(e)
	default:
		return ""
	}
}

// visualKey is equal for pages that fail by the same visual faults alone.
func visualKey(e entry) string {
	var causes []string
	for _, f := range e.result.Failures {
		cause := checks.VisualCause(f.Message)
		if cause == "" || e.shape != responseShape {
			return ""
		}
		causes = append(causes, cause)
	}
	return strings.Join(causes, "\n")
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
	if e.shape == testShape {
		return cmp.Or(e.Cause, e.Place()+" "+e.content())
	}
	return cmp.Or(e.Cause, statusCode(e)+joinNonEmpty(": ", e.Place(), cmp.Or(e.Message, e.result.Note)))
}

// placeKey groups the routes or pages that fail on one line with different values.
func placeKey(e entry) string {
	switch {
	case e.shape == findingShape:
		return e.Rule
	case e.shape == testShape || e.Line == 0:
		return ""
	default:
		return statusCode(e) + e.Place()
	}
}

// wordingKey is the message without its values. Assertions at different places never fold by it, because
// they all have the same few wordings.
func wordingKey(e entry) string {
	if e.shape == errorShape || e.Rule != "" || e.isNamedTest() && similar.Class(e.Message) == "" {
		return ""
	}
	return statusCode(e) + similar.Wording(e.Message)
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
