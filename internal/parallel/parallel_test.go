package parallel_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/parallel"
	"github.com/verify/verify/internal/testenv"
)

func TestEachNumberGetsOneCallWithinTheLimit(t *testing.T) {
	testenv.FixSeed(t)
	rapid.Check(t, func(t *rapid.T) {
		calls := make([]atomic.Int64, rapid.IntRange(0, 200).Draw(t, "n"))
		step, limit := rapid.IntRange(1, 8).Draw(t, "step"), rapid.IntRange(1, 20).Draw(t, "limit")
		var running, excess atomic.Int64
		parallel.ForEachGrowing(len(calls), step, limit, func(i int) {
			if running.Add(1) > int64(limit) {
				excess.Add(1)
			}
			calls[i].Add(1)
			running.Add(-1)
		})
		for i := range calls {
			if calls[i].Load() != 1 || excess.Load() > 0 {
				t.Fatalf("%d got %d calls, and %d calls were past the limit", i, calls[i].Load(), excess.Load())
			}
		}
	})
}

func TestWorkersThatWaitAreJoinedByOthersUpToTheLimit(t *testing.T) {
	const limit = 7
	var together sync.WaitGroup
	together.Add(limit)
	var ended atomic.Bool
	go func() {
		parallel.ForEachGrowing(2*limit, 2, limit, func(i int) {
			if i < limit {
				together.Done()
				together.Wait()
			}
		})
		ended.Store(true)
	}()
	testenv.Eventually(t, "the calls that wait for each other have ended", ended.Load)
}
