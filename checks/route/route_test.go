package route

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/testsite"
	"github.com/verify/verify/internal/web"
)

func serve(t testing.TB, handler http.Handler) checks.Target {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return checks.Target{Root: "/home/dev/app", BaseURL: s.URL}
}

func respond(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func run(t *testing.T, s Settings, path string, target checks.Target) checks.Result {
	t.Helper()
	if err := s.Validate(); err != nil {
		t.Fatal(err)
	}
	r := NewRunner()
	defer r.Close()
	return r.Request(t.Context(), s, path, target, Wants{}).Result
}

// runAll checks many paths at once, as the engine does.
func runAll(t testing.TB, s Settings, paths []string, target checks.Target) []checks.Result {
	r := NewRunner()
	defer r.Close()
	results := make([]checks.Result, len(paths))
	var all errgroup.Group
	all.SetLimit(96)
	for i, path := range paths {
		all.Go(func() error {
			results[i] = r.Request(t.Context(), s, path, target, Wants{}).Result
			return nil
		})
	}
	_ = all.Wait()
	return results
}

// format puts a result on one line, much as a summary would.
func format(r checks.Result) string {
	parts := []string{string(r.Status), r.Note}
	for _, f := range r.Failures {
		parts = append(append(parts, f.Place(), f.Message), f.Detail...)
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// want compares a result with a text in which * stands for anything.
func want(t *testing.T, r checks.Result, pattern string) {
	t.Helper()
	if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(format(r)) {
		t.Errorf("got  %s\nwant %s", format(r), pattern)
	}
}

type table = map[string]any

const (
	htmlType = "text/html; charset=utf-8"
	jsonType = "application/json"

	streamedRedirect = `<p>Loading</p><script>$RX("B:0","NEXT_REDIRECT;replace;/login;307;")</script>`
	streamedNotFound = `<p>Loading</p><script>$RX("B:0","NEXT_HTTP_ERROR_FALLBACK;404")</script>`
)

func TestSingleResponse(t *testing.T) {
	items := respond(200, jsonType, `{"items": [{"id": 9007199254740993, "name": "Alpha", "price": 2.0}], "a.b": true, "none": {}}`)
	page := respond(200, htmlType, "<title>Shop</title><h1>Q&amp;A</h1><p>Total: 2138 cents</p>")
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		Settings
		want string
	}{
		"any 2xx":               {respond(201, "text/plain", "made"), Settings{}, "pass 201 (4B)"},
		"an error status":       {respond(404, "text/plain", "no such order"), Settings{}, "fail 404 (13B) no such order"},
		"an empty error":        {respond(502, htmlType, ""), Settings{}, "fail 502 (0B) Bad Gateway"},
		"a declared error":      {respond(404, htmlType, "<title>404 Not Found</title>gone"), Settings{Status: []int{404, 410}, Contains: []string{"gone"}}, "pass 404 *"},
		"another success":       {page, Settings{Status: []int{201, 202}, Contains: []string{"unasked"}}, "fail 200 (59B) want 201 or 202; the page says: Q&A: Total: 2138 cents"},
		"an error for a 201":    {respond(422, jsonType, `{"error":"name is required"}`), Settings{Status: []int{201}}, "fail 422 (28B) want 201; name is required"},
		"empty HTML":            {respond(200, htmlType, ""), Settings{}, "fail 200 (0B) the page is empty*"},
		"empty HTML, allowed":   {respond(200, htmlType, ""), Settings{Allow: []string{"blank"}}, "pass 200 (0B)"},
		"empty by HEAD":         {page, Settings{Method: "head"}, "pass 200 (0B)"},
		"empty text":            {respond(200, "text/plain", ""), Settings{}, "pass 200 (0B)"},
		"empty 201":             {respond(201, jsonType, ""), Settings{}, "pass 201 (0B)"},
		"empty JSON":            {respond(200, jsonType, ""), Settings{}, "fail 200 (0B) the body is not valid JSON: it is empty"},
		"broken JSON":           {respond(200, "application/ld+json", `{"total": NaN}`), Settings{}, `fail 200 (14B) the body is not valid JSON: invalid character 'N' *: {"total": NaN}`},
		"broken JSON, allowed":  {respond(200, jsonType, `{`), Settings{Allow: []string{"error-page"}}, "pass *"},
		"JSON with a mark":      {respond(200, jsonType, "\ufeff[1]"), Settings{JSON: table{"0": 1}}, "pass *"},
		"lines of JSON":         {respond(200, "application/x-ndjson", "{}\n{}\n"), Settings{}, "pass *"},
		"deeply nested JSON":    {respond(200, jsonType, strings.Repeat("[", 1<<20)), Settings{JSON: table{"0": 1}}, "fail * exceeded max depth*"},
		"a stock page":          {respond(200, htmlType, "<title>Server Error (500)</title><h1>Server Error (500)</h1>"), Settings{}, "fail 200 (60B) Server Error (500)"},
		"a stock page, allowed": {respond(200, htmlType, "<title>Server Error (500)</title>"), Settings{Allow: []string{"error-page"}}, "pass *"},

		"a streamed redirect":           {respond(200, htmlType, streamedRedirect), Settings{}, "fail 200 * the page redirects to /login"},
		"a streamed redirect, declared": {respond(200, htmlType, streamedRedirect), Settings{Redirect: "/login"}, "pass 200 *"},
		"a streamed 404":                {respond(200, htmlType, streamedNotFound), Settings{Status: []int{200}}, "fail 200 * the page renders 404 Not Found"},
		"a streamed 404, declared":      {respond(200, htmlType, streamedNotFound), Settings{Status: []int{404}}, "pass 200 *"},

		"text":            {page, Settings{Contains: []string{"Q&A", "<h1>"}, NotContains: []string{"error"}, ContentType: "TEXT/html"}, "pass *"},
		"nearly the text": {page, Settings{Contains: []string{"total: 2139"}}, `fail * does not contain "total: 2139"; nearest: Q&A Total: 2138 cents`},
		"other text":      {page, Settings{Contains: []string{"Welcome"}}, `fail * does not contain "Welcome"; the page says: Q&A: Total: 2138 cents`},
		"unwanted text":   {page, Settings{NotContains: []string{"Q&A"}}, `fail * contains "Q&A": <title>Shop</title><h1>Q&A</h1>*`},
		"another type":    {page, Settings{ContentType: "json"}, `fail * content type is "text/html; charset=utf-8", want "json"; the page says: Q&A: Total*`},

		"values":          {items, Settings{JSON: table{"items.#": 1, "items.0.price": 2, "items.#.name": []any{"Alpha"}, `a\.b`: true, "none": table{}}}, "pass *"},
		"a dotted key":    {items, Settings{JSON: table{"items": table{"0": table{"name": "Beta"}}}}, `fail * json items.0.name is "Alpha", want "Beta"`},
		"a large integer": {items, Settings{JSON: table{"items.0.id": int64(9007199254740992)}}, "fail * is 9007199254740993, want 9007199254740992"},
		"text for number": {items, Settings{JSON: table{"items.#": "1"}}, `fail * json items.# is 1, want "1"`},
		"a missing item":  {items, Settings{JSON: table{"items.3.name": "x"}}, `fail * json items.3.name is missing, want "x"; items is a list of 1`},
		"a missing key":   {items, Settings{JSON: table{"items.0.nam": "x"}}, `fail * is missing, want "x"; items.0 is {"id":*"name":"Alpha"*`},
		"HTML for JSON":   {page, Settings{JSON: table{"a": 1}}, "fail * the body is HTML, not JSON; the page says: Q&A: Total*"},
		"too slow":        {page, Settings{MaxTime: time.Nanosecond}, "fail 200 * over the max_time of 1ns"},
	} {
		t.Run(name, func(t *testing.T) { want(t, run(t, c.Settings, "/", serve(t, c.handler)), c.want) })
	}
}

func TestTheTestSite(t *testing.T) {
	target := serve(t, testsite.Handler(0))
	for _, r := range runAll(t, Settings{}, testsite.Paths(), target) {
		if want(t, r, "pass 200 (*B)"); len(r.Warnings) > 0 {
			t.Error(r.Warnings)
		}
	}
	want(t, run(t, Settings{}, "/broken/500", target), "fail 500 (*B) app/models/cart.rb:12 NoMethodError: undefined method 'price' for nil from *")
	want(t, run(t, Settings{}, "/broken/loop", target), "fail 302 to /broken/loop in an endless loop")
	want(t, run(t, Settings{Timeout: 50 * time.Millisecond}, "/broken/slow", target), "fail timed out: no answer within 50ms")
	want(t, run(t, Settings{Timeout: time.Second / 2}, "/broken/endless", target), "fail *timed out: * within 500ms")
	want(t, run(t, Settings{}, "/account", target), "fail 302 to /login")
	want(t, run(t, Settings{Method: "POST", Body: "user=demo&password=demo", Redirect: "/account", Contains: []string{"Welcome, demo"}}, "/login", target), "pass 303 to /account, 200 (*B)")
	target.Session.Cookies = []*http.Cookie{{Name: "session", Value: "demo-session", Domain: "127.0.0.1"}}
	want(t, run(t, Settings{Contains: []string{"Welcome"}}, "/account", target), "pass 200 *")
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "text/plain")
	fmt.Fprintf(w, "%s %s host=%s body=%s;", r.Method, r.RequestURI, r.Host, body)
	for _, name := range []string{"Accept", "Content-Type", "Authorization", "X-Key", "Cookie"} {
		fmt.Fprintf(w, " %s=%s;", name, r.Header.Get(name))
	}
}

func TestRequestContents(t *testing.T) {
	target := serve(t, http.HandlerFunc(echo))
	target.Session.Cookies = []*http.Cookie{{Name: "id", Value: `"a b"`, Domain: "127.0.0.1"}}
	for path, s := range map[string]Settings{
		"/":               {Contains: []string{"GET / host=127.0.0.1:", "Accept=text/html,", "Content-Type=;", `Cookie=id="a b";`}},
		"/café?q=a b#top": {Contains: []string{"GET /caf%C3%A9?q=a%20b host"}},
		"/json":           {Method: "put", Body: ` {"a":`, Contains: []string{"PUT", `body= {"a":;`, "Content-Type=application/json;"}},
		"/form":           {Method: "POST", Body: "a=1", Contains: []string{"Content-Type=application/x-www-form-urlencoded;"}},
		"/own": {
			Body: "{}", Headers: map[string]string{"host": "shop.test", "content-type": "text/csv", "Cookie": "b=2", "X-Key": "k\n"},
			Contains: []string{"host=shop.test ", "Content-Type=text/csv;", `Cookie=b=2; id="a b";`, "X-Key=k;"},
		},
	} {
		want(t, run(t, s, path, target), "pass *")
	}
}

func TestRedirects(t *testing.T) {
	other := serve(t, http.HandlerFunc(echo))
	mux := http.NewServeMux()
	for from, to := range map[string]string{"/cart": "/cart/", "/orders": "/orders/", "/orders/": "/login?next=/orders/", "/dead": "/missing", "/a": "/a/", "/a/": "/a"} {
		mux.Handle(from, http.RedirectHandler(to, http.StatusFound))
	}
	mux.Handle("/kept", http.RedirectHandler("/kept/", http.StatusPermanentRedirect))
	mux.Handle("/away", http.RedirectHandler(other.BaseURL+"/away/", http.StatusTemporaryRedirect))
	mux.HandleFunc("/cart/", echo)
	mux.HandleFunc("/kept/", echo)
	target := serve(t, mux)
	target.Session.Cookies = []*http.Cookie{{Name: "id", Value: "1", Domain: "127.0.0.1"}}
	secret := map[string]string{"Authorization": "Bearer t", "X-Key": "k"}
	for _, c := range []struct {
		path string
		Settings
		want string
	}{
		{"/cart", Settings{Headers: secret, Contains: []string{"GET /cart/", "X-Key=k; Cookie=id=1;"}}, "pass 200 *"},
		{"/cart", Settings{Status: []int{302}}, "pass 302 to /cart/"},
		{"/cart", Settings{Method: "POST"}, "fail 302 to /cart/ which would turn the POST into a GET*"},
		{"/kept", Settings{Method: "POST", Body: "a=1", Contains: []string{"POST /kept/", "body=a=1"}}, "pass 200 *"},
		{"/a", Settings{}, "fail 302 to /a* in an endless loop"},
		{"/orders", Settings{}, "fail 302 to /login?next=/orders/"},
		{"/orders", Settings{Redirect: "/login"}, "pass 302 to /login?next=/orders/"},
		{"/orders", Settings{Redirect: "/login?next=/"}, "fail 302 to * want a redirect to /login?next=/"},
		{"/orders", Settings{Redirect: "/log"}, "fail 302 to * want a redirect to /log"},
		{"/orders", Settings{Redirect: "/login", Status: []int{301}}, "fail 302 to * want 301 to /login"},
		{"/cart/", Settings{Redirect: "/login"}, "fail 200 * want a redirect to /login; it reads: GET /cart/ *"},
		{"/dead", Settings{Redirect: "/missing", Contains: []string{"x"}}, "fail 302 to /missing, 404 * 404 page not found"},
		{"/away", Settings{}, "fail 307 to " + other.BaseURL + "/away/"},
		{"/away", Settings{Redirect: "/away/"}, "fail 307 to * want a redirect to /away/"},
		{"/away", Settings{
			Method: "POST", Body: "secret", Headers: secret, Redirect: other.BaseURL + "/away",
			Contains: []string{"GET /away/", "body=;", "Authorization=; X-Key=; Cookie=;"},
		}, "pass 307 to *, 200 *"},
	} {
		want(t, run(t, c.Settings, c.path, target), c.want)
	}
}

func TestCompressedTruncatedAndEndlessBodies(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/gzip", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		for range map[string]int{"": 1, "bomb": web.MaxBody>>10 + 1}[r.URL.RawQuery] {
			fmt.Fprint(zipped, strings.Repeat("a", 1<<10))
		}
	})
	mux.HandleFunc("/promises", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", r.URL.RawQuery)
		fmt.Fprint(w, "half")
	})
	mux.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, part := range []string{"data: hel", "lo\n\n"} {
			fmt.Fprint(w, part)
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	})
	mux.HandleFunc("/drops", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	target := serve(t, mux)
	want(t, run(t, Settings{}, "/gzip", target), "pass 200 (1024B)")
	want(t, run(t, Settings{Headers: map[string]string{"Accept-Encoding": "gzip"}}, "/gzip", target), "pass 200 (1024B)")
	want(t, run(t, Settings{Timeout: time.Minute}, "/gzip?bomb", target), "fail 200 the body is larger than the limit of 32 MiB*")
	want(t, run(t, Settings{}, "/promises?9000000000", target), "fail 200 the body is larger than the limit of 32 MiB*")
	want(t, run(t, Settings{Method: "HEAD"}, "/promises?9000000000", target), "pass 200 (0B)")
	want(t, run(t, Settings{}, "/promises?8", target), "fail 200 (4B) the connection closed before the end of the body")
	want(t, run(t, Settings{}, "/events", target), "pass 200 (0B)")
	want(t, run(t, Settings{Contains: []string{"hello"}}, "/events", target), "pass 200 *")
	want(t, run(t, Settings{}, "/drops", target), "fail no answer before the server closed the connection")
}

