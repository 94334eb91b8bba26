package parse

import (
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

// pytest reads pytest, with every --tb style and verbosity.
type pytest struct {
	runner
	// section is the title of the part of the report being read.
	section string
	// explained counts the failures of this run that had a traceback.
	explained int
	// oneLiners are the failures of --tb=line, which the short summary names in order.
	oneLiners []line
	// width is that of the run's headings, and nested is set within a run that a test printed.
	width  int
	nested bool
	// progressed is set once a run without a banner has shown its progress.
	progressed bool
	// tornDown holds the tests whose teardown failed, and twice what pytest counts them as besides.
	tornDown map[string]bool
	twice    checks.Counts
}

func newPytest(r runner) *pytest {
	r.dissect = dissectPytest
	return &pytest{runner: r}
}

var (
	pytestSection = re(`^={1,} (.+?) ={1,}$`)
	pytestTitle   = re(`^_+ (.*[^_ ].*?) _+$`)
	pytestTotals  = re(`^(?:(?:\d+ (?:subtests )?[a-z]+(?:, )?)+|no tests ran|\d+(?:/\d+)? tests? collected.*) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?$`)
	pytestListed  = re(`^(?:FAILED|ERROR) (\S+?\.\w+)(?:::([^\[ ]+(?:\[.*?\])?))?(?: - (.*))?$`)
	pytestRunning = re(`^(\S+\.py)(?:::(\S.*?))?(?: |$)`)
	pytestSubtest = re(`\d+ subtests passed`)
	pytestExit    = re(`^!+ (?:_pytest\.outcomes\.)?(Exit: .*|KeyboardInterrupt) !+$`)
	pytestEnd     = re(`^(?:-+ (?:coverage:|generated xml)|!{3,} )`)
)

func (p *pytest) read(l line) bool {
	title := pytestSection.group(l.raw)
	if p.isPrinted(l, title) {
		p.keep(l)
		return true
	}
	if startsWithAny(l.raw, "!", "INTERNAL") && p.readAbort(l) {
		return true
	}
	if title != "" && p.section == "" {
		p.width = len(l.raw)
	}
	if title != "" && p.readHeading(title) {
		return true
	}
	if p.begun == 0 && l.indent == 0 && pytestTotals.matches(l.text) {
		if last := len(p.tallies) - 1; last >= 0 && !p.progressed && p.pending == 0 && p.tallies[last].Failed == 0 {
			p.tallies = p.tallies[:last] // a test printed that one
		}
		p.finish(l.text)
		return true
	}
	switch {
	case p.section == "":
		p.readProgress(l.text)
		return false
	case pytestEnd.matches(l.text):
		p.close()
		p.section = "notes"
		return false
	case p.section == "FAILURES" || p.section == "ERRORS":
		p.readFailures(l)
		return true
	case p.section == "short test summary info":
		return p.readListed(l)
	default:
		return p.section == "PASSES" || p.section == "XFAILURES" || strings.HasPrefix(p.section, "warnings summary")
	}
}

// readAbort reads what ends a run under counts that look clean: pytest.exit, or a fault in a plugin's hook.
func (p *pytest) readAbort(l line) bool {
	if text, ok := strings.CutPrefix(l.raw, "INTERNALERROR> "); ok {
		traceback := newLine(text)
		traceback.number = l.number
		p.rest.add(traceback)
		return true
	}
	reason := pytestExit.group(l.raw)
	if reason == "" || p.extent.from == 0 || p.body != nil || p.section == "PASSES" {
		return false
	}
	p.record(checks.Failure{Message: reason, Detail: []string{"the run was ended before its last test"}})
	p.broken = true
	return true
}

// isPrinted holds for another run's lines in a test's captured output. Counts
// without a banner give themselves away by their width.
func (p *pytest) isPrinted(l line, title string) bool {
	if p.section == "" || p.section == "notes" {
		return false
	}
	isTotals, wasNested := pytestTotals.matches(title), p.nested
	p.nested = (p.nested || title == "test session starts") && !isTotals
	return wasNested || p.nested || isTotals && len(l.raw) < p.width
}

func (p *pytest) readHeading(title string) bool {
	switch {
	case title == "test session starts":
		p.begin()
		p.section = ""
	case pytestTotals.matches(title):
		p.finish(title)
	case p.begun > 0 && p.body == nil && p.section != "", slices.Contains([]string{"FAILURES", "ERRORS", "PASSES", "XFAILURES", "short test summary info", "tests coverage"}, title),
		startsWithAny(title, "warnings summary", "slowest "):
		p.close()
		p.section, p.file, p.test = title, "", ""
	default:
		return false
	}
	return true
}

func (p *pytest) finish(totals string) {
	found := figuresOf(pytestSubtest.replace(totals, ""))
	delete(found, "total") // only collected
	p.ran = p.ran || found["xfailed"]+found["xpassed"] > 0
	p.close()
	for _, l := range p.oneLiners {
		p.fail("", []line{l})
	}
	counts := found.counts()
	counts.Passed, counts.Failed = max(0, counts.Passed-p.twice.Passed), max(min(1, counts.Failed), counts.Failed-p.twice.Failed)
	p.count(counts)
	p.tornDown, p.twice = nil, checks.Counts{}
	p.section, p.explained, p.oneLiners, p.progressed, p.file = "", 0, nil, false, ""
}

func (p *pytest) readProgress(text string) {
	if strings.HasSuffix(text, "%]") {
		p.progressed, p.test = true, ""
	} else if p.begun > 0 && strings.Contains(text, ".py") {
		if m := pytestRunning.find(text); m != nil {
			p.file, p.test = m[1], m[2]
		}
	}
}

var pytestPhase = re(`^ERROR (?:at (?:setup|teardown) of|collecting) `)

func (p *pytest) readFailures(l line) {
	if title := pytestTitle.group(l.raw); title != "" {
		name := pytestPhase.replace(title, "")
		p.countOnce(name, strings.HasPrefix(title, "ERROR at teardown of "))
		p.open(name)
		if p.section == "FAILURES" {
			p.explained++
		}
	} else if !p.keep(l) && len(p.oneLiners) < keptAtMost {
		if _, _, _, ok := cutPlace(l.text); ok {
			p.oneLiners = append(p.oneLiners, newLine(shorten(l.text, maxText)))
		}
	}
}

// countOnce notes a test whose teardown failed: pytest counts that on top of
// its pass or failure. A failed setup stands right above it, and a failed call later.
func (p *pytest) countOnce(name string, teardown bool) {
	switch {
	case teardown && p.body != nil && p.title == name && !p.tornDown[name]:
		p.twice.Failed++
	case teardown:
		if p.twice.Passed++; p.tornDown == nil {
			p.tornDown = map[string]bool{}
		}
		if len(p.tornDown) < keptAtMost {
			p.tornDown[strings.Clone(name)] = true
		}
	case p.section == "FAILURES" && p.tornDown[name]:
		p.twice.Passed, p.twice.Failed = p.twice.Passed-1, p.twice.Failed+1
		delete(p.tornDown, name)
	}
}

// readListed takes a failure from the short summary when no traceback has told of it.
func (p *pytest) readListed(l line) bool {
	m := pytestListed.find(l.raw)
	if m == nil {
		return p.keep(l) || p.pending > 0 && !coverageLimit.matches(l.text)
	}
	p.close()
	name := strings.ReplaceAll(m[2], "::", ".")
	told := func(f checks.Failure) bool { return f.Name == name || f.Name == m[1] }
	if isError := l.text[0] == 'E'; !isError && p.explained > 0 || isError && (len(p.failures.kept) >= keptPerCause || slices.ContainsFunc(p.failures.kept, told)) {
		return true
	}
	p.open(name)
	p.file = m[1]
	if len(p.oneLiners) > 0 && l.text[0] == 'F' && m[3] != "" {
		p.keep(p.oneLiners[0])
		p.oneLiners = p.oneLiners[1:]
	} else {
		p.keep(newLine(m[3]))
	}
	return true
}
