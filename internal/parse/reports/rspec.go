package reports

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse/tests"
	"github.com/verify/verify/internal/parse/text"
)

func (r *Reader) readRSpec(report gjson.Result) checks.Counts {
	for _, test := range report.Get("examples").Array() {
		r.ListWord(rspecFile(test), test.Get("full_description").Str, test.Get("status").Str)
	}
	for _, test := range report.Get(`examples.#(status=="failed")#`).Array() {
		class, message := test.Get("exception.class").Str, strings.TrimSpace(test.Get("exception.message").Str)
		if !strings.HasPrefix(class, "RSpec::") {
			message = class + ": " + message
		}
		declared := test.Get("file_path").Str + ":" + test.Get("line_number").Raw
		r.TestFile = rspecFile(test)
		r.failIn("", test.Get("full_description").Str, slices.Concat([]string{message}, stringsIn(test.Get("exception.backtrace")), []string{declared})...)
	}
	if report.Get("summary.errors_outside_of_examples_count").Int() > 0 {
		r.Record(tests.ParseRSpec(text.Lines(strings.Join(stringsIn(report.Get("messages")), "\n"))).Failure(r.Project))
		r.UncountedFailure = true
	}
	c := countsAt(report, "summary.example_count", "summary.failure_count", "summary.pending_count")
	c.Passed = max(0, c.Passed-c.Failed-c.Skipped)
	return c
}

// rspecFile goes by an example's id, because the file_path of a shared example is where it is written.
func rspecFile(example gjson.Result) string {
	file, _, _ := strings.Cut(example.Get("id").Str, "[")
	return file
}
