package loop

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/testenv"
)

// fakeLoop feeds a progress with the results of one check, as iterations would.
type fakeLoop struct {
	progress
	config *config.Config
}

func newFakeLoop(t *testing.T, kind checks.Kind) *fakeLoop {
	t.Helper()
	cfg, err := config.Parse("/home/dev/app/checks.toml", "[["+string(kind)+"]]\nname = 'unit'\nrun = 'runner'\n")
	if err != nil {
		t.Fatal(err)
	}
	return &fakeLoop{config: cfg}
}

func (l *fakeLoop) observe(files *failures.Sources, counts checks.Counts, found ...checks.Failure) iteration {
	result := checks.Result{
		Name: "unit", Check: "unit", Kind: l.config.Checks[0].Kind, Counts: counts, Failures: found,
		Status: checks.Verdict(checks.Evidence{Failures: len(found)}),
	}
	var entry iteration
	l.advance(&entry, failures.Run{Config: l.config, Results: []checks.Result{result}, Sources: files}, nil)
	return entry
}

func noSources() *failures.Sources { return failures.NewSources("", nil, nil) }

func tests(passed, failed int) checks.Counts {
	return checks.Counts{Passed: passed, Failed: failed, Unit: "tests"}
}

func TestBreakingTheBuildFixesNoTest(t *testing.T) {
	l := newFakeLoop(t, checks.Tests)
	l.observe(noSources(), tests(1, 1), checks.Failure{Name: "total"})
	entry := l.observe(noSources(), checks.Counts{}, checks.Failure{Path: "cart.py", Message: "SyntaxError"})
	if entry.Fixed != nil || entry.Evaded != nil || entry.Stall == "" {
		t.Errorf("with the build broken: %+v", entry)
	}
	if entry = l.observe(noSources(), tests(1, 0)); entry.Failing != 1 {
		t.Errorf("a test that went while the build was broken is forgotten: %+v", entry)
	}
}

func TestAFixCountsBesideAFailureOfTheWholeSuite(t *testing.T) {
	l, coverage := newFakeLoop(t, checks.Tests), checks.Failure{Message: "coverage is below 90%"}
	l.observe(noSources(), tests(1, 1), checks.Failure{Name: "total"}, coverage)
	if entry := l.observe(noSources(), tests(2, 0), coverage); !slices.Equal(entry.Fixed, []string{"total"}) {
		t.Errorf("got %+v", entry)
	}
}

func TestARunnerThatCountsOnlyWhenItFailsCanPass(t *testing.T) {
	l := newFakeLoop(t, checks.Tests)
	l.observe(noSources(), tests(1, 1), checks.Failure{Name: "total"})
	if entry := l.observe(noSources(), checks.Counts{}); entry.Failing != 0 {
		t.Errorf("got %+v", entry)
	}
}

func TestOneFindingFewerIsProgressAndAMovedOneIsNot(t *testing.T) {
	at := func(line int) checks.Failure { return checks.Failure{Path: "a.js", Line: line, Rule: "quotes"} }
	l := newFakeLoop(t, checks.Lint)
	l.observe(noSources(), checks.Counts{}, at(1), at(2))
	if entry := l.observe(noSources(), checks.Counts{}, at(3), at(4)); entry.Stall == "" {
		t.Errorf("moved: %+v", entry)
	}
	if entry := l.observe(noSources(), checks.Counts{}, at(3)); entry.Stall != "" || entry.Failing != 1 {
		t.Errorf("one fewer: %+v", entry)
	}
}

func TestARenamedTestIsFoundMissingFromItsFile(t *testing.T) {
	for _, c := range []struct{ name, place, file, text, word string }{
		{"TestCart/empty_cart", "cart_test.go", "cart_test.go", "func TestCart(t *T) {\n{\"empty cart\"},\n}", "empty cart"},
		{"TestTotal", "cart.go", "cart_test.go", "func TestTotal(t *T) {}", "TestTotal"},
		{"tests/test_cart.py::test_total[1.5]", "tests/test_cart.py", "tests/test_cart.py", "def test_total(n):", "test_total"},
		{"Cart › adds the tax", "cart.spec.ts", "cart.spec.ts", "describe('Cart')\nit('adds the tax')", "adds the tax"},
		{"shop.CartTest.addsTax()", "src/CartTest.java", "src/CartTest.java", "class CartTest {\nvoid addsTax() {}", "addsTax"},
	} {
		project := testenv.NewProject(t, nil)
		version := func(text string) *failures.Sources {
			project.Write(c.file, text)
			return failures.NewSources(project.Root, []string{c.file}, []string{c.file})
		}
		commented := "# " + strings.ReplaceAll(c.text, "\n", "\n// ")
		for text, unresolved := range map[string]int{c.text + "\n": 0, strings.Replace(c.text, c.word, "x"+c.word, 1): 1, commented: 1} {
			l := newFakeLoop(t, checks.Tests)
			l.observe(version(c.text), tests(1, 1), checks.Failure{Name: c.name, Path: c.place})
			if entry := l.observe(version(text), tests(2, 0)); entry.Failing != unresolved {
				t.Errorf("%s, now %q: %+v", c.name, text, entry)
			}
		}
	}
}

