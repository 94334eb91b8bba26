package tab

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSessionSurvivesSignInButNotClear(t *testing.T) {
	program, _ := chrome.Find("")
	testenv.Need(t, cmp.Or(program, "chromium-headless-shell"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<!doctype html><p>%s<script>var token = localStorage.token ?? ""</script>`, r.Header.Get("Cookie"))
	}))
	defer server.Close()
	ctx := t.Context()
	browser, err := chrome.Start(ctx, chrome.Options{})
	must(t, err)
	defer browser.Stop()
	page, err := Open(ctx, browser.Conn)
	must(t, err)
	wantShown := func(want string) {
		t.Helper()
		must(t, page.Send(ctx, proto.PageNavigate{URL: server.URL}))
		testenv.Eventually(t, "the page shows "+want, func() bool {
			reply, err := page.Evaluate(ctx, proto.RuntimeEvaluate{Expression: `document.body.innerText + "|" + token`})
			return err == nil && Describe(reply.Result) == want
		})
	}

	must(t, page.SignIn(ctx, checks.Session{
		Cookies: []*http.Cookie{{Name: "user", Value: "ann", Domain: "127.0.0.1", Path: "/"}},
		Storage: map[string]checks.Storage{server.URL: {Local: map[string]string{"token": "t1"}}},
	}))
	wantShown("user=ann|t1")
	session, _, err := page.Session(ctx)
	if err != nil || len(session.Cookies) != 1 || session.Storage[server.URL].Local["token"] != "t1" {
		t.Errorf("got %+v, %v", session, err)
	}
	must(t, page.Clear(ctx))
	wantShown("|")
}

func TestParseChord(t *testing.T) {
	for text, want := range map[string]Chord{
		"enter":        {key: input.Enter},
		"Ctrl+Shift+k": {modifiers: input.ModifierControl | input.ModifierShift, key: 'k'},
		"Control++":    {modifiers: input.ModifierControl, key: '+'},
		"é":            {character: "é"},
		"Entre":        {},
	} {
		if got, err := ParseChord(text); got != want || (err != nil) != (want == Chord{}) {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
}

func TestTruncateCountsRunes(t *testing.T) {
	for text, want := range map[string]string{"": "", "äöü": "äöü", "äöüß": "äöü…"} {
		if got := Truncate(text, 3); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
