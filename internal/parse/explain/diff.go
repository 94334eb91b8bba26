package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// keptRun is how many lines are shown of those added or removed in one place.
const maxChangedLines = 5

// diff is a comparison cut to its changed lines.
type diff struct {
	// legend says which side is which, since runners disagree on it.
	legend  string
	changes []string
	// before and after are the unchanged lines nearest to the first change, and unchanged counts all.
	before, after string
	unchanged     int
}

// longDiff is the number of unchanged lines from which a change needs its neighbours to be found.
const longDiff = 6

func (d *diff) addUnchanged(s string) {
	d.unchanged++
	switch {
	case !hasContent.Matches(s):
	case len(d.changes) == 0:
		d.before = s
	case d.after == "":
		d.after = s
	}
}

func (d *diff) context() []string {
	if len(d.changes) == 0 || d.unchanged < longDiff || d.before+d.after == "" {
		return nil
	}
	return []string{"near " + text.Join(" "+text.Ellipsis+" ", text.Shorten(d.before, 2*valueContext), text.Shorten(d.after, 2*valueContext))}
}

var (
	legendLine = pattern.New(`^(?:(-|\+)(?:--|\+\+)? ?((?i:expected|received|actual|snapshot|original|new|want|got)\b(?: [-+] (?:expected|actual))?)(?: +[-+] \d+| \.\.\. Lines skipped)?)$`)
	diffStart  = pattern.New(`^@@ .*@@|^(?:--- |\+\+\+ )\S|^\\ No newline|^(?:Full diff|Diff):$`)
	legendNote = pattern.New(`\([-+] ?\w+,? [-+] ?\w+\)`)
	// unequal stands above unittest's diffs, which have no legend.
	unittestInequality = pattern.New(`^AssertionError: .* != `)
	// pytest explains its values in lines that also start with a plus.
	whereLine = pattern.New(`^\+ +(?:where|and) `)
	// wordy leaves out the lines that only open or close a value.
	hasContent = pattern.New(`[\pL\pN].*[^{\[(]$`)
	hintLine   = pattern.New(`^\? [-+^ \t]*$`)
)

func IsDiffLine(s string) bool {
	return s != "" && (s[0] == '+' || s[0] == '-') && !text.HasAnyPrefix(s, "----", "->", "-->") && !whereLine.Matches(s)
}

// cutDiff separates prose from a diff's changed lines, and drops the unchanged ones.
func cutDiff(lines []text.Line) (prose []string, d diff) {
	column, isDiff := signColumn(lines)
	inside := false
	var run []text.Line
	for _, l := range lines {
		legend := legendLine.Find(l.Text)
		if isDiff && legend == nil && IsDiffLine(l.Text) && l.Indent <= column && !diffStart.Matches(l.Text) {
			run, inside = append(run, l), true
			continue
		}
		if hintLine.Matches(l.Text) {
			continue
		}
		d.changes, run = append(d.changes, formatChanges(run)...), nil
		switch {
		case l.Text == "+ expected - actual" && len(d.changes) > 0:
			return prose, d // Mocha repeats the diff in Node's message, with the signs turned round
		case legend != nil:
			d.addLegend(legend[1] + " " + legend[2])
			column, inside = l.Indent, true
		case diffStart.Matches(l.Text) && (isDiff || strings.HasSuffix(l.Text, ":")):
			inside = isDiff
		case isDiff && len(prose) > 0 && l.Indent >= column+len("+ ") && !labelledValue.Matches(l.Text):
			inside = true // also in a diff that nothing announced
			d.addUnchanged(l.Text)
		case !inside || l.Indent <= column:
			prose, inside = append(prose, l.Text), isDiff && legendNote.Matches(l.Text)
		default:
			d.addUnchanged(l.Text)
		}
	}
	d.changes = append(d.changes, formatChanges(run)...)
	return prose, d
}

// addLegend takes the first name of each side. A later one belongs to another diff.
func (d *diff) addLegend(side string) {
	if !strings.Contains(d.legend, side[:len("+ ")]) {
		d.legend = text.Join(" ", d.legend, side)
	} else if !strings.Contains(d.legend, side) {
		d.changes = append(d.changes, side)
	}
}

// signColumn tells whether the lines hold a diff rather than a list, and where its signs stand.
func signColumn(lines []text.Line) (column int, isDiff bool) {
	column = math.MaxInt
	var plus, minus, hasHeader bool
	for _, l := range lines {
		hasHeader = hasHeader || legendLine.Matches(l.Text) || diffStart.Matches(l.Text) || legendNote.Matches(l.Text) || unittestInequality.Matches(l.Text)
		if IsDiffLine(l.Text) {
			column, plus, minus = min(column, l.Indent), plus || l.Text[0] == '+', minus || l.Text[0] == '-'
		}
	}
	return column, plus && minus || hasHeader && (plus || minus)
}

// showRun gives neighbouring changes without their common indent, and not too many of a side.
func formatChanges(run []text.Line) []string {
	indent := math.MaxInt
	for _, l := range run {
		if body := l.Text[1:]; body != "" {
			indent = min(indent, len(body)-len(strings.TrimLeftFunc(body, unicode.IsSpace)))
		}
	}
	var shown []string
	sides := map[byte]int{}
	for _, l := range run {
		if sides[l.Text[0]]++; sides[l.Text[0]] <= maxChangedLines {
			body := l.Raw[l.Indent+1:]
			shown = append(shown, l.Text[:1]+" "+strings.ToValidUTF8(body[min(indent, len(body)):], ""))
		}
	}
	if len(shown) == 2 && shown[0] != shown[1] && strings.TrimSpace(shown[0][1:]) == strings.TrimSpace(shown[1][1:]) {
		return []string{shown[0][:2] + strconv.Quote(shown[0][2:]), shown[1][:2] + strconv.Quote(shown[1][2:])}
	}
	if hidden := len(run) - len(shown); hidden > 0 {
		shown = append(shown, fmt.Sprintf("(%d more changed)", hidden))
	}
	return contrastValues(shown)
}

// withValues adds to a message the values that a report gives apart, unless it has a diff of them.
func WithValues(message, expected, actual []text.Line) []text.Line {
	if len(expected)+len(actual) == 0 || slices.ContainsFunc(message, func(l text.Line) bool { return IsDiffLine(l.Text) }) {
		return message
	}
	return slices.Concat(message, compareValues(expected, actual))
}

// comparison shows two values, or of long ones the lines that only one has.
func compareValues(expected, actual []text.Line) []text.Line {
	if len(expected) == 0 && len(actual) == 1 {
		return []text.Line{text.NewLine("actual: " + actual[0].Text)} // Node cannot write a pattern
	}
	if len(expected) <= 1 && len(actual) <= 1 {
		return []text.Line{text.NewLine("expected: " + strings.Join(text.Texts(expected), "")), text.NewLine("actual: " + strings.Join(text.Texts(actual), ""))}
	}
	lines := []text.Line{text.NewLine("- expected"), text.NewLine("+ actual")}
	for _, side := range []struct {
		sign       string
		own, other []text.Line
	}{{"- ", expected, actual}, {"+ ", actual, expected}} {
		unmatched := map[string]int{}
		for _, l := range side.other {
			unmatched[l.Text]++
		}
		for _, l := range side.own {
			if unmatched[l.Text]--; unmatched[l.Text] < 0 {
				lines = append(lines, text.NewLine(side.sign+strings.ReplaceAll(l.Text, `\"`, `"`)))
			}
		}
	}
	return lines
}
