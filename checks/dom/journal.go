package dom

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// journal notes what a tab reports during one visit. The connection writes to
// it while the visit reads.
type journal struct {
	settings Settings
	frame    proto.PageFrameID
	app      app
	// abort ends the visit early.
	abort func(cause error)

	mu sync.Mutex
	traffic
	// document is the page's request, once the page has come or has failed to.
	document *request
	location *url.URL
	faults   []*fault
	// spare are exceptions that faults had no room for, or had already. They count once those are withdrawn.
	spare []*fault
	// excused are the messages of the faults that do not fail the page.
	excused []string
	// pageForData is the last request for data that got a page.
	pageForData string
	dialogs     []string
	popups      []string
	// stepping is set from the first step on.
	stepping bool
	// documents counts those that have come since the last step began.
	documents int
	// outdatedSince is when Vite said that it is about to reload the page.
	outdatedSince time.Time
	// broadcast is set when Vite has told all its pages of an error in any of them.
	broadcast bool
	// disturbed is set when a dev server has reloaded the page after a step, which undoes that.
	disturbed bool
	scripts   map[string][]*proto.DebuggerScriptParsed
}

// A page that logs in a loop has made its point by then.
const (
	maxFaults  = 50 // of each rank
	maxSpare   = 5000
	maxDialogs = 100
)

// maxDocuments is also Chromium's limit on redirects by a server.
const maxDocuments = 20

func (j *journal) hear(event cdp.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	on(event, j.requestSent)
	on(event, j.responseReceived)
	on(event, j.headersReceived)
	on(event, j.dataReceived)
	on(event, func(e proto.NetworkLoadingFinished) { j.end(e.RequestID) })
	on(event, j.requestFailed)
	on(event, j.socketOpening)
	on(event, func(e proto.NetworkWebSocketHandshakeResponseReceived) { j.end(e.RequestID) })
	on(event, func(e proto.NetworkWebSocketClosed) { j.end(e.RequestID) })
	on(event, j.socketFailed)
	on(event, j.socketMessage)
	on(event, j.navigated)
	on(event, func(e proto.PageNavigatedWithinDocument) { j.moveTo(e.FrameID, e.URL) })
	on(event, j.exceptionThrown)
	on(event, j.exceptionRevoked)
	on(event, j.consoleCalled)
	on(event, j.browserLogged)
	on(event, func(e proto.PageJavascriptDialogOpening) { j.dialogs = appendUpTo(j.dialogs, e.Message, maxDialogs) })
	on(event, func(e proto.PageWindowOpen) { j.popups = appendUpTo(j.popups, e.URL, maxDialogs) })
	on(event, func(e proto.DebuggerScriptParsed) { j.scripts[e.URL] = append(j.scripts[e.URL], &e) })
	on(event, func(proto.InspectorTargetCrashed) { j.abort(errCrashed) })
	on(event, func(proto.InspectorDetached) { j.abort(errClosed) })
}

func appendUpTo[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		return list
	}
	return append(list, item)
}

func (j *journal) navigated(e proto.PageFrameNavigated) {
	if e.Frame == nil || e.Frame.ID != j.frame {
		return
	}
	// A cold dev server reloads a page that it served too early. A true fault recurs.
	if j.location != nil && !j.stepping && withoutQuery(j.location.String()) == withoutQuery(e.Frame.URL) {
		j.faults, j.spare = nil, nil
	}
	if j.documents++; j.documents > maxDocuments {
		j.abort(errLooping)
	}
	j.outdatedSince = time.Time{}
	j.leaveDocument(e.Frame.LoaderID)
	if j.navigation != nil && j.navigation.loader == e.Frame.LoaderID {
		j.document = j.navigation
	}
	if e.Frame.UnreachableURL == "" {
		j.moveTo(e.Frame.ID, e.Frame.URL+e.Frame.URLFragment)
	}
}

func (j *journal) moveTo(frame proto.PageFrameID, address string) {
	if location, err := url.Parse(address); err == nil && frame == j.frame {
		j.location = location
	}
}

// note keeps a fault, unless the check excuses it or has it already.
func (j *journal) note(f *fault) {
	isExcused := j.settings.allows(f.check) || j.settings.ignores(f.message, f.url, f.origin())
	if isExcused || f.minor {
		j.excused = appendUpTo(j.excused, f.message, maxFaults)
	}
	if !isExcused && !j.admit(f) && f.exception != 0 {
		j.spare = appendUpTo(j.spare, f, maxSpare)
	}
}

// admit limits each rank of faults by itself, so that a flood of one hides no other.
func (j *journal) admit(f *fault) bool {
	alike := 0
	for _, other := range j.faults {
		if other.rank() == f.rank() {
			alike++
		}
	}
	if alike >= maxFaults || slices.ContainsFunc(j.faults, f.repeats) {
		return false
	}
	j.faults = append(j.faults, f)
	return true
}

func (j *journal) hasExcused(message string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return message != "" && slices.ContainsFunc(j.excused, func(excused string) bool { return strings.Contains(excused, message) })
}

// state is the journal at one moment.
type state struct {
	// document has no URL until the page has come.
	document             request
	location             *url.URL
	faults               []*fault
	dialogs, popups      []string
	outdatedSince        time.Time
	broadcast, disturbed bool
}

func (j *journal) state() state {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := state{
		location: j.location, faults: slices.Clone(j.faults), dialogs: j.dialogs, popups: j.popups,
		outdatedSince: j.outdatedSince, broadcast: j.broadcast, disturbed: j.disturbed,
	}
	if j.document != nil {
		s.document = *j.document
	}
	return s
}

// hasFailed reports whether the verdict is known, whatever happens next.
func (s state) hasFailed() bool {
	return time.Since(s.outdatedSince) > reloadLimit && slices.ContainsFunc(s.faults, func(f *fault) bool { return !f.minor })
}

// wasCutOff reports whether the server dropped the page after its start.
func (s state) wasCutOff() bool {
	return s.document.failure != "" && s.document.status == http.StatusOK
}

// change runs a function that reads or writes the journal.
func (j *journal) change(f func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	f()
}

// oldestOpen is the code or data that the page has waited for the longest.
func (j *journal) oldestOpen() (request, bool) {
	return j.oldestWhere(func(r *request) bool {
		return (r.isCode() || r.isData()) && r.loader != "" && !isHotReload(r.url) && !j.settings.ignores(r.url)
	})
}

func (j *journal) oldestWhere(fits func(*request) bool) (request, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.oldest(fits)
}
