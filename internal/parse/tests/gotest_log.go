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

// maxOtherEntries is how many harmless-looking entries are shown, because any of them may be a t.Error.
const maxOtherEntries = 6

// explainGoTest takes the message from the first entry that sounds like a failure, or else from the last.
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
	var errors, logs []goEntry
	for i, entry := range entries {
		if slices.ContainsFunc(entry.lines, isGoError) && !isFromLogger(entry) || i == len(entries)-1 && errors == nil {
			errors = append(errors, entry)
		} else {
			logs = append(logs, entry)
		}
	}
	f := explainGoEntry(p, errors[0])
	kept := maxOtherEntries
	if slices.ContainsFunc(entries[len(entries)-1].lines, isGoError) {
		kept = 2 // the test ended on a clear error
	}
	for _, entry := range slices.Concat(errors[1:min(len(errors), explain.MaxDetail/4)], logs[max(0, len(logs)-kept):]) {
		other := explainGoEntry(p, entry)
		f.Detail = append(append(f.Detail, text.Join(": ", other.Place(), other.Message)), other.Detail...)
	}
	f.Detail = f.Detail[:min(len(f.Detail), explain.MaxDetail)]
	return f
}

func isFromLogger(entry goEntry) bool {
	return explain.LogPrefix.Matches(entry.lines[0].Text) || text.HasAnyPrefix(entry.lines[0].Text, "time=", `{"`)
}

func goEntries(log []text.Line, scope string) []goEntry {
	var entries []goEntry
	indent := 0
	for _, l := range log {
		at, _, rest, ok := place.Cut(l.Text)
		switch {
		case ok && isGoLog(l.Text) && (entries == nil || l.Indent <= indent):
			at.Scope, indent = scope, l.Indent
			entries = append(entries, goEntry{at, []text.Line{text.NewLine(strings.TrimLeft(rest, ": "))}})
		case entries == nil:
			entries = append(entries, goEntry{lines: []text.Line{l}})
		default:
			last := &entries[len(entries)-1]
			last.lines = append(last.lines, text.NewLine(testifyLabel.Replace(l.Raw, "")))
		}
	}
	return entries
}

func explainGoEntry(p *place.Project, entry goEntry) checks.Failure {
	parsed := explain.Parse(entry.lines)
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
