package web

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web/errorpage"
)

func TestAloneExcludesOtherRequests(t *testing.T) {
	traffic := NewTraffic()
	var inFlight, ranAlone atomic.Int32
	var all sync.WaitGroup
	for range 100 {
		all.Go(func() {
			end := traffic.BeginRequest()
			inFlight.Add(1)
			_ = Sleep(t.Context(), time.Millisecond)
			inFlight.Add(-1)
			end()
			traffic.RunExclusive(t.Context(), func(context.Context) {
				if inFlight.Add(1) == 1 {
					ranAlone.Add(1)
				}
				inFlight.Add(-1)
			})
		})
	}
	if all.Wait(); ranAlone.Load() != 100 {
		t.Errorf("%d of 100 ran alone", ranAlone.Load())
	}
}

func TestAloneBlocksNoVisitWhileWaitingAndGivesUp(t *testing.T) {
	traffic := NewTraffic()
	mustNotRun := func(context.Context) { t.Error("it ran") }
	endSlow := traffic.BeginRequest()
	ctx, cancel := context.WithCancel(t.Context())
	var waiter sync.WaitGroup
	waiter.Go(func() { traffic.RunExclusive(ctx, mustNotRun) })
	traffic.BeginRequest()()
	cancel()
	waiter.Wait()
	endSlow()

	traffic.budget.exclusiveTime.Store(int64(maxExclusiveTime))
	traffic.RunExclusive(t.Context(), mustNotRun)
}

// noisyLog always shows the same error.
type noisyLog struct{ *Traffic }

func (noisyLog) Follow() func() string {
	return func() string { return "TypeError: no cart\n    at handle (/app/cart.js:4:1)\n" }
}

func TestRetriesForAKnownCauseAreLimited(t *testing.T) {
	log := noisyLog{NewTraffic()}
	log.budget.duplicates.Store(maxDuplicates - 2)
	repeats := 0
	search := LogSearch{ReadLog: log.Follow(), Retry: func(context.Context) bool { repeats++; return false }}
	for range 10 {
		search.Explain(t.Context(), errorpage.Finding{Generic: true}, checks.Target{Root: "/app", Log: log})
	}
	if repeats != 3 {
		t.Errorf("%d failures were repeated, want the first and two more", repeats)
	}
}
