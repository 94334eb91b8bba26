package tests

import (
	"slices"
	"strings"

	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

var (
	gocheckTotals  = pattern.New(`^(OK|OOPS): (\d+ passed(?:, \d+ [\w -]+)*)$`)
	gocheckHeading = pattern.New(`^(?:FAIL|PANIC): \S+: (\w+\.\w+)$`)
	gocheckValue   = pattern.New(`^\.\.\. (?:(obtained|expected|value|error|regex) \S+(?: \S+)?? =|Panic:|Error:) | \(PC=0x\w+\)$`)
	gocheckPlace   = pattern.New(`^\S+\.go:\d+:?$`)
)

// readGocheck reads a run of gopkg.in/check.v1 at its counts, as a suite. It has no banner.
func (g *goTest) readGocheck(l text.Line) bool {
	m := gocheckTotals.Find(l.Raw)
	if m == nil || g.suite != nil {
		return false
	}
	failures := gocheckSections(g.Rest.Since(g.lastOwnLine))
	if len(failures) == 0 && (g.current == nil || m[1] != "OK") {
		return false
	}
	figures := tally.Parse(m[2])
	figures["failed"] += figures["panicked"]
	figures["skipped"] += figures["missed"]
	g.suite = &goSuite{counts: figures.Counts(), finished: true, failed: m[1] != "OK", awaitsTest: true}
	for _, f := range failures {
		g.failSpec(f.Title, f.Lines)
	}
	return true
}

// gocheckSections keeps each test's first failed check. It rewrites the values as other runners label
// them, and puts an assertion's places innermost first, as those of a panic are.
func gocheckSections(lines []text.Line) []explain.Section {
	var all []explain.Section
	var places []text.Line
	open := false
	for _, l := range lines {
		switch last := len(all) - 1; {
		case gocheckHeading.Matches(l.Raw):
			all, places, open = append(all, explain.Section{Title: gocheckHeading.Group(l.Raw)}), nil, true
		case !open:
		case gocheckPlace.Matches(l.Raw) && strings.HasSuffix(l.Raw, ":"):
			open, places = len(all[last].Lines) == 0, slices.Insert(places, 0, l)
		case gocheckPlace.Matches(l.Raw):
			all[last].Lines = append(all[last].Lines, l)
		case strings.HasPrefix(l.Raw, "... "):
			label := gocheckValue.Group(l.Raw)
			value := strings.TrimPrefix(gocheckValue.Replace(l.Raw, ""), "... ")
			all[last].Lines, places = slices.Concat(all[last].Lines, []text.Line{text.NewLine(text.Join(": ", label, value))}, places), nil
		}
	}
	return all
}

var (
	conveyFile = pattern.New(`^\* (\S+\.go)$`)
	conveyLine = pattern.New(`^Line (\d+):(?: - (.*))?$`)
)

// conveyFailures returns the lines of each failure that GoConvey printed for a test.
func conveyFailures(printed []text.Line) [][]text.Line {
	var all [][]text.Line
	var at []text.Line
	open := false
	for i, l := range printed {
		switch m := conveyLine.Find(l.Text); {
		case m != nil && i > 0 && conveyFile.Matches(printed[i-1].Text):
			all, open = append(all, []text.Line{text.NewLine(m[2])}), true
			at = append(at, text.NewLine(conveyFile.Group(printed[i-1].Text)+":"+m[1]))
		case l.Indent == 0 || conveyFile.Matches(l.Text) || strings.HasPrefix(l.Text, "goroutine 1 ["):
			open = false
		case open && !strings.HasPrefix(l.Text, "Diff: "):
			all[len(all)-1] = append(all[len(all)-1], l)
		}
	}
	for i := range all {
		all[i] = append(all[i], at[i])
	}
	return all
}
