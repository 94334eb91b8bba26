package dom

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
)

// withAPI serves a page that runs the script, and hands its requests under /api/ to the handler.
func withAPI(t *testing.T, script string, api http.HandlerFunc) checks.Target {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, running(script)) })
	mux.Handle("/api/", api)
	return listen(t, mux)
}

func TestAnAnswerThatComesAfterThePageWasJudgedStillCounts(t *testing.T) {
	t.Parallel()
	var all sync.WaitGroup
	defer all.Wait()
	for name, c := range map[string]struct {
		script string
		// begun is what the app sends at once, and finish what it does late.
		begun  string
		finish func(http.ResponseWriter)
		want   string
	}{
		"an error":   {`fetch("/api/orders")`, "", func(w http.ResponseWriter) { w.WriteHeader(http.StatusInternalServerError) }, "fail\nGET /api/orders answered 500"},
		"a cut body": {`fetch("/api/orders").then((r) => r.json()).catch(() => {})`, "[1,", func(http.ResponseWriter) { panic(http.ErrAbortHandler) }, "fail\nGET /api/orders failed (…)"},
		"bad data":   {`fetch("/api/orders").then(() => setTimeout(() => late(), 100))`, "", func(http.ResponseWriter) {}, "fail\n…late is not defined…"},
		"a success":  {`fetch("/api/orders")`, "", func(http.ResponseWriter) {}, "pass 1 assertion"},
	} {
		try := func(t *testing.T) {
			judged := make(chan struct{})
			release := sync.OnceFunc(func() { close(judged) })
			// What must be absent is looked for once more when the page is quiet. The page tells of that second look.
			const tell = `const all = Document.prototype.querySelectorAll; let looks = 0;
Document.prototype.querySelectorAll = function (s) { if (s == ".error" && ++looks == 2) navigator.sendBeacon("/api/judged"); return all.call(this, s) };`
			target := withAPI(t, tell+c.script, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/api/judged" {
					release()
					return
				}
				if c.begun != "" {
					w.Header().Set("Content-Type", "application/json")
					fmt.Fprint(w, c.begun)
					_ = http.NewResponseController(w).Flush()
				}
				select {
				case <-judged:
					c.finish(w)
				case <-r.Context().Done():
				}
			})
			wantReport(t, shared.Run(t.Context(), settingsOf(t, expectAll(`selector = ".error", absent = true`)), "/", target), c.want)
		}
		all.Go(func() { t.Run(name, try) }) // they mostly wait
	}
}

func TestARequestThatIsNeverAnsweredIsOnlyAWarning(t *testing.T) {
	t.Parallel()
	target := withAPI(t, `fetch("/api/inbox")`, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	// On a slow machine the page may not load, or not send the request, in time.
	s := settingsOf(t, "")
	for s.Timeout = 3 * time.Second; ; s.Timeout *= 2 {
		result := shared.Run(t.Context(), s, "/", target)
		if len(result.Warnings) > 0 || s.Timeout > patient/2 {
			wantReport(t, result, healthy+"\nWARN judged without an answer to GET /api/inbox; …")
			return
		}
	}
}

func TestWhatStaysOpenOnPurposeIsNotWaitedFor(t *testing.T) {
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
	if wantReport(t, result, healthy); result.Duration >= patient {
		t.Error("only the time-out ended the check")
	}
}

func TestWhichAddressesAreLongPolls(t *testing.T) {
	traffic := newTraffic()
	for _, address := range []string{"/orders?page=1&_=17", "/cart", "/inbox", "/inbox"} {
		traffic.noteAnswer("http://app" + address)
	}
	for address, want := range map[string]bool{
		"/socket.io/?EIO=4&transport=polling": true, "/message-bus/1f/poll": true, "/api/long-poll?id=1": true, "/poll.php": true,
		"/db/_changes?feed=longpoll": true, "/sync?since=3&timeout=30000": true, "/orders?page=1&_=18": true,
		"/inbox": true, "/cart": false, "/orders?page=2": false, "/api/polls": false, "/poll/7/results": false, "/api/events": false, "/waitlist": false,
	} {
		if traffic.isLongPoll(&proto.NetworkRequest{Method: http.MethodGet, URL: "http://app" + address}) != want {
			t.Errorf("%s: want %t", address, want)
		}
	}
}
