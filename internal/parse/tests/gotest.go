package tests

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// BuildFailed is the message for a Go package that did not compile.
const BuildFailed = "the build failed"

// maxOpenTests limits how many tests a reader holds in memory.
const maxOpenTests = 20_000

// goTest reads go test, with or without -v, and gotestsum. It records failures at the package's result
// line, because it needs the package's name to locate their files.
type goTest struct {
	Runner
	verbose bool
	// tests holds the running and the failed tests. Log lines belong to current.
	tests   map[string]*goCase
	current *goCase
	failed  []*goCase
	counts  checks.Counts
	// unbuilt counts the packages that did not build. End chooses their unit, which depends on -v.
	unbuilt int
	logging bool
	// logIndent is the indent of the line that started the current log entry.
	logIndent int
	logBytes  int
	// suite is the package's suite, or nil.
	suite *goSuite
	// suitePackages holds, by index in totals, the counts in packages of those that were counted in specs.
	suitePackages map[int]checks.Counts
}

type goCase struct {
	name, scope           string
	indent, started       int
	isParent, childFailed bool
	ended                 bool
	log                   text.Block
	printed               []text.Line
}

var (
	goMarker      = pattern.New(`^=== (?:RUN|CONT|NAME|PAUSE)\b`)
	goPackageLine = pattern.New(`^(ok|FAIL|\?) *\t(\S+)(?:[\t ](.*))?$`)
	// gotestsum repeats each failure under its own heading.
	gotestsumHeading = pattern.New(`^=== (FAIL|SKIP): (\S+) (\S*) ?(?:\(re-run \d+\) )?\(`)
	gotestsumTotals  = pattern.New(`^DONE (?:\d+ runs, )?(\d+ tests?.*) in [\d.]+m?s$`)
)

// goAfterPrint matches a test's output that lacks a newline, followed by a line of go test itself.
var goAfterPrint = pattern.New(`^(\S.*?)( {4,}[^\s:]+\.go:\d+: .*|=== (?:RUN|CONT|NAME|PAUSE) +(?:Test|Fuzz|Example)\S*)$`)

// splitOffPrint moves such output to Rest, and returns the part that go test printed.
func (g *goTest) splitOffPrint(l text.Line) text.Line {
	mayLog := g.current != nil && !g.current.ended && strings.Contains(l.Text, ".go:")
	if l.Indent >= 4 || !mayLog && !strings.Contains(l.Text[min(1, len(l.Text)):], "=== ") {
		return l
	}
	// Before the first test, the line may come from another program that quotes go test.
	m := goAfterPrint.Find(l.Text)
	if m == nil || !g.verbose && strings.ContainsAny(m[1][len(m[1])-1:], " \t\"'`") {
		return l
	}
	printed, own := text.NewLine(m[1]), text.NewLine(m[2])
	printed.Number, own.Number = l.Number, l.Number
	g.Rest.Add(printed)
	return own
}

func (g *goTest) Read(l text.Line) bool {
	if g.logging && g.current != nil && l.Indent >= g.logIndent+goIndent && g.logIndent > 0 {
		return g.readLog(l) // a message may quote anything, such as another run
	}
	if g.readGinkgo(l) || g.readGocheck(l) {
		g.lastOwnLine, g.logging = g.Number, false
		return true
	}
	l = g.splitOffPrint(l)
	if verdict, name, ok := goVerdict(l.Text); ok {
		g.endTest(verdict, name, l.Indent)
	} else if strings.HasPrefix(l.Text, "=== RUN ") || goMarker.Matches(l.Text) {
		g.switchTo(l.Text)
	} else if m := goPackageLine.Find(l.Text); m != nil && (l.Indent == 0 || g.current == nil) {
		g.endPackage(m[1], m[2], m[3])
	} else if m := gotestsumHeading.Find(l.Text); m != nil {
		if g.current = nil; m[1] == "FAIL" && m[3] != "" {
			g.endTest("FAIL", m[3], 0)
			g.current.scope = m[2]
		}
	} else if totals := gotestsumTotals.Group(l.Text); totals != "" {
		g.recordFailures("")
		g.totals, g.verbose, g.unbuilt, g.suite = nil, false, 0, nil
		clear(g.suitePackages)
		g.countsParents = true
		g.Count(tally.Parse(totals).Counts())
	} else {
		return g.current != nil && g.readLog(l)
	}
	g.lastOwnLine, g.logging = g.Number, false
	return true
}

