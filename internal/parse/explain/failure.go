// Package explain builds failures from text, whichever tool printed it. Parse reads the lines of one
// failure, Diagnose and Excerpt read output in an unknown format, and Collector stores the results.
package explain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/similar"
)

// Limits on one failure: its lines of detail, the bytes in each line, and the callers named.
const (
	MaxDetail  = 60
	MaxText    = 600
	maxCallers = 3
)

// Failure builds a failure at the frame that one would open first, with a one-line message and its detail.
func (parsed Parsed) Failure(p *place.Project) checks.Failure {
	if parsed.Pages != nil {
		return parsed.failureWithPages(p)
	}
	f, frames := parsed.describe(p)
	var chain []string
	if parsed.Cause != nil {
		root, rootFrames := parsed.Cause.describe(p)
		switch wrapper := f; {
		case strings.Contains(f.Message, root.Message) && (root.Path == "" || root.Place() == f.Place()):
		case parsed.Wraps && len(p.Own(parsed.Cause.Frames...)) > 0 && !assertionClass.Matches(wrapper.Message):
			chain = slices.Concat([]string{"raised again as " + text.Join(" at ", wrapper.Message, placeIfOther(wrapper, root))}, wrapper.Detail[:min(len(wrapper.Detail), BriefDetail)])
			chain = slices.DeleteFunc(chain, func(s string) bool { return strings.HasPrefix(s, "> ") })
			frames.callers = slices.Concat(rootFrames.callers, frames.callers)
			f, frames.inner = root, rootFrames.inner
			frames.callers = slices.DeleteFunc(frames.callers, func(at place.Place) bool { return at.String() == wrapper.Place() || at.String() == root.Place() })
		case f.Path == "":
			f.Path, f.Line, frames = root.Path, root.Line, rootFrames
			fallthrough
		default:
			chain = []string{checks.CausedBy + text.Join(" at ", root.Message, placeIfOther(root, f))}
		}
	}
	f.Detail = slices.Concat(f.Detail[:min(len(f.Detail), MaxDetail)], chain, frames.describe(), parsed.Notes)
	return f
}

func placeIfOther(f, other checks.Failure) string {
	if f.Place() == other.Place() {
		return ""
	}
	return f.Place()
}

// rubyReceiver matches the whole object that Ruby 3.1 prints in a NoMethodError.
var rubyReceiver = pattern.New(`( for #<[\w:]+):0x[0-9a-f]+ .{80,}>`)

// describe builds the failure of one exception, and returns the project's other frames.
func (parsed Parsed) describe(p *place.Project) (checks.Failure, otherFrames) {
	for i, l := range parsed.Message {
		parsed.Message[i] = text.NewLine(rubyReceiver.Replace(p.Relative(l.Raw), "$1>"))
	}
	var f checks.Failure
	f.Message, f.Detail = summarizeMessage(parsed.Message)
	own := parsed.ownFrames(p, f.Message)
	if len(own) == 0 {
		f.Detail = quoteSource(f, parsed.Source)
		return f, otherFrames{}
	}
	helpers := place.Asserter(own[:parsed.ownInFirstStack(p, len(own))])
	if helpers > 0 && !isAssertion(f.Message) {
		helpers = 0
	}
	first := helpers
	if len(own) > 1 {
		first += max(0, slices.IndexFunc(own[helpers:], func(at place.Place) bool { return !p.IsGenerated(at.Path) }))
	}
	f.Path, f.Line = own[first].Path, own[first].Line
	if named, _, rest, ok := place.Cut(f.Message); ok && named.String() == f.Place() && len(rest) > 2 {
		f.Message = strings.TrimPrefix(strings.TrimLeft(rest, ": "), "- ")
	} else if class, ok := strings.CutSuffix(f.Message, ": "+f.Place()); ok && len(f.Detail) > 0 {
		f.Message, f.Detail = class+": "+f.Detail[0], f.Detail[1:] // EJS and Pug put the place before the message
	}
	if place.IsTemplate(own[0].Path) {
		parsed.Source = "" // it is the statement that renders the template
	}
	f.Detail = quoteSource(f, cmp.Or(own[0].Source, parsed.Source))
	// A call with a value in it tells which case failed. Otherwise the arguments do.
	if call := own[first].Source; helpers > 0 && hasValue(call) {
		f.Detail = append(f.Detail, "> "+call)
	} else if len(own) > 1 && own[0].Arguments != "" {
		f.Detail = append(f.Detail, "with "+text.Shorten(own[0].Arguments, argumentsWidth))
	}
	return f, otherFrames{own[:first], own[first+1:]}
}

