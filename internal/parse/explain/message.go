package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/text"
)

// messageWidth limits the length of a message when the lines below are joined to it.
const messageWidth = 170

// Message reduces a failure's text to a one-line message and its detail, without the stack trace.
func Message(s string) (message string, detail []string) {
	return summarizeMessage(Parse(text.Lines(s)).Message)
}

// summarizeMessage picks the most informative line as the message, and keeps the useful other lines as detail.
func summarizeMessage(lines []text.Line) (message string, detail []string) {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l text.Line) bool { return l.Text == "" })
	lines = dropRepeatedMessage(condenseMarkup(lines))
	head := findHeadline(lines)
	prose, d := cutDiff(lines[head:])
	if i := slices.Index(prose, "Received:"); i >= 0 && i+1 < len(prose) && strings.HasPrefix(prose[i+1], "Number of calls") {
		prose = slices.Delete(prose, i, i+1) // the diff replaces its value
	}
	prose = contrastValues(condense(dropRepeats(prose)))
	if len(prose) > 0 {
		message, prose = extendMessage(prose[0], prose[1:])
	}
	if len(d.changes) > 0 {
		prose = slices.DeleteFunc(prose, func(s string) bool { return len(s) > LongValue || strings.Contains(s, text.Ellipsis) })
		message = cmp.Or(message, "values differ")
		if d.legend != "" {
			message = strings.TrimSuffix(message, ":") + " (" + d.legend + ")"
		}
	}
	lead := min(len(prose), 2)
	before := slices.DeleteFunc(text.Texts(lines[max(0, head-2):head]), func(s string) bool { return strings.Contains(message, s) })
	return message, slices.Concat(prose[:lead], d.changes, prose[lead:], d.context(), before)
}

// dropRepeatedMessage handles a message that is printed again as "Class: message". That line becomes the first, and the rest is cut.
func dropRepeatedMessage(lines []text.Line) []text.Line {
	for i := 1; i < len(lines); i++ {
		if strings.HasSuffix(lines[i].Text, ": "+lines[0].Text) && Exception.Matches(lines[i].Text) && len(lines)-i <= i {
			return append([]text.Line{lines[i]}, lines[1:i]...)
		}
	}
	return lines
}

// findHeadline returns the index of the exception, skipping a banner or a test's own output. It defaults to 0.
func findHeadline(lines []text.Line) int {
	for i, l := range lines {
		if Exception.Matches(l.Text) {
			return i
		}
		if labelledValue.Matches(l.Text) || IsDiffLine(l.Text) {
			break
		}
	}
	return 0
}

// extendMessage joins the following lines to a message while it ends in a colon or they are labelled values.
func extendMessage(message string, below []string) (string, []string) {
	for len(below) > 0 {
		endsInColon := strings.HasSuffix(message, ":")
		fits := len(message)+len(below[0]) <= messageWidth
		switch {
		case endsInColon && (fits || len(message) < 60 && !labelledValue.Matches(below[0])):
			message += " " + below[0]
		case fits && labelledValue.Matches(below[0]):
			message = strings.TrimRight(message, ".,") + ", " + below[0]
		default:
			return message, below
		}
		below = below[1:]
	}
	return message, nil
}

// dropRepeats drops each line that repeats the previous line or the first.
func dropRepeats(texts []string) []string {
	var kept []string
	for _, s := range texts {
		if len(kept) == 0 || s != kept[len(kept)-1] && (len(s) < 12 || !strings.HasSuffix(kept[0], s) && s != "Caused by: "+kept[0]) {
			kept = append(kept, s)
		}
	}
	return kept
}
