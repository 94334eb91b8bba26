// Package markdown reads and splits notes, plans and instruction files. It knows
// headings, paragraphs, comments and fenced code, and does not reformat them.
package markdown

import (
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	listItem  = lazyre.New(`^\s*` + bullet)
	heading   = lazyre.New(`^ {0,3}#{1,6}(\s|$)`)
	underline = lazyre.New(`^(={3,}|-{3,})\s*$`)
	// An inline comment must end before the next empty line or list item. Code spans are matched to skip them.
	commentOrSpan = lazyre.New("(?ms)^[ \\t]*<!--.*?-->|<!--.*?(?:-->|\\n[ \\t]*(?:\\n|" + bullet + "))|`[^`\\n]*`")
)

const bullet = `(?:[-*+]|\d+[.)])[ \t]+`

type lineKind int

const (
	blank lineKind = iota
	prose
	code
	title
)

type line struct {
	text string
	kind lineKind
	// block is the fence that a line of code is in.
	block *fence
}

// scan classifies the lines, and returns the fence that is still open at the end, if any.
func scan(text string) (lines []line, open *fence) {
	for text := range strings.Lines(text) {
		if open != nil && open.endsBefore(text) {
			open = nil
		}
		l := line{text: text, kind: prose}
		switch n, opened := len(lines), parseFence(text); {
		case open != nil:
			if l.kind, l.block = code, open; open.isClosedBy(text) {
				open = nil
			} else if opened != nil && opened.marks == open.marks {
				open.reopened = true
			}
		case strings.TrimSpace(text) == "":
			l.kind = blank
		case opened != nil:
			l.kind, l.block, open = code, opened, opened
		case heading().MatchString(text):
			l.kind = title
		case underline().MatchString(text) && n > 0 && lines[n-1].kind == prose && (n == 1 || lines[n-2].kind == blank):
			l.kind, lines[n-1].kind = title, title
		}
		lines = append(lines, l)
	}
	return lines, open
}

// Sections splits text before its headings. A heading without a body stays with the next section.
func Sections(text string) []string {
	return split(text, func(_, this line) bool { return this.kind == title })
}

// Paragraphs splits text after its empty lines, but not in code or after a heading.
func Paragraphs(text string) []string {
	return split(text, func(previous, this line) bool { return previous.kind == blank && this.kind != blank })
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
		hasBody = hasBody || l.kind == prose || l.kind == code
	}
	if start < end {
		parts = append(parts, text[start:])
	}
	return parts
}

// ClosingFence returns the line that closes the code block in which text ends, or "".
func ClosingFence(text string) string {
	if _, open := scan(text); open != nil {
		return open.marks + "\n"
	}
	return ""
}

// Prose returns text without its fenced code and comments. It keeps a block that is
// unclosed or reopened, so that a forgotten closing fence cannot hide a plan's open boxes.
func Prose(text string) string {
	lines, open := scan(text)
	var kept strings.Builder
	for _, l := range lines {
		if l.kind != code || l.block == open || l.block.reopened {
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
