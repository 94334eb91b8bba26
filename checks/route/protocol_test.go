package route

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/verify/verify/internal/web"
)

func TestEmptyResponses(t *testing.T) {
	const empty = "fail 200 * the page is empty*"
	for _, c := range []struct{ method, path, contentType, body, want string }{
		{"GET", "/cart", "", "", empty},
		{"GET", "/cart", "text/plain; charset=utf-8", "\n\n", empty},
		{"GET", "/feed", "application/rss+xml", "", empty},
		{"GET", "/setup", "", "", empty},
		{"GET", "/robots.txt", "text/plain", "\n", "pass *"},
		{"GET", "/app.css", "text/css", "", "pass *"},
		{"GET", "/api/healthz", "", "", "pass *"},
		{"GET", "/health/db", "", "", "pass *"},
		{"DELETE", "/cart", "", "", "pass *"},
	} {
		target := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if c.contentType != "" {
				w.Header().Set("Content-Type", c.contentType)
			}
			fmt.Fprint(w, c.body)
		}))
		want(t, run(t, Settings{Method: c.method}, c.path, target), c.want)
		want(t, run(t, Settings{Method: c.method, Allow: []string{"blank"}}, c.path, target), "pass *")
	}
}

func TestTextIsComparedInItsDeclaredCharacterSet(t *testing.T) {
	padding := strings.Repeat("<p>a</p>", 200)
	for name, c := range map[string]struct{ contentType, body, text string }{
		"header":             {"text/html; charset=ISO-8859-1", "refus\xe9", "refusé"},
		"quoted":             {`text/csv; charset="Shift_JIS"`, "\x93\xfa\x96\x7b", "日本"},
		"meta":               {"text/html", `<meta charset="windows-1252">` + padding + "5 \x80", "5 €"},
		"http-equiv":         {"text/html", `<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">` + "\xc4\xc1", "да"},
		"byte-order mark":    {"text/plain", "\xff\xfe\xe9\x00t\x00", "ét"},
		"XML":                {"application/xml", "<?xml version='1.0' encoding='ISO-8859-15'?><a>\xa4</a>", "€"},
		"XML that is wrong":  {"application/xml", `<?xml version="1.0" encoding="utf-16"?><a>é</a>`, "é"},
		"header before meta": {htmlType, `<meta charset="latin1">é`, "é"},
		"mislabelled JSON":   {"application/json; charset=iso-8859-1", `"café"`, "café"},
		"undeclared":         {"text/html", padding + "refusé", "refusé"},
		"unknown":            {"text/html; charset=utf8mb4", padding + "refusé", "refusé"},
		"a quoted meta":      {jsonType, `["<meta charset=latin1>é"]`, "é"},
	} {
		t.Run(name, func(t *testing.T) {
			target := serve(t, respond(200, c.contentType, c.body))
			want(t, run(t, Settings{Contains: []string{c.text}}, "/", target), fmt.Sprintf("pass 200 (%dB)", len(c.body)))
			want(t, run(t, Settings{NotContains: []string{c.text}}, "/", target), "fail * contains *")
		})
	}
	want(t, run(t, Settings{}, "/", serve(t, respond(500, "text/plain; charset=latin1", "acc\xe8s refus\xe9"))), "fail 500 (12B) accès refusé")
}

