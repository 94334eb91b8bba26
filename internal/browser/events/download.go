package events

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
)

// Download is a file that a page has begun to save.
type Download struct {
	// GUID is its name on disk, and Name the one that the user would see.
	GUID, Name, URL string
	Done            bool
	// Failure says why it has not arrived, once it is done.
	Failure string
}

// Caused reports whether a fault that fails the page is the download's.
func (d Download) Caused(f *Fault) bool {
	return f.Message == d.Failure && !f.IsWarning
}

const (
	maxDownloads = 1000
	// kindDownload is the Kind of the request that stands for a download.
	kindDownload proto.NetworkResourceType = "Download"
)

// onDownloadRequest keeps the page busy until a link's download begins, and notes the response, which no later event gives.
func (j *Journal) onDownloadRequest(e proto.FetchRequestPaused) {
	if !tab.IsDownload(e) {
		return
	}
	id := proto.NetworkRequestID(e.RequestID)
	switch r := j.open[id]; {
	case r == nil:
		j.beginDownload(id, e.Request.URL)
	case e.ResponseStatusCode == nil:
		r.Failure = string(e.ResponseErrorReason)
	case *e.ResponseStatusCode/100 == 3:
		j.end(id)
	default:
		r.rawStatus = *e.ResponseStatusCode
	}
}

func (j *Journal) beginDownload(id proto.NetworkRequestID, address string) *Request {
	r := &Request{ID: id, Kind: kindDownload, Method: http.MethodGet, URL: address, isRequired: j.App.IsFirstParty(address) && !j.Ignores(address)}
	j.begin(r, otherWait)
	return r
}

func (j *Journal) onDownload(e proto.BrowserDownloadWillBegin) {
	j.state.Downloads = appendUpTo(j.state.Downloads, Download{GUID: e.GUID, Name: e.SuggestedFilename, URL: e.URL}, maxDownloads)
	id := proto.NetworkRequestID(e.GUID)
	for _, r := range j.open {
		if r.Kind == kindDownload && !r.hasBegun && urls.StripQuery(r.URL) == urls.StripQuery(e.URL) {
			delete(j.open, r.ID)
			r.ID, r.hasBegun, j.open[id] = id, true, r
			return
		}
	}
	j.beginDownload(id, e.URL).hasBegun = true
}

func (j *Journal) onDownloadProgress(e proto.BrowserDownloadProgress) {
	r := j.open[proto.NetworkRequestID(e.GUID)]
	i := slices.IndexFunc(j.state.Downloads, func(d Download) bool { return d.GUID == e.GUID })
	if r == nil || e.State == proto.BrowserDownloadProgressStateInProgress {
		return
	}
	if j.end(r.ID); i < 0 {
		return
	}
	d := &j.state.Downloads[i]
	if d.Done = true; e.State == proto.BrowserDownloadProgressStateCompleted {
		return
	}
	name, isOurs := d.Name, true
	if urls.IsHTTP(d.URL) {
		name, isOurs = urls.StripQuery(j.App.Short(d.URL)), j.App.IsFirstParty(d.URL)
	}
	if max(e.ReceivedBytes, e.TotalBytes) > tab.MaxDownload {
		d.Failure = fmt.Sprintf("%s is larger than the limit of %d MiB", name, tab.MaxDownload>>20)
		return // the page has done nothing wrong
	}
	switch d.Failure = "the download of " + name; {
	case r.rawStatus >= http.StatusBadRequest:
		d.Failure += fmt.Sprintf(" failed (%d)", r.rawStatus)
	case j.IsStubbed != nil && j.IsStubbed(http.MethodGet, d.URL):
		d.Failure += " failed, as its stub says"
	case r.Failure != "":
		d.Failure += " failed (" + r.Failure + ")"
	default:
		d.Failure += " broke off"
	}
	j.add(&Fault{Rule: Requests, Message: d.Failure, URL: d.URL, IsThirdParty: !isOurs, IsWarning: !isOurs})
}
