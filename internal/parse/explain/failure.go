// Package explain builds failures from text, whichever tool printed it. Parse reads the lines of one
// failure, Diagnose and Excerpt read output in an unknown format, and Collector stores the results.
package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// Limits on one failure: its lines of detail, the bytes in each line, and the callers named.
const (
	MaxDetail  = 60
	MaxText    = 600
	maxCallers = 3
)

// Parsed is the text of one failure, split into its parts.
type Parsed struct {
	Message []text.Line
	// Frames is the stack trace, innermost first.
	Frames []place.Place
	// Source is the failing statement. Notes are shown last.
	Source string
	Notes  []string
	// Pages holds the responses that the text quotes, or is nil.
	Pages *Pages
	// belowFrame is set after a frame, where numbered lines are quoted source.
	belowFrame bool
}

var (
	// goCall matches the function line above each place in a goroutine's stack.
	goCall = pattern.New(`^(?:created by \S+(?: in goroutine \d+)?|[\w./@~%-]+(?:\.[\w.()*\[\]{}·-]+)?\(.*\))$`)
	// rubyReceiver matches the whole object that Ruby 3.1 prints in a NoMethodError.
	rubyReceiver = pattern.New(`( for #<[\w:]+):0x[0-9a-f]+ .{80,}>`)
	// These match the first line of an uncaught Ruby exception, its trailing class, and a Rust panic.
	rubyRaise = pattern.New("^(.+?):(\\d+):in [`'][^']*': (.*)")
	rubyClass = pattern.New(`^(.*) \(([A-Z][\w:]+)\)$`)
	rustPanic = pattern.New(`^thread '.*?'(?: \(\d+\))? panicked at (?:'(.*)', )?(.+?):(\d+):\d+:?$`)
)

// Parse splits the lines of a failure into message, stack frames and source.
func Parse(lines []text.Line) Parsed {
	if pages := cutPages(lines); pages != nil {
		parsed := parseLines(pages.rest)
		parsed.Pages = pages
		return parsed
	}
	return parseLines(lines)
}

func parseLines(lines []text.Line) Parsed {
	parsed, isPython := ParseTraceback(lines)
	if isPython {
		return parsed
	}
	for i, l := range lines {
		if l.Text == "generatedMessage: true," {
			break // the rest repeats the values that Node compared
		}
		if strings.HasPrefix(l.Text, "panic({") {
			parsed.Frames = nil // the frames so far belong to the code that recovered
		}
		var next text.Line
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		parsed.add(l, next)
	}
	parsed.promoteSyntaxError()
	return parsed
}

var (
	rubySyntax = pattern.New(`^(?:SyntaxError: )?(\S+\.(?:rb|rake|ru|erb)):(\d+): (.*?)(?: \(SyntaxError\))?$`)
	// suggestContext matches the source that Ruby's syntax_suggest prints around the suspected lines.
	suggestContext = pattern.New(`^(?:--> |\d+  |SyntaxError:$)`)
)

// promoteSyntaxError puts a Ruby syntax error and its place first. Its stack trace has only the requiring files.
func (parsed *Parsed) promoteSyntaxError() {
	for i, l := range parsed.Message {
		if !strings.Contains(l.Text, "SyntaxError") && (i == 0 || parsed.Message[i-1].Text != "SyntaxError:") {
			continue
		}
		if m := rubySyntax.Find(l.Text); m != nil {
			others := slices.DeleteFunc(slices.Delete(parsed.Message, i, i+1), func(l text.Line) bool { return suggestContext.Matches(l.Text) })
			parsed.Message = slices.Insert(others, 0, text.NewLine("SyntaxError: "+m[3]))
			parsed.Frames = slices.Insert(parsed.Frames, 0, place.At(m[1], m[2]))
			return
		}
	}
}

