package parse

import (
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

func TestStageAdvancesOnlyAfterReportedFailures(t *testing.T) {
	const mocha = "  1 passing (9ms)\n  1 failing\n\n  1) adds:\n     Error: no\n      at test/a.js:2:9\n\n\n\n"
	for output, want := range map[string]Stage{
		mocha:                 Reported,
		"  1 passing (9ms)\n": Working,
		"FAIL: total\n  Expected: 2139\n\n3 passed, 1 failed\n": Reported,
		"1..2\nnot ok 1 a\nok 2 b\n":                            Reported,
		"1..2\nnot ok 1 a\n":                                    Working,
		"TAP version 13\nnot ok 1 - a\n  ---\n  failureType: 'testCodeFailure'\n  ...\n":        Reported,
		"TAP version 13\nnot ok 1 - a # TODO\n  ---\n  failureType: 'testCodeFailure'\n  ...\n": Working,
		"✔ z (5.7ms)\n✖ a (8.2ms)\n  Error: typo\n\n":                                           Reported,
		"imported 3 rows, 1 failed\n":                                                           Working,
		mocha + "=== test session starts ===\n":                                                 Working,
		mocha + "\n\n  next\n    ✔ one\n":                                                       PartlyReported,
		"--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tshop/a\t0.1s\n":                                   PartlyReported,
		"[0] 1..1\n[0] not ok 1 a\n[1] starting the database\n":                                 PartlyReported,
	} {
		p := New(Options{Root: recordedRoot})
		if _, _ = p.Write([]byte(output)); p.Stage() != want {
			t.Errorf("got %d, want %d after:\n%s", p.Stage(), want, output)
		}
	}
}

func TestPassingRunsStayInStageWorking(t *testing.T) {
	for _, r := range recordings(t) {
		if r.Kind != checks.Tests || r.Verdict != checks.Pass {
			continue
		}
		p := r.parser()
		for line := range strings.Lines(r.output) {
			if _, _ = p.Write([]byte(line)); p.Stage() != Working {
				t.Errorf("%s would be stopped after %q", r.name, line)
				break
			}
		}
	}
}
