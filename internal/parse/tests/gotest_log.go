package tests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/similar"
)

var testifyLabel = pattern.New(`^\s*\t(?:Error: *| +)\t`)

// goEntry is the output of one call of t.Log or t.Error. go test prints both alike.
type goEntry struct {
	at    place.Place
	lines []text.Line
	index int
}

func isGoError(l text.Line) bool {
	return explain.FailureWord.Matches(text.Shorten(l.Text, explain.MaxText)) || strings.Contains(l.Text, " != ")
}

// Limits on what is shown of one test: the statements that failed, and those that look harmless but may be a t.Error.
const maxGoErrors, maxGoLogged = 6, 6

// goStatement holds the entries that one line of a test printed.
type goStatement struct {
	entries []goEntry
	// errors counts those that sound like a failure.
	errors int
}

func (s *goStatement) isError() bool {
	return s.errors > 0 && 7*s.errors > len(s.entries) // a log's values may hold such words
}

// explainGoTest takes the message from the first statement that sounds like a failure, or else from the last.
func explainGoTest(p *place.Project, log, printed []text.Line, scope string) checks.Failure {
	entries := goEntries(log, scope)
	isRace := func(l text.Line) bool { return l.Text == "WARNING: DATA RACE" }
	if start := slices.IndexFunc(printed, isRace); start >= 0 {
		return explainRace(p, printed[start:])
	}
	if len(entries) == 0 {
		// A test framework may have printed its own report.
		f := explain.Excerpt(p, printed)
		f.Message = cmp.Or(f.Message, "failed without a message")
		return f
	}
	statements, hidden := chooseStatements(entries)
	var f checks.Failure
	for i, statement := range statements {
		examples := statement.examples(statements[0].entries[0])
		for j, entry := range examples {
			switch other := explainGoEntry(p, entry); {
			case i == 0 && j == 0:
				f = other
			case !statement.isError():
				f.Detail = slices.Concat(f.Detail, []string{text.Join(": ", other.Place(), other.Message)}, other.Detail)
			case j == 0:
				f.Detail = slices.Concat(f.Detail, []string{checks.Also + text.Join(": ", other.Place(), other.Message)}, other.Detail)
			default:
				f.Detail = slices.Concat(f.Detail, []string{checks.Also + other.Message}, other.Detail)
			}
		}
		if rest := len(statement.entries) - len(examples); rest > 0 && statement.isError() {
			f.Detail = append(f.Detail, countRest(rest, "like it", len(log) >= text.BlockLines))
		}
	}
	if f.Detail = f.Detail[:min(len(f.Detail), explain.MaxDetail)]; hidden > 0 {
		f.Detail = append(f.Detail, countRest(hidden, "at other lines of this test", len(log) >= text.BlockLines))
	}
	return f
}

func countRest(n int, what string, mayBeMore bool) string {
	if mayBeMore {
		return fmt.Sprintf("and at least %d more %s", n, what)
	}
	return fmt.Sprintf("and %d more %s", n, what)
}

// chooseStatements returns the first that failed, then the others to show in order. hidden counts the other errors.
func chooseStatements(entries []goEntry) (chosen []*goStatement, hidden int) {
	var all []*goStatement
	var last *goStatement
	byPlace := map[place.Place]*goStatement{}
	for _, entry := range entries {
		if last = byPlace[entry.at]; last == nil {
			last = &goStatement{}
			all, byPlace[entry.at] = append(all, last), last
		}
		if last.entries = append(last.entries, entry); entry.isError() {
			last.errors++
		}
	}
	logged := maxGoLogged
	if last.isError() {
		logged = 2 // the test ended on a clear error
	}
	first := slices.IndexFunc(all, (*goStatement).isError)
	if first < 0 {
		first, last.errors = slices.Index(all, last), len(last.entries)
	}
	chosen = append(chosen, all[first])
	errors, logsLeft := 1, len(slices.DeleteFunc(slices.Clone(all), (*goStatement).isError))
	for _, s := range slices.Delete(all, first, first+1) {
		switch {
		case s.isError() && errors == maxGoErrors:
			hidden += len(s.entries)
		case s.isError():
			chosen, errors = append(chosen, s), errors+1
		default:
			if logsLeft--; logsLeft < logged {
				chosen = append(chosen, s)
			}
		}
	}
	return chosen, hidden
}