func TestAServerThatIsDown(t *testing.T) {
	s := httptest.NewServer(nil)
	s.Close()
	target := checks.Target{BaseURL: s.URL}
	for _, r := range runAll(t, Settings{}, []string{"/a", "/b"}, target) {
		want(t, r, "error nothing answers at "+s.URL+"; *")
	}
	target.Started = true
	want(t, run(t, Settings{}, "/", target), "fail the server no longer listens")
}

func TestTLSProblemsAreErrorsNotFailures(t *testing.T) {
	s := httptest.NewUnstartedServer(nil)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	defer s.Close()
	want(t, run(t, Settings{}, s.URL, checks.Target{}), "error the certificate of * is not trusted*")
	plain := serve(t, http.HandlerFunc(echo))
	want(t, run(t, Settings{}, strings.Replace(plain.BaseURL, "http", "https", 1), checks.Target{}), "error * does not speak TLS*")
}

func TestConcurrencyIsLimitedAndAHungRouteBlocksNoOther(t *testing.T) {
	var inFlight, served atomic.Int32
	full := make(chan struct{})
	fill := sync.OnceFunc(func() { close(full) })
	target := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		n := inFlight.Add(1)
		defer inFlight.Add(-1)
		if n == web.MaxParallel {
			fill()
		} else if n > web.MaxParallel {
			w.WriteHeader(http.StatusTooManyRequests)
		}
		<-full
		if served.Add(1) == 1 {
			testenv.WaitFor(func() bool { return served.Load() == 200 })
		}
	}))
	for _, r := range runAll(t, Settings{Timeout: 2 * time.Minute, Allow: []string{blank}}, numbered("/", 200), target) {
		want(t, r, "pass 200 (0B)")
	}
}

