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

// Limits on what one failure holds.
const (
	MaxDetail  = 60
	MaxText    = 600
	maxCallers = 3
)

// account is what a tool said of one failure, taken apart.
type Parsed struct {
	Message []text.Line
	// frames has the innermost first.
	Frames []place.Place
	// source is the failing statement, and asides what matters least.
	Source string
	Notes  []string
	// framed is set below a frame, where numbered lines are its source.
	belowFrame bool
}

var (
	// goCall is the line that stands above each place in a goroutine's stack.
	goCall = pattern.New(`^(?:created by \S+(?: in goroutine \d+)?|[\w./@~%-]+(?:\.[\w.()*\[\]{}·-]+)?\(.*\))$`)
	// rubyDump is the receiver that older Rubies print whole when it lacks a method.
	rubyReceiver = pattern.New(`( for #<[\w:]+):0x[0-9a-f]+ .{80,}>`)
	// These put a place before the message.
	rubyRaise = pattern.New("^(.+?):(\\d+):in [`'][^']*': (.*)")
	rubyClass = pattern.New(`^(.*) \(([A-Z][\w:]+)\)$`)
	rustPanic = pattern.New(`^thread '.*?'(?: \(\d+\))? panicked at (?:'(.*)', )?(.+?):(\d+):\d+:?$`)
)

// dissect sorts the lines of a failure into words, frames and source.
func Parse(lines []text.Line) Parsed {
	a, isPython := ParseTraceback(lines)
	if isPython {
		return a
	}
	for i, l := range lines {
		if l.Text == "generatedMessage: true," {
			break // Node goes on to dump the values that it has just compared
		}
		if strings.HasPrefix(l.Text, "panic({") {
			a.Frames = nil // those above are of the code that recovered
		}
		var next text.Line
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		a.add(l, next)
	}
	a.promoteSyntaxError()
	return a
}

var (
	rubySyntax = pattern.New(`^(?:SyntaxError: )?(\S+\.(?:rb|rake|ru|erb)):(\d+): (.*?)(?: \(SyntaxError\))?$`)
	// suggestContext is what syntax_suggest prints around the lines that it suspects.
	suggestContext = pattern.New(`^(?:--> |\d+  |SyntaxError:$)`)
)

// leadWithSyntaxError places Ruby's at the file that it names. Its stack holds only those that required it.
func (a *Parsed) promoteSyntaxError() {
	for i, l := range a.Message {
		if !strings.Contains(l.Text, "SyntaxError") && (i == 0 || a.Message[i-1].Text != "SyntaxError:") {
			continue
		}
		if m := rubySyntax.Find(l.Text); m != nil {
			others := slices.DeleteFunc(slices.Delete(a.Message, i, i+1), func(l text.Line) bool { return suggestContext.Matches(l.Text) })
			a.Message = slices.Insert(others, 0, text.NewLine("SyntaxError: "+m[3]))
			a.Frames = slices.Insert(a.Frames, 0, place.At(m[1], m[2]))
			return
		}
	}
}

func (a *Parsed) add(l, next text.Line) {
	if a.belowFrame = a.belowFrame && (l.Text == "" || numberedSource.Matches(l.Text) && !place.IsFrame(l.Text)); a.belowFrame {
		return
	}
	if a.continuesTable(l) {
		a.Message = append(a.Message, l)
	} else if m := rubyRaise.Find(l.Text); m != nil {
		a.Frames, a.Message = append(a.Frames, place.At(m[1], m[2])), append(a.Message, text.NewLine(rubyClass.Replace(m[3], "$2: $1")))
	} else if m := rustPanic.Find(l.Text); m != nil {
		a.Frames, a.Message = append(a.Frames, place.At(m[2], m[3])), append(a.Message, text.NewLine(m[1]))
	} else if at, ok := place.Frame(l.Text); ok {
		a.Frames, a.belowFrame = append(a.Frames, at), true
	} else if label := CaretLabel.Group(l.Text); label != "" && strings.Contains(l.Text, "^ ") {
		a.Message = append(a.Message, text.NewLine(label))
	} else if m := markedSource.Find(l.Text); m != nil {
		a.Source = cmp.Or(a.Source, strings.TrimSpace(m[1]))
	} else if CaretLine.Matches(next.Text) && !CodeLine.Matches(l.Text) && !IsDiffLine(l.Text) && !labelledValue.Matches(l.Text) && !Exception.Matches(l.Text) {
		a.Source = cmp.Or(a.Source, l.Text)
	} else if isGoCall := goCall.Matches(l.Text) && text.ContainsAny(next.Text, ".go:", ".s:"); !isGoCall && !isDecoration(l.Text) {
		a.Message = append(a.Message, l)
	}
}

// dropLibrarySource keeps a library's statement from passing for the project's failing one.
func (a *Parsed) DropLibrarySource() {
	if len(a.Frames) > 0 && place.IsLibrary(a.Frames[0].Path) {
		a.Source = ""
	}
}

// continuesTable tells a row that starts with a number from a numbered line of source.
func (a *Parsed) continuesTable(l text.Line) bool {
	bars := strings.Count(l.Text, " | ")
	return bars > 1 && len(a.Message) > 0 && strings.Count(a.Message[len(a.Message)-1].Text, " | ") == bars
}

// failure gives the project's frame, the line that says most, and what adds to it.
func (a Parsed) Failure(p *place.Project) checks.Failure {
	for i, l := range a.Message {
		a.Message[i] = text.NewLine(rubyReceiver.Replace(p.Relative(l.Raw), "$1>"))
	}
	var f checks.Failure
	f.Message, f.Detail = summarizeMessage(a.Message)
	own := p.Own(a.Frames...)
	if len(own) == 0 {
		own = p.Own(Places(a.Message)...)
		own = own[:min(len(own), 1)]
	}
	if len(own) == 0 {
		own = p.FirstNonLibrary(a.Frames)
	}
	if len(own) > 0 {
		f.Path, f.Line = own[0].Path, own[0].Line
		if at, _, rest, ok := place.Cut(f.Message); ok && at == own[0] && len(rest) > 2 {
			f.Message = strings.TrimPrefix(strings.TrimLeft(rest, ": "), "- ")
		}
	}
	if a.Source != "" && len(f.Detail) == 0 && !strings.ContainsAny(f.Message, "0123456789'\"`") {
		f.Detail = append(f.Detail, "> "+a.Source)
	}
	f.Detail = slices.Concat(f.Detail[:min(len(f.Detail), MaxDetail)], describeCallers(own), a.Notes)
	return f
}

func Places(lines []text.Line) []place.Place {
	var places []place.Place
	for _, l := range lines[:min(len(lines), MaxDetail)] {
		if at, ok := place.Find(text.Shorten(l.Text, MaxText)); ok {
			places = append(places, at)
		}
	}
	return places
}

// callers names the project's outer frames: the nearest, and the outermost.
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

// tidy makes a failure's text short, and its paths relative.
func Tidy(p *place.Project, f checks.Failure) checks.Failure {
	clean := func(s string) string { return strings.Clone(text.Shorten(p.Relative(s), MaxText)) }
	f.Name, f.Message, f.Rule, f.Path = clean(f.Name), clean(f.Message), clean(f.Rule), clean(f.Path)
	for i, s := range f.Detail {
		f.Detail[i] = clean(s)
	}
	return f
}
