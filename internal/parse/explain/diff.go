package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	// runs counts the groups of changed lines, and spaceRuns those that differ only in white space.
	runs, spaceRuns int
	// printsAlike is set if both sides of a change look the same. isUnified is set if no space follows the signs.
	printsAlike, isUnified bool
	// before and after are the unchanged lines around the first change. unchanged counts all unchanged lines.
	before, after string
	unchanged     int
	// letters has the letters and digits of each line, changed or not.
	letters []string
}

// A diff with at least longDiff unchanged lines also shows the lines around its first change.
const longDiff, contextWidth = 6, 60

func (d *diff) addUnchanged(s string) {
	d.unchanged, d.letters = d.unchanged+1, append(d.letters, LettersOf(s))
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
	return []string{"near " + text.Join(" "+text.Ellipsis+" ", text.Shorten(d.before, contextWidth), text.Shorten(d.after, contextWidth))}
}

// LettersOf keeps the letters and digits, by which two layouts of one value can be compared.
func LettersOf(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, s)
}

// withoutRepeats drops the lines that print the compared values again, and the labels of those lines.
func (d *diff) withoutRepeats(texts []string, message string) []string {
	all, inMessage, inDiff := strings.Join(d.letters[:min(len(d.letters), MaxDetail)], ""), LettersOf(strings.NewReplacer(`\n`, "", `\t`, "").Replace(message)), map[string]bool{}
	for _, letters := range d.letters {
		inDiff[letters] = true
	}
	var kept []string
	followedByValue := false
	for _, s := range slices.Backward(texts) {
		letters := LettersOf(s)
		isRepeat := len(s) > LongValue || strings.Contains(s, text.Ellipsis) || inDiff[letters] || valuePart.Matches(s) && strings.Contains(all, letters) ||
			valueJoiner.Matches(s) || len(letters) > 3 && strings.Contains(inMessage, letters) ||
			d.legend != "" && inDiff[leadingLabel.Replace(letters, "")]
		if !isRepeat && (followedByValue || !strings.HasSuffix(s, ":")) {
			kept = append(kept, s)
		}
		followedByValue = !isRepeat && !strings.HasSuffix(s, ":")
	}
	if len(texts) > largeGroup && 2*len(kept) < len(texts) {
		return nil // the rest are the parts of the values that the diff leaves out
	}
	slices.Reverse(kept)
	return kept
}

// isWithin reports whether a short message already shows both of the values that the diff compares.
func (d *diff) isWithin(message string) bool {
	if len(message) > aboveDiffWidth || text.ContainsAny(message, text.Ellipsis, " chars]") {
		return false
	}
	if unittestValues.Matches(message) {
		return true
	}
	message += " false true " // all that a failed assert.ok compares
	isShown := func(change string) bool {
		value := change[len("- "):]
		return value != "" && text.ContainsAny(message, "'"+value+"'", `"`+value+`"`, " "+value+" ", " "+value+",")
	}
	return len(d.changes) == 2 && d.changes[0][0] != d.changes[1][0] && d.spaceRuns == 0 && isShown(d.changes[0]) && isShown(d.changes[1])
}

// endingsNote explains two values that look the same. Carriage returns are removed from all output.
const endingsNote = `lines that print alike may differ in their endings, such as \r\n`

// OnlySpaceDiffers is in the message of a failure whose detail quotes the values, so that their white space shows.
const OnlySpaceDiffers = "only white space differs"

// note is what the message says about the diff.
func (d *diff) note() string {
	if d.printsAlike {
		return text.Join("; ", d.legend, endingsNote)
	}
	if d.runs > 0 && d.runs == d.spaceRuns {
		return text.Join("; ", d.legend, OnlySpaceDiffers)
	}
	return d.legend
}

