package tests

import (
	"cmp"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/tally"
	"github.com/verify/verify/internal/parse/text"
)

// goSuite is a suite of Ginkgo or gocheck. One Go test runs it, so goTest reads it, and counts its specs
// in place of that test.
type goSuite struct {
	name string
	// selected of the total specs are to run.
	selected, total int
	counts          checks.Counts
	// failedSpecs are the names of the first failures.
	failedSpecs      []string
	finished, failed bool
	// awaitsTest is set from the suite's result until the verdict of the Go test that ran it.
	awaitsTest bool
	// spec is the failure being read, or nil.
	spec *ginkgoSpec
}

var (
	ginkgoBanner      = pattern.New(`^Running Suite: (.+?)(?: - \S*[/\\].*)?$`)
	ginkgoShortBanner = pattern.New(`^\[\d+\] (.+?) - (?:(\d+)/)?(\d+) specs\b`)
	ginkgoPlan        = pattern.New(`^Will run (?:(\d+) of )?(\d+) specs$`)
	ginkgoMarks       = pattern.New(`^[•SP↺]+$`)
	ginkgoHeading     = pattern.New(`^(?:(?:•!? |\[\w+\] )\[(?:FAILED|PANICKED|TIMEDOUT|INTERRUPTED|ABORTED)!?\]|(?:•(?:!|\.\.\.)? )?(?:Failure|Panic|Timeout)(?: in .*)?) \[[\d.]+ seconds\]`)
	// ginkgoResult captures the outcome, a reason why the suite as a whole failed, and the counts.
	ginkgoResult = pattern.New(`^(SUCCESS|FAIL)!(?: - (.*?))? -- (.*)`)
	// ginkgoSuccinct matches the result of a passing suite in succinct mode, which has no counts.
	ginkgoSuccinct = pattern.New(`SUCCESS! [\d.hm]+[µnm]?s\b`)
)

// readGinkgo reports whether the line belongs to a suite.
func (g *goTest) readGinkgo(l text.Line) bool {
	s := g.suite
	if s != nil && s.spec != nil {
		if s.spec.add(l) {
			return true
		}
		g.endSpec()
	}
	if m := ginkgoShortBanner.Find(l.Raw); m != nil {
		g.startSuite(m[1], m[2], m[3])
		g.readSuiteResult(l.Text)
		return true
	}
	// Other programs could print the banner's first line, so the seed two lines below must confirm it.
	if strings.HasPrefix(l.Raw, "Random Seed: ") {
		if above := g.Rest.Since(l.Number - 3); len(above) > 0 && ginkgoBanner.Matches(above[0].Raw) {
			g.startSuite(ginkgoBanner.Group(above[0].Raw), "", "")
			return true
		}
	}
	switch {
	case s == nil:
		return false
	case strings.HasPrefix(l.Raw, "Ginkgo ran "):
		g.endSuite()
	case s.finished:
		return g.readFocus(l.Text)
	case ginkgoHeading.Matches(l.Raw):
		s.spec = &ginkgoSpec{after: g.lastOwnLine}
	case ginkgoMarks.Matches(l.Raw):
		s.counts.Passed += strings.Count(l.Raw, "•")
		s.counts.Skipped += strings.Count(l.Raw, "S") + strings.Count(l.Raw, "P")
	case ginkgoPlan.Matches(l.Raw):
		m := ginkgoPlan.Find(l.Raw)
		s.plan(m[1], m[2])
	default:
		return l.Raw == ginkgoRuler || g.readSuiteResult(l.Text)
	}
	return true
}

func (s *goSuite) plan(selected, total string) {
	s.selected, s.total = text.Number(cmp.Or(selected, total)), text.Number(total)
}

