// Package tab drives one browser tab: navigation, input, cookies, storage and calls into the page.
// The page script, joined from the files in js, does all DOM work. It runs before a document's own scripts.
package tab

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/urls"
)

// Tab is a page in its own browser context, so no two tabs share cookies. It includes the
// windows that the page opens. Calls go to the current one, which Follow lets change.
type Tab struct {
	Conn  *chrome.Conn
	Frame proto.PageFrameID // the top frame of the first window
	// HasPrivateCache makes Clear empty the HTTP cache. Set it when a user may have signed in.
	HasPrivateCache bool

	contextID  proto.BrowserBrowserContextID
	stopEvents func()
	size       Size
	opened     chan *target // receives the first window
	current    atomic.Pointer[target]

	mu       sync.Mutex
	listener func(Event)
	options  Options
	windows
	interception
	inputState
	downloads
	origins map[string]bool // visited since the last Clear
}

// Event is a notification from one of a tab's windows, or from a frame in it.
type Event struct {
	chrome.Event
	Window proto.PageFrameID // the window's top frame
}

// MaxBody is the size of the largest page, script or source map that is read.
const MaxBody = 64 << 20

// Open opens a blank tab, which accepts all dialogs and denies downloads.
func Open(ctx context.Context, conn *chrome.Conn) (*Tab, error) {
	browser := conn.Client(ctx, "")
	created, err := proto.TargetCreateBrowserContext{DisposeOnDetach: true}.Call(browser)
	if err != nil {
		return nil, err
	}
	t := &Tab{Conn: conn, contextID: created.BrowserContextID, opened: make(chan *target, 1), origins: map[string]bool{}}
	t.targets, t.entered = map[proto.TargetSessionID]*target{}, map[proto.PageFrameID]Frame{}
	if t.stopEvents, err = conn.ListenToContext(ctx, t.contextID, t.handleBrowser); err != nil {
		return nil, err
	}
	if _, err := (proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: t.contextID}).Call(browser); err != nil {
		return nil, err
	}
	select {
	case first := <-t.opened:
		t.Frame = first.frame
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-conn.Alive.Done():
		return nil, chrome.ErrGone
	}
	if err := t.Send(ctx, append(windowSetup(), proto.RuntimeRunIfWaitingForDebugger{})...); err != nil {
		return nil, err
	}
	// Headless Chromium 156 denies the clipboard, whereas a desktop browser allows it after a click.
	return t, conn.Send(ctx, "", t.denyDownloads(), proto.BrowserSetPermission{
		Permission: &proto.BrowserPermissionDescriptor{Name: "clipboard-write"}, Setting: proto.BrowserPermissionSettingGranted, BrowserContextID: t.contextID,
	})
}

// Client returns the current window's client for the Call methods of package proto.
func (t *Tab) Client(ctx context.Context) proto.Client {
	return t.Conn.Client(ctx, t.current.Load().session)
}

// Send makes calls to the current window, and discards their results.
func (t *Tab) Send(ctx context.Context, requests ...proto.Request) error {
	return t.Conn.Send(ctx, t.current.Load().session, requests...)
}

// Listen sets the receiver of the tab's events, or removes it if nil. It must not wait for a call.
func (t *Tab) Listen(listener func(Event)) {
	t.locked(func() { t.listener = listener })
}

func (t *Tab) locked(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}

// handleBrowser handles the events of the browser itself, which may be about another tab.
func (t *Tab) handleBrowser(event chrome.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	chrome.On(event, func(e proto.TargetAttachedToTarget) { t.attach(e, nil) })
	chrome.On(event, func(e proto.TargetDetachedFromTarget) { t.report(event, t.detach(e.SessionID)) })
	chrome.On(event, func(e proto.BrowserDownloadWillBegin) { t.report(event, t.onDownload(e)) })
	chrome.On(event, func(e proto.BrowserDownloadProgress) { t.report(event, t.onDownloadProgress(e)) })
}

