package markdown

import (
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var fenceLine = lazyre.New("^(\\s*(?:" + bullet + ")?)(?:(```+)([^`]*)|(~~~+)(.*\\s*))$")

// fence is the opening of a block of code.
type fence struct {
	line, indent    int
	marks, language string
	// nested counts the blocks that are open within an example of Markdown.
	// Their fences ought to be shorter than its own, and seldom are.
	nested int
}

// fenceAt is nil unless the line opens code.
func fenceAt(text string, line int) *fence {
	m := fenceLine().FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	return &fence{line: line, indent: len(m[1]), marks: m[2] + m[4], language: strings.TrimSpace(m[3] + m[5])}
}

// endsBefore reports whether a line starts the list item after the one that holds the code.
func (f *fence) endsBefore(text string) bool {
	return len(text)-len(strings.TrimLeft(text, " \t")) < f.indent && listItem().MatchString(text)
}

// endsWith takes in a line of the code, and reports whether it is the closing one.
func (f *fence) endsWith(text string) bool {
	language, fenced := strings.CutPrefix(strings.TrimSpace(text), f.marks)
	switch {
	case !fenced:
	case strings.Trim(language, f.marks[:1]) == "":
		f.nested--
	case f.language == "markdown" || f.language == "md":
		f.nested++
	}
	return f.nested < 0
}
