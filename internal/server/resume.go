package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/web"
)

const (
	// signLimit is how long after a change a server may take to show that it reloads.
	signLimit = 2 * time.Second
	// reloadQuiet is how long a server that reloads in its own process must have been silent.
	reloadQuiet = 100 * time.Millisecond
	signPoll    = 20 * time.Millisecond
	maxRoutine  = 1000
)

// Kept is the process of a server that an earlier run started.
type Kept interface {
	Process
	Members() []proc.Member
	// Attach passes on the output since the given time, and all that follows, until the process is stopped or attached again.
	Attach(since time.Time, receive func(at time.Time, output []byte))
}

// Version identifies the code and settings that a server would start with.
type Version struct {
	// Key covers all that it does not reload by itself.
	Key string
	// Reloaded holds a stamp of each file that it does, and Content is a digest of those files.
	Reloaded map[string]string
	Content  string
}

// ChangeSince describes the edits to the reloaded files since an older version.
func (v Version) ChangeSince(old Version, root string) (change Change) {
	for _, names := range []map[string]string{v.Reloaded, old.Reloaded} {
		for name := range names {
			if v.Reloaded[name] == old.Reloaded[name] {
				continue
			}
			changed, modified := inputs.Times(root, name)
			if changed.After(change.Latest) {
				change.Latest = changed
			}
			change.IsBackdated = change.IsBackdated || changed.Sub(modified).Abs() > time.Second
		}
	}
	return change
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

// Change describes the edits to the files that a server reloads. The zero Change is none.
type Change struct {
	Latest time.Time
	// IsBackdated is set if a file's modification time is older than its edit, as after mv or cp -p.
	IsBackdated bool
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
	signs := &reloadSigns{changed: changed, routine: map[string]bool{}}
	for _, kind := range history.Routine {
		signs.routine[kind] = true
	}
	process.Attach(history.Current, signs.add)
	defer func() { history.Routine = signs.routineKinds() }()
	for ; process.Alive(); _ = web.Sleep(ctx, signPoll) {
		first, last, restarts := signs.seen()
		hasReplaced, newest := replacements(process.Members(), history)
		switch restarts = restarts || hasReplaced && silent == nil; {
		case silent != nil && !restarts:
			return changed, true
		case first.IsZero():
		case restarts && hasReplaced && newest.After(changed):
			return newest, true
		case !restarts && (time.Since(last) >= reloadQuiet || time.Since(first) >= signLimit):
			return changed, true
		}
		if time.Since(cmp.Or(first, changed)) > signLimit || ctx.Err() != nil {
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

var (
	// restartNotice is logged while the old process may still answer, by node --watch, nodemon, tsx, Django, Flask, uvicorn and air.
	restartNotice = lazyre.New(`(?i)\brestarting\b|changed, reloading|detected changes? in|has changed`)
	reloadNotice  = lazyre.New(`(?i)hmr update|page reload|\b(?:reloaded|rebuilt|compiled)\b`)
	requestLine   = lazyre.New(`\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) +"?/`)
	digits        = lazyre.New(`\d+`)
)

// reloadSigns finds the lines that a change has caused, among those that the server logs anyway.
type reloadSigns struct {
	changed time.Time

	mu          sync.Mutex
	routine     map[string]bool
	first, last time.Time
	restarts    bool
}

func (r *reloadSigns) add(at time.Time, output []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for line := range strings.Lines(ansi.Strip(string(output))) {
		if line = strings.TrimSpace(line); line == "" || requestLine().MatchString(line) {
			continue
		}
		kind, isRestart := digest.Of(digits().ReplaceAllString(line, "0"))[:8], restartNotice().MatchString(line)
		r.restarts = r.restarts || isRestart
		if at.After(r.changed) && (isRestart || reloadNotice().MatchString(line) || !r.routine[kind]) {
			r.first, r.last = cmp.Or(r.first, at), at
		} else if len(r.routine) < maxRoutine {
			r.routine[kind] = true
		}
	}
}

func (r *reloadSigns) seen() (first, last time.Time, restarts bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.first, r.last, r.restarts
}

func (r *reloadSigns) routineKinds() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.routine))
}
