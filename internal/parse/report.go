package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/tests"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/phrase"
)

// Finish returns the report. The parser cannot be used afterwards.
func (p *Parser) Finish(e Ending) Report {
	endsMidLine := p.lines.Flush()
	if e.Failure == "" && p.options.FailOnOutput && p.hasOutput {
		e.Failure = "printed output"
	}
	for _, l := range p.lanes {
		l.end()
	}
	var report Report
	if p.options.Lint {
		report = p.lintReport(e)
	} else {
		report = p.testReport(e, endsMidLine)
	}
	if e.Stopped {
		report.Failures, report.Completion = p.addStopReason(report, e), checks.CutShort
	} else if len(report.Failures) == 0 {
		report.Completion = checks.Complete
	}
	if len(report.Failures) > 0 {
		report.Doubt = p.doubt(report, e, endsMidLine)
	}
	if e.Hidden {
		addHiddenCommand(&report, e)
	}
	if slices.ContainsFunc(p.lanes, func(l *lane) bool { return l.reports.TooLarge }) {
		report.Warnings = append(report.Warnings, fmt.Sprintf("read only %d MiB of a report in the output; write it to a file and set `report`", text.MaxDocument>>20))
	}
	return report
}

// collectResults combines the runners' results from all lanes, and completes them from JSON and XML reports.
func (p *Parser) collectResults(badExit bool) tests.Results {
	var printed, reported tests.Results
	for _, l := range p.lanes {
		l.tests.AddTo(&printed, badExit)
		l.reports.AddTo(&reported, badExit)
	}
	p.reportFiles.reports.AddTo(&reported, badExit)
	if errors, _ := tally.BySeverity(p.reportFiles.findings.All()); errors > 0 {
		reported.Failed = true
	}
	if reported.Counts.Total() > printed.Counts.Total() || printed.Counts.Unit != tally.Tests && reported.Counted {
		printed.Counts = reported.Counts
	}
	// One list is enough, and two would show each test twice.
	if reported.Roster.Len() > 0 && (printed.OmitsTests || printed.Roster.Passes < printed.Counts.Passed) {
		printed.Roster, printed.OmitsTests = reported.Roster, reported.OmitsTests
	}
	printed.Runs, printed.StrayError = max(printed.Runs, reported.Runs), cmp.Or(printed.StrayError, reported.StrayError)
	printed.Failures = merge(printed.Failures, reported.Failures)
	printed.Counted, printed.Failed = printed.Counted || reported.Counted, printed.Failed || reported.Failed
	return printed
}

// merge appends the reported failures that were not printed. A duplicate replaces a printed one that has no line number.
func merge(printed, reported []checks.Failure) []checks.Failure {
	if len(reported) == 0 {
		return printed
	}
	all, taken := printed, make([]bool, len(printed))
	// A finding can only be a duplicate of one at its place.
	every, byPlace := make([]int, len(printed)), map[string][]int{}
	for i, f := range printed {
		every[i], byPlace[f.Place()] = i, append(byPlace[f.Place()], i)
	}
next:
	for _, r := range reported {
		candidates := every
		if r.Name == "" {
			candidates = byPlace[r.Place()]
		}
		for _, i := range candidates {
			if f := &printed[i]; !taken[i] && (f.Line > 0 && f.Place() == r.Place() || f.Name != "" && r.Name != "" && explain.IsSameTest(f.Name, r.Name)) {
				if taken[i] = true; f.Line == 0 {
					all[i] = r
				}
				continue next
			}
		}
		all = append(all, r)
	}
	return all
}

func (p *Parser) findings() []checks.Failure {
	var printed []checks.Failure
	for _, l := range p.lanes {
		printed = append(printed, l.findings.All()...)
		if len(p.reportFiles.findings.Kept) == 0 { // a report file lists every finding
			printed = append(printed, l.findings.Unprinted...)
		}
	}
	return merge(printed, p.reportFiles.findings.All())
}

func (p *Parser) rest() []text.Line {
	if len(p.lanes) == 1 {
		return p.lanes[0].Rest.Lines()
	}
	all := text.Block{Long: true}
	for _, l := range slices.Concat(p.lanes[1:], p.lanes[:1]) { // the wrapper's own lines go last
		for _, each := range l.Rest.Lines() {
			all.Add(each)
		}
	}
	return all.Lines()
}

// addStopReason adds to the failures why the command was stopped, with its last output.
func (p *Parser) addStopReason(report Report, e Ending) []checks.Failure {
	for i, f := range report.Failures {
		if f.Message == explain.EndedEarly {
			report.Failures[i].Message = e.Failure
			return report.Failures
		}
	}
	reason := checks.Failure{Message: e.Failure, Detail: explain.Tail(p.project, p.rest(), explain.MinExcerptLines)}
	if e.Idle {
		reason.Detail = []string{"anything after it did not run; a failed test may have left a server or a timer open"}
	}
	if report.Understood || e.Idle {
		return slices.Insert(report.Failures, 0, reason)
	}
	if first := &report.Failures[0]; first.Path != "" || first.Name != "" {
		first.Detail = append(first.Detail, e.Failure)
		return report.Failures
	}
	if found := report.Failures[0].Message; found != e.Failure && !slices.Contains(reason.Detail, found) {
		reason.Detail = slices.Insert(reason.Detail, 0, found)
	}
	return []checks.Failure{reason}
}

// addHiddenCommand names the failed command of a script that exited 0, unless errors or failed tests explain the verdict.
func addHiddenCommand(report *Report, e Ending) {
	first := &report.Failures[0]
	if errors, _ := tally.BySeverity(report.Failures); (errors == 0 || !report.Understood) && !strings.Contains(report.Note+first.Message, e.Failure) {
		first.Detail = append(first.Detail, e.Failure)
	}
}

// diagnose explains output that no reader understood. It returns at least one failure, with a message.
func (p *Parser) diagnose(lines []text.Line, e Ending) []checks.Failure {
	failures := explain.Diagnose(p.project, lines)
	first := &failures[0]
	switch {
	case first.Message != "":
	case len(first.Detail) == 0 && !p.hasOutput:
		first.Message = e.Failure + ", with no output"
	case len(first.Detail) == 0:
		first.Message, first.Detail = cmp.Or(e.Failure, "failed"), explain.Tail(p.project, lines, explain.MinExcerptLines)
	default:
		first.Message = cmp.Or(e.Failure, "failed")
	}
	return failures
}

// withRuleInMessage moves a finding's rule into its message, because a test summary has no column for rules.
func withRuleInMessage(f checks.Failure) checks.Failure {
	f.Message, f.Rule = text.Join(" ", f.Rule, f.Message), ""
	return f
}

func countOrEmpty(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return phrase.Count(n, noun)
}
