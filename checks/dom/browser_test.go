//go:build unix

package dom

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/go-rod/rod/lib/proto"
	"golang.org/x/sync/semaphore"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/scratch"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/testsite"
)

func waitForStart(t *testing.T, b *Browser) *chrome.Browser {
	t.Helper()
	needBrowser(t)
	c, err := b.currentStart().wait(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func browserPID(t *testing.T, b *Browser) int {
	t.Helper()
	info, err := proto.SystemInfoGetProcessInfo{}.Call(waitForStart(t, b).Client(t.Context(), ""))
	if err != nil {
		t.Fatal(err)
	}
	return info.ProcessInfo[slices.IndexFunc(info.ProcessInfo, func(p *proto.SystemInfoProcessInfo) bool { return p.Type == "browser" })].ID
}

func TestTabsAreReused(t *testing.T) {
	b, site := newSingleTabBrowser(t), listen(t, testsite.Handler(0))
	used := map[*tab.Tab]bool{}
	for _, path := range testsite.Paths() {
		wantReport(t, b.Run(t.Context(), settingsOf(t, ""), path, site), healthy)
		used[b.idle[0]] = true
	}
	// On a slow machine, clearing a tab may time out.
	if len(used) > len(testsite.Paths())/2 || len(b.starts) != 1 {
		t.Errorf("ten pages took %d tabs and %d browsers", len(used), len(b.starts))
	}
}

func TestHungTabDoesNotAffectOthers(t *testing.T) {
	b, site := newSingleTabBrowser(t), listen(t, testsite.Handler(0))
	for path, want := range map[string]string{
		"/broken/spin":    "fail\ntimed out after …: the page is unresponsive, as in a script's endless loop",
		"/broken/endless": "fail\ntimed out after …: the page never finished loading (…B so far)",
	} {
		untilTimeout(t, b, Settings{}, path, site, want)
		wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/", site), healthy)
	}
	testenv.Eventually(t, "the hung tabs are closed", func() bool {
		contexts, err := proto.TargetGetBrowserContexts{}.Call(waitForStart(t, b).Client(t.Context(), ""))
		return err == nil && len(contexts.BrowserContextIDs) == 1
	})
}

func TestSlowPageDoesNotBlockOthers(t *testing.T) {
	asked := make(chan struct{}, 1)
	b, site := newTestBrowser(t, onLoopback(BrowserSettings{})), listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			asked <- struct{}{}
			<-r.Context().Done()
		}
		fmt.Fprint(w, "<p>Hi")
	}))
	b.slots.loading = semaphore.NewWeighted(1)
	ended := make(chan checks.Result, 1)
	go func() { ended <- b.Run(t.Context(), Settings{Timeout: 100 * longTimeout}, "/slow", site) }()
	<-asked
	ctx, cancel := context.WithTimeout(t.Context(), longTimeout)
	defer cancel()
	wantReport(t, b.Run(ctx, settingsOf(t, ""), "/", site), healthy)
	if len(ended) > 0 {
		t.Errorf("the slow page ended: %s", report(<-ended))
	}
}

func TestDeadBrowserIsAnErrorAndIsReplaced(t *testing.T) {
	b := newSingleTabBrowser(t)
	pid := browserPID(t, b)
	site := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/fatal" {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		fmt.Fprint(w, "<p>Hi")
	}))
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/fatal", site), "error\nthe browser ended in mid-run; …")
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/", site), healthy)
}

func TestCloseRemovesProcessAndProfiles(t *testing.T) {
	const profilePrefix = "verify-browser-"
	t.Setenv("TMPDIR", t.TempDir())
	if err := os.MkdirAll(filepath.Join(os.TempDir(), profilePrefix+"killed", "data"), 0o700); err != nil {
		t.Fatal(err)
	}
	live, _ := scratch.New(profilePrefix)
	defer live.Remove()

	b := newSingleTabBrowser(t)
	pid := strconv.Itoa(browserPID(t, b))
	b.Close()
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "*")); !slices.Equal(left, []string{live.Dir}) || testenv.Alive(pid) {
		t.Errorf("left %v, want only %s; browser alive: %t", left, live.Dir, testenv.Alive(pid))
	}
}

