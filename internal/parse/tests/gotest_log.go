package tests

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

var testifyLabel = pattern.New(`^\s*\t(?:Error: *| +)\t`)

// goEntry is the output of one call of t.Log or t.Error. go test prints both alike.
type goEntry struct {
	at    place.Place
	lines []text.Line
}

func isGoError(l text.Line) bool {
	return explain.FailureWord.Matches(text.Shorten(l.Text, explain.MaxText)) || strings.Contains(l.Text, " != ")
}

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
	all := make([]assertion, len(entries))
	for i, entry := range entries {
		all[i] = assertion{place: entry.at.String(), lines: entry.lines, mayBeLog: !entry.isError(), explain: func() checks.Failure { return explainGoEntry(p, entry) }}
	}
	return explainTogether(all, len(log))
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
			entries = append(entries, goEntry{at, []text.Line{text.NewLine(strings.TrimLeft(rest, ": ") + l.Raw[l.Indent+len(l.Text):])}})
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

// spewLength matches what testify prints before each string in a diff.
var spewLength = pattern.New(`\(string\) \(len=\d+\) `)

func explainGoEntry(p *place.Project, entry goEntry) checks.Failure {
	parse := explain.ParseMessage
	if slices.ContainsFunc(entry.lines, func(l text.Line) bool { return goStack.Matches(l.Text) }) {
		parse = explain.Parse
	}
	parsed := parse(entry.lines)
	for i, l := range parsed.Message {
		parsed.Message[i] = text.NewLine(spewLength.Replace(l.Raw, ""))
	}
	// quicktest ends with a stack that quotes source, and testify's ElementsMatch with both whole lists.
	if i := slices.IndexFunc(parsed.Message, func(l text.Line) bool { return l.Raw == "stack:" || l.Raw == "listA:" }); i > 0 {
		parsed.Message, parsed.Frames = parsed.Message[:i], append(parsed.Frames, explain.Parse(parsed.Message[i:]).Frames...)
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
