package parse

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const (
	// maxLine is how much of a line is read: half from its start, half from its end.
	maxLine = 32 << 10
	// maxDocument bounds JSON or XML in the output, which may be a single line.
	maxDocument = 16 << 20
)

const ellipsis = "…"

// line is a line of output, without escape codes.
type line struct {
	// text is raw without the space around it, and indent the bytes before it.
	raw, text string
	indent    int
	number    int
	// spent marks a line that belongs to a linter's finding.
	spent bool
}

func newLine(raw string) line {
	text := strings.TrimLeftFunc(raw, unicode.IsSpace)
	return line{raw: raw, text: strings.TrimSpace(text), indent: len(raw) - len(text)}
}

// linesOf splits text that is already in memory.
func linesOf(text string) []line {
	var b block
	s := splitter{emit: func(raw string) { b.add(newLine(raw)) }}
	s.write([]byte(text))
	s.flush()
	return b.lines()
}

func textsOf(lines []line) []string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	return texts
}

// splitter cuts a stream into lines. A carriage return ends one too, so that
// nothing hides behind it.
type splitter struct {
	emit func(raw string)
	// head is the unfinished line, and tail its latest part once head is full.
	head, tail []byte
	// returned is set when a carriage return has ended a line since the last line feed.
	returned bool
}

func (s *splitter) write(p []byte) {
	for piece := range bytes.Lines(p) {
		piece, fed := bytes.CutSuffix(piece, []byte("\n"))
		for i := bytes.IndexByte(piece, '\r'); i >= 0; i = bytes.IndexByte(piece, '\r') {
			s.hold(piece[:i])
			s.returned, piece = s.returned || len(s.head) > 0, piece[i+1:]
			s.flush()
		}
		if s.hold(piece); fed && (len(s.head) > 0 || !s.returned) {
			s.endLine()
		}
		s.returned = s.returned && !fed
	}
}

func (s *splitter) hold(p []byte) {
	start, limit := s.head, maxLine/2
	if len(start) == 0 {
		start = p
	}
	if len(start) > 0 && (start[0] == '{' || start[0] == '[' || start[0] == '<') {
		limit = maxDocument
	}
	n := min(len(p), limit-len(s.head))
	s.head, p = append(s.head, p[:n]...), p[n:]
	if s.tail = append(s.tail, p[max(0, len(p)-maxLine):]...); len(s.tail) > maxLine {
		s.tail = append(append(s.tail[:0], ellipsis...), s.tail[len(s.tail)-maxLine/2:]...)
	}
}

// flush ends a line that no line feed has ended.
func (s *splitter) flush() {
	if len(s.head) > 0 {
		s.endLine()
	}
}

func (s *splitter) endLine() {
	raw := string(s.head) + string(s.tail)
	if s.head, s.tail = s.head[:0], s.tail[:0]; cap(s.head) > 2*maxLine {
		s.head = nil
	}
	s.emit(withoutEscapes(raw))
}

func withoutEscapes(text string) string {
	if strings.IndexByte(text, ansi.ESC) < 0 {
		return text
	}
	if strings.Count(text, "\x1b[1G") > 1 {
		text = redrawn.replace(text, "")
	}
	return ansi.Strip(strings.ToValidUTF8(text, "\ufffd"))
}

// redrawn is progress that was drawn from the first column, and then drawn over.
var redrawn = re(`\x1b\[1G.*\x1b\[1G`)

// shorten cuts text to about width bytes and keeps both ends.
func shorten(text string, width int) string {
	if len(text) <= width {
		return text
	}
	return strings.ToValidUTF8(text[:width*2/3]+ellipsis+text[len(text)-width/3:], "")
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
