package parse

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/verify/verify/checks"
)

// eachPair replays one suite as a runner printed it with a bug and without.
func eachPair(t *testing.T, test func(t *testing.T, runner string, broken, fixed Report)) {
	archive, err := txtar.ParseFile("testdata/rosters.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for files := range slices.Chunk(archive.Files, 2) {
		runner := strings.TrimSuffix(files[0].Name, ".broken")
		t.Run(runner, func(t *testing.T) {
			test(t, runner, recording{Exit: 1, output: string(files[0].Data)}.replay(), recording{output: string(files[1].Data)}.replay())
		})
	}
}

// namesNoPasses are the reporters that print only failures and files.
var namesNoPasses = []string{"go", "jest", "pytest", "vitest", "vitest-one"}

func TestATestPassesUnderTheIdentityThatItFailsUnder(t *testing.T) {
	eachPair(t, func(t *testing.T, runner string, broken, fixed Report) {
		if want := !slices.Contains(namesNoPasses, runner); broken.Roster.All != want || fixed.Roster.All != want || !broken.Understood {
			t.Fatalf("lists all tests: %v when broken and %v when fixed, want %v", broken.Roster.All, fixed.Roster.All, want)
		}
		for _, f := range broken.Failures {
			name := strings.TrimSuffix(f.Name, " (n=2)") // a subtest of unittest passes only as part of its method
			before, _ := broken.Roster.Index().Test(f.Scope, name)
			after, _ := fixed.Roster.Index().Test(f.Scope, name)
			if fixed.Roster.All && (before.Failed != 1 || after != checks.Counts{Passed: before.Passed + 1}) {
				t.Errorf("%q in %q is listed as %+v, and once fixed as %+v", f.Name, f.Scope, before, after)
			}
		}
	})
}

func TestSkipsAndScopesAreListed(t *testing.T) {
	want := map[string]struct{ scope, skipped string }{
		"cargo":          {"shop src/lib.rs", "tests::rounds"},
		"go":             {"shop/a", ""},
		"go-json":        {"shop/a", "TestRounds"},
		"go-v":           {"shop/a", "TestRounds"},
		"jest":           {"j/a.test.js", ""},
		"jest-json":      {"j/a.test.js", "cart › with tax › rounds"},
		"jest-verbose":   {"j/a.test.js", "cart › with tax › rounds"},
		"minitest-v":     {"test/a_test.rb", "CartTest#test_rounds"},
		"mocha":          {"", "cart with tax rounds"},
		"mocha-json":     {"m/a.test.js", "cart with tax rounds"},
		"node-spec":      {"n/a.test.js", "cart > with tax > rounds"},
		"node-tap":       {"n/a.test.js", "cart > with tax > rounds"},
		"pytest":         {"tests/test_a.py", ""},
		"pytest-v":       {"tests/test_a.py", "test_rounds"},
		"rspec-doc":      {"spec/a_spec.rb", "Cart#total with tax rounds"},
		"rspec-json":     {"spec/a_spec.rb", "Cart#total with tax rounds"},
		"unittest-v":     {"tests/test_a.py", "Cart.test_rounds"},
		"vitest":         {"v/a.test.mjs", ""},
		"vitest-junit":   {"v/a.test.mjs", "cart > with tax > rounds"},
		"vitest-tree":    {"v/a.test.mjs", "cart > with tax > rounds"},
		"vitest-verbose": {"v/a.test.mjs", "cart > with tax > rounds"},
	}
	eachPair(t, func(t *testing.T, runner string, broken, fixed Report) {
		want, listed := want[runner]
		if got := broken.Failures[0].Scope; listed && got != want.scope {
			t.Errorf("the scope is %q, want %q", got, want.scope)
		}
		if got, _ := fixed.Roster.Index().Test(want.scope, want.skipped); want.skipped != "" && got != (checks.Counts{Skipped: 1}) {
			t.Errorf("%q is listed as %+v", want.skipped, got)
		}
		if got := fixed.Roster.Index().Scope(want.scope); slices.Contains([]string{"go", "jest", "vitest", "cargo"}, runner) && got.Passed != 1 {
			t.Errorf("%q ended as %+v", want.scope, got)
		}
	})
}

func TestOtherRunnersListTheirTests(t *testing.T) {
	passed := map[string]string{
		"bun-pass":                 "stock > reserves one",
		"mocha10-list-five":        "ferry prices 2 metres",
		"nextest-pass":             "tests::first",
		"node26-spec-suites":       "toMetres > from km > works",
		"playwright-list-text":     "has a board",
		"pytest-xdist-v-pass":      "test_echo[1 failed]",
		"minitest-spec-verbose":    "Kennel#test_0009_opens twice",
		"rspec-doc-color-failures": "Cart sums 3 mugs",
	}
	for _, r := range recordings(t) {
		if name, listed := passed[r.name]; listed {
			if got, _ := r.replay().Roster.Index().Test("", name); got.Passed != 1 {
				t.Errorf("%s: %q is listed as %+v", r.name, name, got)
			}
			delete(passed, r.name)
		}
	}
	if len(passed) > 0 {
		t.Errorf("no recordings for %v", passed)
	}
}

func TestOutputSaysHowFarARunGot(t *testing.T) {
	want := map[checks.Completion]string{
		checks.Complete: "cargo-no-fail-fast-doctest gotest-json-fail jest-coverage-threshold mocha-two-failures pytest-two-failures rspec-five-distinct ruff-full pytest-cov-pass",
		checks.CutShort: "cargo-two-failures cargo-compile-error gotest-build-failure gotest-panic gotest-timeout jest-load-error mocha11-dot-hook nodetest-tap-load-error " +
			"pytest-collection-error pytest-os-exit0 rspec-load-error unittest-async-import-error unittest-setupclass-new-python vitest3-two-files-do-not-load",
		checks.Bailed: "pytest-tbshort-library-frame-x playwright-fixture-soft-serial",
		"":            "ava-two-failures ruff-bad-config",
	}
	byName := map[string]recording{}
	for _, r := range recordings(t) {
		byName[r.name] = r
	}
	for completion, names := range want {
		for name := range strings.FieldsSeq(names) {
			if got := byName[name].replay().Completion; got != completion || byName[name].name == "" {
				t.Errorf("%s: got %q, want %q", name, got, completion)
			}
		}
	}
	if got := New(Options{}).Finish(Ending{Failure: "killed by SIGKILL", Stopped: true}).Completion; got != checks.CutShort {
		t.Errorf("killed: got %q", got)
	}
}
