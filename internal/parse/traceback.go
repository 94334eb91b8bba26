package parse

import (
	"slices"
	"strings"
)

var (
	tracebackStart = re(`^(?:\+ Exception Group )?Traceback \(most recent call last\):$`)
	chainPhrase    = re(`^(?:During handling of the above|The above exception was the direct)`)
)

// lastTraceback finds where the last of Python's tracebacks starts, or gives -1.
// A syntax error in the main file has frames but no heading.
func lastTraceback(lines []line) int {
	start := -1
	for i, l := range lines {
		switch {
		case strings.HasSuffix(l.text, "(most recent call first):"):
			return -1
		case tracebackStart.matches(l.text), start < 0 && pythonFrame.matches(l.text):
			start = i
		}
	}
	return start
}

// dissectPython reads the exception that ended a chain, and notes the one before it.
func dissectPython(lines []line, start int) account {
	if strings.HasPrefix(lines[start].text, "+ ") {
		return dissectGroup(lines[start+1:])
	}
	var a account
	frameIndent := -1
	for _, l := range lines[start:] {
		switch m := pythonFrame.find(l.text); {
		case m != nil:
			a.frames, a.said, frameIndent = append(a.frames, place{path: m[1], line: number(m[2])}), nil, l.indent
			a.source = ""
		case isClutter(l.text):
		case len(a.said) == 0 && frameIndent >= 0 && l.indent >= frameIndent && !exception.matches(l.text):
			a.source = joined(" ", a.source, l.text)
		default:
			a.said = append(a.said, l)
		}
	}
	slices.Reverse(a.frames)
	a.dropLibrarySource()
	if earlier := lastTraceback(lines[:start]); earlier >= 0 {
		a.causedBy(dissectPython(lines[:start], earlier))
	}
	return a
}

var (
	groupMargin  = re(`^\s*\| ?`)
	groupDivider = re(`^\+-[-+]+(?: (?:\d+|\.\.\.) -+)?$`)
)

// dissectGroup reads an exception group, and then each exception in it.
func dissectGroup(lines []line) account {
	parts := [][]line{nil}
	for _, l := range lines {
		if last := len(parts) - 1; groupDivider.matches(l.text) {
			parts = append(parts, nil)
		} else if groupMargin.matches(l.raw) {
			parts[last] = append(parts[last], newLine(groupMargin.replace(l.raw, "")))
		}
	}
	a := dissect(parts[0])
	for _, part := range parts[1:] {
		if member := dissect(part); len(member.said) > 0 {
			a.asides, a.frames = append(a.asides, "holds "+member.said[0].text), append(a.frames, member.frames...)
		}
	}
	return a
}

func (a *account) causedBy(earlier account) {
	if len(earlier.said) > 0 {
		a.asides = append(a.asides, "caused by "+earlier.said[0].text)
	}
	a.frames = append(a.frames, earlier.frames...)
	if len(earlier.asides) > 0 {
		a.asides = append(a.asides, earlier.asides[len(earlier.asides)-1]) // the chain's root
	}
}