func numbered(prefix string, n int) []string {
	paths := make([]string, n)
	for i := range paths {
		paths[i] = fmt.Sprint(prefix, i)
	}
	return paths
}

func TestACancelledRunReturns(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	target := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	if r := NewRunner().Request(ctx, Settings{Timeout: time.Hour}, "/", target, Wants{}).Result; r.Status == checks.Pass {
		t.Error("it passed")
	}
}

func TestRoutesWithTheSameFaultShareACause(t *testing.T) {
	target := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch kind, _, _ := strings.Cut(r.URL.Path[1:], "/"); kind {
		case "gone":
			http.Error(w, "Cannot GET "+r.URL.Path, http.StatusNotFound)
		case "private":
			http.Redirect(w, r, "/login?next="+r.URL.Path, http.StatusFound)
		default:
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		}
	}))
	causes := map[string]int{}
	for _, r := range runAll(t, Settings{}, []string{"/gone/a", "/gone/b", "/private/a", "/private/b", "/moved"}, target) {
		causes[r.Failures[0].Cause]++
	}
	if len(causes) != 3 {
		t.Errorf("got the causes %v, want three", causes)
	}
}

func TestCatchAllWarning(t *testing.T) {
	const shell = `<div id="root"></div><script src="/main.js"></script>`
	for name, c := range map[string]struct {
		page  string
		paths []string
		Settings
		answers404, warns bool
		probes            int32
	}{
		"a shell":          {page: shell, paths: []string{"/a"}, warns: true, probes: 1},
		"one page for all": {page: "<h1>Shop</h1>", paths: numbered("/", 40), warns: true, probes: 1},
		"an alias":         {page: "<h1>Shop</h1>", paths: []string{"/", "/home"}, answers404: true, probes: 1},
		"no reason to ask": {page: "<h1>Shop</h1>", paths: []string{"/"}},
		"allowed":          {page: shell, paths: []string{"/a"}, Settings: Settings{Allow: []string{"same-page"}}},
	} {
		var probes atomic.Int32
		target := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == absentPath && probes.Add(1) > 0 && c.answers404 {
				w.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprint(w, c.page)
		}))
		warns := false
		for _, r := range runAll(t, c.Settings, c.paths, target) {
			want(t, r, "pass *")
			warns = warns || len(r.Warnings) > 0
		}
		if warns != c.warns || probes.Load() != c.probes {
			t.Errorf("%s: warns %t after asking %d times", name, warns, probes.Load())
		}
	}
}

