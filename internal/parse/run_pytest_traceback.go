package parse

import (
	"slices"
	"strings"
)

var (
	pytestPlace    = re(`^(?:file )?(\S.*?\.\w+)(?::|, line )(\d+)(?:: ?(?:in \S+|[\w.]*))?$`)
	pytestCaptured = re(`^-+ Captured .* -+$`)
	pytestPart     = re(`^(?:Differing items:|Full diff:|(?:Left|Right) contains )`)
)

// dissectPytest reads pytest's own tracebacks, where the words stand after an E.
func dissectPytest(lines []line) account {
	var captured []line
	if i := slices.IndexFunc(lines, func(l line) bool { return pytestCaptured.matches(l.text) }); i >= 0 {
		lines, captured = lines[:i], lines[i:]
	}
	a := dissectMarked(lines)
	if len(a.said) == 0 {
		a = dissect(slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return startsWithAny(l.text, "[gw") || doctestSource.matches(l.raw) }))
		if i := slices.IndexFunc(a.said, func(l line) bool { return strings.HasSuffix(l.text, ": DocTestFailure") }); i >= 0 {
			at, _ := placeIn(a.said[i].text)
			a.frames, a.said = []place{at}, a.said[:i]
		}
	}
	if start := lastTraceback(captured); start >= 0 {
		a.frames = append(a.frames, dissectPython(captured, start).frames...)
	}
	for _, l := range slices.Backward(captured) {
		if text := shorten(l.text, maxText); len(a.asides) < 2 && (strong.matches(text) || exception.matches(text)) {
			a.asides = append(a.asides, "printed: "+text)
		}
	}
	if len(a.asides) == 0 && len(a.said) > 0 && holdsAny(a.said[0].text, "CalledProcessError", "SystemExit") && len(captured) > 1 {
		a.asides = []string{"printed: " + captured[len(captured)-1].text} // the status alone says nothing
	}
	return a
}

var doctestSource = re(`^\d{3,}(?: |$)`)

func dissectMarked(lines []line) account {
	var a account
	var marked, earlier []line
	for i, l := range slices.Backward(lines) {
		if l.indent == 0 && chainPhrase.matches(l.text) {
			earlier = lines[:i]
			break
		}
		if strings.HasPrefix(l.raw, "E ") {
			marked = append(marked, newLine(l.raw[1:]))
		} else if m := pytestPlace.find(strings.TrimRight(l.raw, " ")); m != nil {
			a.frames = append(a.frames, place{path: m[1], line: number(m[2])})
		} else if strings.HasPrefix(l.raw, "> ") && a.source == "" {
			a.source = strings.TrimSpace(l.raw[1:])
		}
	}
	slices.Reverse(marked)
	if start := slices.IndexFunc(marked, func(l line) bool { return l.text == "Common items:" }); start >= 0 {
		length := slices.IndexFunc(marked[start+1:], func(l line) bool { return pytestPart.matches(l.text) })
		marked = slices.Delete(marked, start, start+1+max(0, length))
	}
	a.dropLibrarySource()
	inner := dissect(marked)
	a.said, a.frames = inner.said, append(inner.frames, a.frames...)
	if len(earlier) > 0 {
		a.causedBy(dissectMarked(earlier))
	}
	return a
}
