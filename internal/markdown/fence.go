package markdown

import (
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var fenceLine = lazyre.New("^(\\s*(?:" + bullet + ")?)(?:(```+)[^`]*|(~~~+).*\\s*)$")

// fence is the line that opens a code block.
type fence struct {
	indent int
	marks  string
	// reopened is set if the block holds a line such as ```sh with the same marks.
	reopened bool
}

// parseFence returns nil unless text opens a code block.
func parseFence(text string) *fence {
	m := fenceLine().FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	return &fence{indent: len(m[1]), marks: m[2] + m[3]}
}

// endsBefore reports whether text starts a new list item, which ends a block inside the previous item.
func (f *fence) endsBefore(text string) bool {
	return len(text)-len(strings.TrimLeft(text, " \t")) < f.indent && listItem().MatchString(text)
}

// isClosedBy follows CommonMark: a closing fence has only the same character, at least as many times.
func (f *fence) isClosedBy(text string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSpace(text), f.marks)
	return ok && strings.Trim(rest, f.marks[:1]) == ""
}