func TestNoPartOfASecretIsQuoted(t *testing.T) {
	testenv.FixSeed(t)
	const secret, cookie = "ZQZQZQZQZQZQZQZQZQZQ", "XJXJXJXJXJXJXJXJ"
	var handlerValue atomic.Value
	target := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handlerValue.Load().(http.HandlerFunc)(w, r) }))
	target.Secrets, target.Session.Cookies = []string{secret}, []*http.Cookie{{Name: "id", Value: cookie}}
	rapid.Check(t, func(rt *rapid.T) {
		text := "needle" + strings.Repeat("-", rapid.IntRange(0, 640).Draw(rt, "gap")) + rapid.SampledFrom([]string{secret, cookie}).Draw(rt, "value")
		handlerValue.Store(respond(
			rapid.SampledFrom([]int{200, 500}).Draw(rt, "status"),
			rapid.SampledFrom([]string{htmlType, jsonType, "text/plain"}).Draw(rt, "type"),
			fmt.Sprintf(rapid.SampledFrom([]string{"%s", "<p>%s</p>", `{"error":"%s"}`, `["%s" x`}).Draw(rt, "form"), text),
		))
		s := rapid.SampledFrom([]Settings{{Contains: []string{"needles"}}, {Contains: []string{"other"}}, {NotContains: []string{"needle"}}, {JSON: table{"error": 1}}}).Draw(rt, "check")
		if got := format(run(t, s, "/", target)); !strings.HasPrefix(got, "fail") || strings.ContainsAny(got, "ZQX") {
			rt.Fatal(got)
		}
	})
}