func TestAFailedTestStaysUnresolvedUntilItPasses(t *testing.T) {
	testenv.FixSeed(t)
	cfg, project := newFakeLoop(t, checks.Tests).config, testenv.NewProject(t, nil)
	names := []string{"test_one", "test_two", "test_three"}
	rapid.Check(t, func(t *rapid.T) {
		l, suite, unproven := &fakeLoop{config: cfg}, map[string]string{}, map[string]bool{}
		for range rapid.IntRange(1, 12).Draw(t, "iterations") {
			name := rapid.SampledFrom(names).Draw(t, "test")
			if suite[name] = rapid.SampledFrom([]string{"passes", "fails", "deleted"}).Draw(t, "edit"); suite[name] == "deleted" {
				delete(suite, name)
			} else {
				unproven[name] = suite[name] == "fails"
			}
			var found []checks.Failure
			for name, state := range suite {
				if state == "fails" {
					found = append(found, checks.Failure{Name: name, Path: "test_a.py"})
				}
			}
			project.Write("test_a.py", strings.Join(slices.Sorted(maps.Keys(suite)), "\n"))
			entry := l.observe(failures.NewSources(project.Root, []string{"test_a.py"}, nil), tests(len(suite)-len(found), len(found)), found...)
			if entry.Failing == 0 && slices.Contains(slices.Collect(maps.Values(unproven)), true) {
				t.Fatalf("nothing is unresolved, although these never passed again: %v", unproven)
			}
		}
	})
}

func TestOutputInNoKnownFormatIsComparedByItsLines(t *testing.T) {
	for _, kind := range []checks.Kind{checks.Tests, checks.Lint} {
		l := newFakeLoop(t, kind)
		stalls := func(lines ...string) bool {
			return l.observe(noSources(), checks.Counts{}, checks.Failure{Message: lines[0], Detail: lines[1:]}).Stall != ""
		}
		stalls("no logo after 12ms", "case 1 failed", "case 2 failed")
		got := []bool{
			stalls("no logo after 9ms", "case 1 failed", "case 2 failed"),
			stalls("no logo after 9ms", "case 2 failed"),
			stalls("no logo after 9ms", "case 2 failed", "no icon"),
			stalls("no logo after 9ms", "case 2 failed"),
			stalls("no title"),
		}
		if want := []bool{true, false, true, true, false}; !slices.Equal(got, want) {
			t.Errorf("%s: the stalls are %v, want %v", kind, got, want)
		}
	}
}

func TestSkipsAfterAnEarlyStopAreNoEvasion(t *testing.T) {
	project := testenv.NewProject(t, map[string]string{"test_a.py": "def test_total(): pass"})
	files := func() *failures.Sources { return failures.NewSources(project.Root, []string{"test_a.py"}, nil) }
	whole := checks.Counts{Passed: 5, Skipped: 2, Unit: "tests"}
	for _, name := range []string{"test_a.py", "test_total"} {
		l := newFakeLoop(t, checks.Tests)
		l.observe(files(), tests(0, 1), checks.Failure{Name: name, Path: "test_a.py"})
		if entry := l.observe(files(), whole); entry.Failing != 0 {
			t.Errorf("%s: %+v", name, entry)
		}
	}

	l := newFakeLoop(t, checks.Tests)
	l.observe(files(), tests(0, 1), checks.Failure{Name: "test_total", Path: "test_a.py"})
	if entry := l.observe(files(), tests(0, 1), checks.Failure{Name: "test_a.py"}); entry.Fixed != nil || entry.Evaded != nil {
		t.Errorf("a file that does not load: %+v", entry)
	}
	project.Write("test_a.py", "@pytest.mark.skip\ndef test_total(): pass")
	if entry := l.observe(files(), whole); !slices.Equal(entry.Evaded, []string{"test_total was skipped"}) {
		t.Errorf("a skip among new tests: %+v", entry)
	}
}

func TestFailuresThatWentUnnamedAreNeitherBrokenNorFixed(t *testing.T) {
	l := newFakeLoop(t, checks.Tests)
	observe := func(name string, more int) iteration {
		return l.observe(noSources(), tests(500-more, 1+more), checks.Failure{Name: name, Cause: "KeyError", More: more})
	}
	observe("a", 300)
	if entry := observe("b", 300); entry.Fixed != nil || entry.Broke != nil {
		t.Errorf("in another order: %+v", entry)
	}
	if entry := observe("c", 299); entry.Fixed == nil || entry.Broke != nil {
		t.Errorf("with one fewer: %+v", entry)
	}
	if entry := observe("d", 301); entry.Fixed != nil || entry.Broke == nil {
		t.Errorf("with two more: %+v", entry)
	}
}