// goVerdict reads "--- FAIL: name (0.00s)", which may follow a test's unfinished line.
func goVerdict(s string) (verdict, name string, ok bool) {
	if !strings.HasSuffix(s, "s)") {
		name, ok = strings.CutPrefix(s, "--- FAIL: ") // a benchmark's verdict has no duration
		return "FAIL", name, ok && strings.HasPrefix(name, "Benchmark")
	}
	_, s, _ = strings.Cut(s, "--- ")
	verdict, s, _ = strings.Cut(s, ": ")
	name, _, ok = strings.Cut(s, " (")
	return verdict, name, ok && (verdict == "PASS" || verdict == "FAIL" || verdict == "SKIP")
}

func (g *goTest) switchTo(marker string) {
	g.verbose = true
	action, name := text.CutWord(marker[len("=== "):])
	if action == "RUN" && g.startLine == 0 {
		g.begin()
	}
	if g.current = g.tests[name]; action == "RUN" {
		g.current = g.testNamed(name)
	}
}

func (g *goTest) testNamed(name string) *goCase {
	if known := g.tests[name]; known != nil && !known.ended {
		return known
	}
	test := &goCase{name: name, started: g.Number}
	if len(g.tests) < maxOpenTests {
		g.tests[name] = test
	}
	g.eachAncestor(name, func(ancestor *goCase) { ancestor.isParent = true })
	return test
}

func (g *goTest) eachAncestor(name string, do func(*goCase)) {
	for i := range len(name) {
		if name[i] == '/' && g.tests[name[:i]] != nil {
			do(g.tests[name[:i]])
		}
	}
}

func (g *goTest) endTest(verdict, name string, indent int) {
	test := g.testNamed(name)
	test.ended, test.indent, g.current = true, indent, nil
	g.claimTest(test, verdict == "FAIL")
	g.ListWord("", name, verdict)
	switch {
	case verdict == "FAIL":
		g.eachAncestor(name, func(ancestor *goCase) { ancestor.childFailed = true })
		if n := len(g.failed); n > 0 && strings.HasPrefix(g.failed[n-1].name, name+"/") {
			test.childFailed = true // gotestsum lists a parent below its subtests
		} else if n > 0 && g.failed[n-1].name == name && g.failed[n-1].indent < indent {
			g.failed[n-1].childFailed = true // a fuzz test is listed above its failing input
		}
		if len(g.failed) >= maxOpenTests {
			g.recordFailures("")
		}
		if test.printed = g.Rest.Since(g.lastOwnLine); len(g.failed) > explain.MaxDetailed {
			test.printed = nil
		}
		g.failed, g.current = append(g.failed, test), test
		return
	case test.isParent:
	case verdict == "PASS":
		g.counts.Passed++
	default:
		g.counts.Skipped++
	}
	delete(g.tests, name)
}

// maxGoLogs limits the bytes of logs held for all tests together.
const maxGoLogs = 16 << 20

