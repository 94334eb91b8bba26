package dom

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/verify/verify/internal/browser/tab"
)

// isWatchable reports whether the top frame's script can watch for the assertion by itself.
func (a Assertion) isWatchable() bool {
	return a.isPositive() && a.URL == "" && a.JS == "" && !strings.Contains(a.Selector, ">>")
}

func filter(assertions []Assertion, keep func(Assertion) bool) []Assertion {
	return slices.DeleteFunc(slices.Clone(assertions), func(a Assertion) bool { return !keep(a) })
}

// expectsAfter returns the expect steps that follow the first n steps before another action, by their numbers.
func (s Settings) expectsAfter(n int) map[int][]Assertion {
	found := map[int][]Assertion{}
	for i := n; i < len(s.Steps) && s.Steps[i].actions()[0].isPassive; i++ {
		if len(s.Steps[i].Expect) > 0 {
			found[i+1] = s.Steps[i].Expect
		}
	}
	return found
}

// watch makes the page, and any that it leads to, look out for the expect steps after the first n steps. It ends the previous watch.
func (v *visit) watch(ctx context.Context, n int) error {
	steps := v.settings.expectsAfter(n)
	if v.stopWatching == nil && len(steps) == 0 {
		return nil
	}
	for number, assertions := range steps {
		if steps[number] = filter(assertions, Assertion.isWatchable); len(steps[number]) == 0 {
			delete(steps, number)
		}
	}
	v.endWatch()
	err := v.tab.Call(ctx, nil, "watchFor", steps, false)
	if len(steps) > 0 && (err == nil || errors.Is(err, tab.ErrNavigating)) {
		v.stopWatching, err = v.tab.CallInNewDocuments(ctx, "watchFor", steps, true)
	}
	if errors.Is(err, tab.ErrNavigating) {
		return nil // the step still polls
	}
	return err
}

func (v *visit) endWatch() {
	if v.stopWatching != nil {
		v.stopWatching()
		v.stopWatching = nil
	}
}

// runExpect waits until the positive assertions have held, and judges the negative ones once the page is quiet.
func runExpect(ctx context.Context, v *visit, a action) error {
	positive := filter(a.Expect, Assertion.isPositive)
	unwatched := filter(positive, func(a Assertion) bool { return !a.isWatchable() })
	var page struct{ HeldBefore, WasSeen bool }
	_ = v.tab.Call(ctx, &page, "sighting", a.number) // the poll below meets the same error
	// What held before the action proves nothing until the action's requests have ended.
	if len(positive) > 0 && (page.HeldBefore || len(unwatched) == len(positive)) {
		if err := v.settler.settle(ctx, 0); err != nil {
			return err
		}
	}
	err := v.poll(ctx, func() ([]miss, error) {
		if err := v.tab.Call(ctx, &page, "sighting", a.number); err != nil {
			return nil, err
		}
		if page.WasSeen {
			positive = unwatched
		}
		return v.stepMisses(v.assert(ctx, positive))
	})
	if err != nil {
		return err
	}
	negative := filter(a.Expect, func(a Assertion) bool { return !a.isPositive() })
	if len(negative) == 0 {
		return nil
	}
	if err := v.settler.settle(ctx, longTimers); err != nil {
		return err
	}
	return v.poll(ctx, func() ([]miss, error) { return v.stepMisses(v.assert(ctx, negative)) })
}

func (v *visit) stepMisses(misses []miss, err error) ([]miss, error) {
	for i, m := range misses {
		misses[i] = v.stepMiss(m)
	}
	return misses, err
}
