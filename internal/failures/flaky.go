package failures

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/similar"
)

// FlakyID identifies a test and the way in which it fails. Once it fails in another way, it is taken to be broken.
func FlakyID(f checks.Failure) string {
	return digest.Short(f.Scope, f.Name, similar.Wording(volatile().ReplaceAllString(f.Message, "")))
}

// Flaky returns the ids of the tests that failed in one of a suite's results and passed in another. All are of whole runs on the same inputs.
func Flaky(runs []checks.Result) (ids []string) {
	for i, other := range runs {
		var passed func(checks.Failure) bool
		for _, r := range slices.Delete(slices.Clone(runs), i, i+1) {
			for _, f := range r.Failures {
				if passed == nil {
					passed = PassedIn(other)
				}
				if passed(f) {
					ids = append(ids, FlakyID(f))
				}
			}
		}
	}
	return ids
}

// PassedIn returns a function that reports whether a whole run shows that the test of a failure passed.
func PassedIn(r checks.Result) func(checks.Failure) bool {
	failed, listsAll := map[[2]string]bool{}, r.IsComplete() && !r.Known.Refused
	for _, f := range r.Failures {
		failed[[2]string{f.Scope, f.Name}], listsAll = true, listsAll && f.More == 0
	}
	roster := r.Roster.Index()
	return func(f checks.Failure) bool {
		named, _ := findTest(roster, f.Scope, f.Name)
		isAbsent := f.Name != "" && !f.IsOfScope() && !failed[[2]string{f.Scope, f.Name}] && named.Failed+named.Skipped == 0
		return isAbsent && (named.Passed > 0 || listsAll && !r.Roster.All)
	}
}
