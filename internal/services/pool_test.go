//go:build unix

package services

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/server"
	"github.com/verify/verify/internal/testenv"
)

func newTestPool(t *testing.T, servers ...*server.Settings) (testenv.Project, *Pool) {
	p := testenv.NewProject(t, nil)
	return p, NewPool(Options{Root: p.Root, KeepLogs: true, Servers: servers, ReadSecrets: func() *redact.Project { return redact.NewProject(p.Root, nil) }})
}

func TestAServerThatFailsIsStartedOnce(t *testing.T) {
	settings := &server.Settings{Run: "echo started >>starts; exit 3"}
	p, pool := newTestPool(t, settings)
	defer pool.Close()
	var asking sync.WaitGroup
	for range 5 {
		asking.Go(func() {
			target := pool.Target(checks.Session{})
			if _, failure := pool.Servers.Serve(t.Context(), Need{All: []*server.Settings{settings}}, &target); failure == nil || failure.Status == checks.Pass {
				t.Errorf("got %+v", failure)
			}
		})
	}
	if asking.Wait(); p.Read("starts") != "started\n" {
		t.Errorf("the server's command wrote %q", p.Read("starts"))
	}
}

func TestCloseMasksASecretThatWasLoggedBeforeItWasKnown(t *testing.T) {
	const secret = "qv7Lm2Xr9Tz4Kp8W"
	p, pool := newTestPool(t)
	pool.Target(checks.Session{})
	log, path := pool.OpenLog("lint", "build", false)
	fmt.Fprintln(log, "using", secret)
	p.Must(log.Close())
	pool.Secrets.Add([]string{secret})
	pool.Close()
	for _, path := range []string{".verify/logs/lint-build.log", path} {
		if got := p.Read(path); !strings.HasPrefix(got, "using ") || strings.Contains(got, secret) {
			t.Errorf("%s holds %q", path, got)
		}
	}
}
