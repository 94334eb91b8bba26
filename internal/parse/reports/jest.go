package reports

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
)

func (r *Reader) readJest(report gjson.Result) checks.Counts {
	for _, suite := range report.Get("testResults").Array() {
		file := suite.Get("name").Str
		for _, test := range suite.Get("assertionResults").Array() {
			r.ListWord(file, test.Get("fullName").Str, test.Get("status").Str)
		}
	}
	for _, suite := range report.Get(`testResults.#(status=="failed")#`).Array() {
		file, failed := suite.Get("name").Str, suite.Get(`assertionResults.#(status=="failed")#`).Array()
		for _, test := range failed {
			r.failIn(file, test.Get("fullName").Str, stringsIn(test.Get("failureMessages"))...)
		}
		if len(failed) == 0 {
			r.failIn(file, file, strings.Replace(suite.Get("message").Str, "● Test suite failed to run", "", 1))
			r.UncountedFailure = true
		}
	}
	c := countsAt(report, "numPassedTests", "numFailedTests", "numPendingTests")
	c.Failed = cmp.Or(c.Failed, len(report.Get(`testResults.#(status=="failed")#.name`).Array()))
	return c
}
