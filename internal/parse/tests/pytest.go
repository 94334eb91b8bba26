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

// pytest reads pytest, with every --tb style and verbosity.
type pytest struct {
	Runner
	section string
	// explained counts the failures of this run that had a traceback.
	explained int
	// oneLiners are the failures printed by --tb=line. The short summary names them in the same order.
	oneLiners []text.Line
	// width is the width of the run's headings. nested is set within another run that a test printed.
	width  int
	nested bool
	// sawProgress is set after a progress line such as "[100%]". With -q there is no banner.
	sawProgress bool
	// failedTeardowns names the tests whose teardown failed. countedTwice holds pytest's extra counts for them.
	failedTeardowns map[string]bool
	countedTwice    checks.Counts
	// verbose is set once a test was listed as it ran, so that the short summary repeats it.
	verbose bool
	// awaited is the file and the name of the test whose verdict will follow its output.
	awaited [2]string
}

var (
	pytestSection = pattern.New(`^={1,} (.+?) ={1,}$`)
	pytestTitle   = pattern.New(`^_+ (.*[^_ ].*?) _+$`)
	pytestTotals  = pattern.New(`^(?:(?:\d+ (?:subtests )?[a-z]+(?:, )?)+|no tests ran|\d+(?:/\d+)? tests? collected.*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?$`)
	pytestListed  = pattern.New(`^(?:FAILED|ERROR) (\S+?\.\w+)(?:::([^\[ ]+(?:\[.*?\])?))?(?: - (.*))?$`)
	pytestRunning = pattern.New(`^(\S+\.py)(?:::(\S.*?))?(?: |$)`)
	pytestSubtest = pattern.New(`\d+ subtests passed`)
	pytestExit    = pattern.New(`^!+ (?:_pytest\.outcomes\.)?(Exit: .*|KeyboardInterrupt) !+$`)
	pytestEnd     = pattern.New(`^(?:-+ (?:coverage:|generated xml)|!{3,} )`)
	// pytestVerdict matches a test's line under -v, and pytestVerdictFirst one of xdist or of the short summary.
	pytestVerdict      = pattern.New(`^(\S+\.\w+)::([^\[ ]+(?:\[.*\])??)(?: <- \S+)? (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b`)
	pytestVerdictFirst = pattern.New(`^(?:\[gw\d+\] (?:\[.*?\] )?)?(PASSED|FAILED|SKIPPED|XFAIL|XPASS) (\S+?\.\w+)::([^\[ ]+(?:\[.*?\])?)(?: - .*)?$`)
	pytestStarted      = pattern.New(`^(\S+\.py)::([^\[ ]+(?:\[.*?\])?)(?: |$)`)
	pytestLateVerdict  = pattern.New(`(PASSED|FAILED|SKIPPED|XFAIL|XPASS)(?: \(.*\))?(?: +\[[ \d/%]+\])?$`)
)

func (p *pytest) Read(l text.Line) bool {
	title := pytestSection.Group(l.Raw)
	if p.isNestedRun(l, title) {
		p.keep(l)
		return true
	}
	if text.HasAnyPrefix(l.Raw, "!", "INTERNAL") && p.readAbort(l) {
		return true
	}
	if title != "" && p.section == "" {
		p.width = len(l.Raw)
	}
	if title != "" && p.readHeading(title) {
		return true
	}
	if p.startLine == 0 && l.Indent == 0 && pytestTotals.Matches(l.Text) {
		if last := len(p.totals) - 1; last >= 0 && !p.sawProgress && p.newFailures == 0 && p.totals[last].Failed == 0 {
			p.totals = p.totals[:last] // a test printed the earlier counts
		}
		p.finish(l.Text)
		return true
	}
	switch {
	case p.section == "":
		p.readProgress(l.Text)
		p.readVerdict(l.Text)
		return false
	case pytestEnd.Matches(l.Text):
		p.close()
		p.section = "notes"
		return false
	case p.section == "FAILURES" || p.section == "ERRORS":
		p.readFailures(l)
		return true
	case p.section == "short test summary info":
		if m := pytestVerdictFirst.Find(l.Raw); m != nil && !p.verbose {
			p.ListWord(m[2], pytestName(m[3]), m[1])
		}
		return p.readListed(l)
	default:
		return p.section == "PASSES" || p.section == "XFAILURES" || strings.HasPrefix(p.section, "warnings summary")
	}
}

// readAbort reads the causes of an early end that the counts do not show: pytest.exit, and a plugin's internal error.
func (p *pytest) readAbort(l text.Line) bool {
	if s, ok := strings.CutPrefix(l.Raw, "INTERNALERROR> "); ok {
		traceback := text.NewLine(s)
		traceback.Number = l.Number
		p.Rest.Add(traceback)
		return true
	}
	if text.ContainsAny(l.Raw, "! stopping after ", "Interrupted: stopping after ") {
		p.completion = checks.Bailed
	}
	reason := pytestExit.Group(l.Raw)
	if reason == "" || p.extent.from == 0 || p.body != nil || p.section == "PASSES" {
		return false
	}
	p.Record(checks.Failure{Message: reason, Detail: []string{"the run was ended before its last test"}})
	p.UncountedFailure = true
	return true
}

// isNestedRun reports whether the line belongs to another pytest run in a test's captured output. If that
// run has no banner, its line of counts is recognised by being narrower than the outer run's headings.
func (p *pytest) isNestedRun(l text.Line, title string) bool {
	if p.section == "" || p.section == "notes" {
		return false
	}
	isTotals, wasNested := pytestTotals.Matches(title), p.nested
	p.nested = (p.nested || title == "test session starts") && !isTotals
	return wasNested || p.nested || isTotals && len(l.Raw) < p.width
}

