package checks

import (
	"strconv"
	"time"
)

// Result is what one command, route or page came to.
//
// Its text may come from tools and pages. It is redacted but not escaped:
// each reporter makes it safe for its own format.
type Result struct {
	// Name labels the result's line: a path, a command or a given name.
	Name   string `json:"name"`
	Kind   Kind   `json:"kind"`
	Status Status `json:"status"`
	// Note is the outcome in a few words of our own, such as "200 (512B)",
	// "302 to /login", "201 errors" or "3 assertions".
	Note string `json:"note,omitempty"`
	// Counts are a test runner's own figures, or a linter's findings as Failed.
	Counts Counts `json:"counts,omitzero"`
	// Failures are in the order found. An Error has one, whose Message is the cause.
	Failures []Failure `json:"failures,omitempty"`
	// Warnings never change the status. Equal ones in a summary share a line.
	Warnings []string `json:"warnings,omitempty"`
	// NotRun marks a check that something else kept from running. Those with
	// equal failures share a line.
	NotRun bool `json:"not_run,omitempty"`

	Started  time.Time     `json:"started,omitzero"`
	Duration time.Duration `json:"duration,omitempty"`

	// Check identifies, within its kind, the configured check behind the result.
	Check string `json:"-"`
	// Cached is set on a result that an earlier run produced.
	Cached bool `json:"-"`
	// Stale says why the result no longer describes the project, if so.
	Stale string `json:"-"`
}

// ErrorResult is the result of a check that could not run for a reason outside
// the project's code, such as a missing program. It leaves NotRun unset.
func ErrorResult(cause string) Result {
	return Result{Status: Verdict(Evidence{Unable: true}), Failures: []Failure{{Message: cause}}}
}

// Fresh reports whether the result describes the project as it is now.
func (r Result) Fresh() bool {
	return r.Stale == "" && r.Status != Error
}

// Counts tallies what a runner reported. Errors count among the failures.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	// Unit is the plural noun of what was counted: "tests" or "packages".
	// It is empty when the runner gave no counts, or mixed units.
	Unit string `json:"unit,omitempty"`
}

// Total is the number of things counted.
func (c Counts) Total() int {
	return c.Passed + c.Failed + c.Skipped
}

// Failure is one failed test, finding or unmet expectation.
type Failure struct {
	// Name is the test's name. It is empty for a failure outside any test.
	Name string `json:"name,omitempty"`
	// Path is relative to the project root where it can be, with forward slashes.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	// Message is the one line that says most: the exception, or the values.
	Message string `json:"message,omitempty"`
	// Detail adds to Message. Summaries cut it from the end.
	Detail []string `json:"detail,omitempty"`
	// Rule is a linter's name for the finding.
	Rule string `json:"rule,omitempty"`
	// Cause is equal among failures that one fix would mend. When it is empty,
	// they fold by Rule, or else by place and Message.
	Cause string `json:"cause,omitempty"`
	// Minor marks a finding that its linter calls a warning.
	Minor bool `json:"minor,omitempty"`
	// More counts further failures of this cause that were not kept one by one.
	More int `json:"more,omitempty"`
	// Omitted lists those further failures without their detail, up to a limit,
	// so that a new one can be told from the old. One's own More counts its repeats in a file.
	Omitted []Failure `json:"omitted,omitempty"`
	// Output is set where Message and Detail only quote from output in no known
	// format. It holds every line that may tell of a failure, for the same purpose.
	Output []string `json:"output,omitempty"`
	// New marks a failure that the previous run did not have.
	New bool `json:"new,omitempty"`
}

// Place is "path:line", as far as it is known.
func (f Failure) Place() string {
	if f.Path == "" || f.Line <= 0 {
		return f.Path
	}
	return f.Path + ":" + strconv.Itoa(f.Line)
}