func TestRemoteBrowserKeepsRunning(t *testing.T) {
	site := listen(t, testsite.Handler(0))
	t.Setenv("TMPDIR", t.TempDir())
	remote := newTestBrowser(t, onLoopback(BrowserSettings{Args: []string{"--remote-debugging-port=0"}}))
	waitForStart(t, remote)
	var portFile []byte
	testenv.Eventually(t, "the browser has written its port", func() bool {
		if found, _ := filepath.Glob(filepath.Join(os.TempDir(), "*", "*", "DevToolsActivePort")); len(found) == 1 {
			portFile, _ = os.ReadFile(found[0])
		}
		return len(strings.Fields(string(portFile))) == 2
	})
	port, path, _ := strings.Cut(strings.TrimSpace(string(portFile)), "\n")
	for _, address := range []string{"http://127.0.0.1:" + port, "ws://127.0.0.1:" + port + path} {
		b := NewBrowser(BrowserSettings{URL: address})
		wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/broken/console", site), "fail\n…payment widget failed…")
		b.Close()
	}
	testenv.Eventually(t, "the clients' tabs are closed", func() bool {
		contexts, err := proto.TargetGetBrowserContexts{}.Call(waitForStart(t, remote).Client(t.Context(), ""))
		return err == nil && len(contexts.BrowserContextIDs) == 0
	})
	wantReport(t, remote.Run(t.Context(), settingsOf(t, ""), "/", site), healthy)
	if len(remote.starts) != 1 {
		t.Error("the browser was ended")
	}

	notABrowser := newTestBrowser(t, BrowserSettings{URL: site.BaseURL + "?token=hunter2"})
	wantReport(t, notABrowser.Run(t.Context(), Settings{}, "/", site), "error\nno browser answers at "+site.BaseURL+" (/json/version answered 404 and named no socket); …")
}

func TestFullChromiumGivesTheSameResults(t *testing.T) {
	t.Setenv("VERIFY_BROWSER", testenv.Need(t, "chromium"))
	// Unlike the headless shell, full Chromium requests a favicon.
	b, target := newSingleTabBrowser(t), serve(t, files{"a": "<button>Buy</button>", "b": pageWithScript("total()")}, nil)
	wantReport(t, b.Run(t.Context(), settingsOf(t, stepsTOML(`click = "button"`)), "/a", target), "pass 1 step")
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/b", target), "fail\nb:2: uncaught ReferenceError: total is not defined\n| total()")
}

func TestLocalPagesBypassTheProxy(t *testing.T) {
	proxy := listen(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	site := listen(t, testsite.Handler(0))
	t.Setenv("http_proxy", proxy.BaseURL)
	t.Setenv("all_proxy", proxy.BaseURL)
	t.Setenv("no_proxy", "")
	b := newTestBrowser(t, BrowserSettings{})
	for _, host := range []string{"127.0.0.1", "localhost", "app.localhost", "0.0.0.0"} {
		wantReport(t, b.Run(t.Context(), settingsOf(t, ""), strings.Replace(site.BaseURL, "127.0.0.1", host, 1), checks.Target{}), healthy)
	}
}

func TestStartErrorsSayWhatToDo(t *testing.T) {
	project := testenv.NewProject(t, map[string]string{
		"crashes":     "#!/bin/sh\necho 'libnss3.so: cannot open shared object file' >&2\nexit 127",
		"unsandboxed": "#!/bin/sh\necho 'No usable sandbox! See the manual.' >&2\nexit 1",
	})
	project.Must(os.Chmod(project.Path("crashes"), 0o755))
	project.Must(os.Chmod(project.Path("unsandboxed"), 0o755))
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, project.Root)
	}
	t.Setenv("VERIFY_BROWSER", "")
	wants := map[string]string{
		"absent":      "no browser at absent, which [browser] path names; …install…",
		"crashes":     "…crashes ended as it started (libnss3.so: cannot open shared object file); …",
		"unsandboxed": "…unsandboxed cannot use its sandbox here; if you trust the pages, set sandbox = false…",
	}
	if runtime.GOOS != "darwin" {
		wants[""] = "no browser found; install Chromium or Chrome (Debian: `apt-get install chromium-headless-shell`), or set VERIFY_BROWSER…"
	}
	for path, want := range wants {
		wantReport(t, newTestBrowser(t, BrowserSettings{Path: path}).Run(t.Context(), Settings{}, "http://127.0.0.1/", checks.Target{}), "error\n"+want)
	}
}

func TestSandboxIsOffOnlyWhenSetToFalse(t *testing.T) {
	for setting, want := range map[*bool]bool{nil: false, new(true): false, new(false): true} {
		if got := NewBrowser(BrowserSettings{Sandbox: setting}).options.NoSandbox; got != want {
			t.Errorf("NoSandbox is %t, want %t", got, want)
		}
	}
}