func (parsed *Parsed) add(l, next text.Line) {
	if parsed.belowFrame = parsed.belowFrame && (l.Text == "" || numberedSource.Matches(l.Text) && !place.IsFrame(l.Text)); parsed.belowFrame {
		return
	}
	if parsed.continuesTable(l) {
		parsed.Message = append(parsed.Message, l)
	} else if m := rubyRaise.Find(l.Text); m != nil {
		parsed.Frames, parsed.Message = append(parsed.Frames, place.At(m[1], m[2])), append(parsed.Message, text.NewLine(rubyClass.Replace(m[3], "$2: $1")))
	} else if m := rustPanic.Find(l.Text); m != nil {
		parsed.Frames, parsed.Message = append(parsed.Frames, place.At(m[2], m[3])), append(parsed.Message, text.NewLine(m[1]))
	} else if at, ok := place.Frame(l.Text); ok {
		parsed.Frames, parsed.belowFrame = append(parsed.Frames, at), true
	} else if label := CaretLabel.Group(l.Text); label != "" && strings.Contains(l.Text, "^ ") {
		parsed.Message = append(parsed.Message, text.NewLine(label))
	} else if m := markedSource.Find(l.Text); m != nil {
		parsed.Source = cmp.Or(parsed.Source, strings.TrimSpace(m[1]))
	} else if CaretLine.Matches(next.Text) && !CodeLine.Matches(l.Text) && !IsDiffLine(l.Text) && !labelledValue.Matches(l.Text) && !Exception.Matches(l.Text) {
		parsed.Source = cmp.Or(parsed.Source, l.Text)
	} else if isGoCall := goCall.Matches(l.Text) && text.ContainsAny(next.Text, ".go:", ".s:"); !isGoCall && !isDecoration(l.Text) {
		parsed.Message = append(parsed.Message, l)
	}
}

// DropLibrarySource clears Source if the innermost frame is in a library, so it is not mistaken for the project's code.
func (parsed *Parsed) DropLibrarySource() {
	if len(parsed.Frames) > 0 && place.IsLibrary(parsed.Frames[0].Path) {
		parsed.Source = ""
	}
}

// continuesTable reports whether l is another table row, which could be mistaken for a numbered line of source.
func (parsed *Parsed) continuesTable(l text.Line) bool {
	bars := strings.Count(l.Text, " | ")
	return bars > 1 && len(parsed.Message) > 0 && strings.Count(parsed.Message[len(parsed.Message)-1].Text, " | ") == bars
}

// Failure builds a failure at the innermost frame in the project, with a one-line message and its detail.
func (parsed Parsed) Failure(p *place.Project) checks.Failure {
	if parsed.Pages != nil {
		return parsed.failureWithPages(p)
	}
	for i, l := range parsed.Message {
		parsed.Message[i] = text.NewLine(rubyReceiver.Replace(p.Relative(l.Raw), "$1>"))
	}
	var f checks.Failure
	f.Message, f.Detail = summarizeMessage(parsed.Message)
	own := p.Own(parsed.Frames...)
	if len(own) == 0 {
		own = p.Own(Places(parsed.Message)...)
		own = own[:min(len(own), 1)]
	}
	if len(own) == 0 {
		own = p.FirstNonLibrary(parsed.Frames)
	}
	if len(own) > 0 {
		f.Path, f.Line = own[0].Path, own[0].Line
		if at, _, rest, ok := place.Cut(f.Message); ok && at == own[0] && len(rest) > 2 {
			f.Message = strings.TrimPrefix(strings.TrimLeft(rest, ": "), "- ")
		}
	}
	if parsed.Source != "" && len(f.Detail) == 0 && !strings.ContainsAny(f.Message, "0123456789'\"`") {
		f.Detail = append(f.Detail, "> "+parsed.Source)
	}
	f.Detail = slices.Concat(f.Detail[:min(len(f.Detail), MaxDetail)], describeCallers(own), parsed.Notes)
	return f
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

// describeCallers lists the nearest callers in the project and the outermost one.
func describeCallers(own []place.Place) []string {
	if len(own) < 2 {
		return nil
	}
	var names []string
	for i, at := range own[1:] {
		if i < maxCallers-1 || i == len(own)-2 {
			names = append(names, at.String())
		}
	}
	return []string{"from " + strings.Join(names, ", ")}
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
