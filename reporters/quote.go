package reporters

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// minQuotedLines is the least room in which a test is quoted.
const minQuotedLines = 10

// quotedTest is a failure's head, and the passages below it. The first is its detail, which has no title.
type quotedTest struct {
	head     []string
	passages []checks.Quote
}

func newQuotedTest(r checks.Result, q checks.Quoted, withSuite bool) quotedTest {
	e := entry{Failure: q.Failure, shape: testShape, result: &r}
	if e.Name = cmp.Or(e.Name, r.Name); withSuite && e.Name != r.Name {
		e.Name = r.Name + ": " + e.Name
	}
	var detail checks.Quote
	for _, line := range sanitizeLines(q.Detail...) {
		detail.Lines = append(detail.Lines, checks.QuotedLine{Text: line})
	}
	test := quotedTest{e.head(maxWidth, true), []checks.Quote{detail}}
	for _, quote := range q.Quotes {
		var lines []checks.QuotedLine
		for _, line := range quote.Lines {
			if line.Text = sanitize(line.Text); line.Text != "" {
				lines = append(lines, line)
			}
		}
		quote.Lines = lines
		test.passages = append(test.passages, quote)
	}
	return test
}

// quotedLines shares the room equally between the passages, and gives what the short ones leave to the long ones.
func quotedLines(tests []quotedTest, free capacity) []string {
	type part struct {
		quote checks.Quote
		lines []string
	}
	var parts, passages []*part
	for _, test := range tests {
		parts, free = append(parts, &part{lines: test.head}), free.minus(test.head...)
		for _, quote := range test.passages {
			parts = append(parts, &part{quote: quote})
			passages = append(passages, parts[len(parts)-1])
		}
	}
	slices.SortStableFunc(passages, func(a, b *part) int { return cmp.Compare(shareOfLimit(a.quote), shareOfLimit(b.quote)) })
	for i, p := range passages {
		sharers := len(passages) - i
		p.lines = passageLines(p.quote, capacity{lines: free.lines / sharers, bytes: free.bytes / sharers})
		free = free.minus(p.lines...)
	}
	var lines []string
	for _, p := range parts {
		lines = append(lines, p.lines...)
	}
	return lines
}

// shareOfLimit is how much of show's lines or bytes, whichever is more, a whole passage would take.
func shareOfLimit(quote checks.Quote) float64 {
	bytes := 0
	for _, line := range quote.Lines {
		bytes += len(line.Text)
	}
	return max(float64(len(quote.Lines))/float64(showLimit.lines), float64(bytes)/float64(showLimit.bytes))
}

// passageLines fits a passage into the room. In this order it shortens long lines, leaves out a diff's unchanged
// lines, joins short lines, and leaves out the middle. A line that starts with "... " says what is missing.
func passageLines(quote checks.Quote, free capacity) []string {
	var title []string
	indent := tagQuote
	if quote.Title != "" {
		title, indent = []string{tagQuote + quote.Title}, tagQuote+"  "
	}
	rows := quote.Lines
	if whole := slices.Concat(title, quoteRows(rows, indent, math.MaxInt)); free.fits(whole...) {
		return whole
	}
	room := free.minus(title...).minus(cutNote(1<<40, 1<<40))
	if len(rows) == 0 {
		return nil
	}
	if room.lines < 1 || room.bytes < detailWidth {
		return free.take([]string{cutNote(len(rows), rows[0].Number)})
	}
	note := fmt.Sprintf("%slong lines were cut at %s%s", tagMore, ellipsis, inLog(rows[0].Number))
	if len(rows) > room.lines {
		if changes := nearChanges(rows); len(changes) < len(rows) {
			rows, note = changes, fmt.Sprintf("%sunchanged lines were left out at %s%s", tagMore, ellipsis, inLog(rows[0].Number))
		}
	}
	joined, counts := joinRows(rows, min(maxJoined, (len(rows)+room.lines-1)/room.lines), "")
	if len(joined) < len(rows) && len(rows) < len(quote.Lines) {
		if byChange, n := joinRows(rows, maxJoined, ellipsis); len(byChange) <= room.lines {
			joined, counts = byChange, n
		}
	}
	width := room.bytes
	for width > detailWidth && !room.fits(quoteRows(joined, indent, width)...) {
		width = max(detailWidth, width*3/4)
	}
	lines := quoteRows(joined, indent, width)
	if !room.fits(lines...) {
		return append(title, withoutMiddle(lines, joined, counts, room, quote.EndMatters)...)
	}
	if len(rows) < len(quote.Lines) || hasLonger(joined, width-len(indent)) {
		lines = append(lines, note)
	}
	return append(title, lines...)
}

