package server

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/web"
)

const (
	// signLimit is how long after a change a server may take to show that it reloads.
	signLimit = 2 * time.Second
	signPoll  = 20 * time.Millisecond
)

// Kept is the process of a server that an earlier run started.
type Kept interface {
	Process
	Members() []proc.Member
	// Attach passes on the output since the given time, and all that follows, until the process is stopped or attached again.
	Attach(since time.Time, receive func(at time.Time, output []byte))
}

// History is what one run must tell the next about a kept server.
type History struct {
	Traits Traits
	// Current is the last time at which the server was known to have the present files.
	Current time.Time
	// Members are the ids of its processes at that time.
	Members []int
	// Routine holds a hash of each kind of line that it logs when no file has changed.
	Routine []string
	// StartTime is how long its start took.
	StartTime time.Duration
}

// MarkCurrent records that the server has the present files.
func (h *History) MarkCurrent(process Kept) {
	h.Current, h.Members = time.Now(), nil
	for _, member := range process.Members() {
		h.Members = append(h.Members, member.ID)
	}
}

// Resume returns a kept server once it has taken up the change. It returns nil if that is not certain, and the server must restart.
func Resume(ctx context.Context, s Settings, options Options, process Kept, history *History, change Change, target checks.Target) *Server {
	app, err := newServer(s, options)
	if err != nil {
		return nil
	}
	since, hasChanged := time.Now(), !change.Latest.IsZero()
	if hasChanged {
		var ok bool
		if since, ok = awaitReload(ctx, process, history, change); !ok {
			return nil
		}
	} else if !isListening(ctx, app.Address) {
		return nil
	}
	c := newChild(s, target)
	process.Attach(since, func(_ time.Time, output []byte) { _, _ = c.input.Write(output) })
	c.adopt(process, Port{})
	// A failed reload is not reported, because the restart says better what is wrong.
	s.Timeout = min(cmp.Or(s.Timeout, defaultTimeout), signLimit+3*history.StartTime)
	if hasChanged {
		if app.awaitReady(ctx, s, c) != nil {
			if ctx.Err() == nil {
				c.stop()
			}
			return nil
		}
		history.MarkCurrent(process)
	}
	app.Traits, app.log, app.child = history.Traits, c.log, c
	return app
}

// awaitReload reports whether the server has seen the change, and since when its output is that of the new code.
// It sends no request, because the request's line in the log would prove nothing.
func awaitReload(ctx context.Context, process Kept, history *History, change Change) (since time.Time, ok bool) {
	changed, silent := change.Latest, history.Traits.Reloader
	if changed.Before(history.Current) { // it was edited while the last run waited for it
		changed = history.Current
	}
	if time.Until(changed) > 0 { // the file system has another clock
		return changed, false
	}
	if silent != nil && (change.IsBackdated || web.Sleep(ctx, time.Until(changed.Add(silent.Delay))) != nil) {
		return changed, false
	}
	reader := &signReader{changed: changed, routine: map[string]bool{}}
	for _, kind := range history.Routine {
		reader.routine[kind] = true
	}
	process.Attach(history.Current, reader.add)
	defer func() { history.Routine = reader.routineKinds() }()
	for ; process.Alive(); _ = web.Sleep(ctx, signPoll) {
		found := reader.signs()
		hasReplaced, newest := replacements(process.Members(), history)
		switch restarts := found.restarts || hasReplaced && silent == nil; {
		case silent != nil && !restarts:
			return changed, true
		case found.first.IsZero():
		case restarts && hasReplaced && newest.After(changed):
			return newest, true
		case restarts, found.isBuilding, newest.After(changed): // a new process beside the old ones is a compiler, or a successor
		case time.Since(found.last) >= found.quiet:
			return changed, true
		}
		if time.Since(cmp.Or(found.first, changed)) > signLimit || ctx.Err() != nil {
			break
		}
	}
	return changed, false
}

// replacements reports whether one of the server's processes has ended and another has started, and when the newest did.
func replacements(members []proc.Member, history *History) (hasReplaced bool, newest time.Time) {
	old := 0
	for _, member := range members {
		if slices.Contains(history.Members, member.ID) {
			old++
		} else if member.Started.After(newest) {
			newest = member.Started
		}
	}
	return old < len(history.Members) && !newest.IsZero(), newest
}
