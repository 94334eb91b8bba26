package web

import (
	"net/http"
	"net/url"
	"testing"
	"time"
)

func TestWhichHostsAreLocal(t *testing.T) {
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
		"https://shop.test/admin/a":   "host=; below=; path=; secure=",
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
