package route

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

// serverLog is the output of a handler in this process.
type serverLog struct {
	*web.Traffic
	mu   sync.Mutex
	text strings.Builder
}

func (l *serverLog) logError(name string, line int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(&l.text, "TypeError: %s is broken\n    at handle (/home/dev/app/lib/cart.js:%d:17)\n", name, line)
}

func (l *serverLog) Follow() func() string {
	read := func() string {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.text.String()
	}
	mark := len(read())
	return func() string { return read()[mark:] }
}

func serveLogging(t testing.TB, handle func(*serverLog, http.ResponseWriter, *http.Request)) checks.Target {
	log := &serverLog{Traffic: web.NewTraffic()}
	target := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(log, w, r) }))
	target.Log = log
	return target
}

func TestEachRouteGetsItsOwnCauseFromTheLog(t *testing.T) {
	t.Parallel()
	target := serveLogging(t, func(log *serverLog, w http.ResponseWriter, r *http.Request) {
		kind, number, _ := strings.Cut(r.URL.Path[1:], "/")
		if line, err := strconv.Atoi(number); err == nil {
			log.logError(kind, line)
		}
		switch kind {
		case "drop":
			panic(http.ErrAbortHandler)
		case "handled":
			fmt.Fprint(w, "fine")
		case "missing":
			http.NotFound(w, r)
		case "refused":
			w.WriteHeader(http.StatusNotAcceptable)
		case "api":
			respond(500, jsonType, `{"error":"could not price"}`)(w, r)
		default:
			http.Error(w, "Internal Server Error", http.StatusInternalServerError)
		}
	})
	cases := [][2]string{
		{"/drop/1", "fail no answer lib/cart.js:1 TypeError: drop is broken"},
		{"/handled/2", "pass 200 (4B)"},
		{"/api/3", "fail 500 (27B) lib/cart.js:3 TypeError: api is broken the response says: could not price"},
		{"/refused/4", "fail 406 (0B) lib/cart.js:4 TypeError: refused is broken"},
		{"/silent", "fail 500 (22B) Internal Server Error"},
		{"/missing", "fail 404 (19B) 404 page not found"},
	}
	for line := 10; line < 30; line++ {
		cases = append(cases, [2]string{fmt.Sprint("/page/", line), fmt.Sprintf("fail 500 (22B) lib/cart.js:%d TypeError: page is broken", line)})
	}
	var paths []string
	for _, c := range cases {
		paths = append(paths, c[0])
	}
	for i, r := range runAll(t, Settings{}, paths, target) {
		want(t, r, cases[i][1])
	}
}

func TestOnlyASafeRequestIsRetried(t *testing.T) {
	t.Parallel()
	var hits atomic.Int32
	target := serveLogging(t, func(log *serverLog, w http.ResponseWriter, _ *http.Request) {
		if hits.Add(1) == 1 {
			log.logError("order", 4)
			w.WriteHeader(http.StatusInternalServerError)
		} else {
			fmt.Fprint(w, "fine")
		}
	})
	want(t, run(t, Settings{Method: "POST"}, "/", target), "fail 500 (0B) lib/cart.js:4 TypeError: order is broken")
	if n := hits.Swap(0); n != 1 {
		t.Errorf("the POST was sent %d times", n)
	}
	// A successful retry neither passes the route nor confirms the cause.
	want(t, run(t, Settings{}, "/", target), "fail 500 (0B) Internal Server Error logged meanwhile: lib/cart.js:4: TypeError: order is broken")
}

func TestAnotherRequestsErrorIsNotTheCause(t *testing.T) {
	t.Parallel()
	var hits atomic.Int32
	target := serveLogging(t, func(log *serverLog, w http.ResponseWriter, _ *http.Request) {
		log.logError("order", 4)
		if hits.Add(1) == 2 { // a browser loads another page just while the request is repeated
			log.logError("search", 9)
		}
		w.WriteHeader(http.StatusInternalServerError)
	})
	want(t, run(t, Settings{}, "/", target), "fail 500 (0B) lib/cart.js:4 TypeError: order is broken")
}