func (t *Tab) handle(event chrome.Event, from *target) {
	t.mu.Lock()
	defer t.mu.Unlock()
	chrome.On(event, func(e proto.TargetAttachedToTarget) { t.attach(e, from) })
	chrome.On(event, func(e proto.TargetDetachedFromTarget) { t.detach(e.SessionID) })
	chrome.On(event, func(e proto.RuntimeExecutionContextCreated) { onScriptContext(e, from) })
	chrome.On(event, func(e proto.PageFrameDetached) { delete(from.contexts, e.FrameID) })
	chrome.On(event, func(e proto.PageWindowOpen) { t.onWindowOpen(e) })
	chrome.On(event, func(e proto.PageJavascriptDialogOpening) { t.Conn.Post(from.session, t.answerDialog(e)) })
	chrome.On(event, func(e proto.PageFileChooserOpened) { t.onFileChooser(e, from) })
	chrome.On(event, func(e proto.InputDragIntercepted) { t.dragged = e.Data })
	chrome.On(event, func(e proto.FetchRequestPaused) { t.Conn.Post(from.session, t.intercept(e)) })
	chrome.On(event, func(e proto.SecurityCertificateError) { t.Conn.Post(from.session, t.judgeCertificate(e)) })
	chrome.On(event, func(e proto.PageFrameNavigated) {
		if e.Frame != nil && urls.IsHTTP(e.Frame.SecurityOrigin) && from.isReported {
			t.origins[e.Frame.SecurityOrigin] = true
		}
		if e.Frame != nil && e.Frame.ID == from.window.frame && !isBlank(e.Frame.URL) {
			t.onWindowNavigated(from.window)
		}
	})
	chrome.On(event, func(e proto.PageFrameRequestedNavigation) {
		from.isLeaving = from.isLeaving || e.FrameID == from.frame && !isBlank(e.URL)
	})
	t.report(event, from)
}

// report passes a target's event to the listener. from is nil for another tab's.
func (t *Tab) report(event chrome.Event, from *target) {
	if t.listener != nil && from != nil && from.isReported {
		t.listener(Event{event, from.window.frame})
	}
}

func (t *Tab) visitedOrigins() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Sorted(maps.Keys(t.origins))
}

// Clear removes cookies, storage, history and what Prepare has set.
// It keeps the HTTP cache, which is the reason to reuse tabs.
func (t *Tab) Clear(ctx context.Context) error {
	// Unload first, because the page may store something as it unloads.
	if err := t.Unload(ctx); err != nil {
		return err
	}
	requests := append(t.resetOptions(), proto.NetworkClearBrowserCookies{}, proto.PageResetNavigationHistory{})
	for _, origin := range t.visitedOrigins() {
		requests = append(requests, proto.StorageClearDataForOrigin{Origin: origin, StorageTypes: "local_storage,indexeddb,file_systems,service_workers,cache_storage"})
	}
	if t.HasPrivateCache {
		requests = append(requests, proto.NetworkClearBrowserCache{})
	}
	t.mu.Lock()
	clear(t.origins)
	t.mu.Unlock()
	t.HasPrivateCache = false
	return t.Send(ctx, requests...)
}

// Unload navigates to about:blank.
func (t *Tab) Unload(ctx context.Context) error {
	reply, err := proto.PageNavigate{URL: "about:blank"}.Call(t.Client(ctx))
	if err != nil {
		return err
	}
	if reply.ErrorText != "" {
		return errors.New(reply.ErrorText)
	}
	_, err = proto.RuntimeEvaluate{Expression: `window.name = ""`}.Call(t.Client(ctx))
	return err
}

// Close closes the tab and its windows, even if a script is in an endless loop.
func (t *Tab) Close(ctx context.Context) {
	_ = proto.TargetDisposeBrowserContext{BrowserContextID: t.contextID}.Call(t.Conn.Client(ctx, ""))
	t.stopEvents()
	t.locked(func() {
		for _, attached := range t.targets {
			attached.stopEvents()
		}
	})
}
