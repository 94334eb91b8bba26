package loop

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/testenv"
)

// trial feeds a progress with the results of one check, as iterations would.
type trial struct {
	progress
	config *config.Config
}

func newTrial(t *testing.T, kind checks.Kind) *trial {
	t.Helper()
	cfg, err := config.Parse("/home/dev/app/checks.toml", "[["+string(kind)+"]]\nname = 'unit'\nrun = 'runner'\n")
	if err != nil {
		t.Fatal(err)
	}
	return &trial{config: cfg}
}

func (tr *trial) see(files *sources, counts checks.Counts, found ...checks.Failure) iteration {
	result := checks.Result{
		Name: "unit", Check: "unit", Kind: tr.config.Checks[0].Kind, Counts: counts, Failures: found,
		Status: checks.Verdict(checks.Evidence{Failures: len(found)}),
	}
	var entry iteration
	tr.advance(&entry, observation{config: tr.config, results: []checks.Result{result}, sources: files})
	return entry
}

func noSources() *sources { return newSources("", nil, nil) }

func tests(passed, failed int) checks.Counts {
	return checks.Counts{Passed: passed, Failed: failed, Unit: "tests"}
}

func TestBreakingTheBuildFixesNoTest(t *testing.T) {
	tr := newTrial(t, checks.Tests)
	tr.see(noSources(), tests(1, 1), checks.Failure{Name: "total"})
	entry := tr.see(noSources(), checks.Counts{}, checks.Failure{Path: "cart.py", Message: "SyntaxError"})
	if entry.Fixed != nil || entry.Evaded != nil || entry.Stall == "" {
		t.Errorf("with the build broken: %+v", entry)
	}
	if entry = tr.see(noSources(), tests(1, 0)); entry.Failing != 1 {
		t.Errorf("a test that went while the build was broken is forgotten: %+v", entry)
	}
}

func TestAFixCountsBesideAFailureOfTheWholeSuite(t *testing.T) {
	tr, coverage := newTrial(t, checks.Tests), checks.Failure{Message: "coverage is below 90%"}
	tr.see(noSources(), tests(1, 1), checks.Failure{Name: "total"}, coverage)
	if entry := tr.see(noSources(), tests(2, 0), coverage); !slices.Equal(entry.Fixed, []string{"total"}) {
		t.Errorf("got %+v", entry)
	}
}

func TestARunnerThatCountsOnlyWhenItFailsCanPass(t *testing.T) {
	tr := newTrial(t, checks.Tests)
	tr.see(noSources(), tests(1, 1), checks.Failure{Name: "total"})
	if entry := tr.see(noSources(), checks.Counts{}); entry.Failing != 0 {
		t.Errorf("got %+v", entry)
	}
}

func TestOneFindingFewerIsProgressAndAMovedOneIsNot(t *testing.T) {
	at := func(line int) checks.Failure { return checks.Failure{Path: "a.js", Line: line, Rule: "quotes"} }
	tr := newTrial(t, checks.Lint)
	tr.see(noSources(), checks.Counts{}, at(1), at(2))
	if entry := tr.see(noSources(), checks.Counts{}, at(3), at(4)); entry.Stall == "" {
		t.Errorf("moved: %+v", entry)
	}
	if entry := tr.see(noSources(), checks.Counts{}, at(3)); entry.Stall != "" || entry.Failing != 1 {
		t.Errorf("one fewer: %+v", entry)
	}
}

