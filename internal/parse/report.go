package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/phrase"
)

// results is what the test runners reported.
type results struct {
	counts   checks.Counts
	failures []checks.Failure
	// counted is set when a runner gave counts, ran when it ran something that
	// they leave out, and failed when it reported a failure.
	counted, ran, failed bool
	// guessed is set when the failures are the fallback's, which has read what looks like a compiler's errors too.
	guessed bool
}

// Finish judges the output. The parser cannot be used afterwards.
func (p *Parser) Finish(e Ending) Report {
	cutShort := len(p.lines.head) > 0
	p.lines.flush()
	if e.Failure == "" && p.options.FailOnOutput && p.printed {
		e.Failure = "printed output"
	}
	for _, l := range p.lanes {
		l.end()
	}
	var report Report
	if p.options.Lint {
		report = p.lintReport(e)
	} else {
		report = p.testReport(e, cutShort)
	}
	if e.Stopped {
		report.Failures = p.stopped(report, e)
	}
	if e.Hidden {
		nameHidden(&report, e)
	}
	if slices.ContainsFunc(p.lanes, func(l *lane) bool { return l.documents.tooLarge }) {
		report.Warnings = append(report.Warnings, fmt.Sprintf("read only %d MiB of a report in the output; write it to a file and set `report`", maxDocument>>20))
	}
	return report
}

// results gathers the runners of all lanes, and lets reports fill in what they lack.
func (p *Parser) results(e Ending) results {
	var printed, documented results
	for _, l := range p.lanes {
		known := len(printed.failures)
		for _, r := range l.runners() {
			printed.add(r, e)
		}
		l.addLogged(printed.failures[known:])
		documented.addDocuments(&l.documents, e)
	}
	documented.addDocuments(&p.reports.documents, e)
	if errors, _ := weigh(p.reports.findings.all()); errors > 0 {
		documented.failed = true
	}
	if documented.counts.Total() > printed.counts.Total() || printed.counts.Unit != unitTests && documented.counted {
		printed.counts = documented.counts
	}
	printed.failures = merge(printed.failures, documented.failures)
	printed.counted, printed.failed = printed.counted || documented.counted, printed.failed || documented.failed
	return printed
}

func (all *results) add(r *runner, e Ending) {
	if r.begun > 0 {
		r.unfinished()
	}
	counts, counted := r.counts(e.Failure != "")
	failed := counts.Failed > 0 || r.broken
	// Under a clean summary, a failure is one that a retry mended or a test printed.
	if failed || !counted && e.Failure != "" {
		all.failures = append(all.failures, r.failures.all()...)
	}
	all.counts = sum(all.counts, counts)
	all.counted, all.ran, all.failed = all.counted || counted, all.ran || r.ran, all.failed || failed
}

// addDocuments takes a failure that a pass of the same test follows for a retry, if the runner's exit status agrees.
func (all *results) addDocuments(d *documents, e Ending) {
	if all.add(&d.runner, e); e.Failure != "" {
		all.add(&d.retried, e)
	}
}

// merge adds to the printed failures those of reports, and keeps the fuller of two accounts.
func merge(printed, documented []checks.Failure) []checks.Failure {
	all, taken := printed, make([]bool, len(printed))
next:
	for _, d := range documented {
		for i, f := range printed {
			if !taken[i] && (f.Line > 0 && f.Place() == d.Place() || f.Name != "" && d.Name != "" && sameTest(f.Name, d.Name)) {
				if taken[i] = true; f.Line == 0 {
					all[i] = d
				}
				continue next
			}
		}
		all = append(all, d)
	}
	return all
}

func (p *Parser) findings() []checks.Failure {
	var printed []checks.Failure
	for _, l := range p.lanes {
		printed = append(printed, l.findings.all()...)
		if len(p.reports.findings.kept) == 0 { // a report file has them all
			printed = append(printed, l.findings.unprinted...)
		}
	}
	return merge(printed, p.reports.findings.all())
}

// rest returns the lines that no test runner claimed.
func (p *Parser) rest() []line {
	if len(p.lanes) == 1 {
		return p.lanes[0].rest.lines()
	}
	all := block{long: true}
	for _, l := range slices.Concat(p.lanes[1:], p.lanes[:1]) { // the wrapper has the last word
		for _, each := range l.rest.lines() {
			all.add(each)
		}
	}
	return all.lines()
}

// stopped puts first that the command was ended, with its last output.
func (p *Parser) stopped(report Report, e Ending) []checks.Failure {
	for i, f := range report.Failures {
		if f.Message == endedEarly {
			report.Failures[i].Message = e.Failure
			return report.Failures
		}
	}
	stop := checks.Failure{Message: e.Failure, Detail: p.tail(p.rest(), excerptFloor)}
	if e.Idle {
		stop.Detail = []string{"anything after it did not run; a failed test may have left a server or a timer open"}
	}
	if report.Understood || e.Idle {
		return slices.Insert(report.Failures, 0, stop)
	}
	if first := &report.Failures[0]; first.Path != "" || first.Name != "" {
		first.Detail = append(first.Detail, e.Failure)
		return report.Failures
	}
	if found := report.Failures[0].Message; found != e.Failure && !slices.Contains(stop.Detail, found) {
		stop.Detail = slices.Insert(stop.Detail, 0, found)
	}
	return []checks.Failure{stop}
}

// nameHidden says which command of a script failed, unless errors or failed tests explain the verdict.
func nameHidden(report *Report, e Ending) {
	first := &report.Failures[0]
	if errors, _ := weigh(report.Failures); (errors == 0 || !report.Understood) && !strings.Contains(report.Note+first.Message, e.Failure) {
		first.Detail = append(first.Detail, e.Failure)
	}
}

// unexplained is the fallback, which never comes to nothing.
func (p *Parser) unexplained(lines []line, e Ending) []checks.Failure {
	failures := p.diagnose(lines)
	first := &failures[0]
	switch {
	case first.Message != "":
	case len(first.Detail) == 0 && !p.printed:
		first.Message = e.Failure + ", with no output"
	case len(first.Detail) == 0:
		first.Message, first.Detail = cmp.Or(e.Failure, "failed"), p.tail(lines, excerptFloor)
	default:
		first.Message = cmp.Or(e.Failure, "failed")
	}
	return failures
}

// outsideTests words a finding for a summary that has no column for its rule.
func outsideTests(f checks.Failure) checks.Failure {
	f.Message, f.Rule = joined(" ", f.Rule, f.Message), ""
	return f
}

// plural is empty for none.
func plural(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return phrase.Count(n, noun)
}
