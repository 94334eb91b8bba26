package text

import (
	"bytes"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/internal/parse/pattern"
)

// Splitter cuts a stream into lines for Emit. A carriage return also ends a line, so overwritten text is not lost.
type Splitter struct {
	Emit func(raw string)
	// head is the unfinished line, and tail its latest part once head is full.
	head, tail []byte
	// afterCR is set if a carriage return has ended a line since the last line feed.
	afterCR bool
}

// Write emits the lines that p completes.
func (s *Splitter) Write(p []byte) {
	for piece := range bytes.Lines(p) {
		piece, hasLF := bytes.CutSuffix(piece, []byte("\n"))
		for i := bytes.IndexByte(piece, '\r'); i >= 0; i = bytes.IndexByte(piece, '\r') {
			s.buffer(piece[:i])
			s.afterCR, piece = s.afterCR || len(s.head) > 0, piece[i+1:]
			s.Flush()
		}
		if s.buffer(piece); hasLF && (len(s.head) > 0 || !s.afterCR) {
			s.endLine()
		}
		s.afterCR = s.afterCR && !hasLF
	}
}

func (s *Splitter) buffer(p []byte) {
	start, limit := s.head, MaxLine/2
	if len(start) == 0 {
		start = p
	}
	if len(start) > 0 && (start[0] == '{' || start[0] == '[' || start[0] == '<') {
		limit = MaxDocument
	}
	n := min(len(p), limit-len(s.head))
	s.head, p = append(s.head, p[:n]...), p[n:]
	if s.tail = append(s.tail, p[max(0, len(p)-MaxLine):]...); len(s.tail) > MaxLine {
		s.tail = append(append(s.tail[:0], Ellipsis...), s.tail[len(s.tail)-MaxLine/2:]...)
	}
}

// Flush emits the unfinished line, and reports whether there was one.
func (s *Splitter) Flush() (unfinished bool) {
	if unfinished = len(s.head) > 0; unfinished {
		s.endLine()
	}
	return unfinished
}

func (s *Splitter) endLine() {
	raw := string(s.head) + string(s.tail)
	if s.head, s.tail = s.head[:0], s.tail[:0]; cap(s.head) > 2*MaxLine {
		s.head = nil
	}
	// A colour that ends after a carriage return is not a line of its own.
	if line := stripEscapes(raw); line != "" || raw == "" || !s.afterCR {
		s.Emit(line)
	}
}

func stripEscapes(s string) string {
	if strings.IndexByte(s, ansi.ESC) < 0 {
		return s
	}
	if strings.Count(s, "\x1b[1G") > 1 {
		s = overwrittenProgress.Replace(s, "")
	}
	return ansi.Strip(strings.ToValidUTF8(s, "\ufffd"))
}

// overwrittenProgress matches a progress line that was overwritten after moving the cursor to column 1.
var overwrittenProgress = pattern.New(`\x1b\[1G.*\x1b\[1G`)
