package reporters_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/reporters"
)

func suiteOf(failures ...checks.Failure) []checks.Result {
	return []checks.Result{failing(checks.Tests, "unit", "", failures...)}
}

func failedAt(name string, line int, message string, detail ...string) checks.Failure {
	return checks.Failure{Name: name, Path: "shop.py", Line: line, Message: message, Detail: detail}
}

func TestWhichTestsFold(t *testing.T) {
	items := strings.Fields("apple bread cheese dates eggs figs grapes ham ink jam")
	for name, c := range map[string]struct {
		failures []checks.Failure
		want     string
	}{
		"one line with any values": {
			generate(10, func(i int) checks.Failure { return failedAt(items[i-1], 2, "LookupError: no price for "+items[i-1]) }),
			"FAIL x10 apple and others -- shop.py:2: LookupError: no price for apple\n  |   also jam -- LookupError: no price for jam\n",
		},
		"a few tests are all named": {
			[]checks.Failure{failedAt("a", 2, "KeyError: 1"), failedAt("b", 2, "KeyError: 1"), failedAt("c", 2, "KeyError: 1")},
			"FAIL x3 a and others -- shop.py:2: KeyError: 1\n  |   also b, c\n",
		},
		"an example has its own diff": {
			[]checks.Failure{failedAt("a", 2, "not equal", "- 1", "+ 2"), failedAt("b", 2, "not equal", "- 1", "+ 3")},
			"FAIL x2 a and others -- shop.py:2: not equal\n  | - 1\n  | + 2\n  |   also b\n  |     - 1\n  |     + 3\n",
		},
		"separate tests that share an assertion": {
			generate(5, func(i int) checks.Failure { return failedAt("Test"+items[i], 2, fmt.Sprint("got ", i)) }),
			"FAIL x5 Testbread and others -- shop.py:2: got 1\n  |   also Testcheese -- got 2\n  |   also Testdates -- got 3\n  |   also Testeggs -- got 4\n  |   also Testfigs -- got 5\n",
		},
		"two exceptions at one line": {
			[]checks.Failure{failedAt("a", 2, "KeyError: 1"), failedAt("b", 2, "TypeError: 1")},
			"FAIL a -- shop.py:2\n  | KeyError: 1\nFAIL b -- shop.py:2\n  | TypeError: 1\n",
		},
		"two root causes of one exception": {
			[]checks.Failure{failedAt("a", 2, "OSError: no", "caused by KeyError: 1"), failedAt("b", 2, "OSError: no", "caused by TypeError: 1")},
			"FAIL a -- shop.py:2\n  | OSError: no\n  | caused by KeyError: 1\nFAIL b -- shop.py:2\n  | OSError: no\n  | caused by TypeError: 1\n",
		},
		"two errors that one line passes on": {
			[]checks.Failure{failedAt("a", 2, "open a.toml: no such file"), failedAt("b", 2, "pool is exhausted")},
			"FAIL a -- shop.py:2\n  | open a.toml: no such file\nFAIL b -- shop.py:2\n  | pool is exhausted\n",
		},
		"two callers of one helper": {
			[]checks.Failure{failedAt("a", 2, "assert 500 == 200", "raised in util.py:9"), failedAt("b", 3, "assert 404 == 200", "raised in util.py:9")},
			"FAIL a -- shop.py:2\n  | assert 500 == 200\n  | raised in util.py:9\nFAIL b -- shop.py:3\n  | assert 404 == 200\n",
		},
	} {
		_, got, _ := strings.Cut(reporters.Summary(suiteOf(c.failures...)), "checks)\n")
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAssertionsAtOtherLinesAreLeftOutRatherThanFolded(t *testing.T) {
	alike := func(n int) []checks.Failure {
		return generate(n, func(i int) checks.Failure { return failedAt(fmt.Sprint("t", i), i, fmt.Sprintf("assert %d == 0", i)) })
	}
	if summary := reporters.Summary(suiteOf(alike(15)...)); strings.Count(summary, "FAIL ") != 15 {
		t.Errorf("15 failures fit:\n%s", summary)
	}
	results := suiteOf(append(alike(40), failedAt("odd", 99, "no cart was made"))...)
	if summary := reporters.Summary(results); strings.Contains(summary, "and others") || !strings.Contains(summary, "no cart") || !strings.HasSuffix(summary, "... 38 more failures: verify show\n") {
		t.Errorf("got:\n%s", summary)
	}
	if shown := reporters.Show(results); strings.Count(shown, "FAIL ") != 41 {
		t.Errorf("shown:\n%s", shown)
	}
}

func TestShowGivesEveryValueOfAFold(t *testing.T) {
	results := suiteOf(generate(20, func(i int) checks.Failure { return failedAt(fmt.Sprint("t", i), 2, fmt.Sprintf("assert %d == 0", i)) })...)
	if shown := reporters.Show(results); strings.Count(shown, " == 0") != 20 {
		t.Errorf("shown:\n%s", shown)
	}
}

func TestALongNameKeepsItsEndAndLeavesRoomForTheMessage(t *testing.T) {
	start := strings.Repeat("checkout ", 30)
	summary := reporters.Summary(suiteOf(generate(8, func(i int) checks.Failure {
		return failedAt(fmt.Sprint(start, "case ", i), i, fmt.Sprintf("the total of a cart with several items is %d, want 0", i))
	})...))
	for i := 1; i <= 8; i++ {
		if !strings.Contains(summary, fmt.Sprintf("case %d -- shop.py:%[1]d", i)) || !strings.Contains(summary, fmt.Sprintf("items is %d, want 0", i)) {
			t.Fatalf("case %d is cut:\n%s", i, summary)
		}
	}
}

func TestEveryFailedTestIsCountedAndNoPlaceIsPadded(t *testing.T) {
	testenv.FixSeed(t)
	counted := regexp.MustCompile(`(?m)^(?:FAIL (?:x(\d+) )?|\.\.\. (\d+) more failure)`)
	rapid.Check(t, func(t *rapid.T) {
		lines, values := rapid.IntRange(1, rapid.IntRange(1, 40).Draw(t, "places")), rapid.IntRange(0, 50)
		failures := generate(rapid.IntRange(1, 120).Draw(t, "tests"), func(i int) checks.Failure {
			message := fmt.Sprintf(rapid.SampledFrom([]string{"assert %d == 0", "KeyError: 'k%d'"}).Draw(t, "form"), values.Draw(t, "value"))
			return failedAt(fmt.Sprint("t", i), lines.Draw(t, "line"), message, slices.Repeat([]string{"- 1", "+ 2"}, values.Draw(t, "diff")%3)...)
		})
		summary, total := reporters.Summary(suiteOf(failures...)), 0
		for _, m := range counted.FindAllStringSubmatch(summary, -1) {
			n, _ := strconv.Atoi(m[1] + m[2])
			total += max(n, 1)
		}
		if total != len(failures) || len(regexp.MustCompile(`shop.py:1\b`).FindAllString(summary, -1)) > 4 {
			t.Fatalf("%d failures:\n%s", len(failures), summary)
		}
	})
}

func TestANewFailureIsShownAmongManyOldOnes(t *testing.T) {
	old := generate(30, func(i int) checks.Failure { return failedAt(fmt.Sprint("t", i), i, strings.Repeat("wrong ", i)) })
	for _, line := range []int{7, 99} {
		fresh := generate(2, func(i int) checks.Failure { return failedAt(fmt.Sprint("fresh", i), line, "wrong total") })
		fresh[0].New, fresh[1].New = true, true
		if summary := reporters.Summary(suiteOf(slices.Concat(old, fresh)...)); !regexp.MustCompile(`FAIL x. fresh1 .* \(new\)`).MatchString(summary) {
			t.Errorf("got:\n%s", summary)
		}
	}
}

func TestALongMessageIsGivenOnce(t *testing.T) {
	const message = "AssertionError: Expected values to be strictly deep-equal"
	summary := reporters.Summary(suiteOf(failedAt("a", 1, message, "- 1"), failedAt("b", 2, "no cart"), failedAt("c", 3, message, "- 2")))
	if !strings.Contains(summary, message+"\n  | - 1\nFAIL c -- shop.py:3: same message\n  | - 2\nFAIL b") {
		t.Errorf("got:\n%s", summary)
	}
}
