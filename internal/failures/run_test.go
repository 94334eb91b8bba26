package failures

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/testenv"
)

// tracker follows the unresolved failures of one check, through JSON as its users do.
type tracker struct {
	config *config.Config
	left   Unresolved
}

func newTracker(t testing.TB, kind checks.Kind) tracker {
	cfg, err := config.Parse("/home/dev/app/checks.toml", "[["+string(kind)+"]]\nname = 'unit'\nrun = 'runner'\n")
	if err != nil {
		t.Fatal(err)
	}
	return tracker{config: cfg}
}

// sourcesOf returns files that need no disk.
func sourcesOf(texts map[string]string) *Sources {
	files := slices.Sorted(maps.Keys(texts))
	s := NewSources("", files, files)
	s.texts = maps.Clone(texts)
	return s
}

func (k tracker) after(r checks.Result, texts map[string]string) tracker {
	r.Name, r.Check, r.Kind = "unit", "unit", k.config.Checks[0].Kind
	if r.Status == "" {
		r.Status = checks.Verdict(checks.Evidence{Failures: len(r.Failures)})
	}
	stored, _ := json.Marshal(Run{Config: k.config, Results: []checks.Result{r}, Sources: sourcesOf(texts)}.Unresolved(k.left))
	k.left = nil
	_ = json.Unmarshal(stored, &k.left)
	return k
}

func (k tracker) String() string {
	var left []string
	for _, e := range k.left.Filter(func(string, Entry) bool { return true }) {
		left = append(left, strings.TrimSpace(e.Label+" "+e.Evaded))
	}
	return strings.Join(left, "; ")
}

// listing returns a complete run that names its tests. Each is "pass", "fail" or "skip", a file and a name.
func listing(tests ...string) checks.Result {
	r := checks.Result{Completion: checks.Complete, Counts: checks.Counts{Unit: "tests"}}
	var roster checks.RosterBuilder
	for _, test := range tests {
		words := strings.SplitN(test, " ", 3)
		switch file, name := words[1], words[2]; words[0] {
		case "pass":
			r.Counts.Passed++
			roster.Add(file, name, checks.TestPassed)
		case "fail":
			r.Counts.Failed, r.Failures = r.Counts.Failed+1, append(r.Failures, checks.Failure{Name: name, Scope: file})
			roster.Add(file, name, checks.TestFailed)
		default:
			r.Counts.Skipped++
			roster.Add(file, name, checks.TestSkipped)
		}
	}
	r.Roster = roster.Roster(true)
	return r
}

func unnamed(r checks.Result) checks.Result {
	r.Roster = checks.Roster{}
	return r
}

func partOf(r checks.Result, files ...string) checks.Result {
	r.Partial = &checks.Part{Files: files}
	return r
}

func ended(how checks.Completion, r checks.Result) checks.Result {
	r.Completion = how
	return r
}

