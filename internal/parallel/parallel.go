// Package parallel spreads many small calls over a few goroutines.
package parallel

import (
	"sync"
	"sync/atomic"
)

// ForEach calls do with each number below n. The calls start in order, up to limit at once.
// It reuses its goroutines, because a new one for each call would have to be woken and to grow its stack.
func ForEach(n, limit int, do func(int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, limit) {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				do(i - 1)
			}
		})
	}
	workers.Wait()
}
