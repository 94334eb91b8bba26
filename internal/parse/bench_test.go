package parse

import (
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

var megabytes = flag.Int("megabytes", 300, "the size of the output in BenchmarkLargeOutput")

// largeOutput describes generated output with one failure in the middle. A # in filler is replaced by a counter.
type largeOutput struct {
	name, start, filler, failure, end, fact string
	isLint                                  bool
}

var largeOutputs = []largeOutput{
	{
		name: "go -v", filler: "=== RUN   TestRow#\n    row_test.go:9: checked row #\n--- PASS: TestRow# (0.00s)\n",
		failure: "=== RUN   TestTotal\n    cart_test.go:26: got 2138, want 2139\n--- FAIL: TestTotal (0.00s)\n",
		end:     "FAIL\nFAIL\tshop\t9.1s\n", fact: "got 2138, want 2139",
	},
	{
		name: "go -json", filler: goEvent("TestRow#", `=== RUN   TestRow#`) + goEvent("TestRow#", `--- PASS: TestRow# (0.00s)`),
		failure: goEvent("TestTotal", `=== RUN   TestTotal\n    cart_test.go:26: got 2138, want 2139\n--- FAIL: TestTotal (0.00s)`),
		end:     goEvent("", `FAIL\tshop\t9.1s`), fact: "got 2138, want 2139",
	},
	{
		name: "go packages", filler: strings.ReplaceAll(goEvent("TestRow", `=== RUN   TestRow\n    row_test.go:9: no row\n--- FAIL: TestRow (0.00s)`)+goEvent("", `FAIL\tshop\t0.1s`), "shop", "shop/p#") +
			`{"Action":"fail","Package":"shop/p#"}` + "\n",
		failure: goEvent("TestTotal", `=== RUN   TestTotal\n    cart_test.go:26: got 2138, want 2139\n--- FAIL: TestTotal (0.00s)\nFAIL\tshop\t0.1s`), fact: "got 2138, want 2139",
	},
	{
		name: "containers", filler: "worker-#  | " + strings.Repeat("saved an order ", 20) + "\n" + strings.Repeat("worker-7  | saved order #\n", 9),
		failure: "worker-7  | ERROR total is 2138, expected 2139\n", fact: "total is 2138",
	},
	{name: "long lines", filler: strings.Repeat("row ", 5000) + "#\n", failure: "ERROR total is 2138, expected 2139\n", fact: "total is 2138"},
	{name: "one JSON value", start: "[\n", filler: `  {"order": #},` + "\n", failure: "ERROR total is 2138, expected 2139\n", fact: "total is 2138"},
	{
		name: "JSON before a runner", start: "{\n", filler: `  "order#": [` + "\n    #\n  ],\n", fact: "cart_test.go:26",
		failure: "--- FAIL: TestTotal (0.00s)\n    cart_test.go:26: got 2138, want 2139\nFAIL\nFAIL\tshop\t9.1s\n",
	},
	{
		name: "jest logs", start: "FAIL test/cart.test.js\n", filler: "  console.log\n    saved order # for customer #\n\n      at log (src/orders.js:8:11)\n\n",
		failure: "  ● cart › totals\n\n    Expected: 2139\n    Received: 2138\n\n      at Object.toBe (test/cart.test.js:13:5)\n\n",
		end:     "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 total\n", fact: "Received: 2138",
	},
	{
		name: "pytest failures", start: "=== test session starts ===\n=== FAILURES ===\n",
		filler:  "____ test_row[#] ____\n\n    def test_row(n):\n>       assert number(n)\n\ntests/test_row.py:8: \napp/row.py:5: in number\nE       KeyError: 'prefix'\n",
		failure: "____ test_total ____\nE       assert 2138 == 2139\n\ntests/test_cart.py:18: AssertionError\n",
		end:     "=== 9 failed in 9.1s ===\n", fact: "assert 2138 == 2139",
	},
	{name: "TAP", filler: "ok # - row #\n", failure: "not ok 5 - total\n# got 2138, want 2139\n", fact: "got 2138, want 2139"},
	{
		name: "unknown logs", filler: "2026-01-02 03:04:05 INFO worker-# saved order # to /var/orders/#.json in #ms\n",
		failure: "ERROR total is 2138, expected 2139\n", fact: "total is 2138",
	},
	{
		name: "unknown errors", filler: "ERROR connection # refused, retrying\n",
		failure: "ERROR total is 2138, expected 2139\n", fact: "total is 2138",
	},
	{
		name: "JSON logs", filler: `{"level":"info","order":#,"msg":"saved the order","error":null}` + "\n",
		failure: "ERROR total is 2138, expected 2139\n", fact: "total is 2138",
	},
	{name: "one line", filler: "row # ", failure: "\nERROR total is 2138, expected 2139\n", fact: "total is 2138"},
	{
		name: "findings", isLint: true, filler: "app/module#.py:#:89: E501 Line too long (# > 88)\n",
		failure: "app/jobs.py:3:1: F821 Undefined name `TIMEOUT`\n", fact: "app/jobs.py:3 F821",
	},
}

func goEvent(test, output string) string {
	return fmt.Sprintf(`{"Time":"2026-01-02T03:04:05.678Z","Action":"output","Package":"shop","Test":%q,"Output":"%s\n"}`+"\n", test, output)
}

// parse feeds a parser about size bytes, checks that the summary shows the failure, and returns the peak heap size.
func (f largeOutput) parse(t testing.TB, size int) (heap uint64) {
	kind := checks.Tests
	if f.isLint {
		kind = checks.Lint
	}
	p := New(Options{Root: recordedRoot, Lint: f.isLint})
	parts, counter := strings.Split(f.filler, "#"), int64(0)
	var piece []byte
	var stats runtime.MemStats
	for _, s := range []string{f.start, f.failure} {
		_, _ = p.Write([]byte(s))
		for written := 0; written < size/2; written += len(piece) {
			for piece = piece[:0]; len(piece) < 256<<10; counter++ {
				piece = append(piece, parts[0]...)
				for _, part := range parts[1:] {
					piece = append(strconv.AppendInt(piece, counter, 10), part...)
				}
			}
			_, _ = p.Write(piece)
			runtime.ReadMemStats(&stats)
			heap = max(heap, stats.HeapInuse)
		}
	}
	_, _ = p.Write([]byte(f.end))
	if summary := summarize(t, kind, p.Finish(exited(1))); !strings.Contains(summary, f.fact) {
		t.Errorf("%s: %q is missing from:\n%s", f.name, f.fact, summary)
	}
	return heap
}

func TestFailureInLargeOutputIsFound(t *testing.T) {
	for _, f := range largeOutputs {
		f.parse(t, 2<<20)
	}
}

func BenchmarkLargeOutput(b *testing.B) {
	size := *megabytes * 1e6
	for _, f := range largeOutputs {
		b.Run(f.name, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				b.ReportMetric(float64(f.parse(b, size))/1e6, "heap-MB")
			}
		})
	}
}
