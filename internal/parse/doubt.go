package parse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/tests"
	"github.com/verify/verify/internal/parse/text"
)

// doubt says why a failed run may have a fault that is not among its failures, or is empty.
func (p *Parser) doubt(report Report, e Ending, endsMidLine bool) string {
	switch {
	case e.Stopped:
		return "it was stopped: " + e.Failure
	case slices.ContainsFunc(p.lanes, func(l *lane) bool { return l.reports.IsCut || l.reports.TooLarge }):
		return "its report is cut short; write it to a file and set `report`"
	case endsMidLine && p.lanes[0].reports.LastLine != p.lanes[0].Number:
		return cmp.Or(report.Doubt, "its output ends in the middle of a line")
	case report.Completion != checks.Complete:
		return cmp.Or(report.Doubt, report.Failures[0].Message)
	default:
		return report.Doubt
	}
}

// The doubts that have several sources.
const (
	StopsAtAFailure = "it stops at a failure; remove the runner's option for that, such as -x, --bail or --fail-fast"
	EndedTooSoon    = "it ended before all its tests had run; mend or skip the test that ends it"
	tooMany         = "it has more failures than verify keeps"
)

func hasMore(f checks.Failure) bool {
	return f.More > 0
}

func (p *Parser) testsDoubt(report Report, found tests.Results) string {
	outside := slices.IndexFunc(report.Failures, func(f checks.Failure) bool { return isOutsideTests(f) || strings.HasPrefix(f.Message, "Uncaught ") })
	switch {
	case report.Completion == checks.Bailed:
		return StopsAtAFailure
	case report.Completion == "", report.Counts.Unit == "" && !report.Understood:
		return "its tests did not start, or verify does not know its output; if so, have it write a JUnit file and set `report`"
	case outside >= 0:
		f := report.Failures[outside]
		return "it failed outside its tests: " + text.Join(": ", cmp.Or(f.Name, f.Place()), f.Message)
	case report.Completion == checks.CutShort && slices.ContainsFunc(p.rest(), func(l text.Line) bool { return tests.CargoStops.Matches(l.Raw) }):
		return "`cargo test` stops at the first part that fails; add --no-fail-fast"
	case report.Completion == checks.CutShort:
		return EndedTooSoon
	case slices.ContainsFunc(report.Failures, hasMore):
		return tooMany
	case !addsUp(report, found):
		return fmt.Sprintf("the runner counts %d failed, but verify read %d; have it write a JUnit file, and set `report`", report.Counts.Failed, len(report.Failures))
	}
	for _, l := range p.lanes {
		before, after := l.tests.AroundRuns(l.lastClaimed)
		if l.tests.IsUnknown() && slices.ContainsFunc(p.lanes, func(other *lane) bool { return !other.tests.IsUnknown() }) {
			after = l.Rest.Lines() // those of a wrapper, or of another task
		}
		if crash := cmp.Or(found.StrayError, explain.FirstCrash(before), firstError(after)); crash != "" {
			return "it also printed an error outside its tests: " + crash
		}
	}
	return ""
}

// addsUp reports whether the failures are as many as the runner counted. A test may have several, and
// runners differ in whether they count the parent of a failed subtest.
func addsUp(report Report, found tests.Results) bool {
	failed, scopes, parents := map[[2]string]bool{}, map[string]bool{}, map[[2]string]bool{}
	for _, f := range report.Failures {
		failed[[2]string{f.Scope, f.Name}], scopes[f.Scope] = true, true
		for table := checks.TableOf(f.Name); table != ""; table = checks.TableOf(table) {
			parents[[2]string{f.Scope, table}] = true
		}
		for name := f.Name; found.CountsParents && strings.Contains(name, " > "); parents[[2]string{f.Scope, name}] = true {
			name = name[:strings.LastIndex(name, " > ")]
		}
	}
	if report.Counts.Unit == tally.Packages {
		return len(scopes) == report.Counts.Failed
	}
	leaves, most := 0, len(report.Failures)
	if found.CountsParents {
		if most += len(parents); found.Roster.Fails > most {
			return false
		}
	}
	for test := range failed {
		if !parents[test] {
			leaves++
		}
	}
	return leaves <= report.Counts.Failed && report.Counts.Failed <= most
}

