package reports

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/text"
)

func (d *Reader) readPlaywright(report gjson.Result) checks.Counts {
	d.readPlaywrightSuite(report, 0)
	c := countsAt(report, "stats.expected", "stats.unexpected", "stats.skipped")
	c.Passed += text.Number(report.Get("stats.flaky").Raw)
	return c
}

func (d *Reader) readPlaywrightSuite(suite gjson.Result, depth int) {
	for _, err := range suite.Get("errors").Array() {
		d.failIn("", "", cmp.Or(err.Get("stack").Str, err.Get("message").Str))
		d.UncountedFailure = true
	}
	for _, spec := range suite.Get("specs").Array() {
		for _, test := range spec.Get(`tests.#(status=="unexpected")#`).Array() {
			d.failIn(spec.Get("file").Str, spec.Get("title").Str, stringsIn(test.Get("results.0.errors.#.message"))...)
		}
	}
	for _, inner := range suite.Get("suites").Array() {
		if depth < maxNesting {
			d.readPlaywrightSuite(inner, depth+1)
		}
	}
}
