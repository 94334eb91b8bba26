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

// maxChangedLines is how many consecutive added lines, and how many removed ones, are shown.
const maxChangedLines = 5

// diff is a comparison reduced to its changed lines.
type diff struct {
	// legend says which sign marks the expected value, because runners differ in that.
	legend  string
	changes []string
	// before and after are the unchanged lines around the first change. unchanged counts all unchanged lines.
	before, after string
	unchanged     int
}

// A diff with at least longDiff unchanged lines also shows the lines around its first change.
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
	// unittestInequality matches the line above a diff of unittest, which has no legend.
	unittestInequality = pattern.New(`^AssertionError: .* != `)
	// whereLine matches pytest's explanation of a value, which also starts with a plus.
	whereLine = pattern.New(`^\+ +(?:where|and) `)
	// hasContent rejects lines that only open or close a value.
	hasContent = pattern.New(`[\pL\pN].*[^{\[(]$`)
	hintLine   = pattern.New(`^\? [-+^ \t]*$`)
)

// IsDiffLine reports whether a line looks like an added or removed line of a diff.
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
			return prose, d // Mocha repeats the diff of Node's message with the signs swapped
		case legend != nil:
			d.addLegend(legend[1] + " " + legend[2])
			column, inside = l.Indent, true
		case diffStart.Matches(l.Text) && (isDiff || strings.HasSuffix(l.Text, ":")):
			inside = isDiff
		case isDiff && len(prose) > 0 && l.Indent >= column+len("+ ") && !labelledValue.Matches(l.Text):
			inside = true // the diff may have no header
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

// addLegend records the first label of each sign. A later, different label starts another diff.
func (d *diff) addLegend(side string) {
	if !strings.Contains(d.legend, side[:len("+ ")]) {
		d.legend = text.Join(" ", d.legend, side)
	} else if !strings.Contains(d.legend, side) {
		d.changes = append(d.changes, side)
	}
}

// signColumn returns the column of the + and - signs, and whether they form a diff rather than a list.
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

// formatChanges strips the common indent from consecutive changed lines, and limits their number.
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

// WithValues appends a report's separate expected and actual values to a message, unless the message has a diff.
func WithValues(message, expected, actual []text.Line) []text.Line {
	if len(expected)+len(actual) == 0 || slices.ContainsFunc(message, func(l text.Line) bool { return IsDiffLine(l.Text) }) {
		return message
	}
	return slices.Concat(message, compareValues(expected, actual))
}

// compareValues shows two values. For multi-line values it shows only the lines that differ.
func compareValues(expected, actual []text.Line) []text.Line {
	if len(expected) == 0 && len(actual) == 1 {
		return []text.Line{text.NewLine("actual: " + actual[0].Text)} // Node omits an expected value that is a RegExp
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