func (g *goTest) startSuite(name, selected, total string) {
	test := g.current
	if test != nil && test.scope != "" { // gotestsum prints the test's verdict first
		test.isParent, test.childFailed = true, true
	}
	if g.suite != nil {
		running := test != nil && !test.ended
		if g.current = nil; running {
			delete(g.tests, test.name)
		}
		if g.endSuite(); running {
			g.tests[test.name], g.current = test, test
		}
	}
	if g.startLine == 0 {
		g.begin()
	}
	g.suite = &goSuite{name: name, counts: checks.Counts{Unit: tally.Tests}}
	g.suite.plan(selected, total)
}

func (g *goTest) endSpec() {
	s := g.suite
	if s == nil || s.spec == nil {
		return
	}
	if s.spec.body.Len() == 0 {
		s.spec.addTimeline(g.Rest.Since(s.spec.after))
	}
	g.failSpec(s.spec.name(), s.spec.lines())
	s.spec = nil
	s.counts.Failed++
}

func (g *goTest) failSpec(name string, lines []text.Line) {
	if s := g.suite; len(s.failedSpecs) < explain.MaxDetailed {
		s.failedSpecs = append(s.failedSpecs, name)
	}
	g.Fail(name, lines)
}

func (g *goTest) readSuiteResult(line string) bool {
	s := g.suite
	switch m := ginkgoResult.Find(line); {
	case m != nil:
		s.failed, s.counts = m[1] == "FAIL", tally.Parse(m[3]).Counts()
		if s.counts.Total() == 0 { // BeforeSuite failed
			s.counts.Skipped = s.total
		}
		if s.failed && len(s.failedSpecs) == 0 {
			g.Record(checks.Failure{Name: s.name, Message: cmp.Or(m[2], m[3])})
		}
	case ginkgoSuccinct.Matches(line):
		s.counts.Failed, s.counts.Skipped = 0, min(s.total, max(s.counts.Skipped, s.total-s.selected))
		s.counts.Passed = s.total - s.counts.Skipped
	default:
		return false
	}
	if s.finished, s.awaitsTest = true, s.failed || g.verbose; !s.failed {
		g.forgetSpecs() // they passed on another attempt
	}
	g.readFocus(line)
	return true
}

func (g *goTest) forgetSpecs() {
	for _, name := range g.suite.failedSpecs {
		g.failures.Remove(name)
	}
}

// readFocus explains why a suite that passed exits with 197.
func (g *goTest) readFocus(line string) bool {
	if !strings.HasSuffix(line, "PASS | FOCUSED") {
		return false
	}
	g.Record(checks.Failure{Name: g.suite.name, Message: "only the focused specs ran; remove FIt, FDescribe or Focus, as `ginkgo unfocus` does"})
	g.suite.failed = true
	return true
}

// claimTest takes the first test that ends after a suite as the one that ran it, if their outcomes agree.
func (g *goTest) claimTest(test *goCase, failed bool) {
	switch s := g.suite; {
	case s == nil || !s.awaitsTest:
	case failed == s.failed:
		test.isParent, test.childFailed, s.awaitsTest = true, failed, false
	default:
		if s.awaitsTest = false; s.failed { // the test only printed another program's suite
			g.forgetSpecs()
			g.suite = nil
		}
	}
}

// endSuite ends a suite that no package line follows, as under the ginkgo command.
func (g *goTest) endSuite() {
	verdict := ""
	if g.suite.failed || !g.suite.finished || len(g.failed) > 0 {
		verdict = "FAIL"
	}
	g.endPackage(verdict, g.suite.name, "")
	delete(g.suitePackages, len(g.totals)-1)
}

// countSuite returns a package's counts with the suite's. Without -v, the other tests are left out,
// because only the failed ones are known.
func (g *goTest) countSuite(others checks.Counts) checks.Counts {
	if g.verbose {
		return tally.Sum(others, g.suite.counts)
	}
	if !g.suite.finished {
		g.suite.counts.Failed++
	}
	if others.Total() > 0 {
		g.suitePackages[len(g.totals)] = others
	}
	return g.suite.counts
}