// readLog stores a line that a test logged through testing.T, or an example's output.
func (g *goTest) readLog(l text.Line) bool {
	if l.Indent == 0 && isRecovered(l) {
		g.current, g.logging = nil, false // the stack is no part of an example's output
		return false
	}
	starts := l.Indent > 0 && (!g.logging || l.Indent < g.logIndent+goIndent) && isGoLog(l.Text)
	if starts {
		g.logIndent = l.Indent
	} else if !g.logging {
		g.logIndent = 0
	}
	example := g.current.ended && strings.HasPrefix(g.current.name, "Example") && l.Text != "FAIL" && !strings.HasPrefix(l.Text, "panic: ")
	if g.logging = starts || example || g.logging && (l.Indent >= 4 || l.Raw == ""); !g.logging {
		return false
	}
	// Without -v, a parent's log may continue below its subtests.
	if starts && g.current.ended && l.Indent <= g.current.indent {
		g.eachAncestor(g.current.name, func(ancestor *goCase) {
			if ancestor.indent < l.Indent {
				g.current = ancestor
			}
		})
	}
	if g.current.ended || len(g.tests) > explain.MaxDetailed {
		if g.logBytes += len(l.Raw) + 100; g.logBytes > maxGoLogs && g.current.log.Len() >= explain.BriefDetail {
			return true
		}
	}
	g.current.log.Add(l)
	return true
}

func isGoLog(s string) bool {
	name, rest, _ := strings.Cut(s, ".go:")
	_, after := text.CutNumber(rest)
	return len(after) < len(rest) && strings.HasPrefix(after, ":") && !strings.Contains(name, " ")
}

func (g *goTest) endPackage(verdict, name, note string) {
	g.File = ""
	packages, finished := checks.Counts{Unit: tally.Packages}, false
	switch {
	case verdict == "FAIL" && strings.HasSuffix(note, " failed]"):
		g.unbuilt, g.UncountedFailure = g.unbuilt+1, true
		g.Record(checks.Failure{Name: name, Message: BuildFailed, Detail: explain.Tail(g.Project, g.Rest.Since(g.lastOwnLine), 4)})
	case verdict == "FAIL":
		packages.Failed, g.UncountedFailure = 1, true
		finished = g.explainPackage(name)
	case verdict == "ok" && !strings.Contains(note, "[no tests to run]"):
		packages.Passed, g.ranUncounted = 1, g.ranUncounted || g.counts.Skipped == 0
		finished = true
	}
	if outcome, _ := outcomeOf(verdict); finished {
		g.roster.Add("", "", outcome)
	} else if verdict == "FAIL" {
		g.completion = checks.CutShort
	}
	g.setScope(name)
	g.mayOmitTests = g.mayOmitTests || g.suite != nil
	if g.counts.Unit = tally.Tests; g.verbose {
		packages = g.counts
	}
	if g.suite != nil && (verdict == "FAIL" || g.suite.finished && !g.suite.failed) {
		packages = g.countSuite(packages)
	}
	g.Count(packages)
	g.tests, g.failed, g.current, g.counts, g.logBytes, g.suite = map[string]*goCase{}, nil, nil, checks.Counts{}, 0, nil
}

// explainPackage records a package's failed tests, and any crash or other reason why it failed. It reports
// whether all the tests ran.
func (g *goTest) explainPackage(name string) (finished bool) {
	after := g.Rest.Since(g.lastOwnLine)
	passed := slices.ContainsFunc(after, func(l text.Line) bool { return l.Text == "PASS" })
	ended := slices.ContainsFunc(after, func(l text.Line) bool { return strings.HasSuffix(l.Text, "FAIL") }) // os.Exit leaves it out
	after = slices.DeleteFunc(after, func(l text.Line) bool { return l.Text == "FAIL" || l.Text == "PASS" })
	running := g.runningTest()
	last := explain.Abort(g.Project, after, running)
	crashed := last.Message != explain.EndedEarly
	if n := len(g.failed); crashed && n > 0 && running == "" && slices.ContainsFunc(after, isRecovered) {
		last.Name, g.failed[n-1].childFailed = g.failed[n-1].name, true
	}
	explained := len(g.failed) > 0
	if g.suite != nil {
		explained = g.suite.finished && (explained || g.suite.failed)
	}
	g.recordFailures(name)
	exited := !ended && !passed && g.suite == nil
	if crashed || running != "" || !explained || exited && slices.ContainsFunc(after, func(l text.Line) bool { return l.Text != "" }) {
		if !crashed && len(last.Detail) > 0 && running == "" {
			last = promoteLastDetail(explain.Excerpt(g.Project, after))
		}
		// A failure after the tests, as in TestMain, does not count as another test.
		if test := g.tests[last.Name]; g.counts.Total() == 0 && g.suite == nil || last.Name != "" && (test == nil || !test.isParent) {
			g.counts.Failed++
		}
		if passed && !explained && !g.verbose {
			last.Detail = append(last.Detail, "the package's tests passed, and it failed after them")
		}
		if i := slices.Index(last.Detail, explain.EndedEarly); i >= 0 {
			last.Detail[i] = "the package's later tests did not run"
		}
		last.Name = cmp.Or(last.Name, name)
		g.Record(last)
	}
	return passed || !exited && explained && !crashed && running == ""
}

