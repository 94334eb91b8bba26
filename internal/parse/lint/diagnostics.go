package lint

import (
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

// diagnostics reads findings that start with their place, as most compilers and
// linters print them: gcc, Go, tsc, mypy, flake8, RuboCop, javac and the like.
type diagnostics struct {
	*Findings
	// open is set while lines may still belong to the last finding. indent is that finding's indent.
	open   bool
	indent int
	// pending is a line below the finding. It is quoted source, and dropped, if a caret line follows.
	pending string
	// wrapped is the unindented text below the finding.
	wrapped string
	// above is a place that was alone on the previous line, as svelte-check prints it.
	above place.Place
	// inDuplicate is set in the source that Pylint quotes below a finding of duplicate code.
	inDuplicate bool
	// origin is the project's line that instantiated a library's C++ template.
	origin place.Place
}

var (
	diagnosticPrefix = pattern.New(`^(?:vet: |psql:|(?:\[ant:\w+\] )?\[(ERROR|WARN(?:ING)?|error|warn)\] |(e|w): |(ERROR|WARNING|[Ee]rror|[Ww]arning):? +)`) // go vet, psql, Ant, Maven, sbt, Kotlin
	// spelledOutPlace matches "file: line 3", as ESLint's compact format, JSHint and Bash print it.
	spelledOutPlace = pattern.New(`^(\S.*?): [Ll]ine (\d+)(?:, col (\d+),|:) (.*)`)
	fileError       = pattern.New(`^(\S+\.\w+): ((?:fatal )?error: .*)`)  // a.py: error: text
	codedError      = pattern.New(`^(?:[A-Z]+ : )?(error [A-Z]+\d+: .*)`) // error TS5023: text
	svelteMessage   = pattern.New(`^(?:Error|Warn(?:ing)?|Hint): `)
	phpError        = pattern.New(`^(?:PHP )?(?:Parse|Fatal) error: +(.*) in (.+) on line (\d+)$`)
	linkError       = pattern.New(`^(?:\S*ld: )?(\S+?):(?:(\d+)|\(\S+\)):(?:\(\S+\):)? ((?:undefined reference|multiple definition).*)`)
	// notFinding matches the text after a place in a stack frame or in a compiler's context lines.
	notFinding   = pattern.New(`^:(?:in [` + "`" + `']| in \S+$| +(?:required|recursively required|instantiated) (?:from|by)| +In | : # |$)|^ \+0x|^: NOTICE:  `)
	quotedSource = pattern.New(`^(?:\d+ +\S|\d+$|\| )`)
	wrappedEnd   = pattern.New(`^(?:(.*?) +)?\[([a-z-]+)\]$`) // text  [rule]
)

func (d *diagnostics) Read(l text.Line, claimed bool) bool {
	if d.inDuplicate {
		d.inDuplicate = !strings.HasSuffix(l.Text, "(duplicate-code)")
		if strings.HasPrefix(l.Raw, "==") {
			d.addDetail(l.Text)
		}
		return true
	}
	if claimed || l.Text == "" {
		d.flush()
		d.open = false
		return false
	}
	f, rest, ok := parseDiagnostic(l.Text)
	if d.above.Path != "" && svelteMessage.Matches(l.Text) {
		f, rest, ok = Finding{At: d.above}, l.Text, true
	}
	if d.above = (place.Place{}); !ok && d.IsLint && l.Indent == 0 && f.Column > 0 {
		d.above = f.At
	}
	switch {
	case !ok:
		return d.open && d.readBelow(l)
	case notFinding.Matches(rest):
		if strings.HasSuffix(rest, "required from here") {
			d.origin = f.At
		}
		return false
	case d.open && l.Indent > d.indent:
		d.flush()
		d.addDetail(l.Text)
	default:
		d.flush()
		if d.IsLint && (strings.HasSuffix(rest, ":") || strings.HasPrefix(rest, ": R0801: ")) {
			f.Column = l.Number // the message is on the next lines, so keep this from counting as a duplicate
		}
		d.start(f, rest)
		d.open, d.indent, d.wrapped = true, l.Indent, ""
		d.inDuplicate = d.IsLint && strings.HasPrefix(rest, ": R0801: Similar lines")
	}
	return true
}

func parseDiagnostic(s string) (f Finding, rest string, ok bool) {
	if strings.IndexByte(s, ':') < 0 {
		return f, "", false
	}
	if coded := codedError.Group(s); coded != "" {
		return f, coded, true // an error of the whole build has no place
	}
	if m := diagnosticPrefix.Find(s); m != nil {
		f.Severity, f.Blocking, s = strings.ToLower(m[1]+m[2]+m[3]), m[0] == "vet: ", s[len(m[0]):]
	}
	if m := linkError.Find(s); m != nil {
		return Finding{At: place.At(m[1], m[2]), Severity: "error"}, m[3], true
	}
	if f.At, f.Column, rest, ok = place.Cut(s); ok {
		return f, rest, len(rest) > 1
	}
	if m := spelledOutPlace.Find(s); m != nil && place.IsPath(m[1]) {
		return Finding{At: place.At(m[1], m[2]), Column: text.Number(m[3])}, m[4], true
	}
	if m := phpError.Find(s); m != nil {
		return Finding{At: place.At(m[2], m[3]), Severity: "error"}, m[1], true
	}
	if m := fileError.Find(s); m != nil && m[1] != "__main__.py" { // a usage error of python -m
		return Finding{At: place.Place{Path: m[1]}}, m[2], true
	}
	return Finding{}, "", false
}

func (d *diagnostics) start(f Finding, rest string) {
	f.parseText(rest)
	if f.Severity == "note" && !strings.HasPrefix(f.Rule, "SC") { // ShellCheck's notes are findings
		if !place.IsLibrary(f.At.Path) && !strings.HasPrefix(f.Message, "each undeclared") && (d.last == nil || d.last.Message != f.Message) {
			d.addDetail("note: " + f.Message)
		}
		return
	}
	if d.origin.Path != "" && place.IsLibrary(f.At.Path) {
		f.At, f.Column = d.origin, 0
	}
	d.Report(f)
}

// readBelow reads a line below a finding. It drops quoted source and keeps explanations.
func (d *diagnostics) readBelow(l text.Line) bool {
	switch {
	case explain.CaretLine.Matches(l.Text):
		if d.pending = ""; d.latest.Number == l.Number-1 {
			d.claim(d.latest.Text)
		}
	case explain.CodeLine.Matches(l.Text) || quotedSource.Matches(l.Text):
	case l.Indent == 0 && d.unwrap(l.Text):
	case l.Indent > d.indent && !explain.Noise.Matches(l.Text):
		d.flush()
		d.pending = l.Text
	default:
		d.flush()
		return false
	}
	return true
}

// unwrap rejoins a message that mypy --pretty wrapped. The trailing rule marks its end.
func (d *diagnostics) unwrap(s string) bool {
	if d.last == nil || d.last.Rule != "" || len(d.wrapped) > explain.MaxText {
		return false
	}
	d.wrapped = text.Join(" ", d.wrapped, s)
	m := wrappedEnd.Find(d.wrapped)
	if m != nil {
		d.last.Message, d.last.Rule = text.Join(" ", d.last.Message, m[1]), m[2]
	}
	return m != nil
}

func (d *diagnostics) flush() {
	switch {
	case d.pending == "" || place.IsFrame(d.pending):
	case d.last != nil && d.last.Message == "":
		d.last.Message = strings.Clone(text.Shorten(d.Project.Relative(d.pending), explain.MaxText))
	default:
		d.addDetail(d.pending)
	}
	d.pending = ""
}
