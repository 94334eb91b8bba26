// Package phrase formats names, lists and counts for verify's messages.
package phrase

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// OneLine makes outside text safe to print on one line: it strips colours, truncates, and quotes control characters.
func OneLine(text string) string {
	const width = 200
	return Printable(ansi.Truncate(ansi.Strip(text), width, "…"))
}

// Printable quotes text that has control characters.
func Printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// ShortList joins up to three names. A longer list becomes "a, b and 2 more".
func ShortList(names []string) string {
	const maxNames = 3
	if len(names) <= maxNames {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNames-1], ", "), len(names)-maxNames+1)
}

// Count formats a number with its noun, as in "1 tool" and "2 boxes".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "x"):
		return fmt.Sprintf("%d %ses", n, noun)
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}
