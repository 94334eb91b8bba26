package explain

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var (
	tracebackStart = pattern.New(`^(?:\+ Exception Group )?Traceback \(most recent call last\):$`)
	// ChainedException matches the sentence between two chained Python exceptions.
	ChainedException = pattern.New(`^(?:During handling of the above|The above exception was the direct)`)
)

// lastTraceback returns the index at which the last Python traceback starts, or -1. A syntax error in the
// main file has frames but no heading.
func lastTraceback(lines []text.Line) int {
	start := -1
	for i, l := range lines {
		switch {
		case strings.HasSuffix(l.Text, "(most recent call first):"):
			return -1
		case tracebackStart.Matches(l.Text), start < 0 && place.PythonFrame.Matches(l.Text):
			start = i
		}
	}
	return start
}

// ParseTraceback parses the last Python traceback in the lines, if there is one. Earlier ones become notes.
func ParseTraceback(lines []text.Line) (parsed Parsed, ok bool) {
	start := lastTraceback(lines)
	if start < 0 {
		return parsed, false
	}
	if strings.HasPrefix(lines[start].Text, "+ ") {
		return parseExceptionGroup(lines[start+1:]), true
	}
	frameIndent := -1
	for _, l := range lines[start:] {
		switch m := place.PythonFrame.Find(l.Text); {
		case m != nil:
			parsed.Frames, parsed.Message, frameIndent = append(parsed.Frames, place.At(m[1], m[2])), nil, l.Indent
			parsed.Source = ""
		case isDecoration(l.Text):
		case len(parsed.Message) == 0 && frameIndent >= 0 && l.Indent >= frameIndent && !Exception.Matches(l.Text):
			parsed.Source = text.Join(" ", parsed.Source, l.Text)
		default:
			parsed.Message = append(parsed.Message, l)
		}
	}
	slices.Reverse(parsed.Frames)
	parsed.DropLibrarySource()
	if earlier, ok := ParseTraceback(lines[:start]); ok {
		parsed.AddCause(earlier)
	}
	return parsed, true
}

var (
	groupMargin  = pattern.New(`^\s*\| ?`)
	groupDivider = pattern.New(`^\+-[-+]+(?: (?:\d+|\.\.\.) -+)?$`)
)

// parseExceptionGroup parses a Python ExceptionGroup. Each member becomes a note.
func parseExceptionGroup(lines []text.Line) Parsed {
	parts := [][]text.Line{nil}
	for _, l := range lines {
		if last := len(parts) - 1; groupDivider.Matches(l.Text) {
			parts = append(parts, nil)
		} else if groupMargin.Matches(l.Raw) {
			parts[last] = append(parts[last], text.NewLine(groupMargin.Replace(l.Raw, "")))
		}
	}
	parsed := Parse(parts[0])
	for _, part := range parts[1:] {
		if member := Parse(part); len(member.Message) > 0 {
			parsed.Notes, parsed.Frames = append(parsed.Notes, "holds "+member.Message[0].Text), append(parsed.Frames, member.Frames...)
		}
	}
	return parsed
}

// AddCause adds the frames of the exception that caused this one, and its message as a note.
func (parsed *Parsed) AddCause(earlier Parsed) {
	if len(earlier.Message) > 0 {
		parsed.Notes = append(parsed.Notes, "caused by "+earlier.Message[0].Text)
	}
	parsed.Frames = append(parsed.Frames, earlier.Frames...)
	if len(earlier.Notes) > 0 {
		parsed.Notes = append(parsed.Notes, earlier.Notes[len(earlier.Notes)-1]) // the root cause
	}
}
