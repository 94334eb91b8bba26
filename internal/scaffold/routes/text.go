package routes

import (
	"regexp"
	"strings"
)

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

// callArguments returns s up to the parenthesis that closes the call.
func callArguments(s string) string {
	const limit = 4 << 10 // otherwise unbalanced text takes quadratic time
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
