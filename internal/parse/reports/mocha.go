package reports

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/explain"
	"github.com/verify/verify/internal/parse/text"
)

func (r *Reader) readMocha(report gjson.Result) checks.Counts {
	for outcome, key := range []string{checks.TestPassed: "passes", checks.TestFailed: "failures", checks.TestSkipped: "pending"} {
		for _, test := range report.Get(key).Array() {
			r.List(test.Get("file").Str, test.Get("fullTitle").Str, checks.Outcome(outcome))
		}
	}
	for _, test := range report.Get("failures").Array() {
		err := test.Get("err")
		message := text.Lines(cmp.Or(err.Get("stack").Str, err.Get("message").Str))
		r.File = test.Get("file").Str
		r.Fail(test.Get("fullTitle").Str, explain.WithValues(message, text.Lines(err.Get("expected").String()), text.Lines(err.Get("actual").String())))
	}
	return countsAt(report, "stats.passes", "stats.failures", "stats.pending")
}
