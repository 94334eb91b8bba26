package parse

import (
	"strings"
	"testing"
)

func TestTheOutputShowsWhetherItsFailuresAreAll(t *testing.T) {
	const finding, tap = "a.py:1:1: F401 'os' imported but unused\n", "1..2\nnot ok 1 - total\nok 2 - tax\n"
	for _, c := range []struct {
		isLint       bool
		output, want string
	}{
		{true, "\n> lint\n> flake8\n\n" + finding, ""},
		{true, finding + "import os\n^\n", ""},
		{true, finding + "> Task failed\n", "which is no finding"},
		{true, finding + "Checking was interrupted\n", "which is no finding"},
		{true, finding + "b.py: Permission denied\nFound 1 error.\n", "an error that is no finding"},
		{true, finding + "Found 2 errors.\n", "counts 2, but verify read 1"},
		{true, strings.TrimSuffix(finding, "\n"), "middle of a line"},
		{true, "a.ts(3,1): error TS1005: ')' expected.\n", "syntax"},
		{true, "a.ts(3,1): error TS18048: 'a' is possibly 'undefined'.\n", ""},
		{true, "b.py:1:0: R0801: Similar lines in 2 files\n==a:[5:7]\n==b:[1:3]\n    x = 1\n\nprint(x) (duplicate-code)\n" + finding, ""},
		{true, "--- a.py\t2026-01-01\n+++ a.py\t2026-01-01\n@@ -3,1 +3,1 @@\n-x  = 1\n+x = 1\nwould reformat a.py\n\n1 file would be reformatted.\n", ""},
		{false, tap, ""},
		{false, "1..2\nnot ok - total\nok - tax\n", ""},
		{false, tap + "Segmentation fault\n", "an error outside its tests"},
		{false, "panic: boom\n\ngoroutine 1 [running]:\n" + tap, "an error outside its tests"},
		{false, `<testsuite><testcase name="a"><failure message="no"/></testcase></testsuite>` + "Segmentation fault\n", "an error outside its tests"},
		{false, "1..3\nnot ok 1 - total\nok 2 - tax\n", "outside its tests"},
	} {
		p := New(Options{Root: recordedRoot, Lint: c.isLint})
		_, _ = p.Write([]byte(c.output))
		if doubt := p.Finish(exited(1)).Doubt; !strings.Contains(doubt, c.want) || c.want == "" && doubt != "" {
			t.Errorf("%q: got the doubt %q, want %q", c.output, doubt, c.want)
		}
	}
}

func TestAMinitestFileIsTheSameInEveryClone(t *testing.T) {
	p := New(Options{Root: recordedRoot})
	_, _ = p.Write([]byte("# Running:\n\nF\n\nFailure:\nCartTest#test_tax [/home/dev/app/test/cart_test.rb:3]:\nwrong\n\nrails test home/dev/app/test/cart_test.rb:3\n\n" +
		"Finished in 0.1s, 1 runs/s, 1 assertions/s.\n1 runs, 1 assertions, 1 failures, 0 errors, 0 skips\n"))
	if got := p.Finish(exited(1)).Failures[0].Scope; got != "test/cart_test.rb" {
		t.Errorf("got %q", got)
	}
}
