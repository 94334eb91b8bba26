package checks

import "slices"

// Status is a check's verdict.
type Status string

const (
	// Pass means that the check ran and found no failure.
	Pass Status = "pass"
	// Fail is a failure that the project's code may have caused.
	Fail Status = "fail"
	// Error is a failure that the code cannot have caused, such as a missing program.
	Error Status = "error"
	// Skip means that the check was left out, as when a commit does not touch its inputs.
	Skip Status = "skip"
)

// Evidence is the input to Verdict.
type Evidence struct {
	// Unable is set when something outside the code kept the check from running.
	Unable   bool
	ExitCode int
	Signaled bool
	// TimedOut is set when verify stopped the check, at its timeout or because it hung.
	TimedOut bool
	// Failures is the number of failures found in the output, response or page.
	Failures int
}

// Verdict is the only place where a status is decided. Evidence can only count against a check, so no
// output of a tool can turn a failure into a pass.
func Verdict(e Evidence) Status {
	switch {
	case e.Unable:
		return Error
	case e.ExitCode != 0, e.Signaled, e.TimedOut, e.Failures > 0:
		return Fail
	default:
		return Pass
	}
}

// Passed reports whether every check that was not skipped passed.
func Passed(results []Result) bool {
	return !slices.ContainsFunc(results, func(r Result) bool { return r.Status != Pass && r.Status != Skip })
}
