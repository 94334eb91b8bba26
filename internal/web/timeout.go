package web

import (
	"time"

	"github.com/verify/verify/checks"
)

// Timeout is the time that a visit gets: the check's own, or else the kind's
// default, with more on a server that may still have to compile the page.
func Timeout(own, usual time.Duration, target checks.Target) time.Duration {
	switch {
	case own > 0:
		return own
	case target.Started:
		return 2 * usual
	default:
		return usual
	}
}
