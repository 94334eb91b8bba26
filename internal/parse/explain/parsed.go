package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// Parsed is the text of one failure, split into its parts.
type Parsed struct {
	Message []text.Line
	// Frames is the stack trace, innermost first.
	Frames []place.Place
	// Source is the failing statement, if no frame has its own. Notes are shown last.
	Source string
	Notes  []string
	// Cause is the first exception of a chain. Wraps is set if this one was raised to pass it on, and not by accident.
	Cause *Parsed
	Wraps bool
	// Pages holds the responses that the text quotes, or is nil.
	Pages *Pages
	// firstStack is the length of the first stack trace, if more text follows it. Later frames are of other failed assertions.
	firstStack int
	// belowFrame is set after a frame, where numbered lines are quoted source.
	belowFrame bool
	// quotesSource is set if a line points into numbered source. Without one, numbered lines are part of the message.
	quotesSource bool
}

var (
	// goCall matches the function line above each place in a goroutine's stack.
	goCall = pattern.New(`^(?:created by \S+(?: in goroutine \d+)?|[\w./@~%-]+(?:\.[\w.()*\[\]{}·-]+)?\(.*\))$`)
	// These match the first line of an uncaught Ruby exception, its trailing class, and a Rust panic.
	rubyRaise = pattern.New("^(.+?):(\\d+):in [`'][^']*': (.*)")
	rubyClass = pattern.New(`^(.*) \(([A-Z][\w:]+)\)$`)
	rustPanic = pattern.New(`^thread '.*?'(?: \(\d+\))? panicked at (?:'(.*)', )?(.+?):(\d+):\d+:?$`)
	// causeHeading matches the words that start a cause below a stack trace.
	causeHeading = pattern.New(`^(?:Caused by:?|\[cause\]:|Cause:)(?: +|$)`)
)

// Parse splits the lines of a failure into message, stack frames and source.
func Parse(lines []text.Line) Parsed {
	return parseWithPages(lines, parseLines)
}

// ParseMessage is Parse for lines that are known to be only a message, whatever they look like.
func ParseMessage(lines []text.Line) Parsed {
	return parseWithPages(lines, func(lines []text.Line) Parsed { return Parsed{Message: slices.Clone(lines)} })
}

func parseWithPages(lines []text.Line, parse func([]text.Line) Parsed) Parsed {
	pages := cutPages(lines)
	if pages == nil {
		return parse(lines)
	}
	parsed := parse(pages.rest)
	parsed.Pages, pages.parse = pages, parse
	return parsed
}

func parseLines(lines []text.Line) Parsed {
	parsed, isPython := ParseTraceback(lines)
	if isPython {
		return parsed
	}
	lines, cause := cutCause(lines)
	parsed = parseStack(lines)
	if root := parseStack(cause); len(root.Message) > 0 {
		parsed.Cause, parsed.Wraps = &root, true
	}
	return parsed
}

// cutCause separates the first and the last exception of a chain that is printed from the outside in.
func cutCause(lines []text.Line) (outer, root []text.Line) {
	first, last := -1, -1
	for i, l := range lines {
		if !causeHeading.Matches(l.Text) {
			continue
		}
		if first < 0 && slices.ContainsFunc(lines[max(0, i-MaxDetail):i], func(l text.Line) bool { return place.IsFrame(l.Text) }) {
			first = i
		}
		last = i
	}
	if first < 0 {
		return lines, nil
	}
	return lines[:first], slices.Concat([]text.Line{text.NewLine(causeHeading.Replace(lines[last].Text, ""))}, lines[last+1:])
}

