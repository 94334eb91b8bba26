package explain

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

const (
	// LongValue is the line length above which truncation may hide the difference between two values.
	LongValue = 180
	// A long value keeps valueContext bytes on each side of the difference, and up to maxDifference bytes of it.
	valueContext, maxDifference = 24, 56
	anchorLength                = 12 // the equal bytes needed to align two values
	// maxLead is how many bytes are kept of the text before a value, which may hold the test's input.
	maxLead       = 90
	maxLabel      = 40
	maxSeparators = 16
	maxAnchors    = 32
)

// separator matches the words between two compared values on one line.
var separator = pattern.New(` (?:[!=]==?|<>|vs\.?|(?:not )?to (?:deeply |strictly |deep )?(?:equal|eql|be)|is identical to|matches expected|instead of|should (?:be|equal)|(?:does not|doesn't) (?:equal|match)) |[,;]? (?:but )?(?:was|got|found|received|actual|want(?:ed)?|expect(?:ed)?|have)(?::|=| ) *`)

// contrastValues shortens two long values, on one line or on nearby lines, to the part where they differ.
func contrastValues(texts []string) []string {
	return contrastLines(texts, func(string) bool { return true })
}

// contrastLines is contrastValues for lines of which only some may be a value by themselves.
func contrastLines(texts []string, mayBeValue func(string) bool) []string {
	texts, hasPair := slices.Clone(texts), false
	// An input may resemble both values, but it comes before them.
	for i, s := range slices.Backward(texts) {
		if len(s) <= LongValue {
			continue
		}
		best, partner := alignment{}, -1
		for j := i - 1; j >= max(0, i-maxChangedLines) && mayBeValue(s); j-- {
			if found := align(texts[j], s); found.same > best.same && len(texts[j]) > LongValue/2 && !areSameSide(texts[j], s) {
				best, partner = found, j
			}
		}
		if within := contrastWithin(s); within != "" && (partner < 0 || !IsDiffLine(s) && !labelledValue.Matches(s)) {
			texts[i] = within
		} else if partner >= 0 {
			texts[partner], texts[i] = best.cut(texts[partner], s)
			hasPair = true
		}
	}
	for i, s := range texts {
		if hasPair && len(s) > 2*LongValue {
			texts[i] = text.Shorten(s, LongValue)
		}
	}
	return texts
}

func areSameSide(a, b string) bool {
	return IsDiffLine(a) && a[0] == b[0] && a[1] == ' '
}

func isValueLine(s string) bool {
	return strings.IndexByte(`+-"'<[{(`, s[0]) >= 0 || labelledValue.Matches(s)
}

// contrastWithin shortens the two values in a line. It returns "" if there are none.
func contrastWithin(s string) string {
	if !separator.Matches(s) {
		return ""
	}
	best, split := alignment{}, 0
	separators := separator.Regexp().FindAllStringIndex(s, -1)
	for _, at := range separators[:min(len(separators), maxSeparators)] {
		if found := align(s[:at[0]], s[at[1]:]); found.same > best.same {
			best, split = found, at[0]
			best.b += at[1] - at[0]
		}
	}
	if split > 0 {
		left, right := best.cut(s[:split], s[split:])
		return left + right
	}
	// Values that differ from the start keep their starts.
	if len(separators) > 0 && len(separators) <= 2 && len(s) > 2*LongValue {
		last := separators[len(separators)-1][0]
		return text.Shorten(s[:last], LongValue) + text.Shorten(s[last:], LongValue*2/3)
	}
	return ""
}

// alignment is where a value starts in two texts, and how many bytes are the same from there.
type alignment struct {
	a, b, same int
}

// align finds the place in a from which it agrees longest with the value in b, without being equal to it. The
// value may follow a short label. same is 0 if there is no such place.
func align(a, b string) (best alignment) {
	lastStart := min(maxLabel, len(b)-anchorLength)
	opening := strings.IndexAny(b, `"'[{(<`)
	if opening >= 0 {
		lastStart = min(lastStart, opening)
	}
	for j := 0; j <= lastStart && best.same == 0; j++ {
		for i, tries := 0, 0; tries < maxAnchors; i, tries = i+1, tries+1 {
			next := strings.Index(a[i:], b[j:j+anchorLength])
			if next < 0 {
				break
			}
			i += next
			if same := commonPrefix(a[i:], b[j:]); same > best.same && a[i:] != b[j:] {
				best = alignment{i, j, same}
			}
		}
	}
	if best.same == 0 && opening == lastStart && a != b && commonSuffix(a, b) >= maxLead {
		// They differ from their first bytes. Counting one as equal does no harm, because it is kept.
		return alignment{max(0, len(a)-len(b)), 0, 1}
	}
	return best
}

func commonSuffix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

func commonPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// cut shortens both texts to their leads, the starts of their values, and the first difference.
func (found alignment) cut(a, b string) (string, string) {
	equalEnd := commonSuffix(a[found.a+found.same:], b[found.b+found.same:])
	around := func(s string, start int) string {
		differs := start + found.same
		from, to := differs-valueContext, min(len(s)-equalEnd, differs+maxDifference)+valueContext
		kept := text.Shorten(s[:start], maxLead)
		if from > start+2*anchorLength {
			kept, start = kept+s[start:start+anchorLength]+text.Ellipsis, from
		}
		if to+anchorLength >= len(s) {
			return strings.ToValidUTF8(kept+s[start:], "")
		}
		return strings.ToValidUTF8(kept+s[start:to]+text.Ellipsis, "")
	}
	return around(a, found.a), around(b, found.b)
}
