package events

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/internal/browser/chrome"
	"github.com/verify/verify/internal/browser/tab"
	"github.com/verify/verify/internal/browser/urls"
)

// replay feeds a new journal events, each written as a method, a space and its parameters.
func replay(o Options, lines ...string) *Journal {
	o.Frame, o.App = "top", urls.App{Home: &url.URL{Scheme: "http", Host: "shop.example"}}
	j := New(o)
	for _, line := range lines {
		method, params, _ := strings.Cut(line, " ")
		j.Handle(tab.Event{Event: chrome.Event{Method: method, Params: []byte(params)}, Window: "top"})
	}
	return j
}

const (
	navigated = `Page.frameNavigated {"frame": {"id": "top", "loaderId": "l", "url": "http://shop.example/"}}`
	logged    = `Runtime.consoleAPICalled {"type": "error", "args": [{"type": "string", "value": "no cart"}]}`
	thrown    = `Runtime.exceptionThrown {"exceptionDetails": {"exceptionId": 1, "text": "Uncaught boom"}}`
	revoked   = `Runtime.exceptionRevoked {"exceptionId": 1}`
	fetched   = `Network.requestWillBeSent {"requestId": "r", "loaderId": "l", "type": "Fetch", "request": {"method": "GET", "url": "http://shop.example/api"}}`
	answered  = `Network.responseReceived {"requestId": "r", "response": {"status": 500}}`
)

func TestFaults(t *testing.T) {
	for name, tt := range map[string]struct {
		options Options
		events  []string
		want    string
	}{
		"causes first": {events: []string{logged, thrown, fetched, answered}, want: "GET /api answered 500; uncaught boom; console.error: no cart"},
		"a duplicate":  {events: []string{logged, logged}, want: "console.error: no cart"},
		"revoked":      {events: []string{thrown, revoked}},
		"reloaded":     {events: []string{navigated, thrown, navigated}},
		"allowed":      {options: Options{Allow: []string{Console}}, events: []string{logged, thrown}, want: "uncaught boom"},
		"ignored":      {options: Options{Ignore: []string{"/api"}}, events: []string{fetched, answered}},
	} {
		state := replay(tt.options, tt.events...).State()
		var messages []string
		for _, f := range BySeverity(state.Faults) {
			messages = append(messages, f.Prefix+f.Message)
		}
		if got := strings.Join(messages, "; "); got != tt.want || state.HasFailed() != (tt.want != "") {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}

func TestRequestIsPendingUntilItEnds(t *testing.T) {
	j := replay(Options{}, fetched)
	pending, _ := j.DropEnded(j.Pending(false))
	if isBusy, _, _ := j.Activity(); !isBusy || len(pending) != 1 {
		t.Fatalf("busy: %t; pending: %d", isBusy, len(pending))
	}
	j.Handle(tab.Event{Event: chrome.Event{Method: "Network.loadingFinished", Params: []byte(`{"requestId": "r"}`)}, Window: "top"})
	pending, _ = j.DropEnded(pending)
	if isBusy, _, _ := j.Activity(); isBusy || len(pending) != 0 {
		t.Errorf("busy: %t; pending: %d", isBusy, len(pending))
	}
}

func TestReloadLoopAborts(t *testing.T) {
	var cause error
	replay(Options{Abort: func(err error) { cause = err }}, slices.Repeat([]string{navigated}, maxNavigations+1)...)
	if !errors.Is(cause, errLooping) {
		t.Errorf("got %v", cause)
	}
}
