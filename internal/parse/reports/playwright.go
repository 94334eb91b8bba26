package reports

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/text"
)

func (r *Reader) readPlaywright(report gjson.Result) checks.Counts {
	r.readPlaywrightSuite(report, nil)
	c := countsAt(report, "stats.expected", "stats.unexpected", "stats.skipped")
	c.Passed += text.Number(report.Get("stats.flaky").Raw)
	return c
}

// readPlaywrightSuite reads a suite within the given titles, of which the first is its file's.
func (r *Reader) readPlaywrightSuite(suite gjson.Result, titles []string) {
	for _, err := range suite.Get("errors").Array() {
		r.failIn("", "", cmp.Or(err.Get("stack").Str, err.Get("message").Str))
		r.UncountedFailure = true
	}
	for _, spec := range suite.Get("specs").Array() {
		for _, test := range spec.Get("tests").Array() {
			name := strings.Join(append(slices.Clone(titles[min(len(titles), 1):]), spec.Get("title").Str), " › ")
			if project := test.Get("projectName").Str; project != "" {
				name = "[" + project + "] › " + name
			}
			file, status := spec.Get("file").Str, test.Get("status").Str
			if r.ListWord(file, name, status); status == "unexpected" {
				r.failIn(file, name, stringsIn(test.Get("results.0.errors.#.message"))...)
			}
		}
	}
	for _, inner := range suite.Get("suites").Array() {
		if len(titles) < maxNesting {
			r.readPlaywrightSuite(inner, append(titles, inner.Get("title").Str))
		}
	}
}
