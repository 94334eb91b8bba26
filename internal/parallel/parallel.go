// Package parallel spreads many small calls over a few goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
	"time"
)

// stall is how long the workers may start few calls before more workers join them.
const stall = 10 * time.Millisecond

// ForEach calls do with each number below n. The calls start in order, up to limit at once.
// It reuses its goroutines, because a new one for each call would have to be woken and to grow its stack.
func ForEach(n, limit int, do func(int)) {
	ForEachGrowing(n, limit, limit, do)
}

// ForEachGrowing is ForEach for calls of which some may wait long. It begins with step workers, and adds as many whenever they stall.
func ForEachGrowing(n, step, limit int, do func(int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	defer workers.Wait()
	allStarted := make(chan struct{})
	work := func() {
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			if i == n {
				close(allStarted)
			}
			do(i - 1)
		}
	}
	for count, seen := 0, int64(0); count < min(n, limit); {
		if count > 0 {
			select {
			case <-allStarted:
				return
			case <-time.After(stall):
			}
		}
		before := seen
		if seen = next.Load(); seen-before <= int64(step) {
			for end := min(count+step, n, limit); count < end; count++ {
				workers.Go(work)
			}
		}
	}
}
