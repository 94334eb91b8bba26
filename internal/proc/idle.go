package proc

import "time"

const idleInterval = 250 * time.Millisecond

// idleShare is the part of one processor that timers and garbage collection may take in an idle command: one in 50.
const idleShare = 50

// idleWatch measures for how long a command has neither printed nor worked.
type idleWatch struct {
	process *Process
	limit   func() time.Duration
	// unlimited spares asking again during one silence.
	unlimited bool
	// since is when the silence was first seen. The others are the totals at that time.
	since   time.Time
	printed int64
	busy    time.Duration
}

// reached gives the limit once the command has been idle for that long, and else zero.
func (w *idleWatch) reached() time.Duration {
	printed := w.process.printed.Load()
	if printed != w.printed {
		w.printed, w.since, w.unlimited = printed, time.Time{}, false
		return 0
	}
	if w.unlimited {
		return 0
	}
	limit := w.limit()
	if w.unlimited = limit == 0; w.unlimited || time.Since(w.since) < limit {
		return 0
	}
	// The sum falls when a process ends without a parent in the tree, which is activity too.
	busy := w.process.tree.busy()
	if !w.since.IsZero() && (busy-w.busy).Abs() <= limit/idleShare {
		return limit
	}
	w.since, w.busy = time.Now(), busy
	return 0
}
