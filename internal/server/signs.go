package server

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/lazyre"
)

const (
	// reloadQuiet is how long a server that reloads in its own process must have been silent, and noticeQuiet
	// the same after a line that only says that it has seen the change.
	reloadQuiet, noticeQuiet = 100 * time.Millisecond, time.Second
	maxRoutine               = 1000
)

var (
	// restartNotice is logged while the old process may still answer, by node --watch, nodemon, tsx, Django, Flask, uvicorn and air.
	restartNotice = lazyre.New(`(?i)\brestarting\b|changed, reloading|detected changes? in|has changed`)
	doneNotice    = lazyre.New(`(?i)hmr update|page reload|\b(?:reloaded|rebuilt|compiled)\b`)
	buildNotice   = lazyre.New(`(?i)\b(?:re)?(?:build|compil|bundl|transpil)ing\b|\b(?:running|starting)\b.*\b(?:build|compilation)\b|\bbuild started`)
	changeNotice  = lazyre.New(`(?i)\b(?:reloading|changed?|changes|modified)\b`)
	requestLine   = lazyre.New(`\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) +"?/`)
	// variablePart matches times, counters and ids.
	variablePart = lazyre.New(`(?i)[\w-]*\d[\w-]*|\b[a-f]{6,}\b`)
)

// signs is what a server has logged because of a change.
type signs struct {
	first, last time.Time
	// quiet is how long after last the reload counts as done.
	quiet time.Duration
	// isBuilding is set while the last sign says that work has begun. restarts is set if a new process was announced.
	isBuilding, restarts bool
}

// signReader finds the lines that a change has caused, among those that the server logs anyway.
type signReader struct {
	changed time.Time

	mu      sync.Mutex
	routine map[string]bool
	found   signs
}

func (r *signReader) add(at time.Time, output []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for line := range strings.Lines(ansi.Strip(string(output))) {
		if line = strings.TrimSpace(line); line == "" || requestLine().MatchString(line) {
			continue
		}
		kind := digest.Of(variablePart().ReplaceAllString(line, "0"))[:8]
		isRestart, isDone, isBuild := restartNotice().MatchString(line), doneNotice().MatchString(line), buildNotice().MatchString(line)
		r.found.restarts = r.found.restarts || isRestart
		// An unknown line that comes long after the change has another cause, such as a timer.
		isUnusual := !r.routine[kind] && (r.found.isBuilding || at.Sub(r.changed) < signLimit)
		if !at.After(r.changed) || !isRestart && !isDone && !isBuild && !isUnusual {
			if len(r.routine) < maxRoutine {
				r.routine[kind] = true
			}
			continue
		}
		r.found.first, r.found.last, r.found.isBuilding, r.found.quiet = cmp.Or(r.found.first, at), at, isBuild && !isDone, reloadQuiet
		if !isDone && changeNotice().MatchString(line) {
			r.found.quiet = noticeQuiet
		}
	}
}

func (r *signReader) signs() signs {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.found
}

func (r *signReader) routineKinds() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.routine))
}
