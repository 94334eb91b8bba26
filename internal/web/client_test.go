package web

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
)

func TestIsLocal(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "App.Localhost.": true, "127.0.0.2": true, "::1": true, "0.0.0.0": true,
		"localhost.example": false, "notlocalhost": false, "192.0.2.1": false,
	} {
		if IsLocal(host) != want {
			t.Errorf("%s: want %t", host, want)
		}
	}
}

func TestACookieGoesWhereABrowserWouldSendIt(t *testing.T) {
	cookies := []*http.Cookie{
		{Name: "host", Domain: "shop.test"},
		{Name: "below", Domain: ".shop.test"},
		{Name: "path", Domain: "shop.test", Path: "/admin"},
		{Name: "secure", Domain: "shop.test", Secure: true},
		{Name: "local", Domain: "localhost", Secure: true},
		{Name: "old", Domain: "shop.test", Expires: time.Now().Add(-time.Hour)},
	}
	for address, want := range map[string]string{
		"http://shop.test/administer": "host=; below=",
		"https://shop.test/admin/a":   "path=; host=; below=; secure=",
		"http://api.shop.test/":       "below=",
		"http://myshop.test/":         "",
		"http://localhost:3000":       "local=",
	} {
		u, _ := url.Parse(address)
		if got := cookieHeader(cookies, u); got != want {
			t.Errorf("%s gets %q, want %q", address, got, want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "0": minRetryDelay, "": 0, "-1": 0, "soon": 0,
		"Thu, 01 Jan 2015 00:00:07 GMT": 7 * time.Second,
		"Wed, 31 Dec 2014 00:00:00 GMT": minRetryDelay,
	} {
		header := http.Header{"Retry-After": {value}, "Date": {"Thu, 01 Jan 2015 00:00:00 GMT"}}
		if got := RetryAfter(http.StatusTooManyRequests, header); got != want {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}

func TestACookieValueComesBackAsItWasSet(t *testing.T) {
	testenv.FixSeed(t)
	address, _ := url.Parse("http://shop.test/a")
	rapid.Check(t, func(rt *rapid.T) {
		pair := rapid.StringMatching(`[\w\[\]:]+=([!-:<-~é]+( [!-:<-~]+)?)?`).Draw(rt, "pair")
		response := &http.Response{Request: &http.Request{URL: address}, Header: http.Header{"Set-Cookie": {pair + "old", pair + "; HttpOnly"}}}
		if got := cookieHeader(WithCookies(checks.Session{}, response).Cookies, address); got != pair {
			rt.Fatalf("got %q", got)
		}
	})
}