func parseStack(lines []text.Line) (parsed Parsed) {
	parsed.quotesSource = slices.ContainsFunc(lines, func(l text.Line) bool {
		return markedSource.Matches(l.Text) || CaretLine.Matches(l.Text) || CodeLine.Matches(l.Text) && !text.IsDigit(l.Text[0])
	})
	isWaiting := false
	for i, l := range lines {
		// After a time-out, Go also prints the tests that only wait for a subtest.
		if isWaiting = l.Text != "" && (isWaiting || strings.HasPrefix(l.Text, "testing.(*T).Run(") && i > 0 && strings.HasPrefix(lines[i-1].Text, "goroutine ")); isWaiting {
			continue
		}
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
	parsed.skipToException()
	return parsed
}

func (parsed *Parsed) add(l, next text.Line) {
	if parsed.belowFrame = parsed.belowFrame && (l.Text == "" || numberedSource.Matches(l.Text) && !place.IsFrame(l.Text)); parsed.belowFrame {
		return
	}
	if parsed.continuesTable(l) {
		parsed.addText(l)
	} else if m := rubyRaise.Find(l.Text); m != nil {
		parsed.Frames = append(parsed.Frames, place.At(m[1], m[2]))
		parsed.addText(text.NewLine(rubyClass.Replace(m[3], "$2: $1")))
	} else if m := rustPanic.Find(l.Text); m != nil {
		parsed.Frames = append(parsed.Frames, place.At(m[2], m[3]))
		parsed.addText(text.NewLine(m[1]))
	} else if at, ok := place.Frame(l.Text); ok {
		parsed.Frames, parsed.belowFrame = append(parsed.Frames, at), true
	} else if label := CaretLabel.Group(l.Text); label != "" && strings.Contains(l.Text, "^ ") {
		parsed.addText(text.NewLine(label))
	} else if m := markedSource.Find(l.Text); m != nil {
		parsed.Source = cmp.Or(parsed.Source, strings.TrimSpace(m[1]))
	} else if gutterCaret.Matches(next.Text) && CodeLine.Matches(l.Text) {
		_, statement, _ := strings.Cut(l.Text, "|")
		parsed.Source = cmp.Or(parsed.Source, strings.TrimSpace(statement))
	} else if CaretLine.Matches(next.Text) && !CodeLine.Matches(l.Text) && !IsDiffLine(l.Text) && !labelledValue.Matches(l.Text) && !Exception.Matches(l.Text) {
		parsed.Source = cmp.Or(parsed.Source, l.Text)
	} else if isGoCall := goCall.Matches(l.Text) && text.ContainsAny(next.Text, ".go:", ".s:"); !isGoCall && !parsed.isNoise(l) {
		parsed.addText(l)
	}
}

// isNoise reports whether a line is the runner's own, and not a part of the message. The line below a label never is.
func (parsed *Parsed) isNoise(l text.Line) bool {
	if n := len(parsed.Message); n > 0 && strings.HasSuffix(parsed.Message[n-1].Text, ":") && labelledValue.Matches(parsed.Message[n-1].Text) {
		return false
	}
	return boilerplate.Matches(l.Text) || parsed.quotesSource && CodeLine.Matches(l.Text)
}

// addText adds a line to the message, which never starts with filler.
func (parsed *Parsed) addText(l text.Line) {
	if len(parsed.Message) > 0 || !isFiller(l.Text) {
		parsed.Message = append(parsed.Message, l)
	}
	if parsed.firstStack == 0 && !isFiller(l.Text) {
		parsed.firstStack = len(parsed.Frames)
	}
}

// continuesTable reports whether l is another table row, which could be mistaken for a numbered line of source.
func (parsed *Parsed) continuesTable(l text.Line) bool {
	bars := strings.Count(l.Text, " | ")
	return bars > 1 && len(parsed.Message) > 0 && strings.Count(parsed.Message[len(parsed.Message)-1].Text, " | ") == bars
}

// skipToException starts the message at its exception, if a banner or a test's own output precedes that.
// The last two lines that it skips become notes.
func (parsed *Parsed) skipToException() {
	if len(parsed.Message) < 2 {
		return
	}
	lines := dropRepeatedMessage(parsed.Message)
	start := slices.IndexFunc(lines, func(l text.Line) bool {
		return Exception.Matches(l.Text) || labelledValue.Matches(l.Text) || IsDiffLine(l.Text)
	})
	if start <= 0 || !Exception.Matches(lines[start].Text) {
		parsed.Message = lines
		return
	}
	before := slices.DeleteFunc(text.Texts(lines[:start]), isFiller)
	parsed.Notes = slices.DeleteFunc(before[max(0, len(before)-2):], func(s string) bool { return strings.Contains(lines[start].Text, s) })
	parsed.Message = lines[start:]
}

// dropRepeatedMessage handles a message that is printed again as "Class: message". That line becomes the first, and the rest is cut.
func dropRepeatedMessage(lines []text.Line) []text.Line {
	for i := 1; i < len(lines); i++ {
		if strings.HasSuffix(lines[i].Text, ": "+lines[0].Text) && Exception.Matches(lines[i].Text) && len(withoutFiller(lines[i:])) <= i {
			return append([]text.Line{lines[i]}, lines[1:i]...)
		}
	}
	return lines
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
