package proc

import (
	"bytes"
	"time"
)

const idleInterval = 250 * time.Millisecond

// idleShare is the part of one processor that timers and garbage collection may take in an idle command: one in 50.
const idleShare = 50

// idleWatch measures for how long a command has neither worked nor printed anything new.
type idleWatch struct {
	process *Process
	limit   func() time.Duration
	// unlimited spares asking again during one silence.
	unlimited bool
	// since is when the silence was first seen. The others are the totals at that time.
	since         time.Time
	printed, news int64
	busy          time.Duration
}

// reached gives the limit once the command has been idle for that long, and else zero.
func (w *idleWatch) reached() time.Duration {
	printed, news := w.process.printed.Load(), w.process.news.Load()
	w.printed, w.unlimited = printed, w.unlimited && printed == w.printed
	if news != w.news || w.unlimited {
		w.news, w.since = news, time.Time{}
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

// recentLines holds hashes of lines without their digits, so that a client that logs each attempt to reconnect says nothing new.
type recentLines map[uint64]bool

// Limits on what is remembered, and on the size of a read that is compared.
const maxRecent, maxRepeated = 1000, 4 << 10

// add reports whether the output holds anything new. An unfinished line, such as a runner's dot, always does.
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
