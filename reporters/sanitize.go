package reporters

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Widths of a line and its parts, in bytes.
const (
	nameWidth   = 120
	detailWidth = 240
	// A failure's own line gets between these, as far as the summary has room.
	minWidth = 180
	maxWidth = 420
)

const ellipsis = "…"

// plain makes foreign text one line in which everything can be seen. An
// invisible character is spelled out, since it may be why two values differ.
func plain(text string) string {
	var out strings.Builder
	for _, r := range ansi.Strip(strings.ToValidUTF8(text, string(utf8.RuneError))) {
		switch {
		case r == '\t':
			out.WriteString("  ")
		case r == '\n' || r == '\r':
			out.WriteByte(' ')
		case unicode.Is(unicode.Variation_Selector, r): // emoji are full of them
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

// plainLines is plain for each line of each text, less the empty ones.
func plainLines(texts ...string) []string {
	var lines []string
	for _, text := range texts {
		for line := range strings.Lines(text) {
			if line = plain(line); line != "" {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// clip cuts text to width bytes, between characters.
func clip(text string, width int) string {
	if len(text) <= width {
		return text
	}
	return strings.ToValidUTF8(text[:width-len(ellipsis)], "") + ellipsis
}

// clipMiddle keeps both ends, because names in one suite differ at theirs.
func clipMiddle(text string, width int) string {
	if len(text) <= width {
		return text
	}
	head := width / 3
	tail := width - head - len(ellipsis)
	return strings.ToValidUTF8(text[:head], "") + ellipsis + strings.ToValidUTF8(text[len(text)-tail:], "")
}

// clipValue keeps a little of the end, where a message often has its value.
func clipValue(text string, width int) string {
	if len(text) <= width {
		return text
	}
	tail := width / 5
	return clip(text, width-tail) + strings.ToValidUTF8(text[len(text)-tail:], "")
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	var text string
	for _, part := range parts {
		if text != "" && part != "" {
			text += separator
		}
		text += part
	}
	return text
}