// examples returns a few entries that differ. Of a log it returns the last before the first error, which may name the case.
func (s *goStatement) examples(firstError goEntry) []goEntry {
	if !s.isError() {
		next := slices.IndexFunc(s.entries, func(entry goEntry) bool { return entry.index > firstError.index })
		if next <= 0 {
			next = len(s.entries)
		}
		return s.entries[next-1 : next]
	}
	texts := make([]string, len(s.entries))
	for i, entry := range s.entries {
		texts[i] = strings.Join(text.Texts(entry.lines), "\n")
	}
	var examples []goEntry
	for _, i := range similar.Examples(texts) {
		examples = append(examples, s.entries[i])
	}
	return examples
}

func (entry goEntry) isError() bool {
	fromLogger := explain.LogPrefix.Matches(entry.lines[0].Text) || text.HasAnyPrefix(entry.lines[0].Text, "time=", `{"`)
	return !fromLogger && slices.ContainsFunc(entry.lines, isGoError)
}

// goIndent is how much further go test indents an entry's later lines than its first.
const goIndent = 4

func goEntries(log []text.Line, scope string) []goEntry {
	var entries []goEntry
	indent := 0
	for _, l := range log {
		at, _, rest, ok := place.Cut(l.Text)
		switch {
		case ok && isGoLog(l.Text) && (entries == nil || l.Indent <= indent):
			at.Scope, indent = scope, l.Indent
			entries = append(entries, goEntry{at, []text.Line{text.NewLine(strings.TrimLeft(rest, ": ") + l.Raw[l.Indent+len(l.Text):])}, len(entries)})
		case entries == nil:
			entries, indent = append(entries, goEntry{lines: []text.Line{l}}), -goIndent
		default:
			last := &entries[len(entries)-1]
			last.lines = append(last.lines, text.NewLine(testifyLabel.Replace(strings.TrimPrefix(l.Raw, strings.Repeat(" ", indent+goIndent)), "")))
		}
	}
	return entries
}

// goStack matches the start of a stack trace in an entry. Without one, all its lines are the message.
var goStack = pattern.New(`^Error Trace:|goroutine \d+ .*\]:$`)

func explainGoEntry(p *place.Project, entry goEntry) checks.Failure {
	parse := explain.ParseMessage
	if slices.ContainsFunc(entry.lines, func(l text.Line) bool { return goStack.Matches(l.Text) }) {
		parse = explain.Parse
	}
	parsed := parse(entry.lines)
	// quicktest ends with a stack, and quotes the source below each frame.
	if i := slices.IndexFunc(parsed.Message, func(l text.Line) bool { return l.Raw == "stack:" }); i > 0 {
		parsed.Message, parsed.Frames = parsed.Message[:i], explain.Parse(parsed.Message[i:]).Frames
	}
	// testify prints full paths, with the helpers' frames before the test's.
	if !slices.ContainsFunc(parsed.Frames, func(at place.Place) bool { return strings.HasSuffix(at.String(), "/"+entry.at.String()) }) {
		parsed.Frames = slices.Insert(parsed.Frames, 0, entry.at)
	}
	return parsed.Failure(p)
}

var raceAccess = pattern.New(`^((?:Previous )?(?i:read|write)) at 0x`)

func explainRace(p *place.Project, report []text.Line) checks.Failure {
	f := checks.Failure{Message: "DATA RACE"}
	access, found := "", 0
	for _, l := range report {
		if kind := raceAccess.Group(l.Text); kind != "" {
			access = strings.ToLower(kind)
		}
		at, _ := place.Frame(l.Text)
		if own := p.Own(at); access != "" && len(own) > 0 && found < 2 {
			if found++; found == 1 {
				f.Path, f.Line = own[0].Path, own[0].Line
			}
			f.Message, access = f.Message+", "+access+" at "+own[0].String(), ""
		}
	}
	return f
}