func TestValidate(t *testing.T) {
	for prefix, s := range map[string]Settings{
		`method: "GET /"`:       {Method: "GET /"},
		"method: a HEAD":        {Method: "HEAD", Contains: []string{"x"}},
		`headers: "Accept:"`:    {Headers: map[string]string{"Accept:": "x"}},
		"headers: X: the value": {Headers: map[string]string{"X": "a\r\nY: b"}},
		"status: 2000":          {Status: []int{2000}},
		"status: with redirect": {Status: []int{200}, Redirect: "/a"},
		`redirect: "login"`:     {Redirect: "login"},
		"allow: ":               {Allow: []string{"blnak"}},
		"contains: ":            {Contains: []string{""}},
		"not_contains: ":        {NotContains: []string{""}},
		"json: ":                {JSON: table{"a": math.NaN()}},
	} {
		if err := s.Validate(); err == nil || !strings.HasPrefix(err.Error(), prefix) {
			t.Errorf("got %v, want %s…", err, prefix)
		}
	}
}

func BenchmarkThousandRoutes(b *testing.B) {
	target := serve(b, testsite.Handler(0))
	var paths []string
	for _, path := range testsite.Paths() {
		paths = append(paths, numbered(path+"?", 100)...)
	}
	b.ReportAllocs()
	for b.Loop() {
		if !checks.Passed(runAll(b, Settings{}, paths, target)) {
			b.Fatal("a route failed")
		}
	}
}

func TestASlowRequestIsRetriedOnACompilingServer(t *testing.T) {
	var hits atomic.Int32
	target := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
	target.Compiles = true
	for method, times := range map[string]int32{"GET": 2, "POST": 1} {
		want(t, run(t, Settings{Method: method, MaxTime: time.Nanosecond, Allow: []string{blank}}, "/", target), "fail * over the max_time of 1ns")
		if n := hits.Swap(0); n != times {
			t.Errorf("the %s was sent %d times", method, n)
		}
	}
}