func TestATestThatAnotherReplacesIsFoundMissingInItsSource(t *testing.T) {
	for _, c := range []struct{ name, place, file, text, word string }{
		{"TestCart/empty_cart", "cart_test.go", "cart_test.go", "func TestCart(t *T) {\n{\"empty cart\"},\n}", "empty cart"},
		{"TestTotal", "cart.go", "cart_test.go", "func TestTotal(t *T) {}", "TestTotal"},
		{"tests/test_cart.py::test_total[1.5]", "tests/test_cart.py", "tests/test_cart.py", "def test_total(n):", "test_total"},
		{"Cart › adds the tax", "cart.spec.ts", "cart.spec.ts", "describe('Cart')\nit('adds the tax')", "adds the tax"},
		{"shop.CartTest.addsTax()", "src/CartTest.java", "src/CartTest.java", "class CartTest {\nvoid addsTax() {}", "addsTax"},
	} {
		project := testenv.NewProject(t, nil)
		version := func(text string) *sources {
			project.Write(c.file, text)
			return newSources(project.Root, []string{c.file}, []string{c.file})
		}
		commented := "# " + strings.ReplaceAll(c.text, "\n", "\n// ")
		for text, owed := range map[string]int{c.text + "\n": 0, strings.Replace(c.text, c.word, "x"+c.word, 1): 1, commented: 1} {
			tr := newTrial(t, checks.Tests)
			tr.see(version(c.text), tests(1, 1), checks.Failure{Name: c.name, Path: c.place})
			if entry := tr.see(version(text), tests(2, 0)); entry.Failing != owed {
				t.Errorf("%s, now %q: %+v", c.name, text, entry)
			}
		}
	}
}

func TestNothingIsOwedOnlyWhenEveryTestThatFailedHasPassed(t *testing.T) {
	testenv.Seeded(t)
	cfg, project := newTrial(t, checks.Tests).config, testenv.NewProject(t, nil)
	names := []string{"test_one", "test_two", "test_three"}
	rapid.Check(t, func(t *rapid.T) {
		tr, suite, unproven := &trial{config: cfg}, map[string]string{}, map[string]bool{}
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
			entry := tr.see(newSources(project.Root, []string{"test_a.py"}, nil), tests(len(suite)-len(found), len(found)), found...)
			if entry.Failing == 0 && slices.Contains(slices.Collect(maps.Values(unproven)), true) {
				t.Fatalf("nothing is owed, although these never passed again: %v", unproven)
			}
		}
	})
}

