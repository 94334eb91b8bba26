package parse

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/verify/verify/checks"
)

// nestedRun is a random tree of suites whose tests all have one name, as each of Node's reporters prints it.
type nestedRun struct {
	random                      *rand.Rand
	tap, spec, closingList, dot strings.Builder
	failed                      []string
	results                     int
}

// add prints the test or suite with the number-th name in a suite, and reports whether it failed.
func (r *nestedRun) add(suites []string, number int) (failed bool) {
	name, subtests, failedSubtests := "works", 0, 0
	if len(suites) < 4 && r.random.IntN(2) == 0 {
		name, subtests = fmt.Sprint("suite ", number), 1+r.random.IntN(3)
	}
	indent, path := strings.Repeat("  ", len(suites)), append(slices.Clone(suites), name)
	fmt.Fprintf(&r.tap, "%s%[1]s# Subtest: %s\n", indent, name)
	if subtests > 0 {
		fmt.Fprintf(&r.spec, "%s▶ %s\n", indent, name)
	}
	for i := range subtests {
		if r.add(path, i+1) {
			failedSubtests++
		}
	}
	r.results++
	result := fmt.Sprintf("%s (0.%dms)\n", name, r.results)
	if failedSubtests == 0 && (subtests > 0 || r.random.IntN(3) == 0) {
		fmt.Fprintf(&r.tap, "%s%[1]sok %d - %s\n", indent, number, name)
		fmt.Fprintf(&r.spec, "%s✔ %s", indent, result)
		return false
	}
	message := fmt.Sprintf("'%d subtests failed'", failedSubtests)
	if subtests == 0 {
		message, r.failed = fmt.Sprint("Error: fault ", r.results), append(r.failed, strings.Join(path, " > "))
		fmt.Fprintf(&r.closingList, "✖ %s  %s\n\n", result, message)
	}
	fmt.Fprintf(&r.tap, "%s%[1]snot ok %d - %s\n%[1]s%[1]s  ---\n%[1]s%[1]s  error: %[4]s\n%[1]s%[1]s  ...\n", indent, number, name, message)
	fmt.Fprintf(&r.spec, "%s✖ %s", indent, result)
	fmt.Fprintf(&r.dot, "✖ %s  %s\n", result, message)
	return true
}

func TestEachFailureIsListedOnceWithItsSuites(t *testing.T) {
	for seed := range uint64(50) {
		r := &nestedRun{random: rand.New(rand.NewPCG(seed, 0))}
		roots := 0
		for roots < 3 || len(r.failed) == 0 {
			roots++
			r.add(nil, roots)
		}
		for _, output := range []string{
			fmt.Sprintf("TAP version 13\n%s1..%d\n", &r.tap, roots),
			fmt.Sprintf("%sℹ tests 99\nℹ fail %d\nℹ duration_ms 1.5\n\n✖ failing tests:\n\n%s", &r.spec, len(r.failed), &r.closingList),
			"Failed tests:\n\n" + r.dot.String(),
		} {
			var names []string
			for _, f := range (recording{Kind: checks.Tests, Exit: 1, output: output}).replay().Failures {
				names = append(names, f.Name)
			}
			if diff := cmp.Diff(r.failed, names); diff != "" {
				t.Fatalf("seed %d (-want +got):\n%s\nin:\n%s", seed, diff, output)
			}
		}
	}
}
