package parse

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/tests"
	"github.com/verify/verify/internal/parse/text"
)

var (
	noTests      = pattern.New(`^(?:\[\w+\] )?(?:No (?:tests?|specs?|test files?|examples) (?:were )?(?:found|executed|to run|ran)\b|Result: NOTESTS|Tests are skipped\.$)`)
	testFileName = pattern.New(`^\S+\.(?:[cm]?[jt]sx?|py|rb|php|bats|t)$`)
	// skippedProjects matches Maven and pnpm when they stop at the first module or package that fails.
	skippedProjects = pattern.New(`^(?:\[INFO\] .* \.+ SKIPPED$|ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL)`)
	// progressDots is the last line of pytest -q and unittest when a test exits the process.
	progressDots = pattern.New(`^[.sxFE]*\.[.sxFE]*$`)
)

type testResults struct {
	tests.Results
	// guessed is set when the failures come from diagnose, which already covers compile errors.
	guessed bool
	// hasUnknownRunner is set when some counts come from a runner without a reader.
	hasUnknownRunner bool
}

func (p *Parser) testReport(e Ending, endsMidLine bool) Report {
	found, rest := testResults{Results: p.collectResults(e.Failure != "")}, p.rest()
	if !found.Counted {
		p.addUnknownRunner(&found, rest, e)
	} else {
		for _, lines := range p.outsideRuns() {
			if counts, _ := tally.Guess(lines); counts.Failed > 0 {
				p.addUnknownRunner(&found, lines, e)
			}
		}
	}
	listsAll := found.Counts.Unit == tally.Tests && !found.OmitsTests && found.Roster.Passes >= found.Counts.Passed
	report := Report{Counts: found.Counts, Runs: found.Runs, Roster: found.Roster.Roster(listsAll)}
	if e.Failure == "" && !found.Failed {
		report.Failures = p.checkPass(found, rest, endsMidLine)
		report.Completion = checks.CutShort // unless it passed
		return report
	}
	if report.Failures = p.completeFailures(found, rest); !found.guessed {
		report.Failures = p.addBuildErrors(report.Failures)
	}
	report.Understood = slices.ContainsFunc(report.Failures, func(f checks.Failure) bool { return f.Message != explain.EndedEarly || f.Name != "" })
	report.Failures = append(report.Failures, p.otherReasons(rest, len(report.Failures) > 0)...)
	if len(report.Failures) == 0 {
		report.Failures = p.diagnose(rest, e)
		if first := &report.Failures[0]; found.Counted && found.Counts.Total() == 0 && first.Message == e.Failure {
			first.Message = "no tests ran (" + e.Failure + ")"
		}
	}
	report.Completion = completion(found, report.Failures, rest)
	report.Doubt = p.testsDoubt(report, found.Results)
	return report
}

// isOutsideTests reports whether a failure is that of the run, of a file or package, or of a group's set-up.
func isOutsideTests(f checks.Failure) bool {
	return f.Name == "" || f.IsOfScope() || f.IsOfHook() || testFileName.Matches(f.Name)
}

// completion says how far a failed run got.
func completion(found testResults, failures []checks.Failure, rest []text.Line) checks.Completion {
	keptTestsFromRunning := func(f checks.Failure) bool {
		return isOutsideTests(f) && (f.Name != "" || !tally.CoverageLimit.Matches(f.Message))
	}
	switch {
	case found.Completion != "":
		return found.Completion
	case slices.ContainsFunc(rest, func(l text.Line) bool { return skippedProjects.Matches(l.Text) }):
		return checks.CutShort
	case found.hasUnknownRunner:
		return ""
	case slices.ContainsFunc(failures, keptTestsFromRunning):
		return checks.CutShort
	case found.Counted:
		return checks.Complete
	default:
		return ""
	}
}

// outsideRuns returns the parts of the output that may come from a runner without a reader.
func (p *Parser) outsideRuns() [][]text.Line {
	outside := p.lanes[0].tests.OutsideRuns()
	for _, l := range p.lanes {
		if l.tests.IsUnknown() && len(p.byPrefix) > 0 {
			outside = append(outside, l.Rest.Lines())
		}
	}
	return outside
}