func TestCookiesAfterARedirect(t *testing.T) {
	for set, sent := range map[string]string{
		`a="x y"; Path=/`:          `own=1; id=1; a="x y"`,
		`a={"n":[1,"é"]}; Path=/`:  `own=1; id=1; a={"n":[1,"é"]}`,
		`cart[0]=1; Path=/`:        "own=1; id=1; cart[0]=1",
		"id=2; Path=/":             "own=1; id=2",
		"own=2; Path=/":            "id=1; own=2",
		"id=2":                     "id=2; own=1; id=1",
		"id=; Path=/in; Max-Age=0": "own=1; id=1",
		"id=; Path=/; Max-Age=0":   "own=1",
		"own=; Path=/; Max-Age=-1": "id=1",
		"id=; Path=/; Expires=Thu, 01 Jan 1970 00:00:00 GMT":              "own=1",
		"id=; Path=/; expires=Thu, 01-Jan-70 00:00:01 GMT":                "own=1",
		"id=; Path=/; expires=Mon, 01 Jan 0001 00:00:00 GMT":              "own=1",
		"id=2; Path=/; Max-Age=99; Expires=Thu, 01 Jan 1970 00:00:00 GMT": "own=1; id=2",
		"a=1; Path=/shop/ca":            "own=1; id=1",
		"a=1; Domain=elsewhere.test":    "own=1; id=1",
		"a=1; Domain=shop.test":         "a=1; own=1; id=1",
		"a=1; Domain=127.0.0.1; Secure": "a=1; own=1; id=1",
	} {
		mux := http.NewServeMux()
		mux.HandleFunc("/shop/cart", echo)
		mux.HandleFunc("/shop/enter", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Set-Cookie", set)
			http.Redirect(w, r, "/shop/cart", http.StatusFound)
		})
		target := serve(t, mux)
		target.Session.Cookies = []*http.Cookie{{Name: "id", Value: "1", Domain: "127.0.0.1", Path: "/"}}
		s := Settings{Headers: map[string]string{"cookie": "own=1", "Host": "www.shop.test"}, Redirect: "/shop/cart", Contains: []string{"Cookie=" + sent + ";"}, NotContains: []string{"Cookie=" + sent + "; "}}
		t.Run(set, func(t *testing.T) { want(t, run(t, s, "/shop/enter", target), "pass *") })
	}
}

// rateLimited answers 429 to the first requests, and then echoes.
func rateLimited(refusals int32, retryAfter string, hits *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if hits.Add(1) > refusals {
			echo(w, r)
			return
		}
		w.Header().Set("Retry-After", retryAfter)
		http.Error(w, "slow down", http.StatusTooManyRequests)
	}
}

func TestARateLimitIsWaitedFor(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		retryAfter string
		Settings
		want string
		hits int32
	}{
		"seconds":          {"0", Settings{}, "pass 200 *", 3},
		"a date":           {"Thu, 01 Jan 2015 00:00:00 GMT", Settings{Method: "POST", Body: "a=1", Contains: []string{"body=a=1"}}, "pass 200 *", 3},
		"past the timeout": {"3600", Settings{}, "fail 429 * Retry-After asks for 1h0m0s, *raise timeout*", 1},
		"no time given":    {"", Settings{}, "fail 429 * slow down", 1},
		"declared":         {"0", Settings{Status: []int{429}}, "pass 429 *", 1},
	} {
		var hits atomic.Int32
		c.Timeout = time.Minute
		if want(t, run(t, c.Settings, "/", serve(t, rateLimited(2, c.retryAfter, &hits))), c.want); hits.Load() != c.hits {
			t.Errorf("%s: sent %d times, want %d", name, hits.Load(), c.hits)
		}
	}
}

func TestRoutesBlockedByARateLimitAllRun(t *testing.T) {
	t.Parallel()
	var hits atomic.Int32
	target := serve(t, rateLimited(2*web.MaxParallel, "0", &hits))
	for _, r := range runAll(t, Settings{Timeout: time.Minute}, numbered("/", 100), target) {
		want(t, r, "pass 200 *")
	}
}

func BenchmarkFailingRoutes(b *testing.B) {
	for name, logs := range map[string]bool{"silent": false, "logged": true} {
		for _, n := range []int{1000, 10_000} {
			b.Run(name+"/"+strconv.Itoa(n), func(b *testing.B) {
				for b.Loop() {
					runAll(b, Settings{}, numbered("/", n), serveLogging(b, func(log *serverLog, w http.ResponseWriter, _ *http.Request) {
						if logs {
							log.logError("order", 4)
						}
						w.WriteHeader(http.StatusInternalServerError)
					}))
				}
			})
		}
	}
}

func BenchmarkLargeErrorPages(b *testing.B) {
	target := serve(b, respond(500, htmlType, strings.Repeat(`<p class="row">item 12345 of the order</p>`, 220_000)))
	b.ReportAllocs()
	for b.Loop() {
		runAll(b, Settings{Timeout: time.Minute}, numbered("/", web.MaxParallel), target)
	}
}
