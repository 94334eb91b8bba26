package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
)

const buildFailed = "the build failed"

// maxGoTests bounds the tests of one package whose logs are held at once.
const maxGoTests = 20_000

// goTest reads go test, with or without -v, and gotestsum. A failure is judged
// at its package's closing line, which says where its files are.
type goTest struct {
	runner
	verbose bool
	// tests holds those that are running or have failed, and current the one that logs.
	tests   map[string]*goCase
	current *goCase
	failed  []*goCase
	counted checks.Counts
	// unbuilt counts the packages that did not build, which do not say whether -v is on.
	unbuilt int
	// mark is the last of go test's own lines. What tests print follows it, in rest.
	mark    int
	logging bool
	// held is the size of the logs in tests.
	held int
}

type goCase struct {
	name, scope        string
	indent, started    int
	parent, childFails bool
	ended              bool
	log                block
	printed            []line
}

var (
	goMarker      = re(`^=== (?:RUN|CONT|NAME|PAUSE)\b`)
	goPackageLine = re(`^(ok|FAIL|\?) *\t(\S+)(?:[\t ](.*))?$`)
	// gotestsum repeats each failure under a heading of its own.
	sumHeading = re(`^=== (FAIL|SKIP): (\S+) (\S*) ?(?:\(re-run \d+\) )?\(`)
	sumTotals  = re(`^DONE (?:\d+ runs, )?(\d+ tests?.*) in [\d.]+m?s$`)
)

// goAfterPrint finds one of go test's own lines behind a test's print that has no line end.
var goAfterPrint = re(`^(\S.*?)( {4,}[^\s:]+\.go:\d+: .*|=== (?:RUN|CONT|NAME|PAUSE) +(?:Test|Fuzz|Example)\S*)$`)

// withoutPrint passes such a print on as a line of its own.
func (g *goTest) withoutPrint(l line) line {
	mayLog := g.current != nil && !g.current.ended && strings.Contains(l.text, ".go:")
	if l.indent >= 4 || !mayLog && strings.LastIndex(l.text, "=== ") <= 0 {
		return l
	}
	// Before the first test, it may be another program that quotes go test.
	m := goAfterPrint.find(l.text)
	if m == nil || !g.verbose && strings.ContainsAny(m[1][len(m[1])-1:], " \t\"'`") {
		return l
	}
	printed, own := newLine(m[1]), newLine(m[2])
	printed.number, own.number = l.number, l.number
	g.rest.add(printed)
	return own
}

func (g *goTest) read(l line) bool {
	l = g.withoutPrint(l)
	if verdict, name, ok := goVerdict(l.text); ok {
		g.conclude(verdict, name, l.indent)
	} else if strings.HasPrefix(l.text, "=== RUN ") || goMarker.matches(l.text) {
		g.switchTo(l.text)
	} else if m := goPackageLine.find(l.text); m != nil && (l.indent == 0 || g.current == nil) {
		g.endPackage(m[1], m[2], m[3])
	} else if m := sumHeading.find(l.text); m != nil {
		if g.current = nil; m[1] == "FAIL" && m[3] != "" {
			g.conclude("FAIL", m[3], 0)
			g.current.scope = m[2]
		}
	} else if totals := sumTotals.group(l.text); totals != "" {
		g.judge("")
		g.tallies, g.verbose, g.unbuilt = nil, false, 0
		g.count(figuresOf(totals).counts())
	} else {
		return g.current != nil && g.readLog(l)
	}
	g.mark, g.logging = g.number, false
	return true
}

// goVerdict reads "--- FAIL: name (0.00s)", which may follow a test's unfinished line.
func goVerdict(text string) (verdict, name string, ok bool) {
	if !strings.HasSuffix(text, "s)") {
		name, ok = strings.CutPrefix(text, "--- FAIL: ") // a benchmark's has no duration
		return "FAIL", name, ok && strings.HasPrefix(name, "Benchmark")
	}
	_, text, _ = strings.Cut(text, "--- ")
	verdict, text, _ = strings.Cut(text, ": ")
	name, _, ok = strings.Cut(text, " (")
	return verdict, name, ok && (verdict == "PASS" || verdict == "FAIL" || verdict == "SKIP")
}