func TestWhatProvesATestFixed(t *testing.T) {
	const a, b = "def test_total(): pass\ndef test_tax(): pass\n", "def test_total(): pass\n"
	files := map[string]string{"test_a.py": a, "test_b.py": b}
	broken := listing("pass test_a.py test_tax", "fail test_a.py test_total", "pass test_b.py test_total")
	fixed := listing("pass test_a.py test_tax", "pass test_a.py test_total")
	for name, c := range map[string]struct {
		now        checks.Result
		text, want string
	}{
		"passed, and another test went": {fixed, a, ""},
		"skipped":                       {listing("skip test_a.py test_total", "pass test_b.py test_total"), a, "test_total was skipped"},
		"deselected for a new test":     {listing("pass test_a.py test_tax", "pass test_a.py test_new", "pass test_b.py test_total"), a, "test_total no longer runs under this name"},
		"deleted beside a namesake":     {listing("pass test_a.py test_tax", "pass test_b.py test_total"), "", "test_total may not have run, as its suite now runs fewer"},
		"moved":                         {listing("pass test_c.py test_total", "pass test_b.py test_total"), "", ""},
		"bailed before it":              {ended(checks.Bailed, listing("fail test_a.py test_tax")), a, "test_tax; test_total"},
		"bailed after it":               {ended(checks.Bailed, listing("pass test_a.py test_total", "fail test_a.py test_tax")), a, "test_tax"},
		"bailed after new tests":        {ended(checks.Bailed, unnamed(listing("pass x 1", "pass x 2", "pass x 3", "fail test_a.py test_tax"))), a, "test_tax; test_total"},
		"the check was skipped":         {checks.Result{Status: checks.Skip}, a, "test_total"},

		"a part has it":                  {partOf(fixed, "test_a.py"), a, ""},
		"arguments chose it":             {partOf(listing("pass test_a.py test_total")), a, ""},
		"a part has its namesake":        {partOf(listing("pass test_b.py test_total"), "test_b.py"), a, "test_total"},
		"a part skips it":                {partOf(listing("skip test_a.py test_total", "pass test_a.py test_tax"), "test_a.py"), a, "test_total"},
		"a part lacks it":                {partOf(listing("pass test_a.py test_tax"), "test_a.py"), a, "test_total"},
		"no names, its file":             {partOf(unnamed(fixed), "test_a.py"), a, ""},
		"no names, another file":         {partOf(unnamed(fixed), "test_b.py"), a, "test_total"},
		"no names, arguments":            {partOf(unnamed(fixed)), a, "test_total"},
		"no names, cut short":            {partOf(ended(checks.Bailed, unnamed(listing("fail test_a.py test_tax"))), "test_a.py"), a, "test_tax; test_total"},
		"no names, deleted":              {partOf(unnamed(fixed), "test_a.py"), "def test_tax(): pass", "test_total"},
		"no names, a new mark":           {partOf(unnamed(fixed), "test_a.py"), "@pytest.mark.xfail\n" + a, "test_total"},
		"no names, skipped from outside": {partOf(unnamed(listing("skip x 1", "pass x 2")), "test_a.py"), a, "test_total"},
	} {
		k := newTracker(t, checks.Tests).after(broken, files)
		if got := k.after(c.now, map[string]string{"test_a.py": c.text, "test_b.py": b}).String(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestARowMayBeRenamedButNotDropped(t *testing.T) {
	files := map[string]string{"test_a.py": "def test_sum(n): pass"}
	k := newTracker(t, checks.Tests).after(listing("pass test_a.py test_sum[1]", "fail test_a.py test_sum[2]"), files)
	for second, want := range map[string]string{
		"pass test_a.py test_sum[3]": "",
		"fail test_a.py test_sum[3]": "test_sum[2]; test_sum[3]",
		"pass test_a.py test_new":    "test_sum[2] no longer runs under this name",
	} {
		if got := k.after(listing("pass test_a.py test_sum[1]", second), files).String(); got != want {
			t.Errorf("%s: got %q, want %q", second, got, want)
		}
	}
}

func TestAPendingOrDeletedGinkgoSpecIsNoticedWithoutNames(t *testing.T) {
	const spec = `var _ = Describe("Cart", func() { It("adds up", func() {}) })`
	k := newTracker(t, checks.Tests).after(checks.Result{
		Completion: checks.Complete, Counts: checks.Counts{Passed: 1, Failed: 1, Unit: "tests"},
		Failures: []checks.Failure{{Name: "Cart adds up", Scope: "shop", Path: "cart.go"}},
	}, map[string]string{"cart.go": "", "cart_test.go": spec})
	for text, want := range map[string]string{
		spec: "",
		strings.Replace(spec, "adds up", "adds up to nothing", 1): "Cart adds up was deleted or renamed",
		strings.Replace(spec, "It(", "PIt(", 1):                   "Cart adds up was skipped",
	} {
		if got := k.after(checks.Result{Counts: checks.Counts{Passed: 1, Unit: "packages"}}, map[string]string{"cart_test.go": text}).String(); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func failed(failures ...checks.Failure) checks.Result {
	return checks.Result{Completion: checks.Complete, Counts: checks.Counts{Failed: len(failures)}, Failures: failures}
}

func TestAPartClearsOnlyTheErrorsThatItWouldShow(t *testing.T) {
	files := map[string]string{"a/a.go": "", "a/a_test.go": "", "b/b_test.go": "", "a.test.js": "", "b.test.js": "", "a.ts": ""}
	for _, c := range []struct {
		kind           checks.Kind
		earlier        checks.Result
		clears, leaves string
	}{
		{checks.Tests, failed(checks.Failure{Path: "a/a.go", Message: "undefined: x"}), "a/a_test.go", "b/b_test.go"},
		{checks.Tests, failed(checks.Failure{Name: "a.test.js", Scope: "a.test.js"}), "a.test.js", "b.test.js"},
		{checks.Tests, partOf(failed(checks.Failure{Path: "a.ts", Message: "SyntaxError"}), "a.test.js"), "a.test.js", "b.test.js"},
		{checks.Lint, failed(checks.Failure{Path: "a.ts", Rule: "quotes"}), "a.ts", "a.test.js"},
	} {
		k := newTracker(t, c.kind).after(c.earlier, files)
		if got := k.after(partOf(checks.Result{}, c.clears), files).String(); got != "" {
			t.Errorf("%s leaves %q", c.clears, got)
		}
		for _, part := range [][]string{{c.leaves}, nil} {
			if got := k.after(partOf(checks.Result{}, part...), files).String(); got != k.String() {
				t.Errorf("%q leaves %q, want %q", part, got, k)
			}
		}
	}
}

func TestALoadErrorStaysUntilTheRunReachesItsFile(t *testing.T) {
	files := map[string]string{"a.test.js": "", "b.test.js": ""}
	k := newTracker(t, checks.Tests).after(failed(checks.Failure{Name: "b.test.js", Scope: "b.test.js"}), files)
	for want, now := range map[string]checks.Result{
		"adds; b.test.js": ended(checks.Bailed, listing("fail a.test.js adds")),
		"opens":           ended(checks.Bailed, listing("fail b.test.js opens")),
		"unit; b.test.js": ended(checks.CutShort, failed(checks.Failure{Message: "timed out after 1s"})),
	} {
		if got := k.after(now, files).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALinterThatDidNotRunFixesNothing(t *testing.T) {
	style, types := checks.Failure{Path: "a.ts", Rule: "quotes"}, checks.Failure{Path: "a.ts", Rule: "TS2322"}
	other := checks.Failure{Path: "b.ts", Rule: "TS2322"}
	k := newTracker(t, checks.Lint).after(ended("", failed(types, other)), nil)
	for want, now := range map[string]checks.Result{
		"unit b.ts TS2322": ended("", failed(other)),
		"unit a.ts TS2322; unit a.ts quotes; unit b.ts TS2322": ended("", failed(style)),
		"unit; unit a.ts TS2322; unit b.ts TS2322":             ended("", failed(checks.Failure{Message: "bad config"})),
	} {
		if got := k.after(now, nil).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyAPassResolvesAFailure(t *testing.T) {
	testenv.FixSeed(t)
	start, files, names := newTracker(t, checks.Tests), []string{"test_a.py", "test_b.py"}, []string{"test_one", "test_two"}
	rapid.Check(t, func(t *rapid.T) {
		k, states, owed := start, map[[2]string]string{}, map[[2]string]bool{}
		// A test that comes back under another file may have moved, so each file keeps its tests in the source.
		texts := map[string]string{files[0]: "def test_one(): 1\ndef test_two(): 1", files[1]: "def test_one(): 1\ndef test_two(): 1"}
		for _, file := range files {
			for _, name := range names {
				states[[2]string{file, name}] = "pass"
			}
		}
		for range rapid.IntRange(1, 15).Draw(t, "runs") {
			states[[2]string{rapid.SampledFrom(files).Draw(t, "file"), rapid.SampledFrom(names).Draw(t, "test")}] = rapid.SampledFrom([]string{"pass", "fail", "skip", "deselected"}).Draw(t, "edit")
			part, bails := rapid.SampledFrom([][]string{files, files[:1], files[1:]}).Draw(t, "part"), rapid.Bool().Draw(t, "bails")
			var ran []string
			completion := checks.Complete
			for _, file := range part {
				for _, name := range names {
					test := [2]string{file, name}
					if state := states[test]; state != "deselected" && completion == checks.Complete {
						ran, owed[test] = append(ran, state+" "+file+" "+name), state == "fail" || state == "skip" && owed[test]
						if state == "fail" && bails {
							completion = checks.Bailed
						}
					}
				}
			}
			r := ended(completion, listing(ran...))
			if len(part) < len(files) {
				r = partOf(r, part...)
			}
			k = k.after(r, texts)
			for _, name := range names {
				_, unresolved := k.left["tests unit: "+name]
				if want := owed[[2]string{files[0], name}] || owed[[2]string{files[1], name}]; unresolved != want {
					t.Fatalf("after %q, %s is unresolved: %v, want %v", ran, name, unresolved, want)
				}
			}
		}
	})
}

func BenchmarkUnresolvedOf5000(b *testing.B) {
	texts, broken, fixed := map[string]string{}, []string{}, []string{}
	for i := range 5000 {
		file := fmt.Sprintf("test_%d.py", i/100)
		texts[file] += fmt.Sprintf("def test_n%d():\n    assert total(%s) == 1\n", i, strings.Repeat("1, ", 50))
		broken, fixed = append(broken, fmt.Sprintf("fail %s test_n%d", file, i)), append(fixed, fmt.Sprintf("pass %s test_n%d", file, i))
	}
	for b.Loop() {
		newTracker(b, checks.Tests).after(listing(broken...), texts).after(unnamed(listing(fixed...)), texts)
	}
}
