package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
)

// readTests reads the JSON reporters of Jest, Vitest, Mocha, RSpec and Playwright.
func (d *documents) readTests(report gjson.Result) bool {
	counts := func(passed, failed, skipped string) checks.Counts {
		n := func(path string) int { return number(report.Get(path).Raw) }
		return checks.Counts{Passed: n(passed), Failed: n(failed), Skipped: n(skipped), Unit: unitTests}
	}
	var c checks.Counts
	switch {
	case report.Get("numTotalTests").Exists():
		d.readJest(report)
		c = counts("numPassedTests", "numFailedTests", "numPendingTests")
		c.Failed = cmp.Or(c.Failed, len(report.Get(`testResults.#(status=="failed")#.name`).Array()))
	case report.Get("stats.passes").Exists():
		d.readMocha(report)
		c = counts("stats.passes", "stats.failures", "stats.pending")
	case report.Get("summary.example_count").Exists():
		d.readRSpec(report)
		c = counts("summary.example_count", "summary.failure_count", "summary.pending_count")
		c.Passed = max(0, c.Passed-c.Failed-c.Skipped)
	case report.Get("stats.unexpected").Exists():
		d.readPlaywright(report, 0)
		c = counts("stats.expected", "stats.unexpected", "stats.skipped")
		c.Passed += number(report.Get("stats.flaky").Raw)
	default:
		return false
	}
	d.file = ""
	d.count(c)
	return true
}

func (d *documents) failIn(file, name string, texts ...string) {
	d.file = file
	d.fail(name, linesOf(strings.Join(texts, "\n")))
}

func textsIn(array gjson.Result) []string {
	var texts []string
	for _, value := range array.Array() {
		texts = append(texts, value.Str)
	}
	return texts
}

func (d *documents) readJest(report gjson.Result) {
	for _, suite := range report.Get(`testResults.#(status=="failed")#`).Array() {
		file, failed := suite.Get("name").Str, suite.Get(`assertionResults.#(status=="failed")#`).Array()
		for _, test := range failed {
			d.failIn(file, test.Get("fullName").Str, textsIn(test.Get("failureMessages"))...)
		}
		if len(failed) == 0 {
			d.failIn(file, file, strings.Replace(suite.Get("message").Str, "● Test suite failed to run", "", 1))
			d.broken = true
		}
	}
}

func (d *documents) readMocha(report gjson.Result) {
	for _, test := range report.Get("failures").Array() {
		err := test.Get("err")
		said := linesOf(cmp.Or(err.Get("stack").Str, err.Get("message").Str))
		d.file = test.Get("file").Str
		d.fail(test.Get("fullTitle").Str, withValues(said, linesOf(err.Get("expected").String()), linesOf(err.Get("actual").String())))
	}
}

func (d *documents) readRSpec(report gjson.Result) {
	for _, test := range report.Get(`examples.#(status=="failed")#`).Array() {
		class, message := test.Get("exception.class").Str, strings.TrimSpace(test.Get("exception.message").Str)
		if !strings.HasPrefix(class, "RSpec::") {
			message = class + ": " + message
		}
		declared := test.Get("file_path").Str + ":" + test.Get("line_number").Raw
		d.failIn("", test.Get("full_description").Str, slices.Concat([]string{message}, textsIn(test.Get("exception.backtrace")), []string{declared})...)
	}
	if report.Get("summary.errors_outside_of_examples_count").Int() > 0 {
		d.record(d.failure(dissectRSpec(linesOf(strings.Join(textsIn(report.Get("messages")), "\n")))))
		d.broken = true
	}
}

func (d *documents) readPlaywright(suite gjson.Result, depth int) {
	for _, err := range suite.Get("errors").Array() {
		d.failIn("", "", cmp.Or(err.Get("stack").Str, err.Get("message").Str))
		d.broken = true
	}
	for _, spec := range suite.Get("specs").Array() {
		for _, test := range spec.Get(`tests.#(status=="unexpected")#`).Array() {
			d.failIn(spec.Get("file").Str, spec.Get("title").Str, textsIn(test.Get("results.0.errors.#.message"))...)
		}
	}
	for _, inner := range suite.Get("suites").Array() {
		if depth < maxNesting {
			d.readPlaywright(inner, depth+1)
		}
	}
}
