package chrome

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/testenv"
)

func startForTest(t *testing.T, start func(*Browser, context.Context, proc.Command) error) *Browser {
	t.Helper()
	program, _ := Find("")
	testenv.Need(t, cmp.Or(program, "chromium-headless-shell"))
	b, err := launch(t.Context(), Options{}, start)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Stop)
	return b
}

// Windows starts every browser with a port.
func TestRemoteBrowserOutlivesItsClients(t *testing.T) {
	host := startForTest(t, (*Browser).startWithPort)
	content, _ := os.ReadFile(filepath.Join(host.profile.Data(), "DevToolsActivePort"))
	port, path, _ := strings.Cut(strings.TrimSpace(string(content)), "\n")
	for _, address := range []string{"http://127.0.0.1:" + port, "ws://127.0.0.1:" + port + path} {
		guest, err := Start(t.Context(), Options{URL: address})
		if err != nil {
			t.Fatal(err)
		}
		guest.Stop()
		if _, err := (proto.BrowserGetVersion{}).Call(host.Client(t.Context(), "")); err != nil {
			t.Fatalf("after a client of %s: %v", address, err)
		}
	}
}

func TestLargeMessagesCrossTheWebSocket(t *testing.T) {
	b := startForTest(t, (*Browser).startWithPort)
	page, err := proto.TargetCreateTarget{URL: "about:blank"}.Call(b.Client(t.Context(), ""))
	if err != nil {
		t.Fatal(err)
	}
	attached, err := proto.TargetAttachToTarget{TargetID: page.TargetID, Flatten: true}.Call(b.Client(t.Context(), ""))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Repeat("x", 2<<20)
	reply, err := proto.RuntimeEvaluate{Expression: strconv.Quote(text)}.Call(b.Client(t.Context(), attached.SessionID))
	if err != nil || reply.Result.Value.Str() != text {
		t.Errorf("the text did not come back: %v", err)
	}
}

func TestStopKillsTheBrowserAndRemovesItsProfile(t *testing.T) {
	b := startForTest(t, (*Browser).startWithPort)
	b.Stop()
	if _, err := os.Stat(b.profile.Dir); err == nil || b.process.Alive() || !b.IsLost() {
		t.Errorf("profile: %v; process alive: %t; connection lost: %t", err, b.process.Alive(), b.IsLost())
	}
}

func TestABrowserThatCrashesAtStartGetsOneMoreTry(t *testing.T) {
	program, _ := Find("")
	testenv.Need(t, cmp.Or(program, "chromium-headless-shell"))
	for crashes, wantErr := range map[int]bool{1: false, 2: true} {
		p := testenv.NewProject(t, nil)
		starts := shell.Quote(p.Path("starts"))
		p.Write("browser", fmt.Sprintf("#!/bin/sh\necho >>%s\n[ $(wc -l <%[1]s) -gt %d ] || kill -KILL $$\nexec %s \"$@\"\n", starts, crashes, shell.Quote(program)))
		p.Must(os.Chmod(p.Path("browser"), 0o755))
		t.Setenv(browserVariable, p.Path("browser"))
		b, err := Start(t.Context(), Options{})
		if err == nil {
			b.Stop()
		}
		if (err != nil) != wantErr || p.Read("starts") != "\n\n" {
			t.Errorf("with %d crashes: %d starts, and the error %v", crashes, len(p.Read("starts")), err)
		}
	}
}

func TestSandboxIsOffOnlyForRootOrOnRequest(t *testing.T) {
	const root, user = 0, 1000
	for _, tt := range []struct {
		user     int
		variable string
		option   bool
		want     bool
	}{
		{user, "", false, true},
		{user, "0", false, true},
		{user, "", true, false},
		{user, "1", false, false},
		{root, "", false, false},
	} {
		t.Setenv(noSandboxVariable, tt.variable)
		if args := browserArgs(Options{NoSandbox: tt.option}, tt.user); slices.Contains(args, "--no-sandbox") == tt.want {
			t.Errorf("%+v: the flags are %v", tt, args)
		}
	}
}
