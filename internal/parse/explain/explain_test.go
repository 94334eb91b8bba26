package explain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/place"
	"github.com/verify/verify/internal/parse/text"
)

func describe(f checks.Failure) string {
	return text.Join(" | ", append([]string{f.Name, f.Place(), f.Message}, f.Detail...)...)
}

func TestFailureHasTheProjectFrameAndTheMessage(t *testing.T) {
	for output, want := range map[string]string{
		"TypeError: no id\n  at get (/app/node_modules/db/a.js:1:1)\n  at pay (/app/pay.js:2:9)\n  at run (/app/run.js:5:1)": "pay.js:2 | TypeError: no id | from run.js:5",
		"Traceback (most recent call last):\n  File \"/app/a.py\", line 3, in f\n    row[key]\nKeyError: 'id'":               "a.py:3 | KeyError: 'id'",
		"ZodError: [\n  {\n    \"path\": [\n      \"id\"\n    ]\n  }\n]\n  at parse (/app/a.js:2:9)":                         `a.js:2 | ZodError: [{"path":["id"]}]`,
		"totals differ\nExpected: 2139\nReceived: 2138":                                                                      "totals differ, Expected: 2139, Received: 2138",
		"not equal\n- Expected\n+ Received\n  id: 1\n- vat: 7\n+ vat: 19":                                                    "not equal (- Expected + Received) | - vat: 7 | + vat: 19",
	} {
		if got := describe(Parse(text.Lines(output)).Failure(place.NewProject("/app", "", nil))); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestDiagnoseTriesTitlesThenCrashThenExcerpt(t *testing.T) {
	for output, want := range map[string]string{
		"FAIL: total\n  Expected: 2139\n  at test/cart.lua:7":   "total | test/cart.lua:7 | Expected: 2139",
		"starting\nError: no file\n    at read (/app/a.js:1:9)": "a.js:1 | Error: no file",
		"npm warn old lockfile\nfatal: not a repository":        "fatal: not a repository",
	} {
		if got := Diagnose(place.NewProject("/app", "", nil), text.Lines(output)); len(got) != 1 || describe(got[0]) != want {
			t.Errorf("got  %+v\nwant %s", got, want)
		}
	}
}

func TestLongValuesAreCutToTheirDifference(t *testing.T) {
	shared := strings.Repeat("abcdefghij", 40)
	got := contrastValues([]string{"Expected: " + shared + "RED" + shared, "Received: " + shared + "BLUE" + shared})
	if !strings.Contains(got[0], "RED") || !strings.Contains(got[1], "BLUE") || len(got[0]) > LongValue {
		t.Errorf("got %q", got)
	}
}

func TestCollectorCountsWhatItDoesNotKeep(t *testing.T) {
	var c Collector
	for i := range MaxPerCause + 50 {
		f := checks.Failure{Path: fmt.Sprintf("%d.py", i), Rule: "E501"}
		c.Add(f, 0)
		if i == 0 && c.Add(f, 0) != nil {
			t.Error("a duplicate was kept")
		}
	}
	c.Add(checks.Failure{Path: "a.py", Rule: "F821"}, 0)
	all := c.All()
	if len(all) != MaxPerCause+1 {
		t.Fatalf("kept %d failures", len(all))
	}
	if last := all[MaxPerCause-1]; last.More != 50 || len(last.Omitted) != 50 || all[MaxPerCause].Rule != "F821" {
		t.Errorf("counted %d, listed %d, then %+v", last.More, len(last.Omitted), all[MaxPerCause])
	}
}
