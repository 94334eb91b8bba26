// Package failures identifies a failure from one run to the next, and compares
// the failures of two runs. Known finds those that are new. Unresolved tracks
// those that have yet to be fixed, including tests that were deleted or skipped
// while they failed.
package failures

import (
	"fmt"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

var (
	// number matches line numbers, lengths and times, which change while a finding stays the same.
	number = lazyre.New(`\b\d[\w.]*`)
	// specNumber matches the position that minitest puts in a spec's name. Adding a spec renumbers those below it.
	specNumber = lazyre.New(`#test_\d{4}_`)
)

// id is the same for a failure from run to run, although lines move and values
// change. Several failures may share one.
func id(r checks.Result, f checks.Failure) string {
	check := string(r.Kind) + " " + r.Name
	switch {
	case r.Kind == checks.Routes || r.Kind == checks.DOM:
		return check
	case f.Name != "":
		return check + ": " + specNumber().ReplaceAllString(f.Name, "#test_")
	case f.Rule != "" || r.Kind == checks.Lint:
		return fmt.Sprintf("%s: %s %s %s", check, f.Path, f.Rule, number().ReplaceAllString(f.Message, "N"))
	default:
		return check + ": " + f.Path
	}
}

// isExcerpt reports whether a command's failure only quotes output in no known
// format. One excerpt may stand for any number of faults.
func isExcerpt(r checks.Result, f checks.Failure) bool {
	return f.Name == "" && f.Rule == "" && (r.Kind == checks.Tests || r.Kind == checks.Lint && f.Path == "")
}

// atLeastOne returns a result's failures, or a blank one if it gives no detail.
func atLeastOne(r checks.Result) []checks.Failure {
	if len(r.Failures) == 0 {
		return []checks.Failure{{}}
	}
	return r.Failures
}