var (
	// errorLabel matches a line that calls itself an error.
	errorLabel = pattern.New(`^\W{0,3}(?i:error|fatal|failed|fail)(?:\W? *$|[:\]!]| to )|^ERROR\b|^FATAL\b|: (?:fatal )?error:`)
	// buildTotals matches how Maven and Gradle repeat that tests or a linter failed.
	buildTotals = pattern.New(`There (?:are|were) (?:test failures|failing tests)|Failed to execute goal .*(?:checkstyle|surefire)|^\[ERROR\] +(?:mvn <args>|After correcting|See )`)
)

// firstError returns the first line that shows a crash, or else that calls itself an error.
func firstError(lines []text.Line) string {
	if crash := explain.FirstCrash(lines); crash != "" {
		return crash
	}
	for _, l := range lines {
		if errorLabel.Matches(l.Text) && !explain.IsWrapperLine(l.Text) && !buildTotals.Matches(l.Text) {
			return l.Text
		}
	}
	return ""
}

func (p *Parser) lintDoubt(report Report, e Ending) string {
	var total, reported, kept int
	inReports := len(p.reportFiles.findings.Kept)
	var strays []text.Line
	buildFailed, files := false, map[string]bool{}
	for _, l := range p.lanes {
		total, reported, kept = total+l.findings.Total, reported+l.findings.Reported, kept+len(l.findings.Kept)
		strays, inReports = append(strays, l.findings.Strays()...), inReports+l.findings.InReports
		buildFailed = buildFailed || l.findings.BuildFailed
		if len(l.findings.Unprinted) > 0 && len(p.reportFiles.findings.Kept) == 0 {
			_, remedy, _ := strings.Cut(l.findings.Unprinted[0].Message, "; ")
			return "the tool limits what it prints; " + remedy
		}
	}
	if !report.Understood {
		return "verify does not know its output; have it print FILE:LINE: MESSAGE, or write SARIF and set `report`"
	}
	for _, f := range report.Failures {
		if f.Message == lint.NotFormatted {
			files[f.Path] = true // Black names a file both above and below its diff
		}
		switch {
		case f.Blocking:
			return "an error of syntax or of the build hides other findings: " + text.Join(": ", f.Place(), f.Message)
		case f.More > 0:
			return tooMany
		case f.Path == "" && !lint.IsWarningLimit(f):
			return "it also failed outside any file: " + f.Message
		}
	}
	switch strayError := firstError(strays); {
	case buildFailed:
		return "Cargo checks nothing that depends on a target with an error; leave out -D warnings, add -q, and set fail_on_output"
	case report.Completion == checks.CutShort && (e.Limits != nil || p.lanes[0].findings.IsGolangci):
		return "golangci-lint limits what it prints; add --max-issues-per-linter=0 --max-same-issues=0"
	case report.Completion == checks.CutShort:
		return "the tool limits what it prints; raise that limit"
	case strayError != "":
		return "it also printed an error that is no finding: " + strayError
	case inReports > 0:
		return ""
	case report.HasTotal && total != reported && total != kept && (total != len(files) || kept > 2*total):
		return fmt.Sprintf("the tool counts %d, but verify read %d; have it write SARIF, and set `report`", total, reported)
	case !report.HasTotal && report.Stray != "":
		return fmt.Sprintf("it states no total, and printed %.80q, which is no finding; have it print JSON, or one line for each", report.Stray)
	default:
		return ""
	}
}

func (p *Parser) hasTotal() bool {
	return len(p.reportFiles.findings.Kept) > 0 || slices.ContainsFunc(p.lanes, func(l *lane) bool { return l.findings.HasTotal || l.findings.InReports > 0 })
}

// firstStray leaves out the files that a tool only lists, and the calls that Make prints.
func (p *Parser) firstStray(e Ending, found []checks.Failure) string {
	listsFiles := len(found) > 0 && found[0].Message == lint.Listed
	for _, l := range p.lanes {
		for _, line := range l.findings.Strays() {
			if first, _, _ := strings.Cut(line.Text, " "); !slices.Contains(e.Programs, first) && (!listsFiles || !lint.IsFileName(l.Project, line)) {
				return text.Shorten(line.Text, explain.ExcerptWidth)
			}
		}
	}
	return ""
}