// withoutMiddle keeps both ends of the lines, or only the last. Each line shows a row that joins its count of the log's.
func withoutMiddle(lines []string, rows []checks.QuotedLine, counts []int, room capacity, onlyEnd bool) []string {
	start := capacity{lines: room.lines * 2 / 3, bytes: room.bytes * 2 / 3}
	if onlyEnd {
		start = capacity{}
	}
	first := start.take(lines)
	last := slices.Clone(lines[len(first):])
	slices.Reverse(last)
	last = room.minus(first...).take(last)
	slices.Reverse(last)
	missing := 0
	for _, n := range counts[len(first) : len(lines)-len(last)] {
		missing += n
	}
	return slices.Concat(first, []string{cutNote(missing, rows[len(first)].Number)}, last)
}

func cutNote(lines, number int) string {
	return fmt.Sprintf("%s%d %s left out here%s", tagMore, lines, singular("lines", lines), inLog(number))
}

func inLog(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprintf(": see the log from line %d", number)
}

func quoteRows(rows []checks.QuotedLine, indent string, width int) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = clipMessage(indent+row.Text, max(width, detailWidth))
	}
	return lines
}

func hasLonger(rows []checks.QuotedLine, width int) bool {
	return slices.ContainsFunc(rows, func(row checks.QuotedLine) bool { return len(row.Text) > width })
}

// More lines than maxJoined in a row are hard to read.
const maxJoined = 8

// joinRows joins up to perRow lines while they fit in a line of detail, and says how many each row has.
// A line that reads separator starts a row.
func joinRows(rows []checks.QuotedLine, perRow int, separator string) (joined []checks.QuotedLine, counts []int) {
	for _, row := range rows {
		last, text := len(joined)-1, strings.TrimLeft(row.Text, " ")
		if last >= 0 && counts[last] < perRow && text != separator && len(tagQuote+"  "+lineBreak)+len(joined[last].Text)+len(text) <= detailWidth {
			joined[last].Text += lineBreak + text
			counts[last]++
		} else {
			joined, counts = append(joined, row), append(counts, 1)
		}
	}
	return joined, counts
}

// nearChanges replaces the unchanged lines of a diff, which are indented beyond its signs, with an ellipsis. It
// keeps those beside a change. It returns other text as it is.
func nearChanges(rows []checks.QuotedLine) []checks.QuotedLine {
	indentOf := func(i int) int { return len(rows[i].Text) - len(strings.TrimLeft(rows[i].Text, " ")) }
	isChange := func(i int) bool {
		return i >= 0 && i < len(rows) && strings.IndexAny(rows[i].Text, "+-") == indentOf(i)
	}
	var kept []checks.QuotedLine
	column, hasPlus := -1, false
	for i, row := range rows {
		switch {
		case isChange(i):
			column, hasPlus = indentOf(i), hasPlus || row.Text[indentOf(i)] == '+'
		case column >= 0 && indentOf(i) > column && !isChange(i-1) && !isChange(i+1):
			if row.Text = strings.Repeat(" ", column+2) + ellipsis; kept[len(kept)-1].Text == row.Text {
				continue
			}
		}
		kept = append(kept, row)
	}
	if !hasPlus {
		return rows
	}
	return kept
}
