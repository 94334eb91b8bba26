package parse

import (
	"slices"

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
		if counts, ok := guessCounts(rest); ok && (e.Failure != "" || counts.Failed == 0) {
			found.counts, found.counted = counts, true
		}
	}
	report := Report{Counts: found.counts}
	if e.Failure == "" && !found.failed {
		report.Failures = p.falsePass(found, rest, cutShort)
		return report
	}
	report.Failures = p.buildErrors(found.failures)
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

// falsePass finds why exit 0 is no pass, although no test failed.
func (p *Parser) falsePass(found results, rest []line, cutShort bool) []checks.Failure {
	if !found.counted && cutShort && len(rest) > 0 && progressDots.matches(rest[len(rest)-1].text) {
		return []checks.Failure{{Message: endedEarly}}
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

// otherReasons finds limits on coverage and, beside failed tests, the crash of a later tool.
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
	later := slices.DeleteFunc(first.rest.since(first.lastClaimed), func(l line) bool { return l.spent })
	if f, ok := p.fatalCrash(later); ok && f.Path != "" && exception.matches(f.Message) {
		reasons = append(reasons, p.tidy(f))
	}
	return reasons
}
