package checks_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
)

func TestARosterGivesBackWhatWasListed(t *testing.T) {
	testenv.FixSeed(t)
	scopes, names := []string{"a_test.go", "b_test.go", "c_test.go"}, []string{"secret", "TestA", "TestA/1", "TestA/2", "test_a[x]", "a › b"}
	rapid.Check(t, func(t *rapid.T) {
		var b checks.RosterBuilder
		want := map[[2]string][3]int{}
		for range rapid.IntRange(0, 30).Draw(t, "tests") {
			scope, name, outcome := rapid.SampledFrom(scopes).Draw(t, "scope"), rapid.SampledFrom(names).Draw(t, "name"), rapid.IntRange(0, 2).Draw(t, "outcome")
			b.Add(scope, name, checks.Outcome(outcome))
			for _, key := range [][2]string{{scope, name}, {"", name}} {
				counts := want[key]
				counts[outcome]++
				want[key] = counts
			}
		}
		roster := b.Roster(true)
		if strings.Contains(roster.Tests, "secret") {
			t.Fatalf("a name is stored: %s", roster.Tests)
		}
		for _, scope := range append(scopes, "") {
			for _, name := range names {
				if got, _ := roster.Index().Test(scope, name); [3]int{got.Passed, got.Failed, got.Skipped} != want[[2]string{scope, name}] {
					t.Fatalf("%q in %q: got %+v, want %v", name, scope, got, want[[2]string{scope, name}])
				}
			}
		}
	})
}

func TestAStoredRosterStillOpens(t *testing.T) {
	var b checks.RosterBuilder
	b.Add("shop", "TestTotal/two", checks.TestSkipped)
	const stored = "LC9kikJhe_6zkCw"
	if got := b.Roster(false).Tests; got != stored {
		t.Errorf("got %q, want %q", got, stored)
	}
	for _, damaged := range []string{stored[:7], "\x00\xff!!!é"} {
		if got, _ := (checks.Roster{Tests: damaged}).Index().Test("shop", "TestTotal/two"); got.Total() != 0 {
			t.Errorf("%q lists %+v", damaged, got)
		}
	}
}

func TestNamesThatAreOneTest(t *testing.T) {
	for _, c := range []struct {
		listed, asked string
		same          bool
	}{
		{"cart › adds up", "cart adds up", true},
		{"cart > adds up", "cart › adds up", true},
		{"Cart #total adds up", "Cart#total adds up", true},
		{"Cart#test_0001_adds up", "Cart#test_0007_adds up", true},
		{"src/lib.rs - total (line 3)", "src/lib.rs - total (line 9)", true},
		{"a >= b", "a = b", false},
		{"test_total[1]", "test_total[2]", false},
	} {
		var b checks.RosterBuilder
		b.Add("", c.listed, checks.TestPassed)
		if got, _ := b.Roster(true).Index().Test("", c.asked); (got.Passed == 1) != c.same {
			t.Errorf("%q and %q: %+v", c.listed, c.asked, got)
		}
	}
}

func TestAResultWithoutACompletionIsCompleteOnlyIfItPassed(t *testing.T) {
	for stored, want := range map[string]bool{`{"status":"pass"}`: true, `{"status":"fail"}`: false, `{"status":"fail","completion":"complete"}`: true} {
		var r checks.Result
		if err := json.Unmarshal([]byte(stored), &r); err != nil || r.IsComplete() != want {
			t.Errorf("%s: got %v, %v", stored, r.IsComplete(), err)
		}
	}
}

func BenchmarkDecodeRosterOf20000(b *testing.B) {
	var builder checks.RosterBuilder
	for i := range 20_000 {
		builder.Add(fmt.Sprintf("test/%d.test.js", i/20), fmt.Sprintf("cart adds %d", i), checks.TestPassed)
	}
	stored, _ := json.Marshal(checks.Result{Roster: builder.Roster(true)})
	for b.Loop() {
		if err := json.Unmarshal(stored, new(checks.Result)); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(len(stored)), "bytes")
}
