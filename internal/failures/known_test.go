package failures

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse"
)

func TestWhetherAResultHasANewFailure(t *testing.T) {
	result := func(status checks.Status, failures ...checks.Failure) checks.Result {
		return checks.Result{Name: "unit", Check: "unit", Kind: checks.Tests, Status: status, Failures: failures}
	}
	total := checks.Failure{Name: "total", Line: 3, Message: "got 1"}
	totalLater := checks.Failure{Name: "total", Line: 9, Message: "got 2", New: true}
	tax := checks.Failure{Name: "tax", Cause: "KeyError"}
	many := checks.Failure{Name: "invoice", Cause: "KeyError", More: 500}
	for name, test := range map[string]struct {
		before, after checks.Result
		want          bool
	}{
		"a pass that fails":             {result(checks.Pass), result(checks.Fail, total), true},
		"the same test, other values":   {result(checks.Fail, total), result(checks.Fail, totalLater), false},
		"one more test":                 {result(checks.Fail, total), result(checks.Fail, total, tax), true},
		"one test fewer":                {result(checks.Fail, total, tax), result(checks.Fail, tax), false},
		"one that went unnamed before":  {result(checks.Fail, many), result(checks.Fail, tax), false},
		"a crash in place of a failure": {result(checks.Fail, total), result(checks.Fail, checks.Failure{Message: "panic"}), true},
		"a failure without detail":      {result(checks.Pass), result(checks.Fail), true},
		"that failure again":            {result(checks.Fail), result(checks.Fail), false},
		"an error":                      {result(checks.Pass), result(checks.Error, total), false},
		"a failure after an error":      {result(checks.Error, total), result(checks.Fail, total), true},
	} {
		if got := KnownOf([]checks.Result{test.before}).MarkNew(&test.after); got != test.want {
			t.Errorf("%s: new is %t", name, got)
		}
	}
}

func TestWhichFailuresAreNew(t *testing.T) {
	finding := func(message string) checks.Failure { return checks.Failure{Path: "a.py", Message: message} }
	test := func(path string) checks.Failure { return checks.Failure{Name: "TestNew", Path: path} }
	type list = []checks.Failure
	for name, c := range map[string]struct {
		kind          checks.Kind
		before, after list
		want          []bool
	}{
		"a line in the message":  {checks.Lint, list{finding("x is unused from line 2")}, list{finding("x is unused from line 13")}, []bool{false}},
		"a time in the message":  {checks.Lint, list{finding("failed in 1.2s")}, list{finding("failed in 980ms")}, []bool{false}},
		"a digit in a name":      {checks.Lint, list{finding("x1 is unused")}, list{finding("x2 is unused")}, []bool{true}},
		"a second just like it":  {checks.Lint, list{finding("no")}, list{finding("no"), finding("no")}, []bool{false, true}},
		"a second above it":      {checks.Lint, list{finding("90 > 79")}, list{finding("95 > 79"), finding("90 > 79")}, []bool{true, false}},
		"the same name above it": {checks.Tests, list{test("b/b_test.go")}, list{test("a/a_test.go"), test("b/b_test.go")}, []bool{true, false}},
		"a spec that moved down": {checks.Tests, list{{Name: "Cart#test_0001_adds"}}, list{{Name: "Cart#test_0002_adds"}}, []bool{false}},
		"the same test, further": {checks.Tests, list{test("a/a.go")}, list{test("a/a_test.go")}, []bool{false}},
	} {
		results := []checks.Result{{Kind: c.kind, Status: checks.Fail, Failures: c.after}}
		MarkNewSince(results, []checks.Result{{Kind: c.kind, Status: checks.Fail, Failures: c.before}})
		var got []bool
		for _, f := range results[0].Failures {
			got = append(got, f.New)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: new are %v", name, got)
		}
	}
}

