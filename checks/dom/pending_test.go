package dom

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/verify/verify/checks"
)

// withAPI serves a page that runs the script, and hands its requests under /api/ to the handler.
func withAPI(t *testing.T, script string, api http.HandlerFunc) checks.Target {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, pageWithScript(script)) })
	mux.Handle("/api/", api)
	return listen(t, mux)
}

func TestLateResponseStillCounts(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup
	defer all.Wait()
	for name, c := range map[string]struct {
		script string
		// The app sends prefix at once, and calls finish after the page was checked.
		prefix string
		finish func(http.ResponseWriter)
		want   string
	}{
		"an error":   {`fetch("/api/orders")`, "", func(w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) }, "fail\nGET /api/orders answered 500"},
		"a cut body": {`fetch("/api/orders").then((r) => r.json()).catch(() => {})`, "[1,", func(http.ResponseWriter) { panic(http.ErrAbortHandler) }, "fail\nGET /api/orders failed (…)"},
		"bad data":   {`fetch("/api/orders").then(() => setTimeout(() => late(), 100))`, "", func(http.ResponseWriter) {}, "fail\n…late is not defined…"},
		"a success":  {`fetch("/api/orders")`, "", func(http.ResponseWriter) {}, "pass 1 assertion"},
	} {
		run := func(t *testing.T) {
			judged := make(chan struct{})
			release := sync.OnceFunc(func() { close(judged) })
			// A negative assertion runs a second time once the page is quiet. This script reports that second query.
			const reportQuery = `const all = Document.prototype.querySelectorAll; let looks = 0;
Document.prototype.querySelectorAll = function (s) { if (s == ".error" && ++looks == 2) navigator.sendBeacon("/api/judged"); return all.call(this, s) };`
			target := withAPI(t, reportQuery+c.script, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/api/judged" {
					release()
					return
				}
				if c.prefix != "" {
					w.Header().Set("Content-Type", "application/json")
					fmt.Fprint(w, c.prefix)
					_ = http.NewResponseController(w).Flush()
				}
				select {
				case <-judged:
					c.finish(w)
				case <-r.Context().Done():
				}
			})
			wantReport(t, shared.Run(t.Context(), settingsOf(t, expectTOML(`selector = ".error", absent = true`)), "/", target), c.want)
		}
		all.Go(func() { t.Run(name, run) }) // they mostly wait
	}
}

func TestUnansweredRequestIsAWarning(t *testing.T) {
	t.Parallel()
	target := withAPI(t, `fetch("/api/inbox")`, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	// On a slow machine the page may not load, or not send the request, in time.
	s := settingsOf(t, "")
	for s.Timeout = 3 * time.Second; ; s.Timeout *= 2 {
		result := shared.Run(t.Context(), s, "/", target)
		if len(result.Warnings) > 0 || s.Timeout > longTimeout/2 {
			wantReport(t, result, healthy+"\nWARN judged without an answer to GET /api/inbox; …")
			return
		}
	}
}

func TestStreamsAndLongPollsAreNotAwaited(t *testing.T) {
	t.Parallel()
	const script = `new EventSource("/api/events"); fetch("/api/poll"); fetch("/api/lines").then((r) => r.text()); fetch("/api/unread?no-store"); fetch("/api/unread?no-cache");
fetch("/api/inbox?since=0").then((r) => r.text()).then(() => fetch("/api/inbox?since=1"))`
	target := withAPI(t, script, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.RequestURI() {
		case "/api/inbox?since=0":
			return
		case "/api/unread?no-store", "/api/unread?no-cache":
			w.Header().Set("Cache-Control", r.URL.RawQuery)
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, strings.Repeat(" ", 1<<20))
			return
		case "/api/lines":
			w.Header().Set("Content-Type", "application/x-ndjson")
			fmt.Fprintln(w, "{}")
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	})
	result := shared.Run(t.Context(), settingsOf(t, ""), "/", target)
	if wantReport(t, result, healthy); result.Duration >= longTimeout {
		t.Error("only the time-out ended the check")
	}
}