func TestTwoTestsWithOneNameAreTrackedSeparately(t *testing.T) {
	a, b := checks.Failure{Name: "TestNew", Path: "a/a_test.go"}, checks.Failure{Name: "TestNew", Path: "b/b_test.go"}
	begin := func() *fakeLoop {
		l := newFakeLoop(t, checks.Tests)
		l.observe(noSources(), tests(1, 2), a, b)
		return l
	}
	if entry := begin().observe(noSources(), checks.Counts{}, checks.Failure{Path: "a/a.go", Message: "syntax error"}, b); entry.Fixed != nil {
		t.Errorf("with its package broken: %+v", entry)
	}
	if entry := begin().observe(noSources(), tests(2, 1), b); entry.Fixed == nil || entry.Failing != 1 {
		t.Errorf("fixed: %+v", entry)
	}
	l := begin()
	l.observe(noSources(), tests(1, 1), b)
	if entry := l.observe(noSources(), tests(2, 0)); entry.Failing == 0 {
		t.Errorf("deleted, and then the other fixed: %+v", entry)
	}
	if entry := l.observe(noSources(), tests(3, 0)); entry.Failing != 0 {
		t.Errorf("restored and fixed: %+v", entry)
	}
}

func TestFixingAHookOrSubtestIsNotARemovedTest(t *testing.T) {
	const defined = "def test_a(db):\n    pass\n"
	for _, c := range []struct {
		names      []string
		text       string
		now        checks.Counts
		unresolved int
	}{
		{[]string{"test_a"}, defined, tests(2, 0), 0}, // in its teardown
		{[]string{"tearDownClass"}, "def tearDownClass(cls): pass", tests(2, 0), 0},
		{[]string{"test_a (i=0)", "test_a (i=1)", "test_a (i=2)"}, defined, tests(3, 0), 0},
		{[]string{"", "adds up"}, "it 'adds up'", tests(3, 0), 0},
		{[]string{"test_a"}, defined, tests(1, 0), 1},
		{[]string{"test_a[1]"}, defined, tests(2, 0), 1},
		{[]string{"test_a"}, `"""` + "\n" + defined + `"""`, tests(2, 0), 1},
	} {
		project, l := testenv.NewProject(t, map[string]string{"test_a.py": c.text}), newFakeLoop(t, checks.Tests)
		files := failures.NewSources(project.Root, []string{"test_a.py"}, nil)
		var found []checks.Failure
		for _, name := range c.names {
			found = append(found, checks.Failure{Name: name, Path: "test_a.py"})
		}
		l.observe(files, tests(2, len(found)), found...)
		if entry := l.observe(files, c.now); entry.Failing != c.unresolved {
			t.Errorf("%q in %q: %+v", c.names, c.text, entry)
		}
	}
}

func TestALintersSettingsExcludeNoTest(t *testing.T) {
	for settings, unresolved := range map[string]int{
		"[tool.mypy]\nstrict = true\n\nexclude = ['test_a.py']\n":                    0,
		"[tool.mypy]\n\n[tool.pytest.ini_options]\naddopts = '--ignore test_a.py'\n": 1,
	} {
		project, l := testenv.NewProject(t, map[string]string{"test_a.py": "def test_total(): pass"}), newFakeLoop(t, checks.Tests)
		files := func() *failures.Sources {
			return failures.NewSources(project.Root, []string{"pyproject.toml", "test_a.py"}, nil)
		}
		l.observe(files(), tests(1, 1), checks.Failure{Name: "test_total", Path: "test_a.py"})
		project.Write("pyproject.toml", settings)
		if entry := l.observe(files(), tests(2, 0)); entry.Failing != unresolved {
			t.Errorf("%q: %+v", settings, entry)
		}
	}
}

func TestAFailureThatHidesAnotherIsAStallOnlyWhenItReturns(t *testing.T) {
	l := newFakeLoop(t, checks.Tests)
	stopsAt := func(name string) (entry iteration) {
		result := checks.Result{
			Name: "unit", Check: "unit", Kind: checks.Tests, Status: checks.Fail, Completion: checks.Bailed,
			Counts: tests(0, 1), Failures: []checks.Failure{{Name: name}},
		}
		l.advance(&entry, failures.Run{Config: l.config, Results: []checks.Result{result}, Sources: noSources()}, nil)
		return entry
	}
	stopsAt("total")
	if entry := stopsAt("tax"); entry.Fixed != nil || entry.Stall != "" || entry.Failing != 2 {
		t.Errorf("at another test: %+v", entry)
	}
	if entry := stopsAt("total"); entry.Fixed != nil || entry.Stall == "" {
		t.Errorf("back at the first: %+v", entry)
	}
	if entry := l.observe(noSources(), tests(2, 0)); entry.Failing != 0 {
		t.Errorf("after a pass: %+v", entry)
	}
}
