package dom

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/websocket"

	"github.com/verify/verify/checks"
)

func TestServerHeadersReachOnlyTheirOrigin(t *testing.T) {
	var got sync.Map // path to headers
	var app, api, other checks.Target
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Access-Control-Allow-Origin", "*"); r.Method == http.MethodOptions {
			if r.URL.Path == "/api-put" && r.Header.Get("X-Key") == "api" { // as a gate before the app would ask
				w.Header().Set("Access-Control-Allow-Methods", "PUT")
			}
			return
		}
		got.Store(r.URL.Path, r.Header.Get("X-Key")+r.Header.Get("X-Own")+r.Header.Get("Cookie"))
		switch elsewhere := strings.Replace(other.BaseURL, "127.0.0.1", "localhost", 1); r.URL.Path {
		case "/":
			fmt.Fprintf(w, `<!doctype html><a href="/tab" target="_blank">Go</a><iframe src="%s/frame"></iframe>
<script>document.cookie = "own=1"; fetch("/data"); fetch("/away"); new Image().src = "%s/port"; fetch("%s/api"); fetch("%[3]s/api-put", { method: "PUT" })</script>`, elsewhere, other.BaseURL, api.BaseURL)
		case "/frame":
			fmt.Fprintf(w, `<!doctype html><script src="%s/from-frame"></script>`, app.BaseURL)
		case "/away":
			http.Redirect(w, r, elsewhere+"/redirected", http.StatusFound)
		case "/tab":
			fmt.Fprint(w, "<!doctype html>Tab")
		}
	})
	app, api, other = listen(t, handler), listen(t, handler), listen(t, handler)
	app.Origins = map[string]checks.Origin{
		app.BaseURL: {Headers: map[string]string{"X-Key": "app", "X-Own": " server", "Cookie": "c=1"}}, api.BaseURL: {Headers: map[string]string{"X-Key": "api"}},
	}
	app.Session.Headers = map[string]map[string]string{app.BaseURL: {"x-own": "+check"}}
	wantReport(t, isolating.Run(t.Context(), settingsOf(t, stepsTOML(`expect = [{ selector = "iframe >> script", count = 1 }]`, `click = "a"`)), "/", app), "pass 2 steps")
	for path, want := range map[string]string{
		"/": "app+checkc=1", "/data": "app+checkown=1; c=1", "/away": "app+checkown=1; c=1", "/from-frame": "app+checkc=1", "/tab": "app+checkown=1; c=1",
		"/api": "api", "/api-put": "api", "/frame": "", "/redirected": "", "/port": "own=1",
	} {
		if header, _ := got.Load(path); header != want {
			t.Errorf("%s got %q, want %q", path, header, want)
		}
	}
}

func listenTLS(t *testing.T, page string) checks.Target {
	t.Helper()
	needBrowser(t)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/socket" {
			websocket.Handler(func(socket *websocket.Conn) { _, _ = io.WriteString(socket, "Hi") }).ServeHTTP(w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Origin", "*")
		fmt.Fprint(w, "<!doctype html>"+page)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	closeAtEnd(t, server)
	return checks.Target{BaseURL: server.URL, Origins: map[string]checks.Origin{server.URL: {Insecure: true}}}
}

func TestInsecureAcceptsOneOrigin(t *testing.T) {
	other := listenTLS(t, "Other")
	app := listenTLS(t, `<a href="/?tab" target="_blank">Go</a><button onclick="fetch('`+other.BaseURL+`/api').catch(() => {})">Load</button>`)
	b := newSingleTabBrowser(t)
	run := func(table, path string, target checks.Target, want string) {
		t.Helper()
		wantReport(t, b.Run(t.Context(), settingsOf(t, table), path, target), want)
	}
	const remedy = "trust it, or set insecure = true in its [[servers]] table"
	run(stepsTOML(`click = "a"`)+expectTOML(`url = "/?tab"`), "/", app, "pass 1 assertion, 1 step")
	run(stepsTOML(`click = "button"`), "/", app, "fail\nGET "+other.BaseURL+"/api failed (ERR_CERT_AUTHORITY_INVALID); "+remedy)
	run("", other.BaseURL, app, "error…the browser distrusts the certificate of "+other.BaseURL+" (ERR_CERT_AUTHORITY_INVALID); "+remedy)
	run(stepsTOML(`js = "new WebSocket('/socket').onmessage = (e) => { document.title = e.data }"`)+expectTOML(`title = "Hi"`), "/", app, "pass 1 assertion, 1 step")
	run("", "/", checks.Target{BaseURL: app.BaseURL}, "error…"+remedy)
}

func TestReusedTabKeepsNoOptions(t *testing.T) {
	plain := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=600")
		if r.URL.Path == "/a.js" {
			fmt.Fprintf(w, `document.title = "[%s]"`, r.Header.Get("X-Key"))
			return
		}
		fmt.Fprint(w, `<!doctype html><button onclick="document.title += confirm('Sure?')">Go</button><script src="/a.js"></script>`)
	}))
	keyed := plain
	keyed.Origins = map[string]checks.Origin{plain.BaseURL: {Headers: map[string]string{"X-Key": "k"}}}
	b := newSingleTabBrowser(t)
	for _, tt := range []struct {
		target      checks.Target
		table, want string
	}{
		{keyed, expectTOML(`title = "[k]"`), "pass…"},
		{plain, expectTOML(`title = "[]"`), "pass…"},
		{plain, `stubs = [{ url = "/a.js", body = "document.title = 'stub'" }]` + "\n" + expectTOML(`title = "stub"`), "pass…"},
		{plain, expectTOML(`title = "[]"`), "pass…"},
		{plain, stepsTOML(`dialog = "dismiss"`), "fail…no dialog came…"},
		{plain, stepsTOML(`click = "button"`) + expectTOML(`title = "[]true"`), "pass…"},
		{keyed, expectTOML(`title = "[k]"`), "pass…"},
	} {
		wantReport(t, b.Run(t.Context(), settingsOf(t, "timeout = '20s'\n"+tt.table), "/", tt.target), tt.want)
	}
}
