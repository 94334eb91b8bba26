package dom

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"golang.org/x/net/websocket"
	"golang.org/x/sync/errgroup"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/web"
)

// shared is for the tests that do not kill or reconfigure the browser.
var shared = NewBrowser(onLoopback(BrowserSettings{}))

// isolating gives each site's frames a process of their own, as a full Chromium does and a headless shell does not.
var isolating = NewBrowser(onLoopback(BrowserSettings{Args: []string{"--site-per-process"}}))

func TestMain(m *testing.M) {
	code := m.Run()
	shared.Close()
	isolating.Close()
	os.Exit(code)
}

// downPort is a closed port: browsers allow it, and only root could listen on it.
const downPort = "4"

// onLoopback keeps a browser on this machine, where cdn.example acts as a third party.
func onLoopback(s BrowserSettings) BrowserSettings {
	s.Args = append(s.Args, "--no-proxy-server", "--host-resolver-rules=MAP cdn.example 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	return s
}

func needBrowser(t *testing.T) {
	t.Helper()
	program, _ := chrome.Find("")
	testenv.Need(t, cmp.Or(program, "chromium-headless-shell"))
}

func newTestBrowser(t *testing.T, s BrowserSettings) *Browser {
	t.Helper()
	b := NewBrowser(s)
	t.Cleanup(b.Close)
	return b
}

// files maps a project's file names to their content. A name that starts with a slash is
// served, but not written to disk. In the content, $CDN is another site with the same files, $ASSETS
// another port of this machine, and $DOWN a port on which nothing listens.
type files map[string]string

// serve makes a project of the files and serves it, with index.html at /. It also has
//
//	/status/N         a response with that status
//	/after/D/FILE     the file, after the duration D
//	/page/PATH        a page, as a single-page app's server returns for any path
//	/to/PATH          a redirect
//	/echo             a WebSocket that repeats what it is sent
func serve(t *testing.T, project files, header http.Header) checks.Target {
	t.Helper()
	needBrowser(t)
	mux := http.NewServeMux()
	other := httptest.NewUnstartedServer(mux)
	assets := other.Listener
	file := func(w http.ResponseWriter, r *http.Request) {
		name := cmp.Or(r.PathValue("file"), "index.html")
		text := project[name] + project["/"+name]
		if text == "" {
			http.NotFound(w, r)
			return
		}
		maps.Copy(w.Header(), header)
		w.Header().Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(name)), "text/html"))
		_, _ = io.WriteString(w, strings.NewReplacer(
			"$CDN", "http://"+strings.Replace(r.Host, "127.0.0.1", "cdn.example", 1),
			"$ASSETS", "http://"+strings.Replace(assets.Addr().String(), "127.0.0.1", "localhost", 1),
			"$DOWN", "http://localhost:"+downPort,
		).Replace(text))
	}
	mux.HandleFunc("/{file...}", file)
	mux.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, "<h1>Sorry</h1>")
	})
	mux.HandleFunc("/after/{delay}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		if delay, _ := time.ParseDuration(r.PathValue("delay")); web.Sleep(r.Context(), delay) == nil {
			file(w, r)
		}
	})
	mux.HandleFunc("/page/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html><p>App") })
	mux.HandleFunc("/to/{path...}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/"+r.PathValue("path"), http.StatusFound)
	})
	mux.Handle("/echo", websocket.Handler(func(socket *websocket.Conn) { _, _ = io.Copy(socket, socket) }))
	other.Start()
	closeAtEnd(t, other)
	target := listen(t, mux)
	onDisk := maps.Clone(project)
	maps.DeleteFunc(onDisk, func(name, _ string) bool { return path.IsAbs(name) })
	target.Root = testenv.NewProject(t, onDisk).Root
	return target
}

func listen(t *testing.T, handler http.Handler) checks.Target {
	t.Helper()
	needBrowser(t)
	server := httptest.NewServer(handler)
	closeAtEnd(t, server)
	return checks.Target{BaseURL: server.URL}
}

func closeAtEnd(t *testing.T, server *httptest.Server) {
	t.Cleanup(func() {
		// Close alone would wait for the requests of a tab that is kept for reuse.
		_ = server.Config.Close()
		server.Close()
	})
}

