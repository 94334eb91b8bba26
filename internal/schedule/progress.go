package schedule

import (
	"maps"
	"slices"
	"sync"
)

// Progress is told whenever a run's activity changes. It may be nil.
type Progress func(Activity)

// Activity is how far a run has come.
type Activity struct {
	// Queued is set while the run waits for another one.
	Queued      bool
	Running     []string
	Done, Total int
}

type tracker struct {
	progress    Progress
	mu          sync.Mutex
	running     map[string]int
	done, total int
}

// begin counts something as running until the returned function is called.
func (t *tracker) begin(name string) (end func()) {
	t.update(func() { t.running[name]++ })
	return func() {
		t.update(func() {
			if t.running[name]--; t.running[name] == 0 {
				delete(t.running, name)
			}
		})
	}
}

func (t *tracker) update(change func()) {
	if t.progress == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	t.progress(Activity{Running: slices.Sorted(maps.Keys(t.running)), Done: t.done, Total: t.total})
}
