package failures

import (
	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

// subTest matches one of several failures of a single unittest method, such as "test_total (n=2)".
var subTest = lazyre.New(`^(\S*test\w*) [(\[].*[)\]]$`)

// TestCounts returns a suite's counts without the failures that are not whole
// tests. Otherwise fixing one of those would look like a removed test. Known failures count as failed.
func TestCounts(r checks.Result) checks.Counts {
	counts, seen := r.Counts, map[string]bool{}
	if counts.Failed, counts.Skipped = counts.Failed+r.Known.Skipped, counts.Skipped-r.Known.Skipped; counts.Unit != "tests" {
		return counts
	}
	all, whole := counts.Failed, r.Known.Skipped
	for _, f := range r.Failures {
		if m := subTest().FindStringSubmatch(f.Name); m != nil {
			if counts.Failed -= f.More; seen[m[1]] {
				counts.Failed--
			}
			seen[m[1]] = true
		} else if f.Name == "" || f.IsOfHook() {
			counts.Failed--
		} else {
			whole++
		}
	}
	counts.Failed = max(counts.Failed, min(all, whole)) // the runner need not have counted a failure outside its tests
	return counts
}
