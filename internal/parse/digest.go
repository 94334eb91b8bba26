package parse

import (
	"slices"
	"strings"
)

// messageWidth is how long a message may grow by taking in the lines below it.
const messageWidth = 170

var (
	valueLine = re(`^(?i:(?:expected|actual|received|got|want(?:ed)?|left|right|but|obtained|found|result|which is|value of|have)\b[\w ]{0,24}:)`)
	// alarming holds for the words with which tools report a failure.
	alarming = re(`(?i)\b(?:errors?|fail(?:s|ed|ures?|ing)?|fatal|panic(?:ked)?|exception|assert\w*|(?:un)?expected|mismatch\w*|cannot|can't|could(?: not|n't)|unable|invalid|undefined|not (?:found|defined|met|ok|equal|allowed)|no such|missing|denied|refused|timed? ?out|abort(?:ed|ing)?|segmentation|violat\w+|exceed\w+|unknown|unsupported|unrecognized|already (?:in use|running|exists)|must|should|want|got)\b|[a-z](?:Error|Exception)\b|[✗✘✖×⨯❌]| at \S+:\d+\.$`)
)

// digest picks the line that says most, and keeps of the others what adds to it.
func digest(said []line) (message string, detail []string) {
	said = slices.DeleteFunc(slices.Clone(said), func(l line) bool { return l.text == "" })
	said = withoutEcho(withoutMarkup(said))
	head := headline(said)
	prose, d := cutDiff(said[head:])
	if i := slices.Index(prose, "Received:"); i >= 0 && i+1 < len(prose) && strings.HasPrefix(prose[i+1], "Number of calls") {
		prose = slices.Delete(prose, i, i+1) // its value is the diff
	}
	prose = contrastValues(condense(distinct(prose)))
	if len(prose) > 0 {
		message, prose = absorb(prose[0], prose[1:])
	}
	if len(d.changes) > 0 {
		prose = slices.DeleteFunc(prose, func(text string) bool { return len(text) > longValue || strings.Contains(text, ellipsis) })
		if message == "" {
			message = "values differ"
		}
		if d.legend != "" {
			message = strings.TrimSuffix(message, ":") + " (" + d.legend + ")"
		}
	}
	lead := min(len(prose), 2)
	before := slices.DeleteFunc(textsOf(said[max(0, head-2):head]), func(text string) bool { return strings.Contains(message, text) })
	return message, slices.Concat(prose[:lead], d.changes, prose[lead:], d.whereabouts(), before)
}

// withoutEcho cuts where a stack trace repeats the message, and keeps the class that it adds.
func withoutEcho(said []line) []line {
	for i := 1; i < len(said); i++ {
		if strings.HasSuffix(said[i].text, ": "+said[0].text) && exception.matches(said[i].text) && len(said)-i <= i {
			return append([]line{said[i]}, said[1:i]...)
		}
	}
	return said
}

// headline skips a banner or a test's own prints that stand before the exception.
func headline(said []line) int {
	for i, l := range said {
		if exception.matches(l.text) {
			return i
		}
		if valueLine.matches(l.text) || isChange(l.text) {
			break
		}
	}
	return 0
}

// absorb joins to the message what it announces, and the values that follow it.
func absorb(message string, below []string) (string, []string) {
	for len(below) > 0 {
		announced := strings.HasSuffix(message, ":")
		fits := len(message)+len(below[0]) <= messageWidth
		switch {
		case announced && (fits || len(message) < 60 && !valueLine.matches(below[0])):
			message += " " + below[0]
		case fits && valueLine.matches(below[0]):
			message = strings.TrimRight(message, ".,") + ", " + below[0]
		default:
			return message, below
		}
		below = below[1:]
	}
	return message, nil
}

// distinct drops a line that repeats the one before it, or the first.
func distinct(texts []string) []string {
	var kept []string
	for _, text := range texts {
		if len(kept) == 0 || text != kept[len(kept)-1] && (len(text) < 12 || !strings.HasSuffix(kept[0], text) && text != "Caused by: "+kept[0]) {
			kept = append(kept, text)
		}
	}
	return kept
}
