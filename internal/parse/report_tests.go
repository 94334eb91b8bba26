package parse

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

var (
	noTests = re(`^(?:\[\w+\] )?(?:No (?:tests?|specs?|test files?|examples) (?:were )?(?:found|executed|to run|ran)\b|Result: NOTESTS|Tests are skipped\.$)`)
	// A limit on coverage fails a run whose tests all pass, and is easily missed in one whose tests do not.
	coverageLimit = re(`(?:[Cc]overage|COVERAGE)\b.*\b(?:not met|not reached|does not meet|(?:is )?(?:below|less than) (?:the )?(?:expected |required )?(?:minimum|threshold|fail-under))|threshold .*not met`)
	// progressDots is what pytest -q and unittest leave when a test ends the process.
	progressDots = re(`^[.sxFE]*\.[.sxFE]*$`)
)

func (p *Parser) testReport(e Ending, cutShort bool) Report {
	found, rest := p.results(e), p.rest()
	if !found.counted {
		p.addUnknown(&found, rest, e)
	} else {
		for _, lines := range p.besideRunners() {
			if counts, _ := guessCounts(lines); counts.Failed > 0 {
				p.addUnknown(&found, lines, e)
			}
		}
	}
	report := Report{Counts: found.counts}
	if e.Failure == "" && !found.failed {
		report.Failures = p.falsePass(found, rest, cutShort)
		return report
	}
	if report.Failures = p.completed(found, rest); !found.guessed {
		report.Failures = p.buildErrors(report.Failures)
	}
	report.Understood = slices.ContainsFunc(report.Failures, func(f checks.Failure) bool { return f.Message != endedEarly || f.Name != "" })
	report.Failures = append(report.Failures, p.otherReasons(rest, len(report.Failures) > 0)...)
	if len(report.Failures) == 0 {
		report.Failures = p.unexplained(rest, e)
		if first := &report.Failures[0]; found.counted && found.counts.Total() == 0 && first.Message == e.Failure {
			first.Message = "no tests ran (" + e.Failure + ")"
		}
	}
	return report
}

// besideRunners returns the stretches of output in which a runner without a reader may have run.
func (p *Parser) besideRunners() [][]line {
	beside := p.lanes[0].besideRunners()
	for _, l := range p.lanes {
		if len(l.runners()) == 0 && len(l.documents.tallies) == 0 && len(p.byPrefix) > 0 {
			beside = append(beside, l.rest.lines())
		}
	}
	return beside
}

// addUnknown adds the run of a runner that has no reader, if its closing lines give counts.
func (p *Parser) addUnknown(found *results, lines []line, e Ending) {
	counts, ok := guessCounts(lines)
	// A test or a wrapper could have printed the counts, so something else must bear them out.
	borneOut := !found.counted && (e.Failure != "" || p.closesInFailure(lines)) || counts.Failed == 0 || len(p.titled(lines)) >= counts.Failed || p.placesFailedTest(lines)
	if !ok || !borneOut {
		return
	}
	if counts.Failed > 0 && (found.counted || len(found.failures) == 0) {
		found.failures, found.guessed = append(found.failures, p.unexplained(lines, e)...), !found.counted
	}
	found.counts, found.counted, found.failed = sum(found.counts, counts), true, found.failed || counts.Failed > 0
}

// countsTests starts the closing line of a runner, as against that of a job that counts something else.
var countsTests = re(`(?i)^\W*(?:\w+: +)?(?:\d+ )?(?:test(?:s|ed| cases)?|run|specs|examples|scenarios)\b.*\d`)

// placesFailedTest holds when the lines count tests, announce a failure and name a line of the project.
func (p *project) placesFailedTest(lines []line) bool {
	announces := func(l line) bool { return strong.matches(l.text) || strings.Contains(l.text, "FAILURES") }
	return slices.ContainsFunc(lines, func(l line) bool { return countsTests.matches(l.text) }) &&
		slices.ContainsFunc(lines, announces) && len(p.own(placesIn(lines[max(0, len(lines)-maxDetail):]))) > 0
}

// closesInFailure holds when counts are the last words, and an earlier line speaks of a failure too.
func (p *project) closesInFailure(lines []line) bool {
	return slices.ContainsFunc(p.tail(lines, 2), statesFailure) &&
		slices.ContainsFunc(lines, func(l line) bool { return strong.matches(l.text) && !closingFigures.matches(l.text) })
}

// falsePass finds why exit 0 is no pass, although no test failed.
func (p *Parser) falsePass(found results, rest []line, cutShort bool) []checks.Failure {
	if !found.counted && (cutShort && len(rest) > 0 && progressDots.matches(rest[len(rest)-1].text) || startsLikeMocha(rest)) {
		return []checks.Failure{{Message: endedEarly, Detail: p.tail(rest, briefDetail)}}
	}
	empty := found.counted || slices.ContainsFunc(rest, func(l line) bool { return noTests.matches(l.text) })
	if !empty || found.counts.Passed > 0 || found.ran || p.options.AllowEmpty {
		return nil
	}
	message := "no tests ran"
	if found.counts.Skipped > 0 {
		message += ": all were skipped"
	}
	return []checks.Failure{{Message: message, Detail: []string{"check the command's filter and paths, or set allow_empty = true"}}}
}

// completed looks in the other lines for the failures that a runner counted but did not explain.
func (p *Parser) completed(found results, rest []line) []checks.Failure {
	isBare := func(f checks.Failure) bool { return f.Message == "" && len(f.Detail) == 0 }
	failures := found.failures
	explained, _ := weigh(failures)
	if explained > 0 && !found.guessed && (slices.ContainsFunc(failures, isBare) || explained < found.counts.Failed) {
		failures = merge(failures, p.titled(rest))
	}
	for i, f := range failures {
		if isBare(f) {
			failures[i].Message = "failed"
		}
	}
	return failures
}

// buildErrors adds the compilers' errors, which say more than that a build failed.
func (p *Parser) buildErrors(failures []checks.Failure) []checks.Failure {
	var errors []checks.Failure
	for _, f := range p.findings() {
		if !f.Minor && !slices.ContainsFunc(failures, func(known checks.Failure) bool { return known.Place() == f.Place() }) {
			errors = append(errors, outsideTests(f))
		}
	}
	if len(errors) > 0 {
		failures = slices.DeleteFunc(failures, func(f checks.Failure) bool { return f.Message == buildFailed })
	}
	return append(errors, failures...)
}

// otherReasons finds limits on coverage and, beside failed tests, the crash of another tool.
func (p *Parser) otherReasons(rest []line, explained bool) []checks.Failure {
	var reasons []checks.Failure
	for _, l := range rest {
		if len(reasons) < maxDetail && coverageLimit.matches(l.text) {
			reasons = append(reasons, p.tidy(checks.Failure{Message: l.text}))
		}
	}
	first := p.lanes[0]
	if !explained || slices.ContainsFunc(first.runners(), func(r *runner) bool { return r.broken }) {
		return reasons
	}
	for _, lines := range first.besideRunners() {
		if f, ok := p.fatalCrash(slices.DeleteFunc(lines, func(l line) bool { return l.spent })); ok && f.Path != "" && exception.matches(f.Message) {
			reasons = append(reasons, p.tidy(f))
		}
	}
	return reasons
}
