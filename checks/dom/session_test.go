package dom

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
)

// oneTab makes each check take the tab of the last.
func oneTab(t *testing.T) *Browser {
	t.Helper()
	return ownBrowser(t, onLoopback(BrowserSettings{Tabs: 1}))
}

func TestALoginIsSharedOnlyWithThoseWhoAsk(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "user", Value: "ann", Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
		fmt.Fprint(w, running(`localStorage.token = "t\"1"`))
	})
	mux.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "private, max-age=600")
		fmt.Fprintf(w, "<p>[%s]</p>%s", r.Header.Get("Cookie"), running(`document.title = "[" + (localStorage.token ?? "") + "]"; localStorage.token = "spoilt"`))
	})
	b, stranger := oneTab(t), listen(t, mux)
	result, session := b.Login(t.Context(), settingsOf(t, ""), "/login", stranger)
	wantReport(t, result, healthy)
	if len(session.Cookies) != 1 || !session.Cookies[0].HttpOnly || session.LocalStorage[stranger.BaseURL]["token"] != `t"1` {
		t.Fatalf("the session is %+v", session)
	}
	member := stranger
	member.Session = session
	for range 2 {
		wantReport(t, b.Run(t.Context(), settingsOf(t, expectAll(`text = "[]"`, `title = "[]"`)), "/me", stranger), "pass 2 assertions")
		wantReport(t, b.Run(t.Context(), settingsOf(t, expectAll(`text = "[user=ann]"`, `title = '[t"1]'`)), "/me", member), "pass 2 assertions")
	}
}

func TestAFailedLoginGivesItsSecretsToBeMasked(t *testing.T) {
	target := serve(t, files{"index.html": running(`document.cookie = "sid=red-apple"; sessionStorage.token = "blue-plum"; signIn()`)}, nil)
	page := shared.Visit(t.Context(), settingsOf(t, ""), "/", target, Wants{Session: true})
	if page.Result.Status != checks.Fail || !slices.Equal(page.Secrets, []string{"red-apple", "blue-plum"}) {
		t.Errorf("got %s, with %q", report(page.Result), page.Secrets)
	}
}

func TestAReusedTabKeepsNothing(t *testing.T) {
	target := serve(t, files{
		"dirty": running(`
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
	clean := expectAll(
		`title = "Clean"`, `js = "document.cookie == ''"`, `js = "localStorage.length == 0"`, `js = "sessionStorage.length == 0"`, `js = "name == ''"`,
		`js = "history.length <= 2"`, `js = "innerWidth == 1280"`, `js = "(await indexedDB.databases()).length == 0"`, `js = "(await caches.keys()).length == 0"`,
		`js = "(await navigator.serviceWorker.getRegistrations()).length == 0"`, `selector = ":hover", absent = true`,
	)
	b := oneTab(t)
	wantReport(t, b.Run(t.Context(), settingsOf(t, "viewport = '400x400'\n"+stepAll(`hover = "h1"`)+expectAll(`js = "stored"`)+"\nignore = ['late']"), "/dirty", target), "pass 1 assertion, 1 step")
	used := b.idle[0]
	wantReport(t, b.Run(t.Context(), settingsOf(t, clean), "/clean", target), "pass 11 assertions")
	if b.idle[0] != used {
		t.Log("the machine was too slow to clear the tab, so a new one took its place")
	}
}

func TestAPasswordInAURLIsNotKept(t *testing.T) {
	target := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _, given := r.BasicAuth(); !given {
			w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, "<p>Hi")
	}))
	b := oneTab(t)
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), strings.Replace(target.BaseURL, "//", "//ann:pw@", 1), checks.Target{}), healthy)
	wantReport(t, b.Run(t.Context(), settingsOf(t, ""), "/", target), "fail 401…")
}
