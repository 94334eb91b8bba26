package explain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

// messageWidth limits the length of a message when the lines below are joined to it.
const messageWidth = 170

// aboveDiffWidth limits a message whose values the diff repeats.
const aboveDiffWidth = 130

// Message reduces a failure's text to a one-line message and its detail, without the stack trace.
func Message(s string) (message string, detail []string) {
	parsed := Parse(text.Lines(s))
	message, detail = summarizeMessage(parsed.Message)
	if parsed.Cause != nil {
		detail = append(detail, checks.CausedBy+parsed.Cause.Message[0].Text)
	}
	return message, append(detail, parsed.Notes...)
}

const valuesDiffer = "values differ"

// signedLabel matches the labels under which Vitest prints two values that it cannot compare line by line.
var signedLabel = pattern.New(`^[-+] ((?:Expected|Received):)$`)

// summarizeMessage takes the first line as the message, and keeps the useful other lines, in order, as detail.
func summarizeMessage(lines []text.Line) (message string, detail []string) {
	for i, l := range lines {
		if label := signedLabel.Group(l.Text); label != "" {
			lines[i] = text.NewLine(l.Raw[:l.Indent] + label)
		}
	}
	lines = joinJSON(lines)
	pair, ok := findValues(lines)
	if !ok {
		return summarizeLines(lines)
	}
	before, after := text.Lines(pair.before), text.Lines(pair.after)
	if !pair.isShort() {
		return summarizeLines(slices.Concat(before, pair.asDiff(), after))
	}
	message, detail = summarizeLines(before)
	return cmp.Or(message, valuesDiffer), slices.Concat(detail, pair.whole(), condense(text.Texts(withoutFiller(after))))
}

// joinJSON puts a message that is indented JSON, as that of a ZodError is, on one line.
func joinJSON(lines []text.Line) []text.Line {
	if len(lines) < 2 || !hasAnySuffix(lines[0].Text, ": [", ": {") {
		return lines
	}
	last := len(lines[0].Text) - 1
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(lines[0].Text[last:]+strings.Join(text.Texts(lines[1:]), ""))) != nil || compact.Len() > 2*LongValue {
		return lines
	}
	return []text.Line{text.NewLine(lines[0].Text[:last] + compact.String())}
}

func summarizeLines(lines []text.Line) (message string, detail []string) {
	if kept := withoutFiller(lines); len(kept) > 0 {
		lines = kept
	}
	before, d, after := cutDiff(splitUnittestNote(condenseMarkup(lines)))
	if len(before) == 0 {
		before, after = after, nil
	}
	if len(d.changes) > 0 {
		message = valuesDiffer
	}
	if len(before) == 0 {
		return withNote(message, d.note()), slices.Concat(d.changes, d.context())
	}
	before[0] = jestMatcher.Replace(assertionNoise.Replace(before[0], ""), "$1")
	if len(d.changes) == 0 {
		before = contrastValues(tidyProse(before))
		return extendMessage(before[0], before[1:])
	}
	after = tidyProse(d.withoutRepeats(after, before[0]))
	if message, detail = extendMessage(before[0], tidyProse(before[1:])); d.isWithin(message) {
		d.legend = ""
		return withNote(message, d.note()), append(tidyProse(d.withoutRepeats(detail, message)), after...)
	}
	if m := unittestValues.Find(before[0]); m != nil && (len(before[0]) > aboveDiffWidth || strings.Contains(before[0], " chars]")) {
		before[0], d.legend = "AssertionError: "+cmp.Or(m[1], valuesDiffer), "- first + second"
	} else if d.legend == "" && strings.Contains(before[0], " to be called with arguments") {
		d.legend = "- expected + received" // Vitest prints none here
	}
	if len(before[0]) > aboveDiffWidth {
		before[0] = strings.ToValidUTF8(before[0][:aboveDiffWidth*2/3], "") + text.Ellipsis
	}
	if labelledValue.Matches(message) && len(message) <= aboveDiffWidth {
		detail = d.withoutRepeats(detail, "") // a message that starts with one value keeps the other
	} else {
		message, detail = extendMessage(before[0], tidyProse(d.withoutRepeats(before[1:], "")))
	}
	return withNote(message, d.note()), slices.Concat(detail, d.changes, d.context(), after)
}

