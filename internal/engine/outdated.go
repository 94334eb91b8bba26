package engine

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
)

// Describes reports whether the check's last result, however old, is of the check and its inputs as they are now.
func (s State) Describes(check *config.Check) bool {
	recorded, ok := s.Recorded(check)
	return ok && recorded == s.Fingerprint(check)
}

// StalePasses returns the passes that no longer describe the project, as when a
// fixer has rewritten a file after the tests ran.
func StalePasses(results []checks.Result) []checks.Result {
	return slices.DeleteFunc(slices.Clone(results), func(r checks.Result) bool { return r.Status != checks.Pass || r.Fresh() })
}