func TestWhichLinesOfOutputAreNew(t *testing.T) {
	for name, test := range map[string]struct {
		before, after, want string
	}{
		"one more":                {"a.conf sets no port", "a.conf sets no port\nb.conf sets no port", "b.conf sets no port"},
		"one for another":         {"a1.conf sets no port", "a2.conf sets no port", "a2.conf sets no port"},
		"one more by number":      {"case 3 differs", "case 2 differs\ncase 3 differs", "case 2 differs"},
		"after silence":           {"exit 1, with no output", "b.conf sets no port", "b.conf sets no port"},
		"a verdict in progress":   {"checking a: BAD\nchecking b", "checking a: BAD\nchecking b: BAD", "checking b: BAD"},
		"a cross in progress":     {"Checking a ... ✗\nChecking b ... ✓", "Checking a ... ✗\nChecking b ... ✗", "Checking b ... ✗"},
		"a file named as a level": {"a.conf: port is unset", "a.conf: port is unset\ndebug.conf: port is unset", "debug.conf: port is unset"},
		"one fewer":               {"ERROR a is short\nb is short\n2 problems", "exit 1\nb is short\n1 problem", ""},
		"another order":           {"a is short\nb is short", "b is short\na is short", ""},
		"times, files and ids":    {"Mon 10:15:01 /tmp/tmp.XqJf/out differs in job e3f91ac after 1.2s", "Tue 09:01:55 /tmp/tmp.bbKw/out differs in job 0c77d1b after 980ms", ""},
		"more progress lines":     {"a is short", "a is short\nchecking b.conf\nc.conf ok\n12:00:01 INFO loaded d\ne.conf: no errors\n....", ""},
		"where it was stopped":    {"timed out after 1m\nat a", "timed out after 1m\nat b", ""},
	} {
		for _, kind := range []checks.Kind{checks.Tests, checks.Lint} {
			result := func(output string) checks.Result {
				lines := strings.Split(output, "\n")
				return checks.Result{Kind: kind, Status: checks.Fail, Failures: []checks.Failure{{Message: lines[0], Detail: lines[1:]}}}
			}
			after, got := result(test.after), ""
			if KnownOf([]checks.Result{result(test.before)}).MarkNew(&after) {
				got = after.Failures[0].Message
			}
			if got != test.want {
				t.Errorf("%s, %s: got %q, want %q", name, kind, got, test.want)
			}
		}
	}
}

func parsed(kind checks.Kind, lines []string) checks.Result {
	parser := parse.New(parse.Options{Root: "/app", Lint: kind == checks.Lint})
	_, _ = io.WriteString(parser, strings.Join(lines, "\n")+"\n")
	report := parser.Finish(parse.Ending{Failure: "exit 1"})
	return checks.Result{Kind: kind, Status: checks.Fail, Counts: report.Counts, Failures: report.Failures}
}

// However many failures there are, and whichever are fixed, exactly the one that was added is new.
func TestANewFailureAmongMany(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, layout := range []struct {
		kind   checks.Kind
		format string
		sizes  []int
	}{
		{checks.Lint, "src/%s.js:3:1: E100 use let", []int{249, 251, 600}},
		{checks.Lint, "src/a.js:3:1: E100 %s is unused", []int{600}},
		{checks.Lint, "src/a.js:3:1: %s is unused", []int{5100}},
		{checks.Tests, "src/%s.c:3:1: error: no type [-Wimplicit-int]", []int{600}},
		{checks.Tests, "--- FAIL: Test_%s (0.00s)\n    db_test.go:9: no database", []int{600}},
		{checks.Lint, "--- FAIL: Test_%s (0.00s)\n    no database", []int{600}},
	} {
		for _, size := range layout.sizes {
			var lines []string
			for i := range size {
				lines = append(lines, fmt.Sprintf(layout.format, fmt.Sprint("old", i)))
			}
			known := KnownOf([]checks.Result{parsed(layout.kind, lines)})
			for range 3 {
				fixed := random.IntN(200)
				lines = slices.Delete(lines, fixed, fixed+1)
			}
			if after := parsed(layout.kind, lines); known.MarkNew(&after) {
				t.Errorf("%d of %q: %+v is new", size, layout.format, after.Failures[0])
			}
			for _, at := range []int{random.IntN(200), len(lines) - random.IntN(20)} {
				after := parsed(layout.kind, slices.Insert(slices.Clone(lines), at, fmt.Sprintf(layout.format, "added")))
				known.MarkNew(&after)
				if first := after.Failures[0]; !first.New || !strings.Contains(first.Name+first.Path+first.Message, "added") || after.Failures[1].New {
					t.Errorf("%d of %q, at %d: the first failure is %s %s %s", size, layout.format, at, first.Name, first.Path, first.Message)
				}
			}
		}
	}
}

func TestFailuresThatAreOnlyCounted(t *testing.T) {
	result := func(path string, more, total int) checks.Result {
		return checks.Result{Kind: checks.Lint, Status: checks.Fail, Counts: checks.Counts{Failed: total}, Failures: []checks.Failure{{Path: path, Rule: "E1", More: more}}}
	}
	known := KnownOf([]checks.Result{result("a.js", 30, 40)})
	for name, test := range map[string]struct {
		after checks.Result
		want  bool
	}{
		"one has come into view": {result("b.js", 29, 39), false},
		"more of the cause":      {result("a.js", 31, 40), true},
		"more by the tool":       {result("a.js", 30, 41), true},
	} {
		if got := known.MarkNew(&test.after); got != test.want {
			t.Errorf("%s: new is %t", name, got)
		}
	}
}
