package scaffold

import (
	"regexp"
	"slices"
	"strings"
)

// capture is the first group that took part in the pattern's first match.
func capture(pattern *regexp.Regexp, text string) string {
	for i, group := range pattern.FindStringSubmatch(text) {
		if i > 0 && group != "" {
			return group
		}
	}
	return ""
}

// withoutComments drops the lines that are nothing but a comment.
func withoutComments(text string, markers ...string) string {
	var code strings.Builder
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if !slices.ContainsFunc(markers, func(marker string) bool { return strings.HasPrefix(trimmed, marker) }) {
			code.WriteString(line)
		}
	}
	return code.String()
}

// before cuts text at the pattern's first match.
func before(pattern *regexp.Regexp, text string) string {
	if at := pattern.FindStringIndex(text); at != nil {
		return text[:at[0]]
	}
	return text
}

func afterWord(text, word string) string {
	_, rest, _ := strings.Cut(text, word)
	return rest
}

// arguments returns the text from the start of s to the bracket that closes a call.
func arguments(s string) string {
	const limit = 4 << 10 // lest unbalanced text be read once for every call in it
	s = s[:min(len(s), limit)]
	depth := 1
	for i := range len(s) {
		switch s[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return s[:i]
			}
		}
	}
	return s
}
