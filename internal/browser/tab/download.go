package tab

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// MaxDownload is the size at which a download is cancelled.
const MaxDownload = 256 << 20

// IsDownload reports whether a paused request is that of a link with a download attribute.
// Chromium 156 reports no network events for those, so the tab pauses the request and its response.
func IsDownload(e proto.FetchRequestPaused) bool {
	return e.ResourceType == proto.NetworkResourceTypeDocument && e.NetworkID == "" && e.Request != nil && e.Request.Method == http.MethodGet
}

// downloads holds the window of each download, by its GUID. It is nil while downloads are denied.
type downloads map[string]*target

// denyDownloads leaves the events on, because that switch is shared by all tabs.
func (t *Tab) denyDownloads() proto.Request {
	return proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorDeny, BrowserContextID: t.contextID, EventsEnabled: true}
}

// AllowDownloads saves downloads in a folder, each under its GUID, and tells the listener of them. stop cancels those that have not ended.
func (t *Tab) AllowDownloads(ctx context.Context, dir string) (stop func(), err error) {
	t.locked(func() {
		t.downloads, t.options.watchesDownloads = downloads{}, true
		for session := range t.targets {
			t.Conn.Post(session, t.options.requestSetup()...)
		}
	})
	stop = func() {
		requests := []proto.Request{t.denyDownloads()}
		t.locked(func() {
			for guid := range t.downloads {
				requests = append(requests, t.cancelDownload(guid))
			}
			t.downloads = nil
		})
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_ = t.Conn.Send(ctx, "", requests...) // the browser may be gone
	}
	return stop, t.Conn.Send(ctx, "", proto.BrowserSetDownloadBehavior{
		Behavior: proto.BrowserSetDownloadBehaviorBehaviorAllowAndName, BrowserContextID: t.contextID, DownloadPath: dir, EventsEnabled: true,
	})
}

func (t *Tab) cancelDownload(guid string) proto.Request {
	return proto.BrowserCancelDownload{GUID: guid, BrowserContextID: t.contextID}
}

// onDownload returns the window of a new download, or nil if it is another tab's. It closes a window that was opened only for it.
func (t *Tab) onDownload(e proto.BrowserDownloadWillBegin) *target {
	var from *target
	for _, candidate := range t.targets {
		if candidate.frame == e.FrameID || candidate.contexts[e.FrameID] != "" {
			from = candidate
		}
	}
	if from == nil || t.downloads == nil {
		return nil
	}
	window := from.window
	if window.frame == e.FrameID && !window.hasNavigated && (window.isLeaving || slices.Contains(t.empty, window)) {
		t.Conn.Post("", proto.TargetCloseTarget{TargetID: proto.TargetTargetID(window.frame)})
	}
	t.downloads[e.GUID] = window
	return window
}

func (t *Tab) onDownloadProgress(e proto.BrowserDownloadProgress) *target {
	window := t.downloads[e.GUID]
	if window != nil && max(e.ReceivedBytes, e.TotalBytes) > MaxDownload && e.State == proto.BrowserDownloadProgressStateInProgress {
		t.Conn.Post("", t.cancelDownload(e.GUID))
	}
	return window
}
