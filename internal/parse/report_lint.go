package parse

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

func (p *Parser) lintReport(e Ending) Report {
	found := p.findings()
	if len(found) > 0 && e.Failure != "" {
		found = append(found, lint.FailedHooks(p.project, p.rest())...)
	}
	errors, warnings := tally.BySeverity(found)
	note := lint.Note(found)
	limited := slices.ContainsFunc(p.lanes, func(l *lane) bool { return l.findings.IsIncomplete(e.Limits) })
	if note != "" && limited {
		note = "at least " + note + " (the tool limits what it prints)"
	}
	if reported, _ := tally.BySeverity(p.reportFiles.findings.All()); e.Failure == "" && reported == 0 {
		return p.lintPass(errors + warnings)
	}
	for _, f := range p.collectResults(e.Failure != "").Failures {
		f.Name, f.Message = "", text.Join(": ", f.Name, f.Message)
		found = append(found, f)
	}
	rest := slices.DeleteFunc(p.rest(), func(l text.Line) bool { return l.InFinding })
	if len(found) == 0 {
		found = lint.ListedFiles(p.project, rest)
		errors, note = len(found), countOrEmpty(len(found), "file")
	} else {
		found = append(lint.OtherCauses(p.project, rest, found), found...)
	}
	report := Report{Counts: checks.Counts{Failed: errors + warnings}, Failures: found, Note: cmp.Or(note, e.Failure), Understood: len(found) > 0}
	for _, l := range p.lanes {
		report.Formatter = cmp.Or(report.Formatter, l.findings.Formatter)
	}
	report.HasTotal, report.Stray = p.hasTotal(), p.firstStray(e, found)
	switch {
	case len(found) == 0:
		report.Failures = p.lintExcerpt(rest, e)
	case limited, slices.ContainsFunc(found, func(f checks.Failure) bool { return f.Blocking }):
		report.Completion = checks.CutShort
	default:
		report.Completion = checks.Complete
	}
	report.Doubt = p.lintDoubt(report, e)
	return report
}

// lintPass reports a passing linter: it counts the findings without listing them.
func (p *Parser) lintPass(findings int) Report {
	report := Report{Note: cmp.Or(countOrEmpty(findings, "warning"), "clean")}
	stated := 0
	for _, l := range p.lanes {
		stated += l.findings.StatedErrors
	}
	if stated > 0 {
		report.Warnings = []string{fmt.Sprintf("exit 0 despite %s in the output; join commands with && rather than ;", countOrEmpty(stated, "error"))}
	}
	return report
}

// lintExcerpt explains a linter that failed without findings. It omits the exit code, which the note shows.
func (p *Parser) lintExcerpt(rest []text.Line, e Ending) []checks.Failure {
	failures := p.diagnose(rest, e)
	for i, f := range failures {
		if f.Message == e.Failure && !e.Stopped {
			f.Message = ""
		}
		f.Name, f.Message = "", text.Join(": ", f.Name, f.Message)
		failures[i] = explain.PromoteDetail(f)
	}
	return failures
}