// longTimeout is a timeout that even a busy machine does not reach.
const longTimeout = time.Minute

func settingsOf(t *testing.T, table string) Settings {
	t.Helper()
	s := Settings{Timeout: longTimeout}
	if meta, err := toml.Decode(table, &s); err != nil || len(meta.Undecoded()) > 0 {
		t.Fatalf("bad table: %v %v", err, meta.Undecoded())
	}
	return s
}

// report formats a result much as a summary does, without truncation.
func report(result checks.Result) string {
	lines := []string{strings.TrimSpace(string(result.Status) + " " + result.Note)}
	for _, f := range result.Failures {
		lines = append(lines, strings.TrimPrefix(f.Place()+": "+f.Message, ": "))
		for _, detail := range f.Detail {
			lines = append(lines, "| "+detail)
		}
	}
	for _, warning := range result.Warnings {
		lines = append(lines, "WARN "+warning)
	}
	return strings.Join(lines, "\n")
}

// matchesPattern reports whether text equals want, in which … matches anything.
func matchesPattern(text, want string) bool {
	return regexp.MustCompile("^(?s)" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$").MatchString(text)
}

func wantReport(t *testing.T, result checks.Result, want string) {
	t.Helper()
	if got := report(result); !matchesPattern(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// untilTimeout runs a check that only its timeout ends. It starts with a short timeout,
// and raises it after any other failure, because a busy machine may have loaded only a part of the page.
func untilTimeout(t *testing.T, b *Browser, s Settings, path string, target checks.Target, want string) {
	t.Helper()
	for s.Timeout = 1500 * time.Millisecond; ; s.Timeout *= 3 {
		result := b.Run(t.Context(), s, path, target)
		if matchesPattern(report(result), want) || result.Status == checks.Pass || s.Timeout > longTimeout/2 {
			wantReport(t, result, want)
			return
		}
	}
}

// pageTest is a page, a [[dom]] table for it, and the report that it must get.
type pageTest struct {
	name string
	// page is index.html, and path is / unless given.
	page, path string
	files      files
	header     http.Header
	table      string
	want       string
	// timesOut is set when only the timeout ends the check.
	timesOut bool
	// browser is shared unless given.
	browser *Browser
}

// runPageTests runs the tests concurrently, because they spend most of their time waiting.
func runPageTests(t *testing.T, tests []pageTest) {
	t.Helper()
	var all errgroup.Group
	all.SetLimit(3)
	for _, tt := range tests {
		all.Go(func() error {
			t.Run(tt.name, tt.run)
			return nil
		})
	}
	_ = all.Wait()
}

func (tt pageTest) run(t *testing.T) {
	project := files{"index.html": "<!doctype html>" + tt.page}
	maps.Copy(project, tt.files)
	target, s, path := serve(t, project, tt.header), settingsOf(t, tt.table), cmp.Or(tt.path, "/")
	if tt.timesOut {
		untilTimeout(t, cmp.Or(tt.browser, shared), s, path, target, tt.want)
	} else {
		wantReport(t, cmp.Or(tt.browser, shared).Run(t.Context(), s, path, target), tt.want)
	}
}

// pageWithScript returns a page with a heading and a script, which starts on line 2.
func pageWithScript(script string) string {
	return fmt.Sprintf("<h1>Shop</h1><script>\n%s\n</script>", script)
}

const healthy = "pass rendered"

func (b *Browser) Run(ctx context.Context, s Settings, path string, target checks.Target) checks.Result {
	return b.Visit(ctx, s, path, target, Wants{}).Result
}

func (b *Browser) Login(ctx context.Context, s Settings, path string, target checks.Target) (checks.Result, checks.Session) {
	page := b.Visit(ctx, s, path, target, Wants{Session: true})
	return page.Result, page.Session
}

func (b *Browser) Outline(ctx context.Context, s Settings, path string, target checks.Target) (checks.Result, []string) {
	page := b.Visit(ctx, s, path, target, Wants{Outline: true})
	return page.Result, page.Outline
}
