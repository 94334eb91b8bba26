package parse

import (
	"strings"
)

// diagnostics reads findings that start with their place, as most compilers and
// linters print them: gcc, Go, tsc, mypy, flake8, RuboCop, javac and the like.
type diagnostics struct {
	*findings
	// open is set while lines may still belong to the last finding, and indent is its own.
	open   bool
	indent int
	// held is a line below the finding, which is source if a caret follows.
	held string
	// wrapped is the unindented text below the finding.
	wrapped string
	// above is the place that stood alone on the line before, as svelte-check prints it.
	above place
	// origin is the project's line that an error in a library's template comes from.
	origin place
}

var (
	diagnosticPrefix = re(`^(?:vet: |(?:\[ant:\w+\] )?\[(ERROR|WARN(?:ING)?|error|warn)\] |(e|w): |(ERROR|WARNING|[Ee]rror|[Ww]arning):? +)`)
	// wordyPlace is how ESLint's compact format, JSHint and Bash give a place.
	wordyPlace = re(`^(\S.*?): [Ll]ine (\d+)(?:, col (\d+),|:) (.*)`)
	fileError  = re(`^(\S+\.\w+): ((?:fatal )?error: .*)`)
	codedError = re(`^(?:[A-Z]+ : )?(error [A-Z]+\d+: .*)`)
	belowPlace = re(`^(?:Error|Warn(?:ing)?|Hint): `)
	phpError   = re(`^(?:PHP )?(?:Parse|Fatal) error: +(.*) in (.+) on line (\d+)$`)
	linkError  = re(`^(?:\S*ld: )?(\S+?):(?:(\d+)|\(\S+\)):(?:\(\S+\):)? ((?:undefined reference|multiple definition).*)`)
	// notFinding is what follows a place in a stack frame or in a compiler's context.
	notFinding   = re(`^:(?:in [` + "`" + `']| in \S+$| +(?:required|recursively required|instantiated) (?:from|by)| +In | : # |$)|^ \+0x`)
	quotedSource = re(`^(?:\d+ +\S|\d+$|\| )`)
	wrappedEnd   = re(`^(?:(.*?) +)?\[([a-z-]+)\]$`)
)

func (d *diagnostics) read(l line, spent bool) bool {
	if spent || l.text == "" {
		d.release()
		d.open = false
		return false
	}
	f, rest, ok := diagnostic(l.text)
	if d.above.path != "" && belowPlace.matches(l.text) {
		f, rest, ok = finding{at: d.above}, l.text, true
	}
	if d.above = (place{}); !ok && d.lint && l.indent == 0 && f.column > 0 {
		d.above = f.at
	}
	switch {
	case !ok:
		return d.open && d.follow(l)
	case notFinding.matches(rest):
		if strings.HasSuffix(rest, "required from here") {
			d.origin = f.at
		}
		return false
	case d.open && l.indent > d.indent:
		d.release()
		d.elaborate(l.text)
	default:
		d.release()
		if d.lint && strings.HasSuffix(rest, ":") {
			f.column = l.number // only the lines below tell it from another finding
		}
		d.start(f, rest)
		d.open, d.indent, d.wrapped = true, l.indent, ""
	}
	return true
}

// diagnostic reads a line's place, and returns what follows it.
func diagnostic(text string) (f finding, rest string, ok bool) {
	if strings.IndexByte(text, ':') < 0 {
		return f, "", false
	}
	if coded := codedError.group(text); coded != "" {
		return f, coded, true // about the whole build
	}
	if m := diagnosticPrefix.find(text); m != nil {
		f.severity, text = strings.ToLower(m[1]+m[2]+m[3]), text[len(m[0]):]
	}
	if m := linkError.find(text); m != nil {
		return finding{at: place{path: m[1], line: number(m[2])}, severity: "error"}, m[3], true
	}
	if f.at, f.column, rest, ok = cutPlace(text); ok {
		return f, rest, len(rest) > 1
	}
	if m := wordyPlace.find(text); m != nil && isPath(m[1]) {
		return finding{at: place{path: m[1], line: number(m[2])}, column: number(m[3])}, m[4], true
	}
	if m := phpError.find(text); m != nil {
		return finding{at: place{path: m[2], line: number(m[3])}, severity: "error"}, m[1], true
	}
	if m := fileError.find(text); m != nil && m[1] != "__main__.py" { // a module's word on its arguments
		return finding{at: place{path: m[1]}}, m[2], true
	}
	return finding{}, "", false
}

func (d *diagnostics) start(f finding, rest string) {
	f.describe(rest)
	if f.severity == "note" && !strings.HasPrefix(f.rule, "SC") { // ShellCheck's notes are findings
		if !isLibrary(f.at.path) && !strings.HasPrefix(f.message, "each undeclared") && (d.last == nil || d.last.Message != f.message) {
			d.elaborate("note: " + f.message)
		}
		return
	}
	if d.origin.path != "" && isLibrary(f.at.path) {
		f.at, f.column = d.origin, 0
	}
	d.report(f)
}

// follow takes the lines below a finding: its source, which is dropped, and its explanation.
func (d *diagnostics) follow(l line) bool {
	switch {
	case caretLine.matches(l.text):
		d.held = ""
	case codeLine.matches(l.text) || quotedSource.matches(l.text):
	case l.indent == 0 && d.unwrap(l.text):
	case l.indent > d.indent && !chatter.matches(l.text):
		d.release()
		d.held = l.text
	default:
		d.release()
		return false
	}
	return true
}

// unwrap joins a message that mypy --pretty has wrapped, once its rule shows where it ends.
func (d *diagnostics) unwrap(text string) bool {
	if d.last == nil || d.last.Rule != "" || len(d.wrapped) > maxText {
		return false
	}
	d.wrapped = joined(" ", d.wrapped, text)
	m := wrappedEnd.find(d.wrapped)
	if m != nil {
		d.last.Message, d.last.Rule = joined(" ", d.last.Message, m[1]), m[2]
	}
	return m != nil
}

func (d *diagnostics) release() {
	switch {
	case d.held == "" || isFrame(d.held):
	case d.last != nil && d.last.Message == "":
		d.last.Message = strings.Clone(shorten(d.relative(d.held), maxText))
	default:
		d.elaborate(d.held)
	}
	d.held = ""
}
