package web

import (
	"strings"

	"github.com/verify/verify/checks"
)

// Unable is the result of checks that something outside the code keeps from running.
func Unable(cause string) *checks.Result {
	result := checks.ErrorResult(cause)
	result.NotRun = true
	return &result
}

// Blocked is the result of checks that a fault of the project's keeps from
// running. what happened goes before the cause's own message.
func Blocked(what string, cause checks.Failure) *checks.Result {
	cause.Message = strings.TrimSuffix(what+": "+cause.Message, ": ")
	return &checks.Result{
		Status: checks.Verdict(checks.Evidence{Failures: 1}), NotRun: true,
		Failures: []checks.Failure{cause},
	}
}

// LastLines gives the end of output in which no cause was recognised.
func LastLines(output string) []string {
	const shown = 8
	lines := withoutBlanks(strings.Split(output, "\n"))
	return lines[max(0, len(lines)-shown):]
}
