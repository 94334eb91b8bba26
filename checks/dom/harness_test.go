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
	"github.com/verify/verify/internal/testenv"
)

// shared serves every test that does nothing to the browser itself.
var shared = NewBrowser(onLoopback(BrowserSettings{}))

func TestMain(m *testing.M) {
	code := m.Run()
	shared.Close()
	os.Exit(code)
}

// downPort is one that browsers accept, and that only root could listen on.
const downPort = "4"

// onLoopback keeps a browser on this machine, where cdn.example plays a third party.
func onLoopback(s BrowserSettings) BrowserSettings {
	s.Args = append(s.Args, "--no-proxy-server", "--host-resolver-rules=MAP cdn.example 127.0.0.1, MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	return s
}

func needBrowser(t *testing.T) {
	t.Helper()
	program, _ := findBrowser("")
	testenv.Need(t, cmp.Or(program, "chromium-headless-shell"))
}

func ownBrowser(t *testing.T, s BrowserSettings) *Browser {
	t.Helper()
	b := NewBrowser(s)
	t.Cleanup(b.Close)
	return b
}

// files are a project's, by name. One whose name starts with a slash is served, but
// is not on the disk. In them $CDN is another site with the same files, $ASSETS
// another port of this machine, and $DOWN a port on which nothing listens.
type files map[string]string

// serve makes a project of the files and serves it, with index.html at /. It also has
//
//	/status/N         an answer with that status
//	/after/D/FILE     the file, after the duration D
//	/page/PATH        a page, as a single-page app's server gives for any path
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
		if delay, _ := time.ParseDuration(r.PathValue("delay")); sleep(r.Context(), delay) == nil {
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

// patient is a time-out that no load on the machine uses up.
const patient = time.Minute

func settingsOf(t *testing.T, table string) Settings {
	t.Helper()
	s := Settings{Timeout: patient}
	if meta, err := toml.Decode(table, &s); err != nil || len(meta.Undecoded()) > 0 {
		t.Fatalf("bad table: %v %v", err, meta.Undecoded())
	}
	return s
}

// report words a result much as a summary does, but whole.
func report(result checks.Result) string {
	lines := []string{strings.TrimSpace(string(result.Status) + " " + result.Note)}
	for _, f := range result.Failures {
		lines = append(lines, placed(f))
		for _, detail := range f.Detail {
			lines = append(lines, "| "+detail)
		}
	}
	for _, warning := range result.Warnings {
		lines = append(lines, "WARN "+warning)
	}
	return strings.Join(lines, "\n")
}

// reads reports whether a text is the wanted one, in which … stands for anything.
func reads(text, want string) bool {
	return regexp.MustCompile("^(?s)" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$").MatchString(text)
}

func wantReport(t *testing.T, result checks.Result, want string) {
	t.Helper()
	if got := report(result); !reads(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// untilTimeout runs a check that only its time-out ends. That starts short, and
// grows while the machine is too slow to get as far as the wanted failure.
func untilTimeout(t *testing.T, b *Browser, s Settings, path string, target checks.Target, want string) {
	t.Helper()
	for s.Timeout = 1500 * time.Millisecond; ; s.Timeout *= 3 {
		result := b.Run(t.Context(), s, path, target)
		got := report(result)
		if wasSlow := strings.Contains(got, "timed out") || strings.Contains(got, "in time"); reads(got, want) || !wasSlow || s.Timeout > patient/2 {
			wantReport(t, result, want)
			return
		}
	}
}

// trial is a page, a [[dom]] table for it, and the report that it must get.
type trial struct {
	name string
	// page is index.html, and path is / unless given.
	page, path string
	files      files
	header     http.Header
	table      string
	want       string
	// timesOut is set when only the time-out ends the check.
	timesOut bool
}

// try runs trials side by side, since most of them mostly wait.
func try(t *testing.T, trials []trial) {
	t.Helper()
	var all errgroup.Group
	all.SetLimit(3)
	for _, tt := range trials {
		all.Go(func() error {
			t.Run(tt.name, tt.run)
			return nil
		})
	}
	_ = all.Wait()
}

func (tt trial) run(t *testing.T) {
	project := files{"index.html": "<!doctype html>" + tt.page}
	maps.Copy(project, tt.files)
	target, s, path := serve(t, project, tt.header), settingsOf(t, tt.table), cmp.Or(tt.path, "/")
	if tt.timesOut {
		untilTimeout(t, shared, s, path, target, tt.want)
	} else {
		wantReport(t, shared.Run(t.Context(), s, path, target), tt.want)
	}
}

// running is a page that shows something and runs a script, which starts on line 2.
func running(script string) string {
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