// assertionNoise matches what Node, Jest and Vitest add to every failed comparison.
var assertionNoise = pattern.New(` \[ERR_ASSERTION\]| // (?:deep equality|Object\.is equality)$`)

// jestMatcher captures the part of Jest's first line that is not the same in every failure.
var jestMatcher = pattern.New(`^(?:Error: )?expect\(received\)\.([\w.]+)\(expected\)`)

func withNote(message, note string) string {
	if note == "" {
		return message
	}
	return strings.TrimSuffix(message, ":") + " (" + note + ")"
}

// unittestValues matches the values that unittest prints above its diff, which has no legend.
var unittestValues = pattern.New(`^AssertionError: (\w+ differ)?.* != `)

// splitUnittestNote puts the test's own message on a line of its own. unittest appends it to the last line of its diff.
func splitUnittestNote(lines []text.Line) []text.Line {
	if len(lines) == 0 || !unittestValues.Matches(lines[0].Text) {
		return lines
	}
	for i, l := range slices.Backward(lines[1:]) {
		if change, note, ok := strings.Cut(l.Raw, " : "); ok && (strings.TrimSpace(change) == "" || strings.ContainsAny(change[len(change)-1:], "])}")) {
			return withoutFiller(slices.Concat(lines[:i+1], []text.Line{text.NewLine(change), text.NewLine(note)}, lines[i+2:]))
		}
	}
	return lines
}

func tidyProse(texts []string) []string {
	return condense(dropRepeats(joinLabels(texts)))
}

// bareLabel matches a line that only names the value below it.
var bareLabel = pattern.New(`^.{1,40}:$|^(?i:(?:but )?(?:got|want|expected|have))$`)

// joinLabels puts each label beside its value, if that has one line.
func joinLabels(texts []string) []string {
	var joined []string
	for i := 0; i < len(texts); i++ {
		s := texts[i]
		if bareLabel.Matches(s) && i+1 < len(texts) && !bareLabel.Matches(texts[i+1]) && (i+2 == len(texts) || bareLabel.Matches(texts[i+2])) {
			s, i = s+" "+texts[i+1], i+1
		}
		joined = append(joined, s)
	}
	return joined
}

// comparedValue matches the start of a line that Go's tests commonly print below a message.
var comparedValue = pattern.New(`^(?:got|want|have|expected) `)

// extendMessage joins the following lines to a message while it ends in a colon or they are labelled values.
func extendMessage(message string, below []string) (string, []string) {
	for len(below) > 0 {
		expectsMore := strings.HasSuffix(message, ":") || strings.HasSuffix(message, " expected") || strings.HasSuffix(message, " got")
		fits, isLabelled := len(message)+len(below[0]) <= messageWidth, labelledValue.Matches(below[0]) || comparedValue.Matches(below[0])
		// A value of several lines stays on them.
		isWhole := len(below) == 1 || isLabelled || labelledValue.Matches(below[1]) || bareLabel.Matches(below[1]) || comparedValue.Matches(below[1]) || !strings.Contains(message, " ") && Exception.Matches(message)
		switch {
		case expectsMore && isWhole && (fits || len(message) < 60 && !isLabelled):
			message += " " + below[0]
		case fits && isLabelled:
			message = strings.TrimRight(message, ".,;") + ", " + below[0]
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
		if len(kept) == 0 || s != kept[len(kept)-1] && (len(s) < 12 || !strings.HasSuffix(kept[0], s) && s != "Caused by: "+kept[0] && !isSuppressed(s, kept)) {
			kept = append(kept, s)
		}
	}
	return kept
}

// isSuppressed reports whether a line is JUnit's second mention of a failed assertion.
func isSuppressed(s string, earlier []string) bool {
	failure, ok := strings.CutPrefix(s, "Suppressed: ")
	return ok && slices.Contains(earlier[:min(len(earlier), MaxDetail)], failure)
}
