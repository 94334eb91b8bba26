// Package events records what a tab reports while a page is checked: its
// requests, exceptions, console errors, dialogs and navigations.
package events

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
	"github.com/verify/verify/internal/parse/text"
)

// Options configure a Journal.
type Options struct {
	Frame proto.PageFrameID // the tab's top frame
	App   urls.App
	// Allow names the rules that are off. Ignore lists parts of the messages and URLs to drop.
	Allow, Ignore []string
	// Abort is called when the page crashes, closes, loops or is too large.
	Abort func(cause error)
}

// Allows reports whether a rule is off.
func (o *Options) Allows(rule string) bool {
	return slices.Contains(o.Allow, rule)
}

// Ignores reports whether any of the texts contains an entry of Ignore.
func (o *Options) Ignores(texts ...string) bool {
	return text.ContainsAny(strings.Join(texts, "\n"), o.Ignore...)
}

// Journal collects the events of one visit. It is safe for concurrent use.
type Journal struct {
	Options

	mu sync.Mutex
	traffic
	state    State
	document *Request
	// spare holds exceptions that were duplicates or over the limit. One is used when a recorded one is revoked.
	spare []*Fault
	// excused holds the messages of faults that do not fail the page.
	excused []string
	// htmlResponse names the last fetch or XHR that received HTML.
	htmlResponse string
	hasSteps     bool
	// navigations counts the documents loaded since the last step began.
	navigations int
	scripts     map[string][]*proto.DebuggerScriptParsed
}

// State is a snapshot of a Journal.
type State struct {
	// Document is the request of the page shown, or of one that failed to load. Navigation is the latest request for a page.
	Document, Navigation Request
	Location             *url.URL // nil until a page has loaded
	Faults               []*Fault
	Dialogs, Popups      []string
	// OutdatedSince is when Vite called a module outdated, which means that it will reload the page.
	OutdatedSince time.Time
	// HasBroadcastError is set when Vite has sent an error to all its pages, whichever one caused it.
	HasBroadcastError bool
	// ReloadedAfterStep is set when a dev server has reloaded the page, undoing the steps.
	ReloadedAfterStep bool
}

// ReloadTimeout is how long Vite 8.4 gets to reload a page with outdated modules.
const ReloadTimeout = 3 * time.Second

// These limits stop a page in a loop from filling the memory.
const (
	// MaxFaults is how many faults of each rank are kept.
	MaxFaults      = 50
	maxSpare       = 5000
	maxDialogs     = 100
	maxNavigations = 20 // the same as Chromium's limit on HTTP redirects
)

var (
	errCrashed  = errors.New("the page crashed its tab, as one does that runs out of memory")
	errClosed   = errors.New("the page closed its own tab")
	errLooping  = errors.New("the page reloads or redirects itself in a loop")
	errTooLarge = fmt.Errorf("the page is larger than the limit of %d MiB", tab.MaxBody>>20)
)

// New returns an empty journal. Pass its Handle method to tab.Listen.
func New(o Options) *Journal {
	t := traffic{open: map[proto.NetworkRequestID]*Request{}, repeats: map[string]repeat{}, answered: map[string][2]string{}}
	return &Journal{Options: o, traffic: t, scripts: map[string][]*proto.DebuggerScriptParsed{}}
}

// Handle records an event.
func (j *Journal) Handle(event chrome.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	s := &j.state
	chrome.On(event, j.onRequest)
	chrome.On(event, j.onResponse)
	chrome.On(event, j.onRawHeaders)
	chrome.On(event, j.onData)
	chrome.On(event, func(e proto.NetworkLoadingFinished) { j.end(e.RequestID) })
	chrome.On(event, j.onRequestFailed)
	chrome.On(event, j.onSocket)
	chrome.On(event, func(e proto.NetworkWebSocketHandshakeResponseReceived) { j.end(e.RequestID) })
	chrome.On(event, func(e proto.NetworkWebSocketClosed) { j.end(e.RequestID) })
	chrome.On(event, j.onSocketError)
	chrome.On(event, j.onSocketMessage)
	chrome.On(event, j.onNavigated)
	chrome.On(event, func(e proto.PageNavigatedWithinDocument) { j.setLocation(e.FrameID, e.URL) })
	chrome.On(event, j.onException)
	chrome.On(event, j.onExceptionRevoked)
	chrome.On(event, j.onConsole)
	chrome.On(event, j.onBrowserLog)
	chrome.On(event, func(e proto.PageJavascriptDialogOpening) { s.Dialogs = appendUpTo(s.Dialogs, e.Message, maxDialogs) })
	chrome.On(event, func(e proto.PageWindowOpen) { s.Popups = appendUpTo(s.Popups, e.URL, maxDialogs) })
	chrome.On(event, func(e proto.DebuggerScriptParsed) { j.scripts[e.URL] = append(j.scripts[e.URL], &e) })
	chrome.On(event, func(proto.InspectorTargetCrashed) { j.Abort(errCrashed) })
	chrome.On(event, func(proto.InspectorDetached) { j.Abort(errClosed) })
}

func appendUpTo[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		return list
	}
	return append(list, item)
}

func (j *Journal) onNavigated(e proto.PageFrameNavigated) {
	if e.Frame == nil || e.Frame.ID != j.Frame {
		return
	}
	// A cold dev server reloads a page that it served too early. Drop that page's faults, since real ones recur.
	if at := j.state.Location; at != nil && !j.hasSteps && urls.StripQuery(at.String()) == urls.StripQuery(e.Frame.URL) {
		j.state.Faults, j.spare = nil, nil
	}
	if j.navigations++; j.navigations > maxNavigations {
		j.Abort(errLooping)
	}
	j.state.OutdatedSince = time.Time{}
	j.leaveDocument(e.Frame.LoaderID)
	if j.navigation != nil && j.navigation.loader == e.Frame.LoaderID {
		j.document = j.navigation
	}
	if e.Frame.UnreachableURL == "" {
		j.setLocation(e.Frame.ID, e.Frame.URL+e.Frame.URLFragment)
	}
}

func (j *Journal) setLocation(frame proto.PageFrameID, address string) {
	if location, err := url.Parse(address); err == nil && frame == j.Frame {
		j.state.Location = location
	}
}

// State returns a snapshot.
func (j *Journal) State() State {
	j.mu.Lock()
	defer j.mu.Unlock()
	s, none := j.state, new(Request)
	s.Document, s.Navigation, s.Faults = *cmp.Or(j.document, none), *cmp.Or(j.navigation, none), slices.Clone(s.Faults)
	return s
}

// HasFailed reports whether the page has a fault that no reload is about to clear.
func (s State) HasFailed() bool {
	return time.Since(s.OutdatedSince) > ReloadTimeout && slices.ContainsFunc(s.Faults, func(f *Fault) bool { return !f.IsWarning })
}

func (j *Journal) locked(f func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	f()
}

// BeginStep records that a step starts. From then on a reload keeps the faults.
func (j *Journal) BeginStep() {
	j.locked(func() { j.hasSteps, j.navigations = true, 0 })
}

// Rewind forgets the document and restores the faults of an earlier state, before a page is loaded again.
func (j *Journal) Rewind(to State) {
	j.locked(func() { j.state.Faults, j.document, j.navigations = slices.Clone(to.Faults), nil, 0 })
}

// ExpectReload restarts the wait for a reload.
func (j *Journal) ExpectReload() {
	j.locked(func() { j.state.OutdatedSince = time.Now() })
}
