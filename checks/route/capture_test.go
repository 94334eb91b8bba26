package route

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/redact"
)

type captures = map[string]Capture

func request(t *testing.T, s Settings, path string, target checks.Target, wants Wants) Reply {
	t.Helper()
	if err := s.Validate(); err != nil {
		t.Fatal(err)
	}
	r := NewRunner()
	defer r.Close()
	return r.Request(t.Context(), s, path, target, wants)
}

const (
	loginForm = `<title>Sign in</title><meta name="csrf-param" content="x"><h1> Sign in </h1><form id="login">
		<input type="hidden" name="csrfmiddlewaretoken" value="a&amp;b"><input name="user[email]" value=""><input name="csrfmiddlewaretoken" value="second"></form>`
	issuedKey = "9944b09199c62bcf9418ad846dd0e4bbdfc6ee4b"
)

func TestCapturedValues(t *testing.T) {
	data := respond(200, jsonType, "\ufeff"+`{"text": "a \"b\"\n", "id": 9007199254740993, "price": 1.50, "ok": false, "items": [{"id": 7}, {"id": 8}]}`)
	for _, c := range []struct {
		handler http.HandlerFunc
		Capture
		want string
	}{
		{data, Capture{JSON: "text"}, "a \"b\"\n"},
		{data, Capture{JSON: "id"}, "9007199254740993"},
		{data, Capture{JSON: "price"}, "1.50"},
		{data, Capture{JSON: "ok"}, "false"},
		{data, Capture{JSON: "items.1"}, `{"id":8}`},
		{data, Capture{Header: "content-type"}, jsonType},
		{respond(200, htmlType, loginForm), Capture{Selector: "input[name=csrfmiddlewaretoken]", Attr: "VALUE"}, "a&b"},
		{respond(200, htmlType, loginForm), Capture{Selector: "h1"}, "Sign in"},
	} {
		got := request(t, Settings{Capture: captures{"V": c.Capture}}, "/", serve(t, c.handler), Wants{})
		if got.Captures["V"] != c.want {
			t.Errorf("%+v: got %q, want %q (%s)", c.Capture, got.Captures["V"], c.want, format(got.Result))
		}
	}
}

func TestACaptureThatFindsNothingSaysWhatIsThere(t *testing.T) {
	form := respond(200, htmlType, loginForm)
	for _, c := range []struct {
		handler http.HandlerFunc
		Capture
		want string
	}{
		{respond(200, jsonType, `{"key": "`+issuedKey+`", "id": 7}`), Capture{JSON: "token"}, `json token is missing; the body is {"key":"[redacted]","id":7}`},
		{respond(200, jsonType, `{"token": null, "reason": "locked"}`), Capture{JSON: "token"}, `json token is null; the body is {"token":null,"reason":"locked"}`},
		{respond(200, jsonType, `{"id": ""}`), Capture{JSON: "id"}, `json id is ""*`},
		{respond(200, jsonType, `{"id": 7}`), Capture{JSON: "$.id"}, `json $.id is missing; write "id"`},
		{respond(200, "text/plain", `{"id": 7`), Capture{JSON: "id"}, `the body is not valid JSON*`},
		{respond(200, htmlType, `<p class=error>Wrong password</p>`), Capture{JSON: "token"}, `the body is HTML, not JSON; the page says: Wrong password`},
		{respond(200, jsonType, `{"id": 7}`), Capture{Selector: "h1"}, `the body is JSON, not HTML: {"id": 7}`},
		{respond(201, "text/plain", "made"), Capture{Header: "Content-Typ"}, `no header Content-Typ; nearest: Content-Type, Content-Length, Date`},
		{form, Capture{Selector: "input[name=csrf]", Attr: "value"}, `no element matches input[name=csrf]; nearest: input[name=csrfmiddlewaretoken], *; the page says: Sign in`},
		{form, Capture{Selector: "input"}, `input has no text; attr can be: type, name, value*`},
		{form, Capture{Selector: `[name="user[email]"]`, Attr: "value"}, `* has no value; attr can be: name*`},
	} {
		got := request(t, Settings{Capture: captures{"V": c.Capture}}, "/", serve(t, c.handler), Wants{})
		want(t, got.Result, "fail 20* capture V: "+c.want)
	}
}

