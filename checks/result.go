package checks

import (
	"strconv"
	"strings"
	"time"
)

// Result is the outcome of one command, route or page.
//
// Its text may come from tools and pages. It is redacted but not escaped: each reporter makes it safe
// for its own format.
type Result struct {
	// Name labels the result's line: a path, a command or a given name.
	Name   string `json:"name"`
	Kind   Kind   `json:"kind"`
	Status Status `json:"status"`
	// Note is verify's short description of the outcome, such as "200 (512B)", "302 to /login", "201
	// errors" or "3 assertions".
	Note string `json:"note,omitempty"`
	// Counts are the test runner's totals. For a linter, Failed is the number of findings.
	Counts Counts `json:"counts,omitzero"`
	// Failures are in the order found. An Error has one, whose Message is the cause.
	Failures []Failure `json:"failures,omitempty"`
	// Warnings never change the status. Equal ones in a summary share a line.
	Warnings []string `json:"warnings,omitempty"`
	// NotRun marks a check that was prevented from running. Such checks share a line if their failures are equal.
	NotRun bool `json:"not_run,omitempty"`
	// Partial is set when only a part of the check ran, so that a pass says nothing about the rest.
	Partial *Part `json:"partial,omitempty"`
	// Completion and Roster say how far a command got, and which tests it ran.
	Completion Completion `json:"completion,omitempty"`
	Roster     Roster     `json:"roster,omitzero"`
	// Doubt says why more may be wrong than Failures list, and what to do about it. See Unproven.
	Doubt string `json:"doubt,omitempty"`
	// HasTotal is set if a linter stated how many findings it has.
	HasTotal bool `json:"has_total,omitempty"`
	// ExitCode is that of a failed command, unless it only says that there are failures.
	ExitCode int `json:"exit_code,omitempty"`
	// Known counts the failures that checks.baseline lists, which are left out of Failures.
	Known Known `json:"known,omitzero"`
	// Log is the file with the output of a failed command, or of the server. It is relative to the project's root, or absolute.
	Log string `json:"log,omitempty"`
	// OtherLogs are those of the check's other HTTP servers, where a request may have failed.
	OtherLogs []string `json:"other_logs,omitempty"`

	Started  time.Time     `json:"started,omitzero"`
	Duration time.Duration `json:"duration,omitempty"`

	// Check identifies the configured check that produced the result. It is unique within a kind.
	Check string `json:"-"`
	// Cached is set on a result that an earlier run produced.
	Cached bool `json:"-"`
	// Stale is the reason why the result is out of date, or "".
	Stale string `json:"-"`
}

// BaselineFile lists a project's known failures.
const BaselineFile = "checks.baseline"

// FlakyWarning starts the warning that names what passed only on a retry.
const FlakyWarning = "flaky: "

// Known is what checks.baseline says of a result.
type Known struct {
	Failures int `json:"failures,omitempty"`
	// Skipped is how many of Counts.Skipped the runner counted as failed.
	Skipped int `json:"skipped,omitempty"`
	// Fixed counts the listed failures that the run shows to be gone.
	Fixed int `json:"fixed,omitempty"`
	// Refused is set if every failure is listed, but the run proves too little. Its one failure then says why.
	Refused bool `json:"refused,omitempty"`
}

// Part says how much of a check a partial run covered.
type Part struct {
	// Files are the test files that ran, or the files that a linter was given. They are
	// empty if the runner's own arguments chose the tests, or if the check was skipped.
	Files []string `json:"files,omitempty"`
	// Of is how many such files the whole check has.
	Of int `json:"of,omitempty"`
}

// ErrorResult is the result of a check that could not run for a reason outside
// the project's code, such as a missing program. It leaves NotRun unset.
func ErrorResult(cause string) Result {
	return Result{Status: Verdict(Evidence{Unable: true}), Failures: []Failure{{Message: cause}}}
}

// Fresh reports whether the result is a verdict on the project's current files.
func (r Result) Fresh() bool {
	return r.Stale == "" && r.Status != Error
}

// Counts holds the totals that a runner reported. Failed includes errors.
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
	// Scope tells apart tests with one name, where the runner prints it: the test's file from the project
	// root, its Go package, or its Cargo target.
	Scope string `json:"scope,omitempty"`
	// Path is relative to the project root where it can be, with forward slashes.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	// Message is the most informative line: the exception, or the expected and actual values.
	Message string `json:"message,omitempty"`
	// Detail holds further lines. A summary that is short of space drops the last ones first.
	Detail []string `json:"detail,omitempty"`
	// Rule is a linter's name for the finding.
	Rule string `json:"rule,omitempty"`
	// Cause is equal for failures that one fix would resolve, which a summary folds together. If it is
	// empty, they fold by Rule, or else by place and Message.
	Cause string `json:"cause,omitempty"`
	// Minor marks a finding that its linter calls a warning.
	Minor bool `json:"minor,omitempty"`
	// More counts further failures with this cause that were not kept individually.
	More int `json:"more,omitempty"`
	// Omitted lists those failures without Detail, up to a limit, so that new ones can be detected. In
	// each entry, More counts its repeats within one file.
	Omitted []Failure `json:"omitted,omitempty"`
	// Output is set when Message and Detail are an excerpt of unrecognised output. It holds every line
	// that may describe a failure, also to detect new ones.
	Output []string `json:"output,omitempty"`
	// Blocking marks a finding that kept its linter from checking other code, such as a syntax error.
	Blocking bool `json:"blocking,omitempty"`
	// Flaky marks a test that has both passed and failed on the same inputs, and Persistent one that then failed every retry.
	Flaky      bool `json:"flaky,omitempty"`
	Persistent bool `json:"persistent,omitempty"`
	// New marks a failure that the previous run did not have.
	New bool `json:"new,omitempty"`
}

// The starts of the lines of detail that do not belong to a failure's message.
const (
	// Also starts another failed assertion of the same test.
	Also       = "also "
	CausedBy   = "caused by "
	RaisedIn   = "raised in "
	CalledFrom = "from "
	Printed    = "printed: "
)

// IsTimeOut reports whether a request, a page or a command ran out of time.
func (f Failure) IsTimeOut() bool {
	return strings.HasPrefix(f.Message, "timed out")
}

// Place returns "path:line", or just the path if the line is unknown.
func (f Failure) Place() string {
	if f.Path == "" || f.Line <= 0 {
		return f.Path
	}
	return f.Path + ":" + strconv.Itoa(f.Line)
}
