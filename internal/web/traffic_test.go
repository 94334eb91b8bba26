package web

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"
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

	traffic.spent = maxAlone
	traffic.Alone(t.Context(), unwanted)
}
