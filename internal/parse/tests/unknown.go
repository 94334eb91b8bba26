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

// OutsideRuns returns the lines that no test can have printed: those before the first run and after the last counts.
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
	if first.startsWithBanner() {
		return append(outside, before)
	}
	return append(outside, findOtherRun(s.stream.Project, before, first.ownFiles))
}

// AroundRuns returns the lines before a runner's first banner, and those after the last counts. TAP
// has its counts only once a foreign line or the end is seen, so those may start after the last claimed line.
func (s *Set) AroundRuns(lastClaimed int) (before, after []text.Line) {
	end := 1 // without a banner, a test may have printed any line but the first
	if runners := s.Runners(); len(runners) > 0 {
		first := slices.MinFunc(runners, func(a, b *Runner) int { return a.extent.from - b.extent.from })
		if first.startsWithBanner() {
			end = first.extent.from
		}
	}
	before = slices.DeleteFunc(s.stream.Rest.Lines(), func(l text.Line) bool { return l.Number > end })
	if s.stream.lastCounted == 0 {
		return before, nil
	}
	return before, s.stream.Rest.Since(min(s.stream.lastCounted, cmp.Or(lastClaimed, s.stream.lastCounted)))
}

func (r *Runner) startsWithBanner() bool {
	return len(r.runs) > 0 && r.runs[0].from == r.extent.from
}

var testFile = pattern.New(`(?i)(?:^|[/_.-])(?:tests?|specs?|t|features?)(?:[/_.-]|$)|(?-i:[a-z](?:Tests?|Spec)\.)`)

// findOtherRun looks for an unknown runner's failed run in the lines before a runner that has no banner. A test
// may have printed them, so they count only if Mocha starts after them, or they name a test file in another language.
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

// testCount matches a summary that counts tests, rather than something else such as imported rows.
var testCount = pattern.New(`(?i)^\W*(?:\w+: +)?(?:\d+ )?(?:test(?:s|ed| cases)?|run|specs|examples|scenarios?)\b.*\d`)

// LocatesFailedTest reports whether the lines count tests, state a failure, and mention a place in the project.
func LocatesFailedTest(p *place.Project, lines []text.Line) bool {
	statesFailure := func(l text.Line) bool {
		return explain.StatedError.Matches(l.Text) || strings.Contains(l.Text, "FAILURES") || strings.EqualFold(l.Text, "Failing scenarios:")
	}
	return slices.ContainsFunc(lines, func(l text.Line) bool { return testCount.Matches(l.Text) }) &&
		slices.ContainsFunc(lines, statesFailure) && len(p.Own(explain.Places(lines[max(0, len(lines)-explain.MaxDetail):])...)) > 0
}

// EndsInFailure reports whether the lines end with counts that show a failure, and another line also states an error.
func EndsInFailure(p *place.Project, lines []text.Line) bool {
	return slices.ContainsFunc(explain.Tail(p, lines, 2), tally.StatesFailure) &&
		slices.ContainsFunc(lines, func(l text.Line) bool { return explain.StatedError.Matches(l.Text) && !tally.Summary.Matches(l.Text) })
}
