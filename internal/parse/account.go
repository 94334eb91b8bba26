package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// Limits on what one failure holds.
const (
	maxDetail  = 60
	maxText    = 600
	maxCallers = 3
)

// account is what a tool said of one failure, taken apart.
type account struct {
	said []line
	// frames has the innermost first.
	frames []place
	// source is the failing statement, and asides what matters least.
	source string
	asides []string
	// framed is set below a frame, where numbered lines are its source.
	framed bool
}

var (
	// boilerplate is what tools say with every failure.
	boilerplate = oneOf(
		`Traceback(?: \(most recent call last\))?:$`,
		`[Ss]tack(?: ?[Tt]race| backtrace| traceback)?:$`,
		`(?:Error )?Message:$`,
		`(?:Details|Cause):$`,
		`-+Backtrace-+$`,
		`goroutine \d+ .*\]:$|runtime stack:$`,
		`\[signal SIG`,
		`exit status \d+$`,
		`note: (?:run with|Some details are omitted)`,
		`\(compared using `,
		`Node\.js v\d`,
		`\.\.\. Skipped lines$`,
		`Require stack:`,
		`requireStack: `,
		`Use -v+ to get`,
		`(?:Omitting|Skipping) \d+ identical`,
		`Test: +\t`,
		`Plugin: `,
		`digest: `,
		`code: 'ERR_(?:ASSERTION|TEST_FAILURE)'`,
		`failureType: `,
		`generatedMessage: `,
		`operator: `,
		`diff: 'simple'`,
		`Error Context: `,
		`Hint: make sure your test`,
		`https?://\S+$`,
		`(?:Current thread|Thread) 0x`,
		`Extension modules: `,
		`Shadow byte|(?:=>)?0x[0-9a-f]+:(?:[ \[\]][0-9a-f]{2}){16}`,
		`(?:[\w ]+ redzone|(?:Partially a|A)ddressable|Freed heap region|Stack (?:after return|use after scope)|Global init order|Poisoned by user|Container overflow|Array cookie|ASan internal|Shadow gap): +[0-9a-f]{2}\b`,
		`During handling of the above`,
		`The above exception was`,
		`\+ +(?:where|and) .*<(?:bound method|function|built-in|module) `,
		`\+ {6,}(?:where|and) `,
		`For further information visit `,
		`Add a timeout value to this test|If this is a long-running (?:test|hook)|Hint: Enable verbose mode`,
		`To re-?run(?: use)?:`,
		`(?:FAILED|Caused an ERROR)$`,
		`error: aborting due to|For more information about this error`,
		`errno: -\d+,$|syscall: '`,
		`Call log:$|- (?:waiting \d+ms|(?:attempting|retrying) \w+ action)$|(?:- |\d+ × )waiting for element to be visible`,
		`Max (?:absolute|relative) difference`,
		`>>> \w+=|std(?:out|err):$`,
		`Logs saved to |Full test results in `,
	)
	exception = re(`^(?:error: )?(?:Uncaught |Unhandled )?(?:[\w.$\\]|::)*(?:Error|Exception|Failure|Failed|Exit|Interrupt)\w*(?: \[\w+\])?(?:: ?|$)|^(?:panic|fatal error):(?: |$)`)
	// rubyDump is the receiver that older Rubies print whole when it lacks a method.
	rubyDump = re(`( for #<[\w:]+):0x[0-9a-f]+ .{80,}>`)
	// These put a place before the message.
	rubyRaise = re("^(.+?):(\\d+):in [`'][^']*': (.*)")
	rubyClass = re(`^(.*) \(([A-Z][\w:]+)\)$`)
	rustPanic = re(`^thread '.*?'(?: \(\d+\))? panicked at (?:'(.*)', )?(.+?):(\d+):\d+:?$`)
)

// dissect sorts the lines of a failure into words, frames and source.
func dissect(lines []line) account {
	if start := lastTraceback(lines); start >= 0 {
		return dissectPython(lines, start)
	}
	var a account
	for i, l := range lines {
		if l.text == "generatedMessage: true," {
			break // Node goes on to dump the values that it has just compared
		}
		if strings.HasPrefix(l.text, "panic({") {
			a.frames = nil // those above are of the code that recovered
		}
		var next line
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		a.add(l, next)
	}
	a.leadWithSyntaxError()
	return a
}

var (
	rubySyntax = re(`^(?:SyntaxError: )?(\S+\.(?:rb|rake|ru|erb)):(\d+): (.*?)(?: \(SyntaxError\))?$`)
	// suggestContext is what syntax_suggest prints around the lines that it suspects.
	suggestContext = re(`^(?:--> |\d+  |SyntaxError:$)`)
)

