package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

func (p *Parser) lintReport(e Ending) Report {
	found := p.findings()
	if len(found) > 0 && e.Failure != "" {
		found = append(found, p.silentHooks(p.rest())...)
	}
	errors, warnings := weigh(found)
	note := joined(", ", plural(errors, "error"), plural(warnings, "warning"))
	if note != "" && slices.ContainsFunc(p.lanes, func(l *lane) bool { return l.findings.incomplete }) {
		note = "at least " + note + " (the tool limits what it prints)"
	}
	if reported, _ := weigh(p.reports.findings.all()); e.Failure == "" && reported == 0 {
		return p.lintPass(errors + warnings)
	}
	for _, f := range p.results(e).failures {
		f.Name, f.Message = "", joined(": ", f.Name, f.Message)
		found = append(found, f)
	}
	rest := slices.DeleteFunc(p.rest(), func(l line) bool { return l.spent })
	if len(found) == 0 {
		found = p.listedFiles(rest)
		errors, note = len(found), plural(len(found), "file")
	} else {
		found = append(p.besideFindings(rest, found), found...)
	}
	report := Report{Counts: checks.Counts{Failed: errors + warnings}, Failures: found, Note: cmp.Or(note, e.Failure), Understood: len(found) > 0}
	if len(found) == 0 {
		report.Failures = p.lintExcerpt(rest, e)
	}
	return report
}

func weigh(findings []checks.Failure) (errors, warnings int) {
	for _, f := range findings {
		if f.Minor {
			warnings += 1 + f.More
		} else {
			errors += 1 + f.More
		}
	}
	return errors, warnings
}

// lintPass counts what a passing linter found, and quotes none of it.
func (p *Parser) lintPass(findings int) Report {
	report := Report{Note: cmp.Or(plural(findings, "warning"), "clean")}
	stated := 0
	for _, l := range p.lanes {
		stated += l.findings.statedErrors
	}
	if stated > 0 {
		report.Warnings = []string{fmt.Sprintf("exit 0 despite %s in the output; join commands with && rather than ;", plural(stated, "error"))}
	}
	return report
}

// besideFindings finds a crash, or the reason for failing on mere warnings.
func (p *Parser) besideFindings(rest []line, found []checks.Failure) []checks.Failure {
	if f, ok := p.fatalCrash(rest); ok {
		return []checks.Failure{p.tidy(f)}
	}
	if errors, _ := weigh(found); errors > 0 {
		return nil
	}
	var reasons []checks.Failure
	for _, q := range p.quotations(rest) {
		told := func(f checks.Failure) bool { return strings.Contains(q.text, f.Message) }
		isReason := q.worth == worthStrong || warningLimit.matches(q.text) || q.worth >= worthAlarm && strings.Contains(q.text, "ld: ")
		if isReason && !findingsTotal.matches(q.text) && !slices.ContainsFunc(found, told) {
			reasons = append(reasons, checks.Failure{Message: q.text})
		}
	}
	return reasons[max(0, len(reasons)-maxExplanations):]
}

var (
	findingsTotal = re(`\b\d+ (?:problems?|errors?|warnings?|issues?|offenses?)\b|Some (?:errors|warnings) were emitted|^"`)
	warningLimit  = re(`too many warnings|[Mm]ax(?:imum)? (?:number of )?warnings|warnings being treated as errors`)
)

// lintExcerpt leaves the exit status to the linter's own line.
func (p *Parser) lintExcerpt(rest []line, e Ending) []checks.Failure {
	failures := p.unexplained(rest, e)
	for i, f := range failures {
		if f.Message == e.Failure && !e.Stopped {
			f.Message = ""
		}
		f.Name, f.Message = "", joined(": ", f.Name, f.Message)
		failures[i] = leadWithDetail(f)
	}
	return failures
}

func leadWithDetail(f checks.Failure) checks.Failure {
	if f.Message == "" && len(f.Detail) > 0 {
		f.Message, f.Detail = f.Detail[0], f.Detail[1:]
	}
	return f
}
