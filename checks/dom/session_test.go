package dom

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

// newSingleTabBrowser returns a browser in which each check reuses the previous tab.
func newSingleTabBrowser(t *testing.T) *Browser {
	t.Helper()
	return newTestBrowser(t, onLoopback(BrowserSettings{Tabs: 1}))
}

func TestSessionReachesOnlyChecksThatUseIt(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: "ann", Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
		fmt.Fprint(w, pageWithScript(`localStorage.token = "t\"1"`))
	})
	mux.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "private, max-age=600")
		fmt.Fprintf(w, "<p>[%s]</p>%s", r.Header.Get("Cookie"), pageWithScript(`document.title = "[" + (localStorage.token ?? "") + "]"; localStorage.token = "spoilt"`))
	})
	b, anonymous := newSingleTabBrowser(t), listen(t, mux)
	result, session := b.Login(t.Context(), settingsOf(t, ""), "/login", anonymous)
	wantReport(t, result, healthy)
	if len(session.Cookies) != 1 || !session.Cookies[0].HttpOnly || session.Storage[anonymous.BaseURL].Local["token"] != `t"1` {
		t.Fatalf("the session is %+v", session)
	}
	signedIn := anonymous
	signedIn.Session = session
	for range 2 {
		wantReport(t, b.Run(t.Context(), settingsOf(t, expectTOML(`text = "[]"`, `title = "[]"`)), "/me", anonymous), "pass 2 assertions")
		wantReport(t, b.Run(t.Context(), settingsOf(t, expectTOML(`text = "[user=ann]"`, `title = '[t"1]'`)), "/me", signedIn), "pass 2 assertions")
	}
}

func TestFailedLoginReturnsItsSecrets(t *testing.T) {
	target := serve(t, files{"index.html": pageWithScript(`document.cookie = "sid=red-apple"; sessionStorage.token = "blue-plum"; signIn()`)}, nil)
	page := shared.Visit(t.Context(), settingsOf(t, ""), "/", target, Wants{Session: true})
	if page.Result.Status != checks.Fail || !slices.Equal(page.Secrets, []string{"red-apple", "blue-plum"}) {
		t.Errorf("got %s, with %q", report(page.Result), page.Secrets)
	}
}

func TestReusedTabKeepsNoState(t *testing.T) {
	target := serve(t, files{
		"dirty": pageWithScript(`
const store = (key) => { document.cookie = key + "=1"; localStorage[key] = sessionStorage[key] = 1 };
store("now");
onpagehide = () => { store("leaving"); console.error("leaving") };
setTimeout(() => { store("late"); late() }, 3000);
name = "dirty";
history.pushState(null, "", "?more");
navigator.serviceWorker.register("/sw.js");
window.stored = Promise.all([navigator.serviceWorker.ready, caches.open("a"), new Promise((done) => { indexedDB.open("a").onsuccess = done })]);`),
		"sw.js": `onfetch = (e) => e.respondWith(new Response("<title>From the worker</title>Hi", { headers: { "Content-Type": "text/html" } }))`,
		"clean": "<title>Clean</title>Hi",
	}, nil)
	clean := expectTOML(
		`title = "Clean"`, `js = "document.cookie == ''"`, `js = "localStorage.length == 0"`, `js = "sessionStorage.length == 0"`, `js = "name == ''"`,
		`js = "history.length <= 2"`, `js = "innerWidth == 1280"`, `js = "(await indexedDB.databases()).length == 0"`, `js = "(await caches.keys()).length == 0"`,
		`js = "(await navigator.serviceWorker.getRegistrations()).length == 0"`, `selector = ":hover", absent = true`,
	)
	b := newSingleTabBrowser(t)
	wantReport(t, b.Run(t.Context(), settingsOf(t, "visual = 'off'\nviewport = ['400x400']\n"+stepsTOML(`hover = "h1"`)+expectTOML(`js = "stored"`)+"\nignore = ['late']"), "/dirty", target), "pass 1 assertion, 1 step")
	used := b.idle[0]
	wantReport(t, b.Run(t.Context(), settingsOf(t, clean), "/clean", target), "pass 11 assertions")
	if b.idle[0] != used {
		t.Log("the machine was too slow to clear the tab, so a new one took its place")
	}
}

func TestURLPasswordIsNotKept(t *testing.T) {
	target := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _, given := r.BasicAuth(); !given {
			w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, "<p>Hi")
	}))
	b := newSingleTabBrowser(t)
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), strings.Replace(target.BaseURL, "//", "//ann:pw@", 1), checks.Target{}), healthy)
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/", target), "fail 401…")
}

