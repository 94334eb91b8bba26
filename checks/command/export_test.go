package command

import (
	"testing"
	"time"
)

// StopWhenIdleFor shortens, for one test, the wait for a runner that does not exit.
func StopWhenIdleFor(t *testing.T, limit time.Duration) {
	usual := idleAfterReport
	idleAfterReport = limit
	t.Cleanup(func() { idleAfterReport = usual })
}
