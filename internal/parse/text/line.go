package text

import (
	"strings"
	"unicode"
)

const (
	// maxLine is how much of a line is read: half from its start, half from its end.
	MaxLine = 32 << 10
	// maxDocument bounds JSON or XML in the output, which may be a single line.
	MaxDocument = 16 << 20
)

// line is a line of output, without escape codes.
type Line struct {
	// text is raw without the space around it, and indent the bytes before it.
	Raw, Text string
	Indent    int
	Number    int
	// spent marks a line that belongs to a linter's finding.
	InFinding bool
}

func NewLine(raw string) Line {
	s := strings.TrimLeftFunc(raw, unicode.IsSpace)
	return Line{Raw: raw, Text: strings.TrimSpace(s), Indent: len(raw) - len(s)}
}

// linesOf splits text that is already in memory.
func Lines(output string) []Line {
	var b Block
	s := Splitter{Emit: func(raw string) { b.Add(NewLine(raw)) }}
	s.Write([]byte(output))
	s.Flush()
	return b.Lines()
}

func Texts(lines []Line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.Text
	}
	return texts
}
