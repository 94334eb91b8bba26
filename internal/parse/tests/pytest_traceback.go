package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var (
	pytestPlace    = pattern.New(`^(?:file )?(\S.*?\.\w+)(?::|, line )(\d+)(?:: ?(?:in (?:\S+|block '.*'|top-level template code)|[\w.]*))?$`)
	pytestCaptured = pattern.New(`^-+ Captured .* -+$`)
	pytestPart     = pattern.New(`^(?:Differing items:|Full diff:|(?:Left|Right) contains )`)
)

// ParsePytest parses a failure in pytest's traceback format, where message lines start with "E".
func ParsePytest(lines []text.Line) explain.Parsed {
	var captured []text.Line
	if i := slices.IndexFunc(lines, func(l text.Line) bool { return pytestCaptured.Matches(l.Text) }); i >= 0 {
		lines, captured = lines[:i], lines[i:]
	}
	parsed := parseMarkedLines(lines)
	if len(parsed.Message) == 0 {
		parsed = explain.Parse(slices.DeleteFunc(slices.Clone(lines), func(l text.Line) bool { return text.HasAnyPrefix(l.Text, "[gw") || doctestSource.Matches(l.Raw) }))
		if i := slices.IndexFunc(parsed.Message, func(l text.Line) bool { return strings.HasSuffix(l.Text, ": DocTestFailure") }); i >= 0 {
			at, _ := place.Find(parsed.Message[i].Text)
			parsed.Frames, parsed.Message = []place.Place{at}, parsed.Message[:i]
		}
	}
	if printed, ok := explain.ParseTraceback(captured); ok {
		parsed.Frames = append(parsed.Frames, printed.Frames...)
	}
	for _, l := range slices.Backward(captured) {
		if s := text.Shorten(l.Text, explain.MaxText); len(parsed.Notes) < 2 && (explain.StatedError.Matches(s) || explain.Exception.Matches(s)) {
			parsed.Notes = append(parsed.Notes, checks.Printed+s)
		}
	}
	if len(parsed.Notes) == 0 && len(parsed.Message) > 0 && text.ContainsAny(parsed.Message[0].Text, "CalledProcessError", "SystemExit") && len(captured) > 1 {
		parsed.Notes = []string{checks.Printed + captured[len(captured)-1].Text} // the exit code alone explains nothing
	}
	return parsed
}

var (
	doctestSource  = pattern.New(`^\d{3,}(?: |$)`)
	pytestArgument = pattern.New(`^\w+ = \S`)
	// opaqueArgument matches one whose value tells nothing, such as an object without a repr.
	opaqueArgument = pattern.New(`(?:^|, )(?:(?:self|cls) = .*?|\w+ = <.*>|(?:kw)?args = (?:\(\)|\{\}))(?:$|(, \w+ = ))`)
	// methodOfValue captures the value whose method pytest has printed in its place.
	methodOfValue = pattern.New(`^(\s*)\+ +where <(?:bound|built-in) method .*?> = (b?['"\[{(].*)`)
	pythonDef     = pattern.New(`^(?:async )?def (\w+)\(`)
)

// parseMarkedLines reads the last exception of a chain, and the earlier ones as its cause.
func parseMarkedLines(lines []text.Line) explain.Parsed {
	link := explain.LastChainLink(lines)
	var marked []text.Line
	var frames []place.Place
	var next place.Place
	function := ""
	for i := link + 1; i < len(lines); i++ {
		l := lines[i]
		switch m := pytestPlace.Find(strings.TrimRight(l.Raw, " ")); {
		case strings.HasPrefix(l.Raw, "E ") || l.Raw == "E":
			marked = append(marked, text.NewLine(methodOfValue.Replace(l.Raw[1:], "$1+  where $2")))
		case m != nil:
			// The long style prints a frame's function and statement above it, and the short style its statement below.
			if strings.Contains(l.Raw, ": in ") && i+1 < len(lines) && lines[i+1].Indent > 0 {
				next.Source = lines[i+1].Text
			}
			next.Path, next.Line, next.Frame = m[1], text.Number(m[2]), text.Join(" in ", l.Text, function)
			frames, next, function = append(frames, next), place.Place{}, ""
		case strings.HasPrefix(l.Raw, "> "):
			next.Source = strings.TrimSpace(l.Raw[1:])
		case function == "" && next.Source == "" && pytestArgument.Matches(l.Raw):
			next.Arguments = text.Join(", ", next.Arguments, strings.Trim(opaqueArgument.Replace(l.Raw, "$1"), ", "))
		case function == "" && strings.Contains(l.Text, "def "):
			function = pythonDef.Group(l.Text)
		}
	}
	slices.Reverse(frames)
	if start := slices.IndexFunc(marked, func(l text.Line) bool { return l.Text == "Common items:" }); start >= 0 {
		length := slices.IndexFunc(marked[start+1:], func(l text.Line) bool { return pytestPart.Matches(l.Text) })
		marked = slices.Delete(marked, start, start+1+max(0, length))
	}
	parsed := explain.Parse(marked)
	parsed.Frames = append(parsed.Frames, frames...)
	if link >= 0 {
		parsed.AddCause(parseMarkedLines(lines[:link]), lines[link])
	}
	return parsed
}
