package reports

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/text"
)

func (r *Reader) readPlaywright(report gjson.Result) checks.Counts {
	r.readPlaywrightSuite(report, 0)
	c := countsAt(report, "stats.expected", "stats.unexpected", "stats.skipped")
	c.Passed += text.Number(report.Get("stats.flaky").Raw)
	return c
}

func (r *Reader) readPlaywrightSuite(suite gjson.Result, depth int) {
	for _, err := range suite.Get("errors").Array() {
		r.failIn("", "", cmp.Or(err.Get("stack").Str, err.Get("message").Str))
		r.UncountedFailure = true
	}
	for _, spec := range suite.Get("specs").Array() {
		for _, test := range spec.Get(`tests.#(status=="unexpected")#`).Array() {
			r.failIn(spec.Get("file").Str, spec.Get("title").Str, stringsIn(test.Get("results.0.errors.#.message"))...)
		}
	}
	for _, inner := range suite.Get("suites").Array() {
		if depth < maxNesting {
			r.readPlaywrightSuite(inner, depth+1)
		}
	}
}
