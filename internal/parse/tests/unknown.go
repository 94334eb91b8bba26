package tests

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// besideRunners returns what was surely printed outside the runners' tests:
// before the first run, and after the last counts.
func (s *Set) OutsideRuns() [][]text.Line {
	runners := s.Runners()
	if len(runners) == 0 {
		return nil
	}
	outside := [][]text.Line{s.stream.Rest.Since(s.stream.lastCounted)}
	first := slices.MinFunc(runners, func(a, b *Runner) int {
		return cmp.Or(a.extent.from-b.extent.from, len(b.totals)-len(a.totals))
	})
	before := slices.DeleteFunc(s.stream.Rest.Lines(), func(l text.Line) bool { return l.Number > first.extent.from })
	if len(first.runs) > 0 && first.runs[0].from == first.extent.from {
		return append(outside, before)
	}
	return append(outside, findOtherRun(s.stream.Project, before, first.ownFiles))
}

var testFile = pattern.New(`(?i)(?:^|[/_.-])(?:tests?|specs?|t|features?)(?:[/_.-]|$)|(?-i:[a-z](?:Tests?|Spec)\.)`)

// foreignRun finds a failed run in the lines before a runner that has no banner. That runner's
// tests may have printed them, unless Mocha starts only below or they name a test in another language.
func findOtherRun(p *place.Project, lines []text.Line, ownFiles *pattern.Pattern) []text.Line {
	end := len(lines)
	for end > 0 && !tally.StatesFailure(lines[end-1].Text) {
		end--
	}
	if end == 0 || ownFiles == nil {
		return nil
	}
	run := lines[:min(len(lines), end+explain.BriefDetail)]
	isForeign := func(f checks.Failure) bool { return testFile.Matches(f.Path) && !ownFiles.Matches(f.Path) }
	if HasMochaStart(lines[end:]) || !HasMochaStart(lines) && slices.ContainsFunc(explain.TitledFailures(p, run), isForeign) {
		return run
	}
	return nil
}

// countsTests starts the closing line of a runner, as against that of a job that counts something else.
var testCount = pattern.New(`(?i)^\W*(?:\w+: +)?(?:\d+ )?(?:test(?:s|ed| cases)?|run|specs|examples|scenarios)\b.*\d`)

// placesFailedTest holds when the lines count tests, announce a failure and name a line of the project.
func LocatesFailedTest(p *place.Project, lines []text.Line) bool {
	statesFailure := func(l text.Line) bool {
		return explain.StatedError.Matches(l.Text) || strings.Contains(l.Text, "FAILURES")
	}
	return slices.ContainsFunc(lines, func(l text.Line) bool { return testCount.Matches(l.Text) }) &&
		slices.ContainsFunc(lines, statesFailure) && len(p.Own(explain.Places(lines[max(0, len(lines)-explain.MaxDetail):])...)) > 0
}

// closesInFailure holds when counts are the last words, and an earlier line speaks of a failure too.
func EndsInFailure(p *place.Project, lines []text.Line) bool {
	return slices.ContainsFunc(explain.Tail(p, lines, 2), tally.StatesFailure) &&
		slices.ContainsFunc(lines, func(l text.Line) bool { return explain.StatedError.Matches(l.Text) && !tally.Summary.Matches(l.Text) })
}