// promoteLastDetail makes the last line the message if it sounds like an error, as that of log.Fatal does.
func promoteLastDetail(f checks.Failure) checks.Failure {
	if last := len(f.Detail) - 1; f.Message == "" && last >= 0 && explain.FailureWord.Matches(f.Detail[last]) {
		f.Message, f.Detail = f.Detail[last], f.Detail[:last]
	}
	return explain.PromoteDetail(f)
}

func isRecovered(l text.Line) bool {
	return strings.HasSuffix(l.Text, "[recovered]") || strings.HasSuffix(l.Text, "[recovered, repanicked]")
}

func (g *goTest) runningTest() string {
	latest := &goCase{}
	if g.current != nil && !g.current.ended {
		return g.current.name
	}
	for _, test := range g.tests {
		if !test.ended && test.started > latest.started {
			latest = test
		}
	}
	return latest.name
}

// recordFailures records the failed tests, except parents that failed only because of a subtest.
func (g *goTest) recordFailures(scope string) {
	for _, test := range g.failed {
		log := test.log.Lines()
		if test.childFailed && !slices.ContainsFunc(log, isGoError) {
			continue
		}
		if test.isParent {
			g.UncountedFailure = g.UncountedFailure || g.startLine > 0 // a parent is never counted, only its subtests
		} else {
			g.counts.Failed++
		}
		if failures := conveyFailures(test.printed); len(failures) > 0 {
			for _, lines := range failures {
				g.Fail(test.name, lines)
			}
			continue
		}
		g.FailWith(test.name, log, func() checks.Failure { return explainGoTest(g.Project, log, test.printed, cmp.Or(test.scope, scope)) })
	}
	g.failed, g.logBytes = nil, 0
}

// End records the tests that no package line followed, as when a test binary is run directly.
func (g *goTest) End() {
	if g.endSpec(); g.suite != nil {
		g.endSuite()
	}
	// Without -v, a package that passes prints no specs, so one such package makes packages the unit.
	if g.unbuilt > 0 || slices.ContainsFunc(g.totals, func(t runTotal) bool { return t.Unit == tally.Packages && t.Total() > 0 }) {
		for i, counts := range g.suitePackages {
			if i < len(g.totals) {
				g.totals[i].Counts = counts
			}
		}
	}
	if g.test = g.runningTest(); g.test != "" && g.startLine > 0 {
		g.startLine = g.lastOwnLine
	}
	g.recordFailures("")
	if g.counts.Unit = tally.Tests; g.test == "" && g.startLine > 0 {
		g.Count(g.counts)
	}
	// If TestMain failed before the first test, -v was not yet known, so the failure was counted as a package.
	for i, t := range g.totals {
		if g.verbose && t.Unit == tally.Packages && t.Failed > 0 {
			g.totals[i].Unit = tally.Tests
		}
	}
	if g.unbuilt > 0 {
		unit := tally.Packages
		if g.verbose {
			unit = tally.Tests
		}
		g.addCounts(checks.Counts{Failed: g.unbuilt, Unit: unit})
	}
}
