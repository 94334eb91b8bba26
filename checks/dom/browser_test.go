//go:build unix

package dom

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/scratch"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/testsite"
)

func started(t *testing.T, b *Browser) *chromium {
	t.Helper()
	needBrowser(t)
	c, err := b.currentStart().wait(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTabsAreReused(t *testing.T) {
	b, site := oneTab(t), listen(t, testsite.Handler(0))
	used := map[*tab]bool{}
	for _, path := range testsite.Paths() {
		wantReport(t, b.Run(t.Context(), settingsOf(t, ""), path, site), healthy)
		used[b.idle[0]] = true
	}
	// A slow machine may give up on clearing some.
	if len(used) > len(testsite.Paths())/2 || len(b.starts) != 1 {
		t.Errorf("ten pages took %d tabs and %d browsers", len(used), len(b.starts))
	}
}

func TestAHungTabHarmsNoOther(t *testing.T) {
	b, site := oneTab(t), listen(t, testsite.Handler(0))
	for path, want := range map[string]string{
		"/broken/spin":    "fail\ntimed out after …: the page is unresponsive, as in a script's endless loop",
		"/broken/endless": "fail\ntimed out after …: the page never finished loading (…B so far)",
	} {
		untilTimeout(t, b, Settings{}, path, site, want)
		wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/", site), healthy)
	}
	testenv.Eventually(t, "the hung tabs are closed", func() bool {
		contexts, err := proto.TargetGetBrowserContexts{}.Call(started(t, b).caller(t.Context(), ""))
		return err == nil && len(contexts.BrowserContextIDs) == 1
	})
}

func TestASlowPageHoldsUpNoOther(t *testing.T) {
	asked := make(chan struct{}, 1)
	b, site := ownBrowser(t, onLoopback(BrowserSettings{})), listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			asked <- struct{}{}
			<-r.Context().Done()
		}
		fmt.Fprint(w, "<p>Hi")
	}))
	b.seats.working = make(chan struct{}, 1)
	ended := make(chan checks.Result, 1)
	go func() { ended <- b.Run(t.Context(), Settings{Timeout: 100 * patient}, "/slow", site) }()
	<-asked
	ctx, cancel := context.WithTimeout(t.Context(), patient)
	defer cancel()
	wantReport(t, b.Run(ctx, settingsOf(t, ""), "/", site), healthy)
	if len(ended) > 0 {
		t.Errorf("the slow page ended: %s", report(<-ended))
	}
}

func TestABrowserThatDiesIsAnErrorAndIsReplaced(t *testing.T) {
	b := oneTab(t)
	first := started(t, b)
	site := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/fatal" {
			first.process.Kill()
		}
		fmt.Fprint(w, "<p>Hi")
	}))
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/fatal", site), "error\nthe browser ended in mid-run; …")
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/", site), healthy)
}

func TestCloseLeavesNothing(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	if err := os.MkdirAll(filepath.Join(os.TempDir(), profilePrefix+"killed", "data"), 0o700); err != nil {
		t.Fatal(err)
	}
	live, _ := scratch.New(profilePrefix)
	defer live.Remove()

	b := oneTab(t)
	c := started(t, b)
	b.Close()
	if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "*")); !slices.Equal(left, []string{live.Dir}) || c.process.Alive() {
		t.Errorf("left %v, want only %s; the browser lives: %v", left, live.Dir, c.process.Alive())
	}
}

