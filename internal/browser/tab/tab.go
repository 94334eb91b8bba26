// Package tab drives one browser tab: navigation, input, cookies, storage and calls into the page.
// The page script, joined from the files in js, does all DOM work. It runs before a document's own scripts.
package tab

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/go-rod/rod/lib/proto"
	"golang.org/x/sync/errgroup"

	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/urls"
)

// Tab is a page in its own browser context, so no two tabs share cookies.
type Tab struct {
	Conn  *chrome.Conn
	Frame proto.PageFrameID // the top frame
	// HasPrivateCache makes Clear empty the HTTP cache. Set it when a user may have signed in.
	HasPrivateCache bool

	contextID  proto.BrowserBrowserContextID
	session    proto.TargetSessionID
	stopEvents func()
	size       Size

	mu       sync.Mutex
	listener func(chrome.Event)
	origins  map[string]bool // visited since the last Clear
}

// MaxBody is the size of the largest page, script or source map that is read.
const MaxBody = 64 << 20

// maxPostData is the size of the largest request body that events include.
const maxPostData = 16 << 10

// Open opens a blank tab, which accepts all dialogs and denies downloads.
func Open(ctx context.Context, conn *chrome.Conn) (*Tab, error) {
	browser := conn.Client(ctx, "")
	created, err := proto.TargetCreateBrowserContext{DisposeOnDetach: true}.Call(browser)
	if err != nil {
		return nil, err
	}
	t := &Tab{Conn: conn, contextID: created.BrowserContextID, origins: map[string]bool{}}
	page, err := proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: t.contextID}.Call(browser)
	if err != nil {
		return nil, err
	}
	attached, err := proto.TargetAttachToTarget{TargetID: page.TargetID, Flatten: true}.Call(browser)
	if err != nil {
		return nil, err
	}
	t.session, t.Frame = attached.SessionID, proto.PageFrameID(page.TargetID)
	t.stopEvents = conn.Listen(t.session, t.handle)
	return t, t.Send(ctx,
		proto.PageEnable{}, proto.RuntimeEnable{}, proto.LogEnable{}, proto.InspectorEnable{},
		proto.NetworkEnable{MaxTotalBufferSize: new(2 * MaxBody), MaxResourceBufferSize: new(MaxBody), MaxPostDataSize: new(maxPostData)},
		proto.PageAddScriptToEvaluateOnNewDocument{Source: pageScript()},
		// Otherwise a background tab gets no animation frames and no focus events.
		proto.EmulationSetFocusEmulationEnabled{Enabled: true},
		// Headless Chromium 156 denies this, whereas a desktop browser allows it after a click.
		proto.BrowserSetPermission{
			Permission: &proto.BrowserPermissionDescriptor{Name: "clipboard-write"}, Setting: proto.BrowserPermissionSettingGranted, BrowserContextID: t.contextID,
		},
		proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorDeny, BrowserContextID: t.contextID},
	)
}

// Client returns the tab's client for the Call methods of package proto.
func (t *Tab) Client(ctx context.Context) proto.Client {
	return t.Conn.Client(ctx, t.session)
}

// Send makes calls concurrently, and discards their results.
func (t *Tab) Send(ctx context.Context, requests ...proto.Request) error {
	var calls errgroup.Group
	for _, request := range requests {
		calls.Go(func() error {
			_, err := t.Conn.Call(ctx, string(t.session), request.ProtoReq(), request)
			return err
		})
	}
	return calls.Wait()
}

// Listen sets the receiver of the tab's events, or removes it if nil. It must not wait for a call.
func (t *Tab) Listen(listener func(chrome.Event)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listener = listener
}

func (t *Tab) handle(event chrome.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	chrome.On(event, func(e proto.PageJavascriptDialogOpening) {
		// An open dialog blocks the page. A call from this goroutine would deadlock.
		go t.Send(t.Conn.Alive, proto.PageHandleJavaScriptDialog{Accept: true, PromptText: e.DefaultPrompt}) //nolint:errcheck // the page may be gone
	})
	chrome.On(event, func(e proto.PageFrameNavigated) {
		if e.Frame != nil && urls.IsHTTP(e.Frame.SecurityOrigin) {
			t.origins[e.Frame.SecurityOrigin] = true
		}
	})
	if t.listener != nil {
		t.listener(event)
	}
}

func (t *Tab) visitedOrigins() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Sorted(maps.Keys(t.origins))
}

// Clear removes cookies, storage and history. It keeps the HTTP cache, which is the reason to reuse tabs.
func (t *Tab) Clear(ctx context.Context) error {
	// Unload first, because the page may store something as it unloads.
	if err := t.Unload(ctx); err != nil {
		return err
	}
	requests := []proto.Request{proto.NetworkClearBrowserCookies{}, proto.PageResetNavigationHistory{}}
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

// Close closes the tab and its popups, even if a script is in an endless loop.
func (t *Tab) Close(ctx context.Context) {
	t.stopEvents()
	_ = proto.TargetDisposeBrowserContext{BrowserContextID: t.contextID}.Call(t.Conn.Client(ctx, ""))
}
