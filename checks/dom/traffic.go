package dom

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// request is one request of a page, through its redirects.
type request struct {
	id     proto.NetworkRequestID
	loader proto.NetworkLoaderID
	kind   proto.NetworkResourceType
	method string
	url    string
	// posted is the digest of its body.
	posted uint32
	// isPage is set for the top frame's document.
	isPage      bool
	isPreflight bool
	// isDue is set for a request of the app's that a pass waits for, and isRepeated for one that polls.
	isDue, isRepeated bool
	// awaitedUntil is when the page stops being busy on its account.
	awaitedUntil time.Time
	started      time.Time

	status int
	// hiddenStatus is known even when the page does not get the answer.
	hiddenStatus int
	retryAfter   time.Duration
	// hasEnd is set when the end of the answer's body can be waited for.
	hasEnd      bool
	contentType string
	size        int
	// failure is Chromium's name for what went wrong, such as ERR_EMPTY_RESPONSE.
	failure string
	done    bool
}

// key is equal among the requests of one poll. The body counts, since GraphQL posts everything to one address.
func (r *request) key() string {
	return fmt.Sprint(r.method, " ", withoutQuery(r.url), " ", r.posted)
}

// digestOf leaves out digits, since a poll's body may hold a time or a counter.
func digestOf(body string) uint32 {
	return crc32.ChecksumIEEE(slices.DeleteFunc([]byte(body), func(b byte) bool { return '0' <= b && b <= '9' }))
}

// traffic knows whether a page still waits for the network.
type traffic struct {
	open map[proto.NetworkRequestID]*request
	// navigation is the latest request for the top frame's document.
	navigation *request
	// repeats tell polling from loading.
	repeats map[string]repeat
	// answered holds, by address without its cursor, the last two that a GET has had its answer from.
	answered map[string][2]string
	lastEnd  time.Time
}

type repeat struct {
	first time.Time
	count int
}

// An address that is asked for again and again for this long is being polled.
const pollingAfter = time.Second

func newTraffic() traffic {
	return traffic{open: map[proto.NetworkRequestID]*request{}, repeats: map[string]repeat{}, answered: map[string][2]string{}}
}

// begin notes a request, which is awaited for the given time unless it polls.
func (t *traffic) begin(r *request, patience time.Duration) {
	r.started = time.Now()
	seen := t.repeats[r.key()]
	if seen.count == 0 {
		seen.first = r.started
	}
	if r.isRepeated = !r.isPage && seen.count >= 2 && time.Since(seen.first) > pollingAfter; !r.isRepeated {
		r.awaitedUntil = r.started.Add(patience)
	}
	seen.count++
	t.repeats[r.key()], t.open[r.id] = seen, r
	if r.isPage {
		t.navigation = r
	}
}

func (t *traffic) end(id proto.NetworkRequestID) {
	if r := t.open[id]; r != nil {
		if r.done = true; r.isAwaited() {
			t.lastEnd = time.Now()
		}
		delete(t.open, id)
	}
}

func (r *request) isAwaited() bool {
	return time.Now().Before(r.awaitedUntil)
}

// leaveDocument forgets the last page's requests, whose end is never reported.
func (t *traffic) leaveDocument(next proto.NetworkLoaderID) {
	maps.DeleteFunc(t.open, func(_ proto.NetworkRequestID, r *request) bool { return r.loader != next && r != t.navigation })
	clear(t.repeats)
	clear(t.answered)
	t.lastEnd = time.Now()
}

// expectActivity lets a step ask again for what is not being polled just now.
func (t *traffic) expectActivity() {
	polled := map[string]bool{}
	for _, r := range t.open {
		polled[r.key()] = true
	}
	maps.DeleteFunc(t.repeats, func(key string, _ repeat) bool { return !polled[key] })
	clear(t.answered)
	t.lastEnd = time.Now()
}

// oldest gives a copy of the longest-running open request that fits.
func (t *traffic) oldest(fits func(*request) bool) (found request, ok bool) {
	for _, r := range t.open {
		if fits(r) && (!ok || r.started.Before(found.started)) {
			found, ok = *r, true
		}
	}
	return found, ok
}
