package parse

import (
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

// passingRuns holds a passing run of each runner. %s marks where the test's own output goes.
var passingRuns = map[string]string{
	"go test -v":  "=== RUN   TestEcho\n%s--- PASS: TestEcho (0.00s)\nPASS\nok  \tshop\t0.1s\n",
	"pytest -s":   "=== test session starts ===\ncollected 1 item\n\ntest_echo.py \n%s.\n\n=== 1 passed in 0.01s ===\n",
	"Minitest":    "Run options: --seed 1\n\n# Running:\n\n%s.\n\nFinished in 0.1s, 1 runs/s.\n\n1 runs, 1 assertions, 0 failures, 0 errors, 0 skips\n",
	"cargo":       "\nrunning 1 test\n%stest echo ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n",
	"PHPUnit":     "PHPUnit 9.6.7 by Sebastian Bergmann and contributors.\n\n%s.\n\nOK (1 test, 1 assertion)\n",
	"Vitest":      " RUN  v3.0.0 /home/dev/app\n\nstdout | echo.test.js\n%s\n Test Files  1 passed (1)\n      Tests  1 passed (1)\n",
	"Mocha":       "\n\n  echo\n%s    ✔ prints\n\n\n  1 passing (2ms)\n\n",
	"RSpec":       "%s.\n\nFinished in 0.1 seconds\n1 example, 0 failures\n",
	"unittest -v": "test_echo (t.T.test_echo) ... \n%sok\n\n----------\nRan 1 test in 0.001s\n\nOK\n",
	"Jest":        "%sPASS ./echo.test.js\n\nTest Suites: 1 passed, 1 total\nTests:       1 passed, 1 total\n",
}

// summarizeExitZero returns the summary of a test command that exited 0.
func summarizeExitZero(t *testing.T, output string) (summary string, passed bool) {
	report := recording{Kind: checks.Tests, output: output}.replay()
	return summarize(t, checks.Tests, report), len(report.Failures) == 0
}

func TestOutputOfAPassingTestIsNotAFailure(t *testing.T) {
	prints := []string{
		"FAIL", "FAILED: payment declined", "not ok 1 - retried", "1..3", "--- FAIL: TestFake (0.00s)", "No tests found",
		"Error: declined\n    at pay (src/pay.js:3:9)", "src/pay.c:3:9: error: expected ';'", "panic: boom", "Bail out! disk",
		"Traceback (most recent call last):\n  File \"pay.py\", line 3, in pay\nKeyError: 'id'",
		"5 runs, 5 assertions, 2 failures, 0 errors, 0 skips", "Tests: 3 failed, 3 total", "3 examples, 1 failure", "2 failed, 1 passed in 0.1s",
		"Running Suite: Pay", "OOPS: 1 passed, 2 FAILED", "FAIL! -- 0 Passed | 2 Failed | 0 Pending | 0 Skipped",
		"  3 failing", "[  FAILED  ] Pay.Declines (0 ms)", "Tests run: 3, Failures: 1, Errors: 0, Skipped: 0",
	}
	for runner, run := range passingRuns {
		for _, s := range prints {
			if summary, passed := summarizeExitZero(t, strings.Replace(run, "%s", s+"\n", 1)); !passed || !strings.HasPrefix(summary, "1 passed, 0 failed") {
				t.Errorf("%s printing %q:\n%s", runner, s, summary)
			}
		}
	}
}

func TestAGoTestMayLogAnotherRun(t *testing.T) {
	const log = "    cli_test.go:9: the tool said:\n        --- FAIL: TestFake (0.00s)\n        FAIL\tfake\t0.1s\n"
	if summary, passed := summarizeExitZero(t, strings.Replace(passingRuns["go test -v"], "%s", log, 1)); !passed {
		t.Error(summary)
	}
}

func TestFinishedTAPStreamClaimsNoMoreLines(t *testing.T) {
	const minitest = "Run options: --seed 1\n\n# Running:\n\nF\n\nFailure:\nCartTest#test_total [test/cart_test.rb:11]:\nExpected: 2139\n"
	if summary, _ := summarizeExitZero(t, "1..1\nnot ok 1 usage\n# status was 64\n"+minitest); !strings.Contains(summary, "FAIL CartTest#test_total") {
		t.Error(summary)
	}
}

func TestARunInsideCapturedOutputIsNotCounted(t *testing.T) {
	const nested = "=== test session starts ===\n=== FAILURES ===\n___ test_inner ___\nE   assert 0\n=== 1 failed in 0.01s ===\n"
	output := "=== test session starts ===\n=== PASSES ===\n___ test_plugin ___\n--- Captured stdout call ---\n" + nested + "=== 1 passed in 0.01s ===\n"
	if summary, passed := summarizeExitZero(t, output); !passed {
		t.Error(summary)
	}
}

// A chain joined by ; exits 0 when its last runner passes.
func TestFailedRunIsFoundNextToAPassingOne(t *testing.T) {
	for _, r := range recordings(t) {
		if r.Kind != checks.Tests || r.Counts == nil || r.Counts.Failed == 0 {
			continue
		}
		p := r.parser()
		r.replayTo(p)
		unknown := len(p.lanes) == 1 && p.lanes[0].tests.IsUnknown()
		for runner, run := range passingRuns {
			failing, passing := strings.TrimSuffix(r.output, "\n")+"\n", strings.Replace(run, "%s", "", 1)
			if summary, passed := summarizeExitZero(t, passing+failing); passed {
				t.Errorf("%s after %s is green:\n%s", r.name, runner, summary)
			}
			// These runners have no banner, so an unknown runner before them may look like a test's own output.
			if unknown && slices.Contains([]string{"Jest", "Mocha", "RSpec"}, runner) {
				continue
			}
			if summary, passed := summarizeExitZero(t, failing+passing); passed {
				t.Errorf("%s before %s is green:\n%s", r.name, runner, summary)
			}
		}
	}
}

func TestUnknownRunnerIsDistinguishedFromTestOutput(t *testing.T) {
	report := func(file string) string {
		return "FAIL: total\n  Expected: 2139\n  at " + file + ":7\n\n3 passed, 1 failed\n"
	}
	for _, c := range []struct {
		runner, before, printed string
		passes                  bool
	}{
		{runner: "Mocha", before: report("test/cart.js")},
		{runner: "Jest", before: report("test/cart.lua")},
		{runner: "RSpec", before: report("test/cart.js")},
		{runner: "Mocha", printed: report("test/cart.js"), passes: true},
		{runner: "Jest", printed: report("test/cart.js"), passes: true},
		{runner: "Jest", printed: report("prices.yml"), passes: true},
		{runner: "RSpec", printed: report("spec/cart_spec.rb"), passes: true},
	} {
		if summary, passed := summarizeExitZero(t, c.before+strings.Replace(passingRuns[c.runner], "%s", c.printed, 1)); passed != c.passes {
			t.Errorf("%+v:\n%s", c, summary)
		}
	}
}

func TestInterleavedTasksAreSeparated(t *testing.T) {
	const web, api = "1..1\nnot ok 1 total\n# got 2138\n", "1..2\nok 1 login\nok 2 logout\n"
	for wrapper, c := range map[string]struct{ start, prefix string }{
		"pnpm":           {"NAME test$ bats .\n", "NAME test: "},
		"Turborepo":      {"NAME:test: cache miss, executing 1f\n", "NAME:test: "},
		"Docker Compose": {"", "NAME-1  | "},
	} {
		output := strings.ReplaceAll(c.start, "NAME", "web") + strings.ReplaceAll(c.start, "NAME", "api")
		apiLines := slices.Collect(strings.Lines(api))
		for i, webLine := range slices.Collect(strings.Lines(web)) {
			output += strings.ReplaceAll(c.prefix, "NAME", "web") + webLine + strings.ReplaceAll(c.prefix, "NAME", "api") + apiLines[i]
		}
		if summary, _ := summarizeExitZero(t, output); summary != "2 passed, 1 failed (of 3 tests)\nFAIL total -- got 2138\n" {
			t.Errorf("%s:\n%s", wrapper, summary)
		}
	}
}

func TestFindingsThatAToolLeftOutAreCounted(t *testing.T) {
	const thrice = "a.go:1:1: unchecked (errcheck)\na.go:2:1: unchecked (errcheck)\na.go:3:1: unchecked (errcheck)\n"
	for output, want := range map[string]string{
		"A.java:1: error: no symbol\n1 error\nonly showing the first 1 errors, of 150 total; use -Xmaxerrs\n": "150 errors",
		"./a.go:11:9: undefined: u\n./a.go:11:9: too many errors\n":                                           "at least 1 error (the tool limits what it prints)",
		thrice + "3 issues:\n* errcheck: 3\n":                                                                 "at least 3 errors (the tool limits what it prints)",
		thrice + "a.go:4:1: unchecked (errcheck)\n4 issues:\n* errcheck: 4\n":                                 "4 errors",
	} {
		if got := (recording{Kind: checks.Lint, Exit: 1, output: output}).replay().Note; got != want {
			t.Errorf("got %q for:\n%s", got, output)
		}
	}
}