// leadWithSyntaxError places Ruby's at the file that it names. Its stack holds only those that required it.
func (a *account) leadWithSyntaxError() {
	for i, l := range a.said {
		if !strings.Contains(l.text, "SyntaxError") && (i == 0 || a.said[i-1].text != "SyntaxError:") {
			continue
		}
		if m := rubySyntax.find(l.text); m != nil {
			others := slices.DeleteFunc(slices.Delete(a.said, i, i+1), func(l line) bool { return suggestContext.matches(l.text) })
			a.said = slices.Insert(others, 0, newLine("SyntaxError: "+m[3]))
			a.frames = slices.Insert(a.frames, 0, place{path: m[1], line: number(m[2])})
			return
		}
	}
}

func (a *account) add(l, next line) {
	if a.framed = a.framed && (l.text == "" || numberedSource.matches(l.text) && !isFrame(l.text)); a.framed {
		return
	}
	if a.continuesTable(l) {
		a.said = append(a.said, l)
	} else if m := rubyRaise.find(l.text); m != nil {
		a.frames, a.said = append(a.frames, place{path: m[1], line: number(m[2])}), append(a.said, newLine(rubyClass.replace(m[3], "$2: $1")))
	} else if m := rustPanic.find(l.text); m != nil {
		a.frames, a.said = append(a.frames, place{path: m[2], line: number(m[3])}), append(a.said, newLine(m[1]))
	} else if at, ok := frameOf(l.text); ok {
		a.frames, a.framed = append(a.frames, at), true
	} else if label := frameLabel.group(l.text); label != "" && strings.Contains(l.text, "^ ") {
		a.said = append(a.said, newLine(label))
	} else if m := markedLine.find(l.text); m != nil {
		a.source = cmp.Or(a.source, strings.TrimSpace(m[1]))
	} else if caretLine.matches(next.text) && !codeLine.matches(l.text) && !isChange(l.text) && !valueLine.matches(l.text) && !exception.matches(l.text) {
		a.source = cmp.Or(a.source, l.text)
	} else if isGoCall := goCall.matches(l.text) && holdsAny(next.text, ".go:", ".s:"); !isGoCall && !isClutter(l.text) {
		a.said = append(a.said, l)
	}
}

// dropLibrarySource keeps a library's statement from passing for the project's failing one.
func (a *account) dropLibrarySource() {
	if len(a.frames) > 0 && isLibrary(a.frames[0].path) {
		a.source = ""
	}
}

// continuesTable tells a row that starts with a number from a numbered line of source.
func (a *account) continuesTable(l line) bool {
	bars := strings.Count(l.text, " | ")
	return bars > 1 && len(a.said) > 0 && strings.Count(a.said[len(a.said)-1].text, " | ") == bars
}

func isClutter(text string) bool {
	return text == "" || codeLine.matches(text) || caretLine.matches(text) || rulerLine.matches(text) && !isChange(text) || boilerplate.matches(text)
}

// explain reads the lines that a tool printed for one failure.
func (p *project) explain(lines []line) checks.Failure {
	return p.failure(dissect(lines))
}

// failure gives the project's frame, the line that says most, and what adds to it.
func (p *project) failure(a account) checks.Failure {
	for i, l := range a.said {
		a.said[i] = newLine(rubyDump.replace(p.relative(l.raw), "$1>"))
	}
	var f checks.Failure
	f.Message, f.Detail = digest(a.said)
	own := p.own(a.frames)
	if len(own) == 0 {
		own = p.own(placesIn(a.said))
		own = own[:min(len(own), 1)]
	}
	if len(own) == 0 {
		own = p.foreign(a.frames)
	}
	if len(own) > 0 {
		f.Path, f.Line = own[0].path, own[0].line
		if at, _, rest, ok := cutPlace(f.Message); ok && at == own[0] && len(rest) > 2 {
			f.Message = strings.TrimPrefix(strings.TrimLeft(rest, ": "), "- ")
		}
	}
	if a.source != "" && len(f.Detail) == 0 && !strings.ContainsAny(f.Message, "0123456789'\"`") {
		f.Detail = append(f.Detail, "> "+a.source)
	}
	f.Detail = slices.Concat(f.Detail[:min(len(f.Detail), maxDetail)], callers(own), a.asides)
	return f
}

func placesIn(lines []line) []place {
	var places []place
	for _, l := range lines[:min(len(lines), maxDetail)] {
		if at, ok := placeIn(shorten(l.text, maxText)); ok {
			places = append(places, at)
		}
	}
	return places
}

// foreign gives the first frame that is no library's, as when tests run in a container.
func (p *project) foreign(frames []place) []place {
	for _, frame := range frames {
		if at := p.locate(frame); at.path != "" && !isLibrary(at.path) {
			return []place{at}
		}
	}
	return nil
}

// callers names the project's outer frames: the nearest, and the outermost.
func callers(own []place) []string {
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
func (p *project) tidy(f checks.Failure) checks.Failure {
	clean := func(text string) string { return strings.Clone(shorten(p.relative(text), maxText)) }
	f.Name, f.Message, f.Rule, f.Path = clean(f.Name), clean(f.Message), clean(f.Rule), clean(f.Path)
	for i, text := range f.Detail {
		f.Detail[i] = clean(text)
	}
	return f
}