func TestLoginCarriesSessionStorageAndIndexedDB(t *testing.T) {
	const helpers = `const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) });
const key = (isExtractable) => crypto.subtle.importKey("raw", new Uint8Array(16), { name: "HMAC", hash: "SHA-256" }, isExtractable, ["sign"]);
`
	target := serve(t, files{
		"login": pageWithScript(helpers + `sessionStorage.token = "red-apple";
window.stored = (async () => {
  const [open, closed] = [await key(true), await key(false)], request = indexedDB.open("auth", 3);
  request.onupgradeneeded = () => {
    const users = request.result.createObjectStore("users", { keyPath: "id", autoIncrement: true }), pairs = request.result.createObjectStore("pairs");
    users.createIndex("by-name", "user.name", { unique: true });
    users.put({ user: { name: "Ann Example", manager: { refreshToken: "green-apple" } } });
    pairs.put("blue-plum", "token");
    pairs.put(closed, "proof");
    pairs.put([new Date(5), new Map([[1n, new Set([NaN])]]), new Uint16Array([300]), new File(["tea"], "a.txt"), { $type: undefined }, /a/g, open], [new Date(1), 2]);
  };
  return done(request);
})()`),
		"me": pageWithScript(helpers + `(async () => {
  const db = await done(indexedDB.open("auth")), store = (name) => db.transaction(name, "readwrite").objectStore(name);
  if (db.version == 1) return document.title = "nobody " + sessionStorage.length;
  const { user } = await done(store("users").index("by-name").get("Ann Example"));
  const [date, map, numbers, file, odd, pattern, secret] = await done(store("pairs").get([new Date(1), 2]));
  document.title = [db.version, sessionStorage.token, user.manager.refreshToken, await done(store("users").put({})),
    +date, map.get(1n).has(NaN), numbers[0], file.name, await file.text(), Object.keys(odd), pattern, secret.algorithm.hash.name];
})()`),
	}, nil)
	b := newSingleTabBrowser(t)
	login := b.Visit(t.Context(), settingsOf(t, expectTOML(`js = "stored"`)), "/login", target, Wants{Session: true})
	wantReport(t, login.Result, "pass 1 assertion\nWARN the login does not carry all of IndexedDB's auth/pairs: a CryptoKey cannot be exported")
	for secret, want := range map[string]bool{"red-apple": true, "green-apple": true, "blue-plum": true, "Ann Example": false} {
		if slices.Contains(login.Secrets, secret) != want {
			t.Errorf("%s: the secrets are %q", secret, login.Secrets)
		}
	}
	signedIn := target
	signedIn.Session = login.Session
	for range 2 {
		wantReport(t, b.Run(t.Context(), settingsOf(t, expectTOML(`title = "3,red-apple,green-apple,2,5,true,300,a.txt,tea,$type,/a/g,SHA-256"`)), "/me", signedIn), "pass 1 assertion")
		wantReport(t, b.Run(t.Context(), settingsOf(t, expectTOML(`title = "nobody 0"`)), "/me", target), "pass 1 assertion")
	}
}

func TestRouteCookiesSignAPageIn(t *testing.T) {
	target := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		names := strings.Split(strings.ReplaceAll(r.Header.Get("Cookie"), "=1", ""), "; ")
		fmt.Fprintf(w, "<!doctype html><p>%s", slices.Sorted(slices.Values(names)))
	}))
	for _, host := range []string{"127.0.0.1", "localhost"} {
		target.BaseURL = strings.Replace(target.BaseURL, "127.0.0.1", host, 1)
		response := &http.Response{Request: httptest.NewRequestWithContext(t.Context(), http.MethodPost, target.BaseURL+"/login", nil), Header: http.Header{"Set-Cookie": {
			"plain=1", "domain=1; Domain=" + host, "secure=1; Secure; HttpOnly; SameSite=None", "__Host-a=1; Secure; Path=/", "__Secure-a=1; Secure",
			"gone=1; Max-Age=0", "other=1; Path=/api", "lax=1; SameSite=None",
		}}}
		target.Session = web.WithCookies(checks.Session{}, response)
		wantReport(t, shared.Run(t.Context(), settingsOf(t, expectTOML(`text = "[__Host-a __Secure-a domain plain secure]"`)), "/", target), "pass 1 assertion")
	}
}

// Both pages make the same seeded values, so the second can compare them with those that the login stored.
func TestRandomValuesSurviveALogin(t *testing.T) {
	const values = `let seed = 1;
const pick = (list) => list[(seed = (seed * 48271) % 2147483647) % list.length];
const some = (depth) => Array.from({ length: pick([0, 1, 2, 3]) }, () => make(depth + 1));
const make = (depth) => pick([
  () => pick([null, undefined, true, 0, -1.5, NaN, -Infinity, 2n ** 70n, "", 'é"\\u2028</script>']), () => new Date(pick([0, 1e12])), () => Float32Array.of(pick([1, 0.5])),
  ...depth < 4 ? [() => some(depth), () => new Set(some(depth)), () => new Map(some(depth).map((v) => [make(4), v])),
    () => Object.fromEntries(some(depth).map((v) => [pick(["a", "$type", "data", "__proto__", "then"]), v]))] : [],
])();
const show = (v) => v === null || typeof v != "object" ? typeof v + String(v) : Object.prototype.toString.call(v) + (v instanceof Date ? +v : "(" + (Symbol.iterator in v ? [...v] : Object.entries(v)).map(show) + ")");
const values = Array.from({ length: 300 }, () => make(0));
`
	// The script that opens the database sets its handlers, because an event may come between two scripts.
	const open = `Hi<script src="values.js"></script><script>const request = indexedDB.open("a"); `
	target := serve(t, files{
		"values.js": values,
		"login":     open + `request.onupgradeneeded = () => { const store = request.result.createObjectStore("s"); values.forEach((v, i) => store.put(v, i)) }</script>`,
		"me": open + `request.onsuccess = () => { request.result.transaction("s").objectStore("s").getAll().onsuccess = ({ target: { result } }) => {
  document.title = result.length + " wrong: " + values.filter((v, i) => show(v) != show(result[i])).map(show) + "." } }</script>`,
	}, nil)
	result, session := shared.Login(t.Context(), settingsOf(t, expectTOML(`js = "request.readyState == 'done' && !request.transaction"`)), "/login", target)
	wantReport(t, result, "pass 1 assertion")
	target.Session = session
	wantReport(t, shared.Run(t.Context(), settingsOf(t, "visual = 'off'\n"+expectTOML(`title = "300 wrong: ."`)), "/me", target), "pass 1 assertion")
}