func TestOutputInNoKnownFormatIsComparedByItsLines(t *testing.T) {
	for _, kind := range []checks.Kind{checks.Tests, checks.Lint} {
		tr := newTrial(t, kind)
		stalls := func(lines ...string) bool {
			return tr.see(noSources(), checks.Counts{}, checks.Failure{Message: lines[0], Detail: lines[1:]}).Stall != ""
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

func TestSkipsThatAFailureHidAreNoEvasion(t *testing.T) {
	project := testenv.NewProject(t, map[string]string{"test_a.py": "def test_total(): pass"})
	files := func() *sources { return newSources(project.Root, []string{"test_a.py"}, nil) }
	whole := checks.Counts{Passed: 5, Skipped: 2, Unit: "tests"}
	for _, name := range []string{"test_a.py", "test_total"} {
		tr := newTrial(t, checks.Tests)
		tr.see(files(), tests(0, 1), checks.Failure{Name: name, Path: "test_a.py"})
		if entry := tr.see(files(), whole); entry.Failing != 0 {
			t.Errorf("%s: %+v", name, entry)
		}
	}

	tr := newTrial(t, checks.Tests)
	tr.see(files(), tests(0, 1), checks.Failure{Name: "test_total", Path: "test_a.py"})
	if entry := tr.see(files(), tests(0, 1), checks.Failure{Name: "test_a.py"}); entry.Fixed != nil || entry.Evaded != nil {
		t.Errorf("a file that does not load: %+v", entry)
	}
	project.Write("test_a.py", "@pytest.mark.skip\ndef test_total(): pass")
	if entry := tr.see(files(), whole); !slices.Equal(entry.Evaded, []string{"test_total was skipped"}) {
		t.Errorf("a skip among new tests: %+v", entry)
	}
}

func TestFailuresThatWentUnnamedAreNeitherBrokenNorFixed(t *testing.T) {
	tr := newTrial(t, checks.Tests)
	see := func(name string, more int) iteration {
		return tr.see(noSources(), tests(500-more, 1+more), checks.Failure{Name: name, Cause: "KeyError", More: more})
	}
	see("a", 300)
	if entry := see("b", 300); entry.Fixed != nil || entry.Broke != nil {
		t.Errorf("in another order: %+v", entry)
	}
	if entry := see("c", 299); entry.Fixed == nil || entry.Broke != nil {
		t.Errorf("with one fewer: %+v", entry)
	}
	if entry := see("d", 301); entry.Fixed != nil || entry.Broke == nil {
		t.Errorf("with two more: %+v", entry)
	}
}

func TestOneOfTwoNamesakesIsOwedLikeAnyTest(t *testing.T) {
	a, b := checks.Failure{Name: "TestNew", Path: "a/a_test.go"}, checks.Failure{Name: "TestNew", Path: "b/b_test.go"}
	begin := func() *trial {
		tr := newTrial(t, checks.Tests)
		tr.see(noSources(), tests(1, 2), a, b)
		return tr
	}
	if entry := begin().see(noSources(), checks.Counts{}, checks.Failure{Path: "a/a.go", Message: "syntax error"}, b); entry.Fixed != nil {
		t.Errorf("with its package broken: %+v", entry)
	}
	if entry := begin().see(noSources(), tests(2, 1), b); entry.Fixed == nil || entry.Failing != 1 {
		t.Errorf("mended: %+v", entry)
	}
	tr := begin()
	tr.see(noSources(), tests(1, 1), b)
	if entry := tr.see(noSources(), tests(2, 0)); entry.Failing == 0 {
		t.Errorf("deleted, and then the other mended: %+v", entry)
	}
	if entry := tr.see(noSources(), tests(3, 0)); entry.Failing != 0 {
		t.Errorf("restored and mended: %+v", entry)
	}
}

func TestMendingWhatWasCountedBesideTheTestsRemovesNone(t *testing.T) {
	const defined = "def test_a(db):\n    pass\n"
	for _, c := range []struct {
		names []string
		text  string
		now   checks.Counts
		owed  int
	}{
		{[]string{"test_a"}, defined, tests(2, 0), 0}, // in its teardown
		{[]string{"tearDownClass"}, "def tearDownClass(cls): pass", tests(2, 0), 0},
		{[]string{"test_a (i=0)", "test_a (i=1)", "test_a (i=2)"}, defined, tests(3, 0), 0},
		{[]string{"", "adds up"}, "it 'adds up'", tests(3, 0), 0},
		{[]string{"test_a"}, defined, tests(1, 0), 1},
		{[]string{"test_a[1]"}, defined, tests(2, 0), 1},
		{[]string{"test_a"}, `"""` + "\n" + defined + `"""`, tests(2, 0), 1},
	} {
		project, tr := testenv.NewProject(t, map[string]string{"test_a.py": c.text}), newTrial(t, checks.Tests)
		files := newSources(project.Root, []string{"test_a.py"}, nil)
		var found []checks.Failure
		for _, name := range c.names {
			found = append(found, checks.Failure{Name: name, Path: "test_a.py"})
		}
		tr.see(files, tests(2, len(found)), found...)
		if entry := tr.see(files, c.now); entry.Failing != c.owed {
			t.Errorf("%q in %q: %+v", c.names, c.text, entry)
		}
	}
}

func TestALintersSettingsExcludeNoTest(t *testing.T) {
	for settings, owed := range map[string]int{
		"[tool.mypy]\nstrict = true\n\nexclude = ['test_a.py']\n":                    0,
		"[tool.mypy]\n\n[tool.pytest.ini_options]\naddopts = '--ignore test_a.py'\n": 1,
	} {
		project, tr := testenv.NewProject(t, map[string]string{"test_a.py": "def test_total(): pass"}), newTrial(t, checks.Tests)
		files := func() *sources { return newSources(project.Root, []string{"pyproject.toml", "test_a.py"}, nil) }
		tr.see(files(), tests(1, 1), checks.Failure{Name: "test_total", Path: "test_a.py"})
		project.Write("pyproject.toml", settings)
		if entry := tr.see(files(), tests(2, 0)); entry.Failing != owed {
			t.Errorf("%q: %+v", settings, entry)
		}
	}
}
