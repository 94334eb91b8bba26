package proc

import "sync/atomic"

var lowPriority atomic.Bool

// SetLowPriority says whether the commands that start from now on give way to other programs.
func SetLowPriority(low bool) {
	lowPriority.Store(low)
}
