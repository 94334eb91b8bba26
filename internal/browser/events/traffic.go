package events

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/urls"
)

// traffic tracks a page's open requests, and tells polling from loading.
type traffic struct {
	open    map[proto.NetworkRequestID]*Request
	repeats map[string]repeat // by pollKey
	// answered maps a URL without its cursor to the last two full URLs that got a response to a GET.
	answered map[string][2]string
	lastEnd  time.Time
	// opening counts the windows that pages have opened, less those that have begun to load. They are awaited until openBy.
	opening int
	openBy  time.Time
}

type repeat struct {
	first time.Time
	count int
}

// pollingAfter is how long a request must have been repeated to count as polling.
const pollingAfter = time.Second

// pollKey is equal for the requests of one polling loop. It includes the body, because GraphQL posts everything to one URL.
func (r *Request) pollKey() string {
	return fmt.Sprint(r.Method, " ", urls.StripQuery(r.URL), " ", r.bodyHash)
}

// hashBody skips digits, because a poll's body may hold a time or a counter.
func hashBody(body string) uint32 {
	return crc32.ChecksumIEEE(slices.DeleteFunc([]byte(body), func(b byte) bool { return '0' <= b && b <= '9' }))
}

// begin records a request. Unless it is polling, it keeps the page busy for up to wait.
func (t *traffic) begin(r *Request, wait time.Duration) {
	r.started = time.Now()
	seen := t.repeats[r.pollKey()]
	if seen.count == 0 {
		seen.first = r.started
	}
	if r.isPolling = !r.IsPage && seen.count >= 2 && time.Since(seen.first) > pollingAfter; !r.isPolling {
		r.awaitedUntil = r.started.Add(wait)
	}
	seen.count++
	t.repeats[r.pollKey()], t.open[r.ID] = seen, r
}

func (t *traffic) end(id proto.NetworkRequestID) {
	if r := t.open[id]; r != nil {
		if r.Done = true; r.isAwaited() {
			t.lastEnd = time.Now()
		}
		delete(t.open, id)
	}
}

func (r *Request) isAwaited() bool {
	return time.Now().Before(r.awaitedUntil)
}

// leaveDocument forgets the previous page's requests, whose end is never reported.
func (t *traffic) leaveDocument(p *page, next proto.NetworkLoaderID) {
	maps.DeleteFunc(t.open, func(_ proto.NetworkRequestID, r *Request) bool {
		return r.page == p && r.loader != next && r != p.navigation
	})
	clear(t.repeats)
	clear(t.answered)
	t.lastEnd = time.Now()
}

// ExpectActivity resets the detection of polling after a step, which may repeat earlier requests. Open requests keep their counts.
func (j *Journal) ExpectActivity() {
	j.mu.Lock()
	defer j.mu.Unlock()
	isOpen := map[string]bool{}
	for _, r := range j.open {
		isOpen[r.pollKey()] = true
	}
	maps.DeleteFunc(j.repeats, func(key string, _ repeat) bool { return !isOpen[key] })
	clear(j.answered)
	j.lastEnd = time.Now()
}

// Activity reports whether a request keeps the page busy, whether one is for the
// app's code, and how long ago the last such request ended.
func (j *Journal) Activity() (isBusy, isLoadingCode bool, idle time.Duration) {
	j.mu.Lock()
	defer j.mu.Unlock()
	isBusy = j.opening > 0 && time.Now().Before(j.openBy)
	for _, r := range j.open {
		isBusy, isLoadingCode = isBusy || r.isAwaited(), isLoadingCode || time.Until(r.awaitedUntil) > appWait
	}
	return isBusy, isLoadingCode, time.Since(j.lastEnd)
}

// Oldest returns the oldest open request that matches.
func (j *Journal) Oldest(matches func(*Request) bool) (found Request, ok bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, r := range j.open {
		if matches(r) && (!ok || r.started.Before(found.started)) {
			found, ok = *r, true
		}
	}
	return found, ok
}

// OldestBlocking returns the oldest open request for code or data that the page may be waiting for.
func (j *Journal) OldestBlocking() (Request, bool) {
	return j.Oldest(func(r *Request) bool {
		return (r.isCode() || r.isData()) && r.loader != "" && !isDevTooling(r.URL) && !j.Ignores(r.URL)
	})
}
