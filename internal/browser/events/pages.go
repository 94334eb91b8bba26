package events

import (
	"maps"
	"net/url"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/urls"
)

// page is what one window shows.
type page struct {
	window proto.PageFrameID
	// document is the request of the page shown, or of one that failed to load. navigation is the latest request for a page.
	document, navigation *Request
	location             *url.URL
}

func (j *Journal) pageOf(window proto.PageFrameID) *page {
	for _, p := range j.pages {
		if p.window == window {
			return p
		}
	}
	j.pages = append(j.pages, &page{window: window, location: &url.URL{Scheme: "about", Opaque: "blank"}})
	return j.pages[len(j.pages)-1]
}

func (j *Journal) currentPage() *page {
	if j.Window == nil {
		return j.pages[0]
	}
	return j.pageOf(j.Window())
}

// onWindowOpen keeps the page busy until the new window has asked for its document. Either may be reported first.
func (j *Journal) onWindowOpen(e proto.PageWindowOpen) {
	if j.hasSteps && urls.IsHTTP(e.URL) {
		j.opening, j.openBy = j.opening+1, time.Now().Add(appWait)
	}
}

func (j *Journal) onPageRequest(r *Request) {
	if r.page.navigation == nil && r.page != j.pages[0] {
		j.opening--
	}
	r.page.navigation = r
}

// onDetached forgets the requests of a window or frame that has closed.
func (j *Journal) onDetached(e proto.TargetDetachedFromTarget) {
	isWindow := j.event.SessionID == "" // a frame's is reported by its parent
	if isWindow && j.event.Window == j.Frame {
		j.Abort(errClosed)
	}
	maps.DeleteFunc(j.open, func(_ proto.NetworkRequestID, r *Request) bool {
		return r.session == e.SessionID || isWindow && r.page != nil && r.page.window == j.event.Window
	})
	j.lastEnd = time.Now()
}

func (j *Journal) onNavigated(e proto.PageFrameNavigated) {
	if e.Frame == nil || e.Frame.ID != j.event.Window {
		return
	}
	p := j.pageOf(e.Frame.ID)
	// A cold dev server reloads a page that it served too early. Drop that page's faults, since real ones recur.
	if p.location != nil && !j.hasSteps && urls.StripQuery(p.location.String()) == urls.StripQuery(e.Frame.URL) {
		j.state.Faults, j.spare = nil, nil
	}
	if j.navigations++; j.navigations > maxNavigations {
		j.Abort(errLooping)
	}
	j.state.OutdatedSince = time.Time{}
	j.leaveDocument(p, e.Frame.LoaderID)
	if p.navigation != nil && p.navigation.loader == e.Frame.LoaderID {
		p.document = p.navigation
	}
	if e.Frame.UnreachableURL == "" {
		j.setLocation(e.Frame.ID, e.Frame.URL+e.Frame.URLFragment)
	}
}

func (j *Journal) setLocation(frame proto.PageFrameID, address string) {
	if location, err := url.Parse(address); err == nil && frame == j.event.Window {
		j.pageOf(frame).location = location
	}
}
