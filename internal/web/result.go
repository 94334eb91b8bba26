package web

import (
	"strings"

	"github.com/verify/verify/checks"
)

// ErrorResult is checks.ErrorResult with NotRun set, so that the checks of one server fold into one line.
func ErrorResult(cause string) *checks.Result {
	result := checks.ErrorResult(cause)
	result.NotRun = true
	return &result
}

// BlockedResult is the result of checks that could not run because of a fault in the project, such as a
// server that does not start. Its message is "<what>: <cause>".
func BlockedResult(what string, cause checks.Failure) *checks.Result {
	cause.Message = strings.TrimSuffix(what+": "+cause.Message, ": ")
	return &checks.Result{
		Status: checks.Verdict(checks.Evidence{Failures: 1}), NotRun: true,
		Failures: []checks.Failure{cause},
	}
}

// CauseOrLastLines returns the cause in a command's output, or else its last lines as detail.
func CauseOrLastLines(output string, target checks.Target) checks.Failure {
	if cause, ok := Cause(output, target); ok {
		return cause
	}
	return checks.Failure{Detail: LastLines(output)}
}

// LastLines returns the last few lines that are not blank.
func LastLines(output string) []string {
	const shown = 8
	lines := withoutBlanks(strings.Split(output, "\n"))
	return lines[max(0, len(lines)-shown):]
}