var (
	legendLine = pattern.New(`^(?:(-|\+)(?:--|\+\+)? ?((?i:expect(?:ed)?|received|actual|snapshot|original|new|want(?:ed)?|got|golden|found|have|obtained)\b(?: [-+] (?:expected|actual))?)(?: +[-+] \d+| \.\.\. Lines skipped)?)$`)
	diffStart  = pattern.New(`^@@ .*@@|^\\ No newline|^(?:Full diff|Diff):$`)
	fileHeader = pattern.New(`^(?:--- |\+\+\+ )\S`)
	legendNote = pattern.New(`\([-+] ?\w+,? [-+] ?\w+\)`)
	// whereLine matches pytest's explanation of a value, which also starts with a plus.
	whereLine = pattern.New(`^\+ +(?:where|and) `)
	// hasContent rejects lines that only open or close a value.
	hasContent = pattern.New(`[\pL\pN].*[^{\[(]$`)
	// valuePart matches a line that starts like a value, and valueJoiner one that only opens a value or joins two.
	valuePart    = pattern.New(`^["'\[({\d]|^[\w.]+[({]`)
	valueJoiner  = pattern.New(`^(?:[\w.]+ ?)?[{\[(]$|^should (?:not )?loosely deep-equal$|^Differing items:$|^(?:First|Second) \w+ contains \d+ additional|^First (?:differing|extra) element \d+:`)
	leadingLabel = pattern.New(`^(?:actual|expected|got)`)
	// goCmpChange matches a changed line of go-cmp, which may use a no-break space.
	goCmpChange = pattern.New(`^[-+](?: \t|\x{a0})`)
	hintLine    = pattern.New(`^\? [-+^ \t]*$`)
)

// IsDiffLine reports whether a line looks like an added or removed line of a diff.
func IsDiffLine(s string) bool {
	return s != "" && (s[0] == '+' || s[0] == '-') && !text.HasAnyPrefix(s, "----", "->", "-->") && !whereLine.Matches(s)
}

// addLegend records the first label of each sign. A later, different label starts another diff.
func (d *diff) addLegend(side string) {
	if !strings.Contains(d.legend, side[:len("+ ")]) {
		d.legend = text.Join(" ", d.legend, side)
	} else if !strings.Contains(d.legend, side) {
		d.changes = append(d.changes, side)
	}
}

// cutDiff separates a diff's changed lines from the prose before and after the first of them. It drops the unchanged ones.
func cutDiff(lines []text.Line) (before []string, d diff, after []string) {
	column, isDiff := signColumn(lines)
	if !isDiff {
		return slices.DeleteFunc(text.Texts(lines), func(s string) bool { return s == "Diff:" || s == "Full diff:" }), d, nil
	}
	prose, inside := &before, false
	firstLegend := slices.IndexFunc(lines, func(l text.Line) bool { return legendLine.Matches(l.Text) })
	if firstLegend > slices.IndexFunc(lines, func(l text.Line) bool { return IsDiffLine(l.Text) }) {
		firstLegend = -1 // Bun prints it below
	}
	var run []text.Line
	for i, l := range lines {
		legend, isHeader := legendLine.Find(l.Text), diffStart.Matches(l.Text) || isFileHeader(lines, i)
		if legend == nil && IsDiffLine(l.Text) && l.Indent <= column && !isHeader {
			run, inside, prose = append(run, l), true, &after
			continue
		}
		if hintLine.Matches(l.Text) {
			continue
		}
		d.addChanges(run)
		switch run = nil; {
		case len(d.changes) > 0 && (l.Text == "+ expected - actual" || legend != nil && d.legend == "+ actual - expected" && l.Text != d.legend):
			return before, d, after // Mocha and Vitest repeat the diff of Node's message
		case legend != nil:
			d.addLegend(legend[1] + " " + legend[2])
			column, inside, d.isUnified = l.Indent, true, d.isUnified || l.Text == "+ expected - actual"
		case isHeader:
			inside, d.isUnified = true, strings.HasPrefix(l.Text, "@@") && (firstLegend < 0 || strings.HasPrefix(lines[firstLegend].Text, "---"))
		case len(before) > 0 && (i > firstLegend || len(d.changes) > 0) && l.Indent >= column+len("+ ") && !labelledValue.Matches(l.Text):
			inside = true // the diff may have no header
			d.addUnchanged(l.Text)
		case !inside || l.Indent <= column:
			*prose, inside = append(*prose, l.Text), legendNote.Matches(l.Text)
		default:
			d.addUnchanged(l.Text)
		}
	}
	d.addChanges(run)
	return before, d, after
}

