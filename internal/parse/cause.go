package parse

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

var (
	// complaint is a line in which a server says, without a stack, what is wrong.
	complaint = re(`(?i)\b(?:error|fatal|panic|exception|failed|cannot|can't|could not|unable to|refused|denied|already (?:in use|running)|EADDRINUSE|no such file|command not found)\b`)
	// statusText is logged with every 500, whatever its cause.
	statusText = re(`^Internal Server Error: /|\b(?:0|no) errors?\b|^(?:npm|make|yarn|pnpm)\b`)
)

// Cause finds the exception or error in a server's log or a stack trace, with
// the project's frame. Of several it takes the last that has such a frame.
func Cause(log string, o Options) (checks.Failure, bool) {
	p := newProject(o)
	lines := linesOf(log)
	crashes := p.crashes(lines)
	for _, c := range slices.Backward(crashes) {
		if c.Path != "" {
			return unadorned(p.tidy(c.Failure)), true
		}
	}
	if f, ok := compileError(p, lines); ok {
		return f, true
	}
	if len(crashes) > 0 {
		return unadorned(p.tidy(crashes[len(crashes)-1].Failure)), true
	}
	for _, l := range slices.Backward(lines) {
		if text := shorten(l.text, maxText); complaint.matches(text) && !requestLog.matches(text) && !statusText.matches(text) {
			return p.tidy(p.explain([]line{newLine(logPrefix.replace(text, ""))})), true
		}
	}
	return checks.Failure{}, false
}

var (
	railsLogged = re(`^([A-Z][\w:]*) \((.*?)(?:\):)?$`)
	phpLogged   = re(`^PHP ([\w ]+): +(.*?)(?: in \S+(?: on line |:)\d+)?$`)
	// The properties that Node prints of an error, and what repeats the place.
	afterword = re(`^(?:\w+: .*[,{]$|(?:path|requireStack): |'[^']*',?$|- \S+\.[cm]?js$|thrown in |\^+\):$)`)
)

// unadorned words an exception from a log as an error page would.
func unadorned(f checks.Failure) checks.Failure {
	f.Message = phpLogged.replace(railsLogged.replace(f.Message, "$1: $2"), "$1: $2")
	f.Detail = slices.DeleteFunc(f.Detail, afterword.matches)
	return f
}

// Relative shortens the absolute paths in a text.
func (o Options) Relative(text string) string {
	p := project{root: strings.TrimSuffix(filepath.ToSlash(o.Root), "/")}
	return p.relative(text)
}

// Own gives a file's path from the root, unless it is a library's or lies outside the project.
func (o Options) Own(file string) (path string, ok bool) {
	p := newProject(o)
	if own := p.own([]place{{path: file}}); len(own) > 0 {
		return own[0].path, true
	}
	return "", false
}

// compileError gives a compiler's first error, with the others as its detail.
func compileError(p project, lines []line) (checks.Failure, bool) {
	l := newLane(p, false)
	for _, each := range lines {
		l.read(each)
	}
	l.end()
	found := l.findings.all()
	if len(found) == 0 {
		return checks.Failure{}, false
	}
	first := outsideTests(found[0])
	for _, other := range found[1:min(len(found), maxDetail)] {
		first.Detail = append(first.Detail, other.Place()+": "+outsideTests(other).Message)
	}
	return first, true
}