// addUnknownRunner adds the results of a runner without a reader, if the lines end with its counts.
func (p *Parser) addUnknownRunner(found *testResults, lines []text.Line, e Ending) {
	counts, ok := tally.Guess(lines)
	// A test or a wrapper could have printed the counts, so they need other evidence.
	confirmed := !found.Counted && (e.Failure != "" || tests.EndsInFailure(p.project, lines)) || counts.Failed == 0 || len(explain.TitledFailures(p.project, lines)) >= counts.Failed || tests.LocatesFailedTest(p.project, lines)
	if !ok || !confirmed {
		return
	}
	if counts.Failed > 0 && (found.Counted || len(found.Failures) == 0) {
		found.Failures, found.guessed = append(found.Failures, p.diagnose(lines, e)...), !found.Counted
	}
	found.hasUnknownRunner, found.Runs = true, found.Runs+1
	found.Counts, found.Counted, found.Failed = tally.Sum(found.Counts, counts), true, found.Failed || counts.Failed > 0
}

// checkPass returns a failure if a run that exited 0 ended early or ran no tests.
func (p *Parser) checkPass(found testResults, rest []text.Line, endsMidLine bool) []checks.Failure {
	if !found.Counted && (endsMidLine && len(rest) > 0 && progressDots.Matches(rest[len(rest)-1].Text) || tests.HasMochaStart(rest)) {
		return []checks.Failure{{Message: explain.EndedEarly, Detail: explain.Tail(p.project, rest, explain.BriefDetail)}}
	}
	empty := found.Counted || slices.ContainsFunc(rest, func(l text.Line) bool { return noTests.Matches(l.Text) })
	if !empty || found.Counts.Passed > 0 || found.RanUncounted || p.options.AllowEmpty {
		return nil
	}
	message := "no tests ran"
	if found.Counts.Skipped > 0 {
		message += ": all were skipped"
	}
	return []checks.Failure{{Message: message, Detail: []string{"check the command's filter and paths, or set allow_empty = true"}}}
}

// completeFailures searches the unclaimed lines for failures that a runner counted but did not explain.
func (p *Parser) completeFailures(found testResults, rest []text.Line) []checks.Failure {
	isBare := func(f checks.Failure) bool { return f.Message == "" && len(f.Detail) == 0 }
	failures := found.Failures
	explained, _ := tally.BySeverity(failures)
	if explained > 0 && !found.guessed && (slices.ContainsFunc(failures, isBare) || explained < found.Counts.Failed) {
		failures = merge(failures, explain.TitledFailures(p.project, rest))
	}
	for i, f := range failures {
		if isBare(f) {
			failures[i].Message = "failed"
		}
	}
	return failures
}

// addBuildErrors adds the compile errors. They replace the less useful "the build failed".
func (p *Parser) addBuildErrors(failures []checks.Failure) []checks.Failure {
	var errors []checks.Failure
	for _, f := range p.findings() {
		if !f.Minor && !slices.ContainsFunc(failures, func(known checks.Failure) bool { return known.Place() == f.Place() }) {
			errors = append(errors, withRuleInMessage(f))
		}
	}
	if len(errors) > 0 {
		failures = slices.DeleteFunc(failures, func(f checks.Failure) bool { return f.Message == tests.BuildFailed })
	}
	return append(errors, failures...)
}

// otherReasons finds missed coverage limits and, if tests failed, another tool's crash.
func (p *Parser) otherReasons(rest []text.Line, explained bool) []checks.Failure {
	var reasons []checks.Failure
	for _, l := range rest {
		if len(reasons) < explain.MaxDetail && tally.CoverageLimit.Matches(l.Text) {
			reasons = append(reasons, explain.Tidy(p.project, checks.Failure{Message: l.Text}))
		}
	}
	first := p.lanes[0].tests
	if !explained || slices.ContainsFunc(first.Runners(), func(r *tests.Runner) bool { return r.UncountedFailure }) {
		return reasons
	}
	for _, lines := range first.OutsideRuns() {
		if f, ok := explain.FatalCrash(p.project, slices.DeleteFunc(lines, func(l text.Line) bool { return l.InFinding })); ok && f.Path != "" && explain.Exception.Matches(f.Message) {
			reasons = append(reasons, explain.Tidy(p.project, f))
		}
	}
	return reasons
}
