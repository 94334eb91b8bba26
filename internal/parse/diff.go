package parse

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// keptRun is how many lines are shown of those added or removed in one place.
const keptRun = 5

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

func (d *diff) skip(text string) {
	d.unchanged++
	switch {
	case !wordy.matches(text):
	case len(d.changes) == 0:
		d.before = text
	case d.after == "":
		d.after = text
	}
}

func (d *diff) whereabouts() []string {
	if len(d.changes) == 0 || d.unchanged < longDiff || d.before+d.after == "" {
		return nil
	}
	return []string{"near " + joined(" "+ellipsis+" ", shorten(d.before, 2*margin), shorten(d.after, 2*margin))}
}

var (
	legendLine = re(`^(?:(-|\+)(?:--|\+\+)? ?((?i:expected|received|actual|snapshot|original|new|want|got)\b(?: [-+] (?:expected|actual))?)(?: +[-+] \d+| \.\.\. Lines skipped)?)$`)
	diffStart  = re(`^@@ .*@@|^(?:--- |\+\+\+ )\S|^\\ No newline|^(?:Full diff|Diff):$`)
	legendNote = re(`\([-+] ?\w+,? [-+] ?\w+\)`)
	// unequal stands above unittest's diffs, which have no legend.
	unequal = re(`^AssertionError: .* != `)
	// pytest explains its values in lines that also start with a plus.
	whereLine = re(`^\+ +(?:where|and) `)
	// wordy leaves out the lines that only open or close a value.
	wordy    = re(`[\pL\pN].*[^{\[(]$`)
	hintLine = re(`^\? [-+^ \t]*$`)
)

func isChange(text string) bool {
	return text != "" && (text[0] == '+' || text[0] == '-') && !startsWithAny(text, "----", "->", "-->") && !whereLine.matches(text)
}

// cutDiff separates prose from a diff's changed lines, and drops the unchanged ones.
func cutDiff(said []line) (prose []string, d diff) {
	column, isDiff := signColumn(said)
	inside := false
	var run []line
	for _, l := range said {
		legend := legendLine.find(l.text)
		if isDiff && legend == nil && isChange(l.text) && l.indent <= column && !diffStart.matches(l.text) {
			run, inside = append(run, l), true
			continue
		}
		if hintLine.matches(l.text) {
			continue
		}
		d.changes, run = append(d.changes, showRun(run)...), nil
		switch {
		case l.text == "+ expected - actual" && len(d.changes) > 0:
			return prose, d // Mocha repeats the diff in Node's message, with the signs turned round
		case legend != nil:
			d.addLegend(legend[1] + " " + legend[2])
			column, inside = l.indent, true
		case diffStart.matches(l.text) && (isDiff || strings.HasSuffix(l.text, ":")):
			inside = isDiff
		case isDiff && len(prose) > 0 && l.indent >= column+len("+ ") && !valueLine.matches(l.text):
			inside = true // also in a diff that nothing announced
			d.skip(l.text)
		case !inside || l.indent <= column:
			prose, inside = append(prose, l.text), isDiff && legendNote.matches(l.text)
		default:
			d.skip(l.text)
		}
	}
	d.changes = append(d.changes, showRun(run)...)
	return prose, d
}

// addLegend takes the first name of each side. A later one belongs to another diff.
func (d *diff) addLegend(side string) {
	if !strings.Contains(d.legend, side[:len("+ ")]) {
		d.legend = joined(" ", d.legend, side)
	} else if !strings.Contains(d.legend, side) {
		d.changes = append(d.changes, side)
	}
}

// signColumn tells whether the lines hold a diff rather than a list, and where its signs stand.
func signColumn(said []line) (column int, isDiff bool) {
	column = math.MaxInt
	var plus, minus, announced bool
	for _, l := range said {
		announced = announced || legendLine.matches(l.text) || diffStart.matches(l.text) || legendNote.matches(l.text) || unequal.matches(l.text)
		if isChange(l.text) {
			column, plus, minus = min(column, l.indent), plus || l.text[0] == '+', minus || l.text[0] == '-'
		}
	}
	return column, plus && minus || announced && (plus || minus)
}

// showRun gives neighbouring changes without their common indent, and not too many of a side.
func showRun(run []line) []string {
	margin := math.MaxInt
	for _, l := range run {
		if body := l.text[1:]; body != "" {
			margin = min(margin, len(body)-len(strings.TrimLeftFunc(body, unicode.IsSpace)))
		}
	}
	var shown []string
	sides := map[byte]int{}
	for _, l := range run {
		if sides[l.text[0]]++; sides[l.text[0]] <= keptRun {
			body := l.raw[l.indent+1:]
			shown = append(shown, l.text[:1]+" "+strings.ToValidUTF8(body[min(margin, len(body)):], ""))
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
func withValues(said, expected, actual []line) []line {
	if len(expected)+len(actual) == 0 || slices.ContainsFunc(said, func(l line) bool { return isChange(l.text) }) {
		return said
	}
	return slices.Concat(said, comparison(expected, actual))
}

// comparison shows two values, or of long ones the lines that only one has.
func comparison(expected, actual []line) []line {
	if len(expected) == 0 && len(actual) == 1 {
		return []line{newLine("actual: " + actual[0].text)} // Node cannot write a pattern
	}
	if len(expected) <= 1 && len(actual) <= 1 {
		return []line{newLine("expected: " + strings.Join(textsOf(expected), "")), newLine("actual: " + strings.Join(textsOf(actual), ""))}
	}
	lines := []line{newLine("- expected"), newLine("+ actual")}
	for _, side := range []struct {
		sign       string
		own, other []line
	}{{"- ", expected, actual}, {"+ ", actual, expected}} {
		unmatched := map[string]int{}
		for _, l := range side.other {
			unmatched[l.text]++
		}
		for _, l := range side.own {
			if unmatched[l.text]--; unmatched[l.text] < 0 {
				lines = append(lines, newLine(side.sign+strings.ReplaceAll(l.text, `\"`, `"`)))
			}
		}
	}
	return lines
}
