package events

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/lazyre"
)

// A slow request may still fail, so a page does not pass while one to the app is
// pending. Long polls stay open on purpose, and do not count.

var (
	// longPollURL matches the usual names, and the URLs of Socket.IO, SockJS, CometD, MessageBus,
	// CouchDB, Kubernetes, Consul, Matrix and Firestore.
	longPollURL = lazyre.New(`(?i)[/_.-](?:(?:long[-_]?)?poll(?:ing)?|cometd?|subscribe|listen|watch|wait|xhr(?:_streaming)?|sse)(?:\.\w+|/channel)?/?(?:\?|$)` +
		`|/long[-_]?poll|[?&](?:transport=(?:long)?polling|feed=longpoll|(?:watch|wait|timeout|(?:long[-_]?)?poll)=)`)
	// cursor matches the query parameters that change from one poll to the next.
	cursor = lazyre.New(`(?i)^(?:_|t|ts|time(?:stamp)?|since\w*|last\w*|seq\w*|rev(?:ision)?|v|version)$`)
)

// isLongPoll guesses from the URL, the Accept header and the earlier responses.
func (t *traffic) isLongPoll(r *proto.NetworkRequest) bool {
	address, _ := url.Parse(r.URL) // onRequest drops a URL that does not parse
	return longPollURL().MatchString(address.RequestURI()) ||
		strings.HasPrefix(headerOf(r.Headers).Get("Accept"), "text/event-stream") ||
		r.Method == http.MethodGet && t.continuesPoll(r.URL)
}

func (t *traffic) recordResponse(address string) {
	key := withoutCursor(address)
	t.answered[key] = [2]string{address, t.answered[key][0]}
}

// continuesPoll reports whether the URL was answered before with another cursor, or twice. One repeat is not polling.
func (t *traffic) continuesPoll(address string) bool {
	last := t.answered[withoutCursor(address)]
	return last[0] != "" && (last[0] != address || last[1] != "")
}

func withoutCursor(address string) string {
	path, query, _ := strings.Cut(address, "?")
	return path + "?" + strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return name == "" || cursor().MatchString(name)
	}), "&")
}

// willEnd tells a finite body from a stream by its headers. Chromium 156 reports
// the end of a fetched no-store body only if the page reads it.
func (r *Request) willEnd(header http.Header) bool {
	if r.Kind == proto.NetworkResourceTypeFetch && strings.Contains(header.Get("Cache-Control"), "no-store") {
		return false
	}
	return r.contentType == "application/json" || header.Get("Content-Length") != ""
}

// isPending reports whether a required response, or the rest of its body, has yet to arrive.
func (r *Request) isPending() bool {
	return r.isRequired && !r.Done && (r.Status == 0 || r.hasFiniteBody && r.Size > 0)
}

// IsOverdue reports whether a required request has had no response for over a second.
func (r *Request) IsOverdue() bool {
	return r.isPending() && r.Status == 0 && time.Since(r.started) > pollingAfter
}

// Pending lists the requests that must end before the page can pass. They may still change, so only pass them to DropEnded.
func (j *Journal) Pending(withPolling bool) []*Request {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(j.open)), func(r *Request) bool { return !r.isPending() || r.isPolling && !withPolling })
}

// DropEnded removes the requests that have stopped pending, and reports whether one of them took over a second.
func (j *Journal) DropEnded(requests []*Request) (rest []*Request, wasSlow bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range requests {
		if r.isPending() && j.open[r.ID] == r {
			rest = append(rest, r)
		} else if time.Since(r.started) > pollingAfter {
			wasSlow = true
		}
	}
	return rest, wasSlow
}
