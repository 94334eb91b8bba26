package dom

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestBadSettingsNameTheKey(t *testing.T) {
	for _, tt := range []struct {
		into        interface{ Validate() error }
		table, want string
	}{
		{new(Settings), `viewport = ["phone"]`, `viewport: want WIDTHxHEIGHT`},
		{new(Settings), `viewport = ["10001x800"]`, `viewport: want WIDTHxHEIGHT, each from 1 to 10000`},
		{new(Settings), `allow = ["errors"]`, `allow: no default check is called "errors"; choose from console,`},
		{new(Settings), `ignore = [" "]`, `ignore: an empty text`},
		{new(Settings), `status = [20]`, `status: no page has the status 20`},
		{new(Assertion), ``, `selector: missing`},
		{new(Assertion), `count = 1`, `count: needs a selector`},
		{new(Assertion), "title = 'a'\nabsent = true", `absent: needs a selector or a text`},
		{new(Assertion), "selector = 'a'\nabsent = true\nmin = 1", `absent: cannot hold together with min`},
		{new(Assertion), "selector = 'a'\ncount = 1\nmax = 2", `count: keep either`},
		{new(Assertion), "selector = 'a'\nmin = 2\nmax = 1", `min: 2 is more than max`},
		{new(Assertion), "selector = 'a'\nattr = { a = [1] }", `attr: a: want a text`},
		{new(Step), ``, `click: missing; write one of click, dblclick, fill, type, select, check, uncheck, hover, press, drag, upload, download, dialog, js, expect, goto and wait, as in`},
		{new(Step), "click = 'a'\nfill = 'b'", `click and fill: a step does one thing`},
		{new(Step), `fill = "a"`, `with: missing`},
		{new(Step), "click = 'a'\nwith = 'b'", `with: click takes no value`},
		{new(Step), `press = "Entre"`, `press: no key is called "Entre"`},
		{new(Step), `upload = "a"`, `with: missing; write the value, as in { upload = "input[type=file]", with = "testdata/a.png" }`},
		{new(Step), `drag = "a"`, `to: missing`},
		{new(Step), "click = 'a'\nto = 'b'", `to: only drag takes it`},
		{new(Step), `dialog = "ok"`, `dialog: "ok" is not a choice`},
		{new(Step), "dialog = 'dismiss'\nwith = 'b'", `with: a dismissed dialog takes no text`},
		{new(Stub), `status = 500`, `url: missing`},
		{new(Stub), `url = "**/api"`, `url: "**/api" is neither a path nor a URL`},
		{new(Stub), "url = '/a'\nmethod = 'GET /'", `method: "GET /" is no method`},
		{new(Stub), "url = '/a'\nstatus = 100", `status: no response has the status 100`},
		{new(BrowserSettings), `url = "localhost:9222"`, `url: want the browser's DevTools address`},
		{new(BrowserSettings), "url = 'ws://a'\npath = 'b'", `url: a browser that runs elsewhere takes no path`},
		{new(BrowserSettings), `tabs = 65`, `tabs: 65 is past the limit of 64`},
	} {
		if _, err := toml.Decode(tt.table, tt.into); err != nil {
			t.Fatal(err)
		}
		if err := tt.into.Validate(); err == nil || !strings.HasPrefix(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %s", tt.table, err, tt.want)
		}
	}
}
