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

func TestARequestAloneMeetsNoOther(t *testing.T) {
	traffic := NewTraffic()
	var underWay, ranAlone atomic.Int32
	var all sync.WaitGroup
	for range 100 {
		all.Go(func() {
			end := traffic.Visit()
			underWay.Add(1)
			Pause(t.Context(), time.Millisecond)
			underWay.Add(-1)
			end()
			traffic.Alone(t.Context(), func(context.Context) {
				if underWay.Add(1) == 1 {
					ranAlone.Add(1)
				}
				underWay.Add(-1)
			})
		})
	}
	if all.Wait(); ranAlone.Load() != 100 {
		t.Errorf("%d of 100 ran alone", ranAlone.Load())
	}
}

func TestWaitingToBeAloneHoldsUpNoVisitAndEnds(t *testing.T) {
	traffic := NewTraffic()
	unwanted := func(context.Context) { t.Error("it ran") }
	endSlow := traffic.Visit()
	ctx, cancel := context.WithCancel(t.Context())
	var waiter sync.WaitGroup
	waiter.Go(func() { traffic.Alone(ctx, unwanted) })
	traffic.Visit()()
	cancel()
	waiter.Wait()
	endSlow()

	traffic.effort.alone.Store(int64(maxAlone))
	traffic.Alone(t.Context(), unwanted)
}

// noisyLog always shows the same error.
type noisyLog struct{ *Traffic }

func (noisyLog) Follow() func() string {
	return func() string { return "TypeError: no cart\n    at handle (/app/cart.js:4:1)\n" }
}

func TestFailuresOfAKnownCauseAreNotRepeatedWithoutEnd(t *testing.T) {
	log := noisyLog{NewTraffic()}
	log.effort.fruitless.Store(maxFruitless - 2)
	repeats := 0
	trail := Trail{Followed: log.Follow(), Repeat: func(context.Context) bool { repeats++; return false }}
	for range 10 {
		trail.Improve(t.Context(), errorpage.Finding{Stock: true}, checks.Target{Root: "/app", Log: log})
	}
	if repeats != 3 {
		t.Errorf("%d failures were repeated, want the first and two more", repeats)
	}
}
