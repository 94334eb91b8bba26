package reporters

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
)

func TestNewsIsSmallAndNamesEachKindThatFails(t *testing.T) {
	testenv.FixSeed(t)
	rapid.Check(t, func(rt *rapid.T) {
		var changes []Change
		failing := map[checks.Kind]bool{}
		for i := range rapid.IntRange(1, 4).Draw(rt, "checks") {
			c := Change{Result: checks.Result{Name: fmt.Sprint("check", i), Status: checks.Pass}}
			c.Kind = rapid.SampledFrom([]checks.Kind{checks.Tests, checks.Lint}).Draw(rt, "kind")
			for j := range rapid.IntRange(0, 40).Draw(rt, "failures") {
				text := strings.Repeat(fmt.Sprint("word", j, " "), rapid.IntRange(1, 60).Draw(rt, "words"))
				c.Untold = append(c.Untold, checks.Failure{Name: fmt.Sprint("test", j), Path: "a.go", Line: j + 1, Rule: fmt.Sprint("rule", j), Message: text, Detail: []string{text}, New: true})
				c.Status, failing[c.Kind] = checks.Fail, true
			}
			for j := range rapid.IntRange(0, 6).Draw(rt, "fixed") {
				c.Fixed = append(c.Fixed, strings.Repeat("long name ", j*9)+"test")
			}
			changes = append(changes, c)
		}
		news := News(changes)
		withFailure := 0
		for block := range strings.SplitSeq(news, "\n\n") {
			withFailure += min(1, strings.Count(block, "\nFAIL "))
		}
		if len(news) > newsLimit.bytes || withFailure != len(failing) {
			rt.Fatalf("%d bytes for %v:\n%s", len(news), failing, news)
		}
	})
}

func TestNewsLeavesOutWhatWasTold(t *testing.T) {
	told := checks.Result{Name: "unit", Kind: checks.Tests, Status: checks.Fail, Failures: []checks.Failure{{Name: "old", Message: "still wrong"}}}
	if news := News([]Change{{Result: told}}); news != "" {
		t.Errorf("got %q", news)
	}
	told.Partial = &checks.Part{Files: []string{"a_test.go"}, Of: 9}
	news := News([]Change{{Result: told, Fixed: []string{"other"}}})
	if !strings.Contains(news, "PARTIAL: 1 of 9 test files)\n0 passed, 1 failed") || !strings.HasSuffix(news, ")\nOK   other -- fixed (partial)\n") {
		t.Errorf("got:\n%s", news)
	}
}