func (p *pytest) readHeading(title string) bool {
	switch {
	case title == "test session starts":
		p.begin()
		p.section = ""
	case pytestTotals.Matches(title):
		p.finish(title)
	case p.startLine > 0 && p.body == nil && p.section != "", slices.Contains([]string{"FAILURES", "ERRORS", "PASSES", "XFAILURES", "short test summary info", "tests coverage"}, title),
		text.HasAnyPrefix(title, "warnings summary", "slowest "):
		p.close()
		p.section, p.File, p.test = title, "", ""
	default:
		return false
	}
	return true
}

func (p *pytest) finish(totals string) {
	found := tally.Parse(pytestSubtest.Replace(totals, ""))
	delete(found, "total") // from "3 tests collected", which did not run
	p.ranUncounted = p.ranUncounted || found["xfailed"]+found["xpassed"] > 0
	p.close()
	for _, l := range p.oneLiners {
		p.Fail("", []text.Line{l})
	}
	counts := found.Counts()
	counts.Passed, counts.Failed = max(0, counts.Passed-p.countedTwice.Passed), max(min(1, counts.Failed), counts.Failed-p.countedTwice.Failed)
	p.Count(counts)
	p.failedTeardowns, p.countedTwice = map[string]bool{}, checks.Counts{}
	p.section, p.explained, p.oneLiners, p.sawProgress, p.File = "", 0, nil, false, ""
	p.verbose, p.awaited = false, [2]string{}
}

func (p *pytest) readProgress(s string) {
	if strings.HasSuffix(s, "%]") {
		p.sawProgress, p.test = true, ""
	} else if p.startLine > 0 && strings.Contains(s, ".py") {
		if m := pytestRunning.Find(s); m != nil {
			p.File, p.test = m[1], m[2]
		}
	}
}

// readVerdict lists a test under -v. An ERROR is left out, because it may follow the same test's PASSED.
func (p *pytest) readVerdict(s string) {
	if p.startLine == 0 {
		return
	}
	var file, id, verdict string
	if m := pytestVerdict.Find(s); m != nil {
		file, id, verdict = m[1], m[2], m[3]
	} else if m := pytestVerdictFirst.Find(s); m != nil {
		file, id, verdict = m[2], m[3], m[1]
	} else if m := pytestStarted.Find(s); m != nil {
		p.awaited = [2]string{m[1], m[2]}
	}
	if verdict == "" && p.awaited[0] != "" {
		file, id, verdict = p.awaited[0], p.awaited[1], pytestLateVerdict.Group(s)
	}
	if verdict != "" {
		if p.verbose, p.awaited = true, [2]string{}; verdict != "ERROR" {
			p.ListWord(file, pytestName(id), verdict)
		}
	}
}

// pytestName turns what follows the file in a test's id into the title of its failure.
func pytestName(id string) string {
	end := strings.IndexByte(id+"[", '[')
	return strings.ReplaceAll(id[:end], "::", ".") + id[end:]
}

var pytestPhase = pattern.New(`^ERROR (?:at (?:setup|teardown) of|collecting) `)

func (p *pytest) readFailures(l text.Line) {
	if title := pytestTitle.Group(l.Raw); title != "" {
		name := pytestPhase.Replace(title, "")
		p.noteDoubleCount(name, strings.HasPrefix(title, "ERROR at teardown of "))
		p.open(name)
		if p.section == "FAILURES" {
			p.explained++
		}
	} else if !p.keep(l) && len(p.oneLiners) < explain.MaxFailures {
		if _, _, _, ok := place.Cut(l.Text); ok {
			p.oneLiners = append(p.oneLiners, text.NewLine(text.Shorten(l.Text, explain.MaxText)))
		}
	}
}

// noteDoubleCount tracks tests whose teardown failed, which pytest counts in addition to their pass or
// failure. A failed setup is listed directly before the teardown, and a failed call later.
func (p *pytest) noteDoubleCount(name string, teardown bool) {
	switch {
	case teardown && p.body != nil && p.title == name && !p.failedTeardowns[name]:
		p.countedTwice.Failed++
	case teardown:
		p.countedTwice.Passed++
		if len(p.failedTeardowns) < explain.MaxFailures {
			p.failedTeardowns[strings.Clone(name)] = true
		}
	case p.section == "FAILURES" && p.failedTeardowns[name]:
		p.countedTwice.Passed, p.countedTwice.Failed = p.countedTwice.Passed-1, p.countedTwice.Failed+1
		delete(p.failedTeardowns, name)
	}
}

// readListed takes a failure from the short summary, unless a traceback has already explained it.
func (p *pytest) readListed(l text.Line) bool {
	m := pytestListed.Find(l.Raw)
	if m == nil {
		return p.keep(l) || p.newFailures > 0 && !tally.CoverageLimit.Matches(l.Text)
	}
	p.close()
	name := pytestName(m[2])
	p.placeFailure(p.runFailures(), cmp.Or(name, m[1]), m[1])
	isSame := func(f checks.Failure) bool { return f.Name == name || f.Name == m[1] }
	if isError := l.Text[0] == 'E'; !isError && p.explained > 0 || isError && (len(p.failures.Kept) >= explain.MaxPerCause || slices.ContainsFunc(p.failures.Kept, isSame)) {
		return true
	}
	p.open(name)
	p.File = m[1]
	if len(p.oneLiners) > 0 && l.Text[0] == 'F' && m[3] != "" {
		p.keep(p.oneLiners[0])
		p.oneLiners = p.oneLiners[1:]
	} else {
		p.keep(text.NewLine(m[3]))
	}
	return true
}
