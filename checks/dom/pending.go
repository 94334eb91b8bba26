package dom

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/lazyre"
)

// A request that is slow may still fail, so a page does not pass while the app
// owes it an answer. A long poll is left open on purpose, and is owed none.

var (
	// longPollAddress matches the usual names, and what Socket.IO, SockJS, CometD, MessageBus,
	// CouchDB, Kubernetes, Consul, Matrix and Firestore ask for.
	longPollAddress = lazyre.New(`(?i)[/_.-](?:(?:long[-_]?)?poll(?:ing)?|cometd?|subscribe|listen|watch|wait|xhr(?:_streaming)?|sse)(?:\.\w+|/channel)?/?(?:\?|$)` +
		`|/long[-_]?poll|[?&](?:transport=(?:long)?polling|feed=longpoll|(?:watch|wait|timeout|(?:long[-_]?)?poll)=)`)
	// cursor is the parameter by which a poll says what it has seen.
	cursor = lazyre.New(`(?i)^(?:_|t|ts|time(?:stamp)?|since\w*|last\w*|seq\w*|rev(?:ision)?|v|version)$`)
)

// isLongPoll goes by the address, by what the request accepts, and by whether the page asks again for what it has had.
func (t *traffic) isLongPoll(r *proto.NetworkRequest) bool {
	address, err := url.Parse(r.URL)
	if err != nil {
		return false
	}
	return longPollAddress().MatchString(address.RequestURI()) ||
		strings.HasPrefix(headerOf(r.Headers).Get("Accept"), "text/event-stream") ||
		r.Method == http.MethodGet && t.asksOn(r.URL)
}

func (t *traffic) noteAnswer(address string) {
	key := withoutCursor(address)
	t.answered[key] = [2]string{address, t.answered[key][0]}
}

// asksOn reports whether the address has answered with another cursor, or twice. To load something a second time is no poll.
func (t *traffic) asksOn(address string) bool {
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

// willEnd tells a body from a stream by its headers. Chromium reports no end of a
// fetched body that it may not store, unless the page reads it.
func (r *request) willEnd(header http.Header) bool {
	if r.kind == proto.NetworkResourceTypeFetch && strings.Contains(header.Get("Cache-Control"), "no-store") {
		return false
	}
	return r.contentType == "application/json" || header.Get("Content-Length") != ""
}

// isOwed reports whether the answer, or the rest of it, is still to come.
func (r *request) isOwed() bool {
	return r.isDue && !r.done && (r.status == 0 || r.hasEnd && r.size > 0)
}

// owed lists the requests that a pass waits for.
func (j *journal) owed(withRepeated bool) (owed []*request) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range j.open {
		if r.isOwed() && (withRepeated || !r.isRepeated) {
			owed = append(owed, r)
		}
	}
	return owed
}

// awaitAnswers waits for the requests until the deadline. It reports whether any has
// ended, and whether one of those was slow, which the next of a quick series is not.
func (v *visit) awaitAnswers(ctx context.Context, requests []*request, deadline time.Time) (ended, slow bool) {
	for len(requests) > 0 && time.Now().Before(deadline) && !v.journal.state().hasFailed() {
		v.yield()
		if sleep(ctx, pollPause) != nil {
			break
		}
		v.journal.change(func() {
			requests = slices.DeleteFunc(requests, func(r *request) bool {
				if r.isOwed() && v.journal.open[r.id] == r {
					return false
				}
				ended, slow = true, slow || time.Since(r.started) > pollingAfter
				return true
			})
		})
	}
	return ended, slow
}
