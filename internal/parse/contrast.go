package parse

import (
	"slices"
	"strings"
)

const (
	// longValue is the length from which a line's decisive part may be cut off.
	longValue = 180
	// margin is how much two values keep of what they share around a difference.
	margin = 30
	anchor = 16
)

// separators stand between two values on one line.
var separators = []string{" but was", " but got", " but found", " != ", " !== ", " == ", " to equal ", " to be ", " to deeply equal ", ", want", "; want", ", got", " is identical to ", " matches expected "}

// contrastValues cuts what two long values share, so that their difference shows.
// The two stand on one line or on neighbouring ones.
func contrastValues(texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		if len(text) <= longValue {
			continue
		}
		if j := slices.IndexFunc(texts[i+1:min(len(texts), i+4)], isLongValue); j >= 0 && isLongValue(text) {
			texts[i], texts[i+1+j] = contrast(text, texts[i+1+j])
		}
		if texts[i] == text {
			texts[i] = contrastWithin(text)
		}
	}
	return texts
}

func isLongValue(text string) bool {
	return len(text) > longValue && (strings.IndexByte(`+-"'<[{(`, text[0]) >= 0 || valueLine.matches(text))
}

func contrastWithin(text string) string {
	for _, separator := range separators {
		if at := strings.Index(text, separator); at > anchor {
			if left, right := contrast(text[:at], text[at:]); len(left) < at {
				return shorten(left, longValue) + right
			}
		}
	}
	return text
}

// contrast lines up two texts that may start with different labels.
func contrast(a, b string) (string, string) {
	i, j, ok := align(a, b)
	if !ok {
		return a, b
	}
	same := 0
	for i+same < len(a) && j+same < len(b) && a[i+same] == b[j+same] {
		same++
	}
	around := func(text string, start int) string {
		from, to := start+same-margin, min(len(text), start+same+2*margin)
		cut := text[:to]
		if from > start+anchor {
			cut = text[:start+anchor] + ellipsis + text[from:to]
		}
		if to < len(text) {
			cut += ellipsis
		}
		return strings.ToValidUTF8(cut, "")
	}
	return around(a, i), around(b, j)
}

// align finds where the same value starts in both texts.
func align(a, b string) (i, j int, ok bool) {
	for j := 0; j < 40 && j+anchor <= len(b); j++ {
		if i := strings.Index(a[:min(len(a), longValue)], b[j:j+anchor]); i >= 0 {
			return i, j, true
		}
	}
	return 0, 0, false
}
