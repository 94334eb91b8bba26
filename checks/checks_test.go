package checks

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestVerdict(t *testing.T) {
	for _, test := range []struct {
		evidence Evidence
		want     Status
	}{
		{Evidence{}, Pass},
		{Evidence{ExitCode: 1}, Fail},
		{Evidence{ExitCode: -1}, Fail},
		{Evidence{Signaled: true}, Fail},
		{Evidence{TimedOut: true}, Fail},
		{Evidence{Failures: 1}, Fail},
		{Evidence{Unable: true}, Error},
		{Evidence{Unable: true, ExitCode: 127}, Error},
	} {
		if got := Verdict(test.evidence); got != test.want {
			t.Errorf("Verdict(%+v) = %s, want %s", test.evidence, got, test.want)
		}
	}
}

func TestOnlyPassesAndSkipsPass(t *testing.T) {
	for status, want := range map[Status]bool{Pass: true, Skip: true, Fail: false, Error: false, "": false} {
		if got := Passed([]Result{{Status: Pass}, {Status: status}}); got != want {
			t.Errorf("Passed with %q = %v", status, got)
		}
	}
}

func TestFailingSelectsByCheckNamePlaceOrRuleOrElseMessage(t *testing.T) {
	total, tax := Failure{Name: "TestTotal", Path: "cart_test.go", Line: 9}, Failure{Name: "TestTax", Rule: "no-undef", Message: "TypeError in TestTotal"}
	results := []Result{{Name: "green", Status: Pass}, {Name: "unit", Status: Fail, Failures: []Failure{total, tax}}}
	for text, want := range map[string][]Failure{
		"": {total, tax}, "UNIT": {total, tax}, "testtotal": {total}, "cart_test.go:9": {total}, "no-undef": {tax}, "green": nil,
		"typeerror": {tax},
	} {
		var got []Failure
		for _, r := range Failing(results, text) {
			got = append(got, r.Failures...)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("Failing(%q): %s", text, diff)
		}
	}
}

func TestFailingKeepsAPagesFailuresTogether(t *testing.T) {
	page := []Result{{Name: "add", Kind: DOM, Status: Fail, Failures: []Failure{{Path: "api.js"}, {Message: "step 1 failed"}}}}
	if diff := cmp.Diff(page, Failing(page, "api.js")); diff != "" {
		t.Error(diff)
	}
}
