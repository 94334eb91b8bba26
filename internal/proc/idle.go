package proc

import (
	"bytes"
	"time"
)

const idleInterval = 250 * time.Millisecond

// An idle command may use 1/idleCPUDivisor of a CPU, for timers and garbage collection.
const idleCPUDivisor = 50

// idleWatch measures how long a command has used no CPU and printed nothing new.
type idleWatch struct {
	process *Process
	limit   func() time.Duration
	// unlimited remembers that limit returned zero, so that it is not called again until there is more output.
	unlimited bool
	// since is when the silence was first seen. The counters below hold their values at that time.
	since               time.Time
	printed, novelReads int64
	cpuTime             time.Duration
}

// reached returns the limit if the command has been idle for that long, or else zero.
func (w *idleWatch) reached() time.Duration {
	printed, novelReads := w.process.printed.Load(), w.process.novelReads.Load()
	w.printed, w.unlimited = printed, w.unlimited && printed == w.printed
	if novelReads != w.novelReads || w.unlimited {
		w.novelReads, w.since = novelReads, time.Time{}
		return 0
	}
	limit := w.limit()
	if w.unlimited = limit == 0; w.unlimited || time.Since(w.since) < limit {
		return 0
	}
	// The total drops when an orphaned process exits, which also counts as activity.
	cpuTime := w.process.tree.cpuTime()
	if !w.since.IsZero() && (cpuTime-w.cpuTime).Abs() <= limit/idleCPUDivisor {
		return limit
	}
	w.since, w.cpuTime = time.Now(), cpuTime
	return 0
}

// recentLines is a set of line hashes that ignore digits, so that "retry 1", "retry 2" is not new output.
type recentLines map[uint64]bool

// Limits on the number of hashes, and on the size of a read that can count as a repeat.
const maxRecent, maxRepeated = 1000, 4 << 10

// add reports whether the output contains anything new. An unfinished line, such as a progress dot, always does.
func (r recentLines) add(output []byte) (isNew bool) {
	if len(output) > maxRepeated || output[len(output)-1] != '\n' {
		return true
	}
	if len(r) > maxRecent {
		clear(r)
	}
	for line := range bytes.Lines(output) {
		var hash uint64
		for _, b := range line {
			if b < '0' || b > '9' {
				hash = hash*31 + uint64(b)
			}
		}
		isNew, r[hash] = isNew || !r[hash], true
	}
	return isNew
}
