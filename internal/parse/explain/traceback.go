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

// doctestHeading follows the place of a failed example in doctest's report.
const doctestHeading = "Failed example:"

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

// ParseTraceback parses the last Python traceback in the lines, if there is one. The first one becomes its cause.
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
		case m != nil && len(parsed.Message) > 0 && parsed.Message[0].Text == doctestHeading:
			return parsed, true // the first example is enough
		case l.Text == doctestHeading && len(parsed.Frames) > 0:
			parsed.Frames, parsed.Message = parsed.Frames[len(parsed.Frames)-1:], []text.Line{l}
		case m != nil:
			at := place.At(m[1], m[2])
			at.Frame = l.Text
			parsed.Frames, parsed.Message, frameIndent = append(parsed.Frames, at), nil, l.Indent
		case parsed.isNoise(l), len(parsed.Message) == 0 && isFiller(l.Text):
		case len(parsed.Message) == 0 && frameIndent >= 0 && l.Indent >= frameIndent && !Exception.Matches(l.Text):
			at := &parsed.Frames[len(parsed.Frames)-1]
			at.Source = text.Join(" ", at.Source, l.Text)
		default:
			parsed.Message = append(parsed.Message, l)
		}
	}
	slices.Reverse(parsed.Frames)
	if end := LastChainLink(lines[:start]); end >= 0 {
		earlier, _ := ParseTraceback(lines[:end])
		parsed.AddCause(earlier, lines[end])
	} else if earlier, ok := ParseTraceback(lines[:start]); ok {
		parsed.AddCause(earlier, text.Line{})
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

// LastChainLink returns the index of the last sentence that links two Python exceptions, or -1.
func LastChainLink(lines []text.Line) int {
	for i, l := range slices.Backward(lines) {
		if ChainedException.Matches(l.Text) {
			return i
		}
	}
	return -1
}

// AddCause records the exception that Python printed before this one. link is the sentence between them.
func (parsed *Parsed) AddCause(earlier Parsed, link text.Line) {
	if len(earlier.Message) == 0 {
		return
	}
	isRaised := link.Text != "" && len(parsed.Frames) > 0 && raises.Matches(parsed.Frames[0].Source)
	parsed.Cause, parsed.Wraps = &earlier, isRaised || strings.Contains(link.Text, "direct cause")
	if earlier.Wraps {
		parsed.Cause = earlier.Cause
	}
}
