package checks

// Status is a check's verdict.
type Status string

const (
	// Pass means that the check ran and nothing speaks against it.
	Pass Status = "pass"
	// Fail is what the project's code may have caused.
	Fail Status = "fail"
	// Error is what the code cannot have caused, such as a missing program.
	Error Status = "error"
	// Skip is no verdict: the check was left out, as when a commit does not touch it.
	Skip Status = "skip"
)

// Evidence is everything that bears on a verdict.
type Evidence struct {
	// Unable is set when something outside the code kept the check from running.
	Unable   bool
	ExitCode int
	Signaled bool
	// TimedOut is set when verify stopped the check, at its time-out or because it hung.
	TimedOut bool
	// Failures is the number of failures found in the output, response or page.
	Failures int
}

// Verdict is the one place where a status is decided. Evidence only ever
// counts against a check, so nothing that a tool prints can clear it.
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
	for _, r := range results {
		if r.Status != Pass && r.Status != Skip {
			return false
		}
	}
	return true
}
