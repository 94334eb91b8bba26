// Package events records what a tab reports while a page is checked: its
// requests, exceptions, console errors, dialogs, downloads and navigations.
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
	Frame proto.PageFrameID // the top frame of the tab's first window
	// Window, if set, returns that of the current window.
	Window func() proto.PageFrameID
	App    urls.App
	// IsStubbed, if set, recognises the requests whose status is on purpose.
	IsStubbed func(method, address string) bool
	// AcceptsCertificate is that of the tab's options.
	AcceptsCertificate func(address string) bool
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
	state State
	// event is the one being handled, and pages holds a page for each window, in the order of their opening.
	event tab.Event
	pages []*page
	// badCertificates holds the error of each host whose certificate the tab has refused.
	badCertificates map[string]string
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
	// Document is the request of the current window's page, or of one that failed to load. Navigation is its latest request for a page.
	Document, Navigation Request
	Location             *url.URL // nil until a page has loaded
	// Documents holds the Document of every window. InNewWindow is set if the current one is not the first.
	Documents   []Request
	InNewWindow bool
	Faults      []*Fault
	Dialogs     []string
	Downloads   []Download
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
	return &Journal{Options: o, traffic: t, pages: []*page{{window: o.Frame}}, badCertificates: map[string]string{}, scripts: map[string][]*proto.DebuggerScriptParsed{}}
}

// Handle records an event.
func (j *Journal) Handle(from tab.Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.event = from
	s, event := &j.state, from.Event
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
	chrome.On(event, j.onWindowOpen)
	chrome.On(event, j.onDetached)
	chrome.On(event, j.onDownloadRequest)
	chrome.On(event, j.onDownload)
	chrome.On(event, j.onDownloadProgress)
	chrome.On(event, j.onCertificateError)
	chrome.On(event, func(e proto.DebuggerScriptParsed) { j.scripts[e.URL] = append(j.scripts[e.URL], &e) })
	chrome.On(event, func(proto.InspectorTargetCrashed) { j.Abort(errCrashed) })
}

func appendUpTo[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		return list
	}
	return append(list, item)
}

// State returns a snapshot.
func (j *Journal) State() State {
	j.mu.Lock()
	defer j.mu.Unlock()
	s, current, none := j.state, j.currentPage(), new(Request)
	s.Document, s.Navigation, s.Location = *cmp.Or(current.document, none), *cmp.Or(current.navigation, none), current.location
	s.InNewWindow, s.Faults, s.Downloads = current != j.pages[0], slices.Clone(s.Faults), slices.Clone(s.Downloads)
	for _, p := range j.pages {
		s.Documents = append(s.Documents, *cmp.Or(p.document, none))
	}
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
	j.locked(func() { j.hasSteps, j.navigations, j.opening = true, 0, 0 })
}

// Rewind forgets the document and restores the faults of an earlier state, before a page is loaded again.
func (j *Journal) Rewind(to State) {
	j.locked(func() { j.state.Faults, j.currentPage().document, j.navigations = slices.Clone(to.Faults), nil, 0 })
}

// ExpectReload restarts the wait for a reload.
func (j *Journal) ExpectReload() {
	j.locked(func() { j.state.OutdatedSince = time.Now() })
}
