package dom

import (
	"context"
	"slices"
	"strings"

	"github.com/verify/verify/internal/browser/chrome"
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
	for _, window := range v.windows() {
		_ = window.Call(ctx, nil, "watchFor", steps, false) // the step still polls
	}
	if len(steps) == 0 {
		return nil
	}
	stop, err := v.tab.CallInNewDocuments(ctx, "watchFor", steps, true)
	if v.stopWatching = stop; chrome.IsProtocolError(err) {
		return nil // the window has closed
	}
	return err
}

// windows returns the top frames of the open windows, the current one last.
func (e *pageEnv) windows() []tab.Frame {
	return append(slices.DeleteFunc(e.tab.OtherFrames(), func(f tab.Frame) bool { return f.Path != "" }), e.tab.Top())
}

// sighting says whether a step's watched assertions held before the action, and whether they have come to hold since.
func (e *pageEnv) sighting(ctx context.Context, number int) (heldBefore, wasSeen bool) {
	for _, window := range e.windows() {
		var page struct{ HeldBefore, WasSeen bool }
		_ = window.Call(ctx, &page, "sighting", number) // the assertions meet the same error
		heldBefore, wasSeen = heldBefore || page.HeldBefore, wasSeen || page.WasSeen
	}
	return heldBefore, wasSeen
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
	// What held before the action proves nothing until the action's requests have ended. Nor does the old URL.
	if heldBefore, _ := v.sighting(ctx, a.number); heldBefore || slices.ContainsFunc(positive, func(a Assertion) bool { return a.URL != "" }) {
		if err := v.settler.settle(ctx, 0); err != nil {
			return err
		}
	}
	err := v.poll(ctx, func() ([]miss, error) {
		if _, wasSeen := v.sighting(ctx, a.number); wasSeen {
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