func (g *goTest) switchTo(marker string) {
	g.verbose = true
	action, name := cutWord(marker[len("=== "):])
	if action == "RUN" && g.begun == 0 {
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
	if g.tests == nil {
		g.tests = map[string]*goCase{}
	}
	test := &goCase{name: name, started: g.number}
	if len(g.tests) < maxGoTests {
		g.tests[name] = test
	}
	g.eachAncestor(name, func(ancestor *goCase) { ancestor.parent = true })
	return test
}

func (g *goTest) eachAncestor(name string, do func(*goCase)) {
	for i := range len(name) {
		if name[i] == '/' && g.tests[name[:i]] != nil {
			do(g.tests[name[:i]])
		}
	}
}

func (g *goTest) conclude(verdict, name string, indent int) {
	test := g.testNamed(name)
	test.ended, test.indent, g.current = true, indent, nil
	switch {
	case verdict == "FAIL":
		g.eachAncestor(name, func(ancestor *goCase) { ancestor.childFails = true })
		if n := len(g.failed); n > 0 && strings.HasPrefix(g.failed[n-1].name, name+"/") {
			test.childFails = true // gotestsum lists a parent below its subtests
		} else if n > 0 && g.failed[n-1].name == name && g.failed[n-1].indent < indent {
			g.failed[n-1].childFails = true // a fuzz test stands above its input
		}
		if len(g.failed) >= maxGoTests {
			g.judge("")
		}
		if test.printed = g.rest.since(g.mark); len(g.failed) > keptInFull {
			test.printed = nil
		}
		g.failed, g.current = append(g.failed, test), test
		return
	case test.parent:
	case verdict == "PASS":
		g.counted.Passed++
	default:
		g.counted.Skipped++
	}
	delete(g.tests, name)
}

// maxGoLogs bounds the logs that are held for all tests together.
const maxGoLogs = 16 << 20

// readLog takes what a test wrote through its testing.T, or an example's output.
func (g *goTest) readLog(l line) bool {
	starts := l.indent > 0 && isGoLog(l.text)
	example := g.current.ended && strings.HasPrefix(g.current.name, "Example") && l.text != "FAIL" && !strings.HasPrefix(l.text, "panic: ")
	if g.logging = starts || example || g.logging && (l.indent >= 4 || l.raw == ""); !g.logging {
		return false
	}
	// Without -v, a parent's log may go on below its subtests.
	if starts && g.current.ended && l.indent <= g.current.indent {
		g.eachAncestor(g.current.name, func(ancestor *goCase) {
			if ancestor.indent < l.indent {
				g.current = ancestor
			}
		})
	}
	if g.current.ended || len(g.tests) > keptInFull {
		if g.held += len(l.raw) + 100; g.held > maxGoLogs && len(g.current.log.kept) >= briefDetail {
			return true
		}
	}
	g.current.log.add(l)
	return true
}

func isGoLog(text string) bool {
	name, rest, _ := strings.Cut(text, ".go:")
	return rest != "" && isDigit(rest[0]) && !strings.Contains(name, " ") && !strings.Contains(rest, " +0x") && strings.Contains(rest, ":")
}

func (g *goTest) endPackage(verdict, name, note string) {
	g.file = ""
	packages := checks.Counts{Unit: unitPackages}
	switch {
	case verdict == "FAIL" && strings.HasSuffix(note, " failed]"):
		g.unbuilt, g.broken = g.unbuilt+1, true
		g.record(checks.Failure{Name: name, Message: buildFailed, Detail: g.tail(g.rest.since(g.mark), 4)})
	case verdict == "FAIL":
		packages.Failed, g.broken = 1, true
		g.explainPackage(name)
	case verdict == "ok" && !strings.Contains(note, "[no tests to run]"):
		packages.Passed, g.ran = 1, g.ran || g.counted.Skipped == 0
	}
	if g.counted.Unit = unitTests; g.verbose {
		packages = g.counted
	}
	g.count(packages)
	g.tests, g.failed, g.current, g.counted, g.held = nil, nil, nil, checks.Counts{}, 0
}

// explainPackage records the failed tests, and what else ended the package.
func (g *goTest) explainPackage(name string) {
	after := g.rest.since(g.mark)
	passed := slices.ContainsFunc(after, func(l line) bool { return l.text == "PASS" })
	after = slices.DeleteFunc(after, func(l line) bool { return l.text == "FAIL" || l.text == "PASS" })
	running := g.running()
	last := g.lastWords(after, running)
	crashed := last.Message != endedEarly
	if n := len(g.failed); crashed && n > 0 && running == "" && slices.ContainsFunc(after, isRecovered) {
		last.Name, g.failed[n-1].childFails = g.failed[n-1].name, true
	}
	explained := len(g.failed) > 0
	g.judge(name)
	if crashed || running != "" || !explained {
		if !crashed && len(last.Detail) > 0 && running == "" {
			last = leadWithLast(g.excerpt(after))
		}
		// What fails after its tests, as TestMain may, is not one more of them.
		if test := g.tests[last.Name]; g.counted.Total() == 0 || last.Name != "" && (test == nil || !test.parent) {
			g.counted.Failed++
		}
		if passed && !explained && !g.verbose {
			last.Detail = append(last.Detail, "the package's tests passed, and it failed after them")
		}
		last.Name = cmp.Or(last.Name, name)
		g.record(last)
	}
}

// leadWithLast takes for the message what log.Fatal said.
func leadWithLast(f checks.Failure) checks.Failure {
	if last := len(f.Detail) - 1; f.Message == "" && last >= 0 && alarming.matches(f.Detail[last]) {
		f.Message, f.Detail = f.Detail[last], f.Detail[:last]
	}
	return leadWithDetail(f)
}

func isRecovered(l line) bool {
	return strings.HasSuffix(l.text, "[recovered]") || strings.HasSuffix(l.text, "[recovered, repanicked]")
}

// running names the test that started last and has not ended.
func (g *goTest) running() string {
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

// judge records the failed tests, except parents that failed only through a subtest.
func (g *goTest) judge(scope string) {
	for _, test := range g.failed {
		log := test.log.lines()
		if test.childFails && !slices.ContainsFunc(log, isGoComplaint) {
			continue
		}
		if test.parent {
			g.broken = g.broken || g.begun > 0 // only its subtests count, as when it passes
		} else {
			g.counted.Failed++
		}
		if specs := ginkgoSections(test.printed); len(specs) > 0 {
			for _, spec := range specs {
				g.fail(spec.title, spec.lines)
			}
			continue
		}
		g.failWith(test.name, log, func() checks.Failure { return g.explainGoTest(log, test.printed, cmp.Or(test.scope, scope)) })
	}
	g.failed, g.held = nil, 0
}

// end judges what no package's line has, as when a test binary runs by itself.
func (g *goTest) end() {
	if g.test = g.running(); g.test != "" && g.begun > 0 {
		g.begun = g.mark
	}
	g.judge("")
	if g.counted.Unit = unitTests; g.test == "" && g.begun > 0 {
		g.count(g.counted)
	}
	// A package whose TestMain failed before any test did not show that -v is on.
	for i, t := range g.tallies {
		if g.verbose && t.Unit == unitPackages && t.Failed > 0 {
			g.tallies[i].Unit = unitTests
		}
	}
	if g.unbuilt > 0 {
		unit := unitPackages
		if g.verbose {
			unit = unitTests
		}
		g.amend(checks.Counts{Failed: g.unbuilt, Unit: unit})
	}
}