const argumentsWidth = 120

// raises matches a statement that raises an exception, and so only repeats its message.
var raises = pattern.New(`(?:^|[:{] )(?:raise|throw) `)

// quoteSource returns a failure's detail, or else its statement if the message holds no value.
func quoteSource(f checks.Failure, source string) []string {
	if source == "" || len(f.Detail) > 0 || hasValue(f.Message) || raises.Matches(source) {
		return f.Detail
	}
	return []string{"> " + source}
}

func hasValue(s string) bool {
	return strings.ContainsAny(s, "0123456789'\"`")
}

func (parsed Parsed) ownInFirstStack(p *place.Project, all int) int {
	// Rust prints the place of a panic above its message, and again in the stack below.
	repeatsFirst := func(at place.Place) bool { return path.Clean(at.String()) == parsed.Frames[0].String() }
	if parsed.firstStack == 0 || slices.ContainsFunc(parsed.Frames[parsed.firstStack:], repeatsFirst) {
		return all
	}
	return min(all, len(p.Own(parsed.Frames[:parsed.firstStack]...)))
}

// ownFrames returns the project's frames, innermost first. Without any, it falls back on a place in the message.
func (parsed Parsed) ownFrames(p *place.Project, message string) []place.Place {
	frames := parsed.Frames
	if named, ok := p.Unframed(text.Shorten(message, MaxText)); ok {
		frames = slices.Concat([]place.Place{named}, frames)
	}
	if own := p.Own(frames...); len(own) > 0 {
		return own
	}
	if own := p.Own(Places(parsed.Message)...); len(own) > 0 {
		return own[:1]
	}
	return p.FirstNonLibrary(frames)
}

var (
	assertionClass = pattern.New(`^(?:[\w.:$]*(?:Assert|Expectation|Comparison)\w*|Failed:|assert|(?:Error: )?expect(?:ed)?)\b`)
	assertionWord  = pattern.New(`(?i)\b(?:(?:un)?expect|want|got\b|should|differ|mismatch|match|equal|assert|failed)`)
)

// isAssertion reports whether a message is that of a failed assertion. A hand-written one has no class, or the most general one.
func isAssertion(message string) bool {
	class := similar.Class(message)
	return assertionClass.Matches(message) || (class == "" || class == "Error") && assertionWord.Matches(message)
}

// otherFrames are the project's frames on each side of a failure's place.
type otherFrames struct {
	// inner frames are in helpers or generated code.
	inner, callers []place.Place
}

// describe names the innermost frame if it is not the place, and a few callers.
func (o otherFrames) describe() []string {
	var lines, names []string
	if len(o.inner) > 0 {
		lines = append(lines, checks.RaisedIn+o.inner[0].String())
	}
	for _, at := range chooseCallers(o.callers) {
		if name := at.String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		lines = append(lines, checks.CalledFrom+strings.Join(names, ", "))
	}
	return lines
}

// chooseCallers keeps the outermost and the nearest callers. Among those it prefers one of each file.
func chooseCallers(callers []place.Place) []place.Place {
	if len(callers) <= maxCallers {
		return callers
	}
	chosen, files := map[string]bool{callers[len(callers)-1].String(): true}, map[string]bool{}
	for _, newFilesOnly := range []bool{true, false} {
		for _, at := range callers {
			if len(chosen) < maxCallers && (!newFilesOnly || !files[at.Path]) {
				chosen[at.String()], files[at.Path] = true, true
			}
		}
	}
	return slices.DeleteFunc(callers, func(at place.Place) bool { return !chosen[at.String()] })
}

// Places returns the first place mentioned in each of the first MaxDetail lines.
func Places(lines []text.Line) []place.Place {
	var places []place.Place
	for _, l := range lines[:min(len(lines), MaxDetail)] {
		if at, ok := place.Find(text.Shorten(l.Text, MaxText)); ok {
			places = append(places, at)
		}
	}
	return places
}

// Tidy shortens a failure's texts and makes their paths relative.
func Tidy(p *place.Project, f checks.Failure) checks.Failure {
	clean := func(s string) string { return strings.Clone(text.Shorten(p.Relative(s), MaxText)) }
	f.Name, f.Message, f.Rule, f.Path = clean(f.Name), clean(f.Message), clean(f.Rule), clean(f.Path)
	for i, s := range f.Detail {
		f.Detail[i] = clean(s)
	}
	return f
}
