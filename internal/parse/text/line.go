// Package text splits a tool's output into lines, stores them in bounded memory, and scans their text.
package text

import (
	"strings"
	"unicode"
)

const (
	// MaxLine is how many bytes of a line are kept: half from its start, half from its end.
	MaxLine = 32 << 10
	// MaxDocument limits the size of JSON or XML in the output, which may be a single line.
	MaxDocument = 16 << 20
)

// Line is a line of output, without escape codes.
type Line struct {
	// Text is Raw without the surrounding space. Indent is the length of the leading space.
	Raw, Text string
	Indent    int
	Number    int
	// InFinding is set if the line is part of a linter's finding.
	InFinding bool
}

// NewLine returns a Line without a number.
func NewLine(raw string) Line {
	s := strings.TrimLeftFunc(raw, unicode.IsSpace)
	return Line{Raw: raw, Text: strings.TrimSpace(s), Indent: len(raw) - len(s)}
}

// Lines splits output into the lines that a Block would keep.
func Lines(output string) []Line {
	var b Block
	s := Splitter{Emit: func(raw string) { b.Add(NewLine(raw)) }}
	s.Write([]byte(output))
	s.Flush()
	return b.Lines()
}

// Texts returns the Text of each line.
func Texts(lines []Line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.Text
	}
	return texts
}
