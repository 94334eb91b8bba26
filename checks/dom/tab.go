package dom

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
	"golang.org/x/sync/errgroup"

	"github.com/verify/verify/internal/web"
)

// tab is a page in a browser context of its own, so no two tabs share cookies.
type tab struct {
	connection *connection
	context    proto.BrowserBrowserContextID
	id         proto.TargetSessionID
	frame      proto.PageFrameID
	size       viewport
	// mayBePrivate is set once the cache may hold what only a signed-in user gets.
	mayBePrivate bool

	mu       sync.Mutex
	listener func(cdp.Event)
	// origins are those that may have stored something since the tab was cleared.
	origins map[string]bool
}

// maxBody is the size of the largest page, script or source map that is read.
const maxBody = 64 << 20

// maxPosted is the size of the largest request body by which requests are told apart.
const maxPosted = 16 << 10

func openTab(ctx context.Context, c *connection) (*tab, error) {
	browser := c.caller(ctx, "")
	created, err := proto.TargetCreateBrowserContext{DisposeOnDetach: true}.Call(browser)
	if err != nil {
		return nil, err
	}
	t := &tab{connection: c, context: created.BrowserContextID, origins: map[string]bool{}}
	page, err := proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: t.context}.Call(browser)
	if err != nil {
		return nil, err
	}
	attached, err := proto.TargetAttachToTarget{TargetID: page.TargetID, Flatten: true}.Call(browser)
	if err != nil {
		return nil, err
	}
	t.id, t.frame = attached.SessionID, proto.PageFrameID(page.TargetID)
	c.listeners.Store(string(t.id), t.hear)
	return t, t.send(ctx,
		proto.PageEnable{}, proto.RuntimeEnable{}, proto.LogEnable{}, proto.InspectorEnable{},
		proto.NetworkEnable{MaxTotalBufferSize: new(2 * maxBody), MaxResourceBufferSize: new(maxBody), MaxPostDataSize: new(maxPosted)},
		proto.PageAddScriptToEvaluateOnNewDocument{Source: pageScript()},
		// Without it a tab in the background gets no frames, and no focus events.
		proto.EmulationSetFocusEmulationEnabled{Enabled: true},
		// A visitor's browser allows this on a click, and a headless one does not.
		proto.BrowserSetPermission{
			Permission: &proto.BrowserPermissionDescriptor{Name: "clipboard-write"}, Setting: proto.BrowserPermissionSettingGranted, BrowserContextID: t.context,
		},
		proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorDeny, BrowserContextID: t.context},
	)
}

func (t *tab) caller(ctx context.Context) caller {
	return t.connection.caller(ctx, t.id)
}

// send makes calls whose order and answers do not matter.
func (t *tab) send(ctx context.Context, requests ...proto.Request) error {
	var calls errgroup.Group
	for _, request := range requests {
		calls.Go(func() error {
			_, err := t.connection.Call(ctx, string(t.id), request.ProtoReq(), request)
			return err
		})
	}
	return calls.Wait()
}

// listen sets what hears the tab's events. It must not call the browser.
func (t *tab) listen(listener func(cdp.Event)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.listener = listener
}

func (t *tab) hear(event cdp.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	on(event, func(e proto.PageJavascriptDialogOpening) {
		// An open dialog blocks the page, and the answer cannot wait for its reader.
		go t.send(t.connection.alive, proto.PageHandleJavaScriptDialog{Accept: true, PromptText: e.DefaultPrompt}) //nolint:errcheck // the page may be gone
	})
	on(event, func(e proto.PageFrameNavigated) {
		if e.Frame != nil && isWeb(e.Frame.SecurityOrigin) {
			t.origins[e.Frame.SecurityOrigin] = true
		}
	})
	if t.listener != nil {
		t.listener(event)
	}
}

func isWeb(address string) bool {
	u, err := url.Parse(address)
	return err == nil && web.IsHTTP(u)
}

func (t *tab) visitedOrigins() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Sorted(maps.Keys(t.origins))
}

func (t *tab) resize(ctx context.Context, size viewport) error {
	if size == t.size {
		return nil
	}
	t.size = size
	return proto.EmulationSetDeviceMetricsOverride{
		Width: size.width, Height: size.height, ScreenWidth: &size.width, ScreenHeight: &size.height, DeviceScaleFactor: 1,
	}.Call(t.caller(ctx))
}

// clear makes the tab a new visitor's. The page goes first, since it may store
// something as it unloads. The cache of scripts stays: it is why tabs are reused.
func (t *tab) clear(ctx context.Context) error {
	if err := t.leavePage(ctx); err != nil {
		return err
	}
	wipes := []proto.Request{proto.NetworkClearBrowserCookies{}, proto.PageResetNavigationHistory{}}
	for _, origin := range t.visitedOrigins() {
		wipes = append(wipes, proto.StorageClearDataForOrigin{Origin: origin, StorageTypes: "local_storage,indexeddb,file_systems,service_workers,cache_storage"})
	}
	if t.mayBePrivate {
		wipes = append(wipes, proto.NetworkClearBrowserCache{})
	}
	t.mu.Lock()
	clear(t.origins)
	t.mu.Unlock()
	t.mayBePrivate = false
	return t.send(ctx, wipes...)
}

func (t *tab) leavePage(ctx context.Context) error {
	reply, err := proto.PageNavigate{URL: "about:blank"}.Call(t.caller(ctx))
	if err != nil {
		return err
	}
	if reply.ErrorText != "" {
		return errors.New(reply.ErrorText)
	}
	_, err = proto.RuntimeEvaluate{Expression: `window.name = ""`}.Call(t.caller(ctx))
	return err
}

// drop closes the tab and the windows that it opened, even if its page spins.
func (t *tab) drop(ctx context.Context) {
	t.connection.listeners.Delete(string(t.id))
	_ = proto.TargetDisposeBrowserContext{BrowserContextID: t.context}.Call(t.connection.caller(ctx, ""))
}