func TestInvalidCaptures(t *testing.T) {
	for message, s := range map[string]Settings{
		`"my-token" is not a variable's name`: {Capture: captures{"my-token": {JSON: "a"}}},
		`"1A" is not a variable's name`:       {Capture: captures{"1A": {JSON: "a"}}},
		"A: give one of":                      {Capture: captures{"A": {}}},
		"B: give one of":                      {Capture: captures{"B": {JSON: "a", Header: "b"}}},
		"A: attr:":                            {Capture: captures{"A": {JSON: "a", Attr: "b"}}},
		"is not a header's name":              {Capture: captures{"A": {Header: "Location:"}}},
		"is not CSS":                          {Capture: captures{"A": {Selector: "input[name=a[b]]"}}},
		"a HEAD request gets no body":         {Method: "HEAD", Capture: captures{"A": {JSON: "a"}}},
	} {
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func TestAFailureDoesNotQuoteACapturedValue(t *testing.T) {
	const phrase = "the quick brown fox jumps over the lazy dog, and then over another one, and yet another"
	target := serve(t, respond(200, jsonType, `{"word": "`+phrase+`", "id": 200}`))
	got := request(t, Settings{JSON: table{"word": "x", "id": 1}, Capture: captures{"WORD": {JSON: "word"}, "ID": {JSON: "id"}}}, "/", target, Wants{})
	want(t, got.Result, `fail 200 (*B) json id is 200, want 1 json word is "[redacted]", want "x"`)
	if got.Captures != nil || redact.String(phrase+" 200", got.Secrets) != "[redacted] 200" {
		t.Errorf("captures %q, secrets %q", got.Captures, got.Secrets)
	}
}

func TestAnUnexpectedErrorKeepsItsCause(t *testing.T) {
	target := serve(t, respond(403, jsonType, `{"message": "the account is locked"}`))
	want(t, run(t, Settings{Capture: captures{"M": {JSON: "message"}}}, "/", target), "fail 403 (*B) the account is locked")
}

func TestALoginKeepsCookiesAndCapturesAcrossItsRedirect(t *testing.T) {
	other := serve(t, respond(200, htmlType, "<h1>Welcome</h1>"))
	mux := http.NewServeMux()
	mux.HandleFunc("POST /login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: issuedKey})
		http.SetCookie(w, &http.Cookie{Name: "old", MaxAge: -1})
		http.Redirect(w, r, r.FormValue("next"), http.StatusSeeOther)
	})
	mux.HandleFunc("/account", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1"})
		respond(200, htmlType, "<h1>Welcome</h1>")(w, nil)
	})
	mux.HandleFunc("/cookies", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "(%s)", r.Header.Get("Cookie")) })
	for next, cookies := range map[string]string{"/account": "(csrf=c; sid=" + issuedKey + "; seen=1)", other.BaseURL + "/": "(csrf=c; sid=" + issuedKey + ")"} {
		target := serve(t, mux)
		target.Session.Cookies = []*http.Cookie{{Name: "csrf", Value: "c", Domain: "127.0.0.1"}, {Name: "old", Value: "o", Domain: "127.0.0.1"}}
		s := Settings{Method: "POST", Body: "next=" + next, Redirect: next, Capture: captures{"TO": {Header: "Location"}, "TITLE": {Selector: "h1"}}}
		login := request(t, s, "/login", target, Wants{Session: true})
		if !maps.Equal(login.Captures, map[string]string{"TO": next, "TITLE": "Welcome"}) || redact.String("a "+issuedKey, login.Secrets) != "a [redacted]" {
			t.Errorf("%s: captures %q, secrets %q", format(login.Result), login.Captures, login.Secrets)
		}
		target.Session = login.Session
		want(t, run(t, Settings{Contains: []string{cookies}}, "/cookies", target), "pass *")
	}
}

func TestAHeaderWithALineBreakFailsWithoutItsValue(t *testing.T) {
	r := NewRunner()
	defer r.Close()
	for _, name := range []string{"Authorization", "Cookie", "Host"} {
		got := r.Request(t.Context(), Settings{Headers: map[string]string{name: "a=one\r\nX-Two: 2"}}, "/", serve(t, respond(200, htmlType, "ok")), Wants{})
		want(t, got.Result, "fail headers: "+name+": the value holds a line break or another control character; keep it to one line")
	}
}