// isFileHeader reports whether a line is one of the pair "--- old" and "+++ new". Either alone is ordinary text.
func isFileHeader(lines []text.Line, i int) bool {
	other := i + 1
	if strings.HasPrefix(lines[i].Text, "+") {
		other = i - 1
	}
	return fileHeader.Matches(lines[i].Text) && other >= 0 && other < len(lines) && fileHeader.Matches(lines[other].Text) && lines[other].Text[0] != lines[i].Text[0]
}

// hasDiffHeader reports whether the lines announce a diff.
func hasDiffHeader(lines []text.Line) bool {
	for i, l := range lines {
		isLegend := legendLine.Matches(l.Text) && (l.Text[0] == '+' || strings.Contains(l.Text, " + "))
		if isLegend || diffStart.Matches(l.Text) || isFileHeader(lines, i) || legendNote.Matches(l.Text) || unittestValues.Matches(l.Text) || goCmpChange.Matches(l.Text) {
			return true
		}
	}
	return false
}

// signColumn returns the column of the + and - signs, and whether they form a diff rather than a list.
func signColumn(lines []text.Line) (column int, isDiff bool) {
	column = math.MaxInt
	var plus, minus bool
	for _, l := range lines {
		if IsDiffLine(l.Text) {
			column, plus, minus = min(column, l.Indent), plus || l.Text[0] == '+', minus || l.Text[0] == '-'
		}
	}
	return column, plus && minus || (plus || minus) && hasDiffHeader(lines)
}

// addChanges adds consecutive changed lines, without their common indent and up to a limit.
func (d *diff) addChanges(run []text.Line) {
	if len(run) == 0 {
		return
	}
	var signs, bodies []string
	sides, shown := map[string][]string{}, map[string]int{}
	hasText := slices.ContainsFunc(run, func(l text.Line) bool { return len(l.Text) > 1 })
	hasGap := !d.isUnified && !slices.ContainsFunc(run, func(l text.Line) bool { return len(l.Text) > 1 && !text.HasAnyPrefix(l.Text[1:], " ", "\u00a0") })
	for _, l := range run {
		sign, body := l.Text[:1], l.Raw[l.Indent+1:]
		if d.letters = append(d.letters, LettersOf(body)); hasGap {
			_, gap := utf8.DecodeRuneInString(body)
			body = body[gap:]
		}
		sides[sign] = append(sides[sign], body)
		if isBlank := strings.TrimSpace(body) == ""; isBlank && len(run) > maxChangedLines && hasText {
			continue
		}
		if shown[sign]++; shown[sign] <= maxChangedLines {
			signs, bodies = append(signs, sign), append(bodies, body)
		}
	}
	if d.runs++; squeeze(sides["-"]...) == squeeze(sides["+"]...) && !slices.Equal(sides["-"], sides["+"]) {
		d.spaceRuns, bodies = d.spaceRuns+1, showSpace(bodies)
	} else {
		bodies = dedent(bodies)
		for i, body := range bodies {
			indent := indentOf(body)
			bodies[i] = body[:indent] + strings.ReplaceAll(body[indent:], "\t", `\t`) // a summary would print it as spaces
		}
	}
	d.printsAlike = d.printsAlike || slices.Equal(sides["-"], sides["+"])
	for i, sign := range signs {
		bodies[i] = sign + " " + bodies[i]
	}
	d.changes = append(d.changes, contrastValues(bodies)...)
	if hidden := shown["-"] + shown["+"] - len(bodies); hidden > 0 {
		d.changes = append(d.changes, fmt.Sprintf("(%d more changed)", hidden))
	}
}
