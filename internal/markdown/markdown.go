// Package markdown finds the outline of notes, plans and instruction files. It
// knows headings, paragraphs and fenced code, and keeps every byte as it is.
package markdown

import (
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	listItem  = lazyre.New(`^\s*` + bullet)
	heading   = lazyre.New(`^ {0,3}#{1,6}(\s|$)`)
	underline = lazyre.New(`^(={3,}|-{3,})\s*$`)
	// A comment within a line ends before the next empty line or list item, or is none.
	commentOrSpan = lazyre.New("(?ms)^[ \\t]*<!--.*?-->|<!--.*?(?:-->|\\n[ \\t]*(?:\\n|" + bullet + "))|`[^`\\n]*`")
)

const bullet = `(?:[-*+]|\d+[.)])[ \t]+`

type role int

const (
	blank role = iota
	prose
	code
	title
)

type line struct {
	text string
	role role
}

// scan also returns the code that is open at the end, if any.
func scan(text string) (lines []line, open *fence) {
	for text := range strings.Lines(text) {
		if open != nil && open.endsBefore(text) {
			open = nil
		}
		l := line{text, prose}
		switch n, opened := len(lines), fenceAt(text, len(lines)); {
		case open != nil:
			if l.role = code; open.endsWith(text) {
				open = nil
			}
		case strings.TrimSpace(text) == "":
			l.role = blank
		case opened != nil:
			l.role, open = code, opened
		case heading().MatchString(text):
			l.role = title
		case underline().MatchString(text) && n > 0 && lines[n-1].role == prose && (n == 1 || lines[n-2].role == blank):
			l.role, lines[n-1].role = title, title
		}
		lines = append(lines, l)
	}
	return lines, open
}

// Sections splits text before its headings. A heading with nothing under it
// stays with the section that follows.
func Sections(text string) []string {
	return split(text, func(_, this line) bool { return this.role == title })
}

// Paragraphs splits text after its empty lines, but not in code or after a heading.
func Paragraphs(text string) []string {
	return split(text, func(previous, this line) bool { return previous.role == blank && this.role != blank })
}

func split(text string, starts func(previous, this line) bool) []string {
	lines, _ := scan(text)
	var parts []string
	var start, end int
	hasBody := false
	for i, l := range lines {
		if hasBody && starts(lines[i-1], l) {
			parts, start, hasBody = append(parts, text[start:end]), end, false
		}
		end += len(l.text)
		hasBody = hasBody || l.role == prose || l.role == code
	}
	if start < end {
		parts = append(parts, text[start:])
	}
	return parts
}

// ClosingFence is the line that ends the code in which text breaks off, if it does.
func ClosingFence(text string) string {
	if _, open := scan(text); open != nil {
		return strings.Repeat(open.marks+"\n", 1+open.nested)
	}
	return ""
}

// Prose is text without its fenced code and its comments. A fence that nothing
// closes is taken for a slip, and hides nothing.
func Prose(text string) string {
	lines, open := scan(text)
	var kept strings.Builder
	for i, l := range lines {
		if l.role != code || open != nil && i > open.line {
			kept.WriteString(l.text)
		}
	}
	return WithoutComments(kept.String())
}

// WithoutComments drops HTML comments.
func WithoutComments(text string) string {
	return commentOrSpan().ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasSuffix(match, "-->") {
			return ""
		}
		return match
	})
}
