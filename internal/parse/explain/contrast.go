package explain

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/text"
)

const (
	// LongValue is the line length above which truncation may hide the difference between two values.
	LongValue = 180
	// valueContext is how many bytes are kept before the first difference. Twice as many are kept after it.
	valueContext = 30
	anchorLength = 16 // the equal bytes needed to align two values
)

// separators are the words between two compared values on one line.
var separators = []string{" but was", " but got", " but found", " != ", " !== ", " == ", " to equal ", " to be ", " to deeply equal ", ", want", "; want", ", got", " is identical to ", " matches expected "}

// contrastValues shortens two long values, on one line or on nearby lines, to the part where they differ.
func contrastValues(texts []string) []string {
	texts = slices.Clone(texts)
	for i, s := range texts {
		if len(s) <= LongValue {
			continue
		}
		if j := slices.IndexFunc(texts[i+1:min(len(texts), i+4)], isLongValue); j >= 0 && isLongValue(s) {
			texts[i], texts[i+1+j] = contrast(s, texts[i+1+j])
		}
		if texts[i] == s {
			texts[i] = contrastWithin(s)
		}
	}
	return texts
}

func isLongValue(s string) bool {
	return len(s) > LongValue && (strings.IndexByte(`+-"'<[{(`, s[0]) >= 0 || labelledValue.Matches(s))
}

func contrastWithin(s string) string {
	for _, separator := range separators {
		if at := strings.Index(s, separator); at > anchorLength {
			if left, right := contrast(s[:at], s[at:]); len(left) < at {
				return text.Shorten(left, LongValue) + right
			}
		}
	}
	return s
}

// contrast shortens two texts around their first difference. They may start with different labels.
func contrast(a, b string) (string, string) {
	i, j, ok := align(a, b)
	if !ok {
		return a, b
	}
	same := 0
	for i+same < len(a) && j+same < len(b) && a[i+same] == b[j+same] {
		same++
	}
	around := func(s string, start int) string {
		from, to := start+same-valueContext, min(len(s), start+same+2*valueContext)
		cut := s[:to]
		if from > start+anchorLength {
			cut = s[:start+anchorLength] + text.Ellipsis + s[from:to]
		}
		if to < len(s) {
			cut += text.Ellipsis
		}
		return strings.ToValidUTF8(cut, "")
	}
	return around(a, i), around(b, j)
}

// align finds where the same value starts in both texts.
func align(a, b string) (i, j int, ok bool) {
	for j := 0; j < 40 && j+anchorLength <= len(b); j++ {
		if i := strings.Index(a[:min(len(a), LongValue)], b[j:j+anchorLength]); i >= 0 {
			return i, j, true
		}
	}
	return 0, 0, false
}
