package explain

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var (
	tracebackStart   = pattern.New(`^(?:\+ Exception Group )?Traceback \(most recent call last\):$`)
	ChainedException = pattern.New(`^(?:During handling of the above|The above exception was the direct)`)
)

// lastTraceback finds where the last of Python's tracebacks starts, or gives -1.
// A syntax error in the main file has frames but no heading.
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

// dissectPython reads the exception that ended a chain, and notes the one before it.
func ParseTraceback(lines []text.Line) (a Parsed, ok bool) {
	start := lastTraceback(lines)
	if start < 0 {
		return a, false
	}
	if strings.HasPrefix(lines[start].Text, "+ ") {
		return parseExceptionGroup(lines[start+1:]), true
	}
	frameIndent := -1
	for _, l := range lines[start:] {
		switch m := place.PythonFrame.Find(l.Text); {
		case m != nil:
			a.Frames, a.Message, frameIndent = append(a.Frames, place.At(m[1], m[2])), nil, l.Indent
			a.Source = ""
		case isDecoration(l.Text):
		case len(a.Message) == 0 && frameIndent >= 0 && l.Indent >= frameIndent && !Exception.Matches(l.Text):
			a.Source = text.Join(" ", a.Source, l.Text)
		default:
			a.Message = append(a.Message, l)
		}
	}
	slices.Reverse(a.Frames)
	a.DropLibrarySource()
	if earlier, ok := ParseTraceback(lines[:start]); ok {
		a.AddCause(earlier)
	}
	return a, true
}

var (
	groupMargin  = pattern.New(`^\s*\| ?`)
	groupDivider = pattern.New(`^\+-[-+]+(?: (?:\d+|\.\.\.) -+)?$`)
)

// dissectGroup reads an exception group, and then each exception in it.
func parseExceptionGroup(lines []text.Line) Parsed {
	parts := [][]text.Line{nil}
	for _, l := range lines {
		if last := len(parts) - 1; groupDivider.Matches(l.Text) {
			parts = append(parts, nil)
		} else if groupMargin.Matches(l.Raw) {
			parts[last] = append(parts[last], text.NewLine(groupMargin.Replace(l.Raw, "")))
		}
	}
	a := Parse(parts[0])
	for _, part := range parts[1:] {
		if member := Parse(part); len(member.Message) > 0 {
			a.Notes, a.Frames = append(a.Notes, "holds "+member.Message[0].Text), append(a.Frames, member.Frames...)
		}
	}
	return a
}

func (a *Parsed) AddCause(earlier Parsed) {
	if len(earlier.Message) > 0 {
		a.Notes = append(a.Notes, "caused by "+earlier.Message[0].Text)
	}
	a.Frames = append(a.Frames, earlier.Frames...)
	if len(earlier.Notes) > 0 {
		a.Notes = append(a.Notes, earlier.Notes[len(earlier.Notes)-1]) // the chain's root
	}
}
