package engine

import (
	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
)

var (
	// groupHook is what unittest and mocha call the code around a group of tests.
	groupHook = lazyre.New(`(?:^|\W)(?:(?:setUp|tearDown)(?:Class|Module)\b|"(?:before|after) (?:all|each)" hook)`)
	// subTest is one of the failures of a single unittest method, such as "test_total (n=2)".
	subTest = lazyre.New(`^(\S*test\w*) [(\[].*[)\]]$`)
)

// TestsOf is a suite's counts without the failures that are no test of their
// own. Those go from the total when they are mended, and no test has gone.
func TestsOf(r checks.Result) checks.Counts {
	counts, seen := r.Counts, map[string]bool{}
	if counts.Unit != "tests" {
		return counts
	}
	for _, f := range r.Failures {
		if m := subTest().FindStringSubmatch(f.Name); m != nil {
			if counts.Failed -= f.More; seen[m[1]] {
				counts.Failed--
			}
			seen[m[1]] = true
		} else if f.Name == "" || groupHook().MatchString(f.Name) {
			counts.Failed--
		}
	}
	counts.Failed = max(counts.Failed, 0)
	return counts
}