// The first browser is started with a port, as on Windows.
func TestABrowserElsewhereLivesOn(t *testing.T) {
	site := listen(t, testsite.Handler(0))
	elsewhere := ownBrowser(t, onLoopback(BrowserSettings{}))
	elsewhere.overPipe = false
	noted, _ := os.ReadFile(filepath.Join(started(t, elsewhere).profile.Data(), "DevToolsActivePort"))
	port, path, _ := strings.Cut(strings.TrimSpace(string(noted)), "\n")
	for _, address := range []string{"http://127.0.0.1:" + port, "ws://127.0.0.1:" + port + path} {
		b := NewBrowser(BrowserSettings{URL: address})
		wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/broken/console", site), "fail\n…payment widget failed…")
		b.Close()
	}
	testenv.Eventually(t, "the guests' tabs are closed", func() bool {
		contexts, err := proto.TargetGetBrowserContexts{}.Call(started(t, elsewhere).caller(t.Context(), ""))
		return err == nil && len(contexts.BrowserContextIDs) == 0
	})
	wantReport(t, elsewhere.Run(t.Context(), settingsOf(t, ""), "/", site), healthy)
	if len(elsewhere.starts) != 1 {
		t.Error("the browser was ended")
	}

	notOne := ownBrowser(t, BrowserSettings{URL: site.BaseURL + "?token=hunter2"})
	wantReport(t, notOne.Run(t.Context(), Settings{}, "/", site), "error\nno browser answers at "+site.BaseURL+" (/json/version answered 404 and named no socket); …")
}

func TestWithoutABrowserTheErrorSaysWhatToDo(t *testing.T) {
	project := testenv.NewProject(t, map[string]string{
		"crashes": "#!/bin/sh\necho 'libnss3.so: cannot open shared object file' >&2\nexit 127",
		"caged":   "#!/bin/sh\necho 'No usable sandbox! See the manual.' >&2\nexit 1",
	})
	project.Must(os.Chmod(project.Path("crashes"), 0o755))
	project.Must(os.Chmod(project.Path("caged"), 0o755))
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, project.Root)
	}
	t.Setenv(browserVariable, "")
	wants := map[string]string{
		"absent":  "no browser at absent, which [browser] path names; …install…",
		"crashes": "…crashes ended as it started (libnss3.so: cannot open shared object file); …",
		"caged":   "…caged cannot use its sandbox here; if you trust the pages, set sandbox = false…",
	}
	if len(applications()) == 0 {
		wants[""] = "no browser found; install Chromium or Chrome (Debian: `apt-get install chromium-headless-shell`), or set VERIFY_BROWSER…"
	}
	for path, want := range wants {
		wantReport(t, ownBrowser(t, BrowserSettings{Path: path}).Run(t.Context(), Settings{}, "http://127.0.0.1/", checks.Target{}), "error\n"+want)
	}
}

func TestTheSandboxIsOffOnlyForRootOrOnRequest(t *testing.T) {
	const root, user = 0, 1000
	for _, tt := range []struct {
		user     int
		variable string
		setting  *bool
		want     bool
	}{
		{user, "", nil, true},
		{user, "", new(true), true},
		{user, "0", nil, true},
		{user, "", new(false), false},
		{user, "1", nil, false},
		{root, "", nil, false},
	} {
		t.Setenv(noSandboxVariable, tt.variable)
		if args := browserArgs(BrowserSettings{Sandbox: tt.setting}, tt.user); slices.Contains(args, "--no-sandbox") == tt.want {
			t.Errorf("%+v: the flags are %v", tt, args)
		}
	}
}

func TestFullChromiumAgrees(t *testing.T) {
	t.Setenv(browserVariable, testenv.Need(t, "chromium"))
	// Unlike the headless shell, it asks for a favicon.
	b, target := oneTab(t), serve(t, files{"a": "<button>Buy</button>", "b": running("total()")}, nil)
	wantReport(t, b.Run(t.Context(), settingsOf(t, stepAll(`click = "button"`)), "/a", target), "pass 1 step")
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/b", target), "fail\nb:2: uncaught ReferenceError: total is not defined\n| total()")
}

func TestProxyVariablesSpareLocalPages(t *testing.T) {
	proxy := listen(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	site := listen(t, testsite.Handler(0))
	t.Setenv("http_proxy", proxy.BaseURL)
	t.Setenv("all_proxy", proxy.BaseURL)
	t.Setenv("no_proxy", "")
	b := ownBrowser(t, BrowserSettings{})
	for _, host := range []string{"127.0.0.1", "localhost", "app.localhost", "0.0.0.0"} {
		wantReport(t, b.Run(t.Context(), settingsOf(t, ""), strings.Replace(site.BaseURL, "127.0.0.1", host, 1), checks.Target{}), healthy)
	}
}
