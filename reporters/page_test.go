package reporters_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/reporters"
)

func TestAnyOutlineKeepsTheLimitsAndTheVerdict(t *testing.T) {
	testenv.FixSeed(t)
	rapid.Check(t, func(t *rapid.T) {
		result, outline := anyResults(checks.DOM).Draw(t, "results")[0], rapid.SliceOfN(anyText(), 0, 30).Draw(t, "outline")
		for i := range rapid.IntRange(0, 12).Draw(t, "visual faults") {
			result.Warnings = append(result.Warnings, fmt.Sprintf("visual clipped: %s is cut off", strings.Repeat(string(rune('a'+i)), 30*i+1)))
		}
		passed := checks.Passed([]checks.Result{result})
		for _, text := range []string{reporters.Page(result, outline), reporters.Response(result, outline)} {
			showsFailure := strings.Contains(text, "\nFAIL ") || strings.Contains(text, "\nERR  ")
			if strings.Count(text, "\n") > 19 || len(text) > 2400 || showsFailure == passed || strings.Contains(text, "\nOK   forged") {
				t.Fatalf("%d bytes, passed = %t:\n%s", len(text), passed, text)
			}
		}
	})
}
