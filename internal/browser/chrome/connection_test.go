package chrome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/go-rod/rod/lib/proto"
)

// fakeBrowser answers each call over a WebSocket with the given messages, in which
// $ID is the call's ID. After a call of Browser.close it disconnects instead.
func fakeBrowser(t *testing.T, messages ...string) *Conn {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" {
			t.Errorf("Chromium would reject the origin %s", origin)
		}
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		s := socket{conn}
		defer s.close()
		for {
			data, err := s.read()
			var call message
			if err != nil || json.Unmarshal(data, &call) != nil || call.Method == "Browser.close" {
				return
			}
			for _, m := range messages {
				_ = s.send([]byte(strings.ReplaceAll(m, "$ID", fmt.Sprint(call.ID))))
			}
		}
	}))
	t.Cleanup(server.Close)
	conn, err := dial(t.Context(), "ws://"+server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

func TestEventsAreHandledBeforeALaterReply(t *testing.T) {
	conn := fakeBrowser(t,
		`{"sessionId": "a", "method": "Page.windowOpen", "params": {"url": "/mine", "userGesture": "changed type"}}`,
		`{"sessionId": "b", "method": "Page.windowOpen", "params": {"url": "/other"}}`,
		`not JSON`, `{"id": 999, "sessionId": "a"}`, `{"id": $ID, "result": {"ok": true}}`, `{"id": $ID}`,
	)
	var opened []string
	conn.Listen("a", func(event Event) {
		On(event, func(e proto.PageWindowOpen) { opened = append(opened, e.URL) })
	})
	for i := range 2 {
		result, err := conn.Call(t.Context(), "a", "Page.enable", nil)
		if want := slices.Repeat([]string{"/mine"}, i+1); err != nil || string(result) != `{"ok": true}` || !slices.Equal(opened, want) {
			t.Errorf("got %s, %v after %q", result, err, opened)
		}
	}
}

func TestErrorReplyIsAProtocolError(t *testing.T) {
	conn := fakeBrowser(t, `{"id": $ID, "error": {"code": -32000, "message": "no context"}}`)
	if _, err := conn.Call(t.Context(), "", "Runtime.evaluate", nil); !IsProtocolError(err) || err.Error() != "{-32000 no context }" {
		t.Errorf("got %v", err)
	}
}

func TestCallEndsWithItsContextOrTheBrowser(t *testing.T) {
	conn := fakeBrowser(t)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := conn.Call(ctx, "", "Page.enable", nil); !errors.Is(err, context.DeadlineExceeded) || conn.IsLost() {
		t.Errorf("got %v; connection lost: %t", err, conn.IsLost())
	}
	for _, method := range []string{"Browser.close", "Page.enable"} {
		if _, err := conn.Call(t.Context(), "", method, nil); !errors.Is(err, ErrGone) {
			t.Errorf("%s: got %v", method, err)
		}
	}
}

func TestConnectErrorsOmitTheToken(t *testing.T) {
	refuses := httptest.NewServer(http.NotFoundHandler())
	defer refuses.Close()
	drops := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer drops.Close()
	for address, want := range map[string]string{
		refuses.URL: "/json/version answered 404",
		"ws://" + refuses.Listener.Addr().String(): "websocket bad handshake: 404 Not Found",
		drops.URL:                                "EOF",
		"ws://" + drops.Listener.Addr().String(): "EOF",
	} {
		for _, user := range []string{"", "hunter2@", "me:hunter2@"} {
			address := strings.Replace(address, "//", "//"+user, 1)
			_, err := Start(t.Context(), Options{URL: address + "?token=hunter2"})
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: got %v, want %s", address, err, want)
			}
		}
	}
}

func TestTextAfterTheVersionIsIgnored(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/json/version" {
			fmt.Fprintf(w, `{"webSocketDebuggerUrl": "ws://%s/socket"} more`, r.Host)
		} else if conn, err := websocket.Accept(w, r, nil); err == nil {
			_ = conn.CloseNow()
		}
	}))
	defer server.Close()
	conn, err := dial(t.Context(), server.URL)
	if err != nil {
		t.Fatal(err)
	}
	conn.Close()
}

func TestHandshakeEndsWithItsContext(t *testing.T) {
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := dial(ctx, "ws://"+silent.Listener.Addr().String()); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
