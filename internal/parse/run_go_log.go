package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

var testifyLabel = re(`^\s*\t(?:Error: *| +)\t`)

// goEntry is one call of t.Log or t.Error, which print alike.
type goEntry struct {
	at    place
	lines []line
}

func isGoComplaint(l line) bool {
	return alarming.matches(shorten(l.text, maxText)) || strings.Contains(l.text, " != ")
}

// keptGoLogs is how many of the other entries are shown, since any of them may be a t.Error.
const keptGoLogs = 6

// explainGoTest leads with the first entry that reads like a failure, or else the last.
func (p *project) explainGoTest(log, printed []line, scope string) checks.Failure {
	entries := goEntries(log, scope)
	isRace := func(l line) bool { return l.text == "WARNING: DATA RACE" }
	if start := slices.IndexFunc(printed, isRace); start >= 0 {
		return p.explainRace(printed[start:])
	}
	if len(entries) == 0 {
		// A framework prints its own report.
		f := p.excerpt(printed)
		f.Message = cmp.Or(f.Message, "failed without a message")
		return f
	}
	var complaints, logs []goEntry
	for i, entry := range entries {
		if slices.ContainsFunc(entry.lines, isGoComplaint) && !isLogged(entry) || i == len(entries)-1 && complaints == nil {
			complaints = append(complaints, entry)
		} else {
			logs = append(logs, entry)
		}
	}
	f := p.explainGoEntry(complaints[0])
	kept := keptGoLogs
	if slices.ContainsFunc(entries[len(entries)-1].lines, isGoComplaint) {
		kept = 2 // the test ended on a clear error
	}
	for _, entry := range slices.Concat(complaints[1:min(len(complaints), maxDetail/4)], logs[max(0, len(logs)-kept):]) {
		other := p.explainGoEntry(entry)
		f.Detail = append(append(f.Detail, joined(": ", other.Place(), other.Message)), other.Detail...)
	}
	f.Detail = f.Detail[:min(len(f.Detail), maxDetail)]
	return f
}

// isLogged holds for what a logger wrote through t.Log.
func isLogged(entry goEntry) bool {
	return logPrefix.matches(entry.lines[0].text) || startsWithAny(entry.lines[0].text, "time=", `{"`)
}

func goEntries(log []line, scope string) []goEntry {
	var entries []goEntry
	indent := 0
	for _, l := range log {
		at, _, rest, ok := cutPlace(l.text)
		switch {
		case ok && isGoLog(l.text) && (entries == nil || l.indent <= indent):
			at.scope, indent = scope, l.indent
			entries = append(entries, goEntry{at, []line{newLine(strings.TrimLeft(rest, ": "))}})
		case entries == nil:
			entries = append(entries, goEntry{lines: []line{l}})
		default:
			last := &entries[len(entries)-1]
			last.lines = append(last.lines, newLine(testifyLabel.replace(l.raw, "")))
		}
	}
	return entries
}

func (p *project) explainGoEntry(entry goEntry) checks.Failure {
	a := dissect(entry.lines)
	// testify gives the whole path, and the helpers' frames before the test's.
	if !slices.ContainsFunc(a.frames, func(at place) bool { return strings.HasSuffix(at.String(), "/"+entry.at.String()) }) {
		a.frames = slices.Insert(a.frames, 0, entry.at)
	}
	return p.failure(a)
}

var raceAccess = re(`^((?:Previous )?(?i:read|write)) at 0x`)

// explainRace names the two accesses of the first race.
func (p *project) explainRace(report []line) checks.Failure {
	f := checks.Failure{Message: "DATA RACE"}
	access, found := "", 0
	for _, l := range report {
		if kind := raceAccess.group(l.text); kind != "" {
			access = strings.ToLower(kind)
		}
		at, _ := frameOf(l.text)
		if own := p.own([]place{at}); access != "" && len(own) > 0 && found < 2 {
			if found++; found == 1 {
				f.Path, f.Line = own[0].path, own[0].line
			}
			f.Message, access = f.Message+", "+access+" at "+own[0].String(), ""
		}
	}
	return f
}
