package reporters

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Widths of a line and its parts, in bytes.
const (
	nameWidth   = 120
	detailWidth = 240
	// A failure's first line is cut to a width between these, depending on the space left.
	minWidth        = 180
	maxWidth        = 420
	minMessageWidth = 130
)

const ellipsis = "…"

// sanitize makes outside text safe to print on one line. It strips colours, and
// escapes invisible characters, because one may be the reason why two values differ.
func sanitize(text string) string {
	var out strings.Builder
	for _, r := range ansi.Strip(strings.ToValidUTF8(text, string(utf8.RuneError))) {
		switch {
		case r == '\t':
			out.WriteString("  ")
		case r == '\n' || r == '\r':
			out.WriteByte(' ')
		case unicode.Is(unicode.Variation_Selector, r): // common in emoji
		case unicode.IsPrint(r) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r):
			out.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return strings.TrimRight(out.String(), " ")
}

// sanitizeLines sanitizes each line of the texts, and drops the empty ones.
func sanitizeLines(texts ...string) []string {
	var lines []string
	for _, text := range texts {
		for line := range strings.Lines(text) {
			if line = sanitize(line); line != "" {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// clip cuts text to width bytes, at a character boundary.
func clip(text string, width int) string {
	return clipKeepingEnd(text, width, 0)
}

// clipMiddle keeps both ends, because the tests of a suite often share a prefix.
func clipMiddle(text string, width int) string {
	return clipKeepingEnd(text, width, width-width/3-len(ellipsis))
}

// clipMessage keeps a little of the end, where a message often has the actual value.
func clipMessage(text string, width int) string {
	return clipKeepingEnd(text, width, width/5)
}

func clipKeepingEnd(text string, width, end int) string {
	if len(text) <= width {
		return text
	}
	return strings.ToValidUTF8(text[:width-end-len(ellipsis)], "") + ellipsis + strings.ToValidUTF8(text[len(text)-end:], "")
}

func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
