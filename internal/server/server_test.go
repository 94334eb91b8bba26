package server

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/web"
)

type project struct {
	testenv.Project
	t      *testing.T
	target checks.Target
}

func newProject(t *testing.T) project {
	t.Parallel()
	p := testenv.NewProject(t, map[string]string{"app.py": ""})
	return project{p, t, checks.Target{Root: p.Root}}
}

func (p project) try(ctx context.Context, s Settings) (*Server, *checks.Result) {
	self, err := os.Executable()
	p.Must(err)
	env := map[string]string{"APP": self, "HOST": "127.0.0.1"}
	maps.Copy(env, s.Env)
	s.Env, s.Timeout = env, cmp.Or(s.Timeout, 5*time.Minute)
	var port Port
	if s.PicksPort() {
		port, err = ReservePort(ctx, "")
		p.Must(err)
		p.t.Cleanup(port.Release)
	}
	app, blocked := Start(ctx, s, Options{Port: port.Number}, p.target)
	if app != nil {
		p.t.Cleanup(app.Stop)
	}
	return app, blocked
}

func (p project) start(s Settings) *Server {
	p.t.Helper()
	app, blocked := p.try(p.t.Context(), s)
	if blocked != nil {
		p.t.Fatalf("the server did not start: %+v", *blocked)
	}
	return app
}

func (p project) wantBlocked(s Settings, status checks.Status, parts ...string) {
	p.t.Helper()
	_, blocked := p.try(p.t.Context(), s)
	if blocked == nil {
		p.t.Fatal("the server counts as ready")
	}
	wantResult(p.t, *blocked, status, parts...)
}

func (p project) wantAppGone() {
	p.t.Helper()
	if pid := p.Read("pid"); pid == "" || testenv.Alive(pid) {
		p.t.Errorf("the app, with the id %q, did not start and end", pid)
	}
}

func wantResult(t *testing.T, r checks.Result, status checks.Status, parts ...string) {
	t.Helper()
	f := r.Failures[0]
	text := f.Place() + ": " + f.Message + "\n" + strings.Join(f.Detail, "\n")
	if r.Status != status || !r.NotRun {
		t.Errorf("got %s (not run: %t), want %s: %s", r.Status, r.NotRun, status, text)
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not hold %q", text, part)
		}
	}
}

func get(address string) string {
	client := web.NewClient()
	defer client.CloseIdleConnections()
	response, err := client.Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func otherServer(t *testing.T) *httptest.Server {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "stranger") }))
	t.Cleanup(s.Close)
	return s
}

func freeURL() string {
	return "http://127.0.0.1:" + testenv.FreePort()
}

func TestAnyAnswerIsReadyAndStopEndsTheApp(t *testing.T) {
	p := newProject(t)
	app := p.start(Settings{Run: `"$APP"`, Env: map[string]string{"ORIGIN": "http://x:${PORT}"}})
	port := strings.TrimPrefix(app.Address.String(), "http://localhost:")
	if got := get(app.Address.String() + "/env?name=ORIGIN"); got != "http://x:"+port || !app.Started() || app.Traits.Compiles {
		t.Errorf("ORIGIN is %q at %s; started %t, compiles %t", got, app.Address.String(), app.Started(), app.Traits.Compiles)
	}
	app.Stop()
	p.wantAppGone()
	select {
	case <-app.Crashed():
		t.Error("a stop counts as a crash")
	case <-time.After(2 * watchInterval):
	}
}

func TestAServerOnOneAddressFamily(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
			if err != nil {
				t.Skipf("this machine has no %s", host)
			}
			listener.Close()
			app := newProject(t).start(Settings{Run: `"$APP"`, URL: "http://shop.localhost:${PORT}/", Env: map[string]string{"HOST": host}})
			if got := get(app.Address.String() + "/env?name=HOST"); got != host {
				t.Errorf("%s answers %q", app.Address.String(), got)
			}
		})
	}
}

func TestAServerInTheBackgroundIsAwaitedAndStopped(t *testing.T) {
	for name, run := range map[string]string{"in the group": `"$APP" &`, "out of it": `setsid "$APP" &`} {
		t.Run(name, func(t *testing.T) {
			testenv.Need(t, "setsid")
			p := newProject(t)
			p.start(Settings{Run: run}).Stop()
			p.wantAppGone()
		})
	}
}

func TestReadyWaitsForAHealthyAnswer(t *testing.T) {
	app := newProject(t).start(Settings{Run: `"$APP"`, Ready: "/warms"})
	response, err := web.NewClient().Get(app.Address.String() + "/warms")
	if err != nil {
		t.Fatal(err)
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Errorf("a ready server answers %d", response.StatusCode)
	}
}

func TestALoadingScreenIsNotReadyButAnother503Is(t *testing.T) {
	for front, want := range map[string]int{"loads": http.StatusOK, "proxies": http.StatusOK, "closed": http.StatusServiceUnavailable} {
		t.Run(front, func(t *testing.T) {
			app := newProject(t).start(Settings{Run: `"$APP"`, Env: map[string]string{"FRONT": front}})
			response, err := web.NewClient().Get(app.Address.String())
			if err != nil {
				t.Fatal(err)
			}
			if response.Body.Close(); response.StatusCode != want {
				t.Errorf("once ready, it answers %d, want %d", response.StatusCode, want)
			}
		})
	}
}

func TestAnOpenPortIsNotReadyBeforeWhatIsBehindIt(t *testing.T) {
	for front, want := range map[string]string{"postgres": "ready to accept", "forwards": "closed 2"} {
		t.Run(front, func(t *testing.T) {
			// The comment makes it a forwarder, which has the whole time-out.
			app := newProject(t).start(Settings{Run: `"$APP" # docker`, URL: "tcp://localhost:${PORT}", Env: map[string]string{"FRONT": front}})
			if output := app.child.output(); !strings.Contains(output, want) {
				t.Errorf("it counts as ready after %q", output)
			}
		})
	}
}

func TestAFrontPageThatPanicsIsLeftToTheChecks(t *testing.T) {
	newProject(t).start(Settings{Run: `"$APP"`, Env: map[string]string{"FRONT": "panics"}})
}

func TestAServerThatCannotStartFailsAtOnce(t *testing.T) {
	printing := func(text string) string { return "cat <<'END'\n" + text + "\nEND\n" }
	for name, c := range map[string]struct {
		Settings
		status checks.Status
		want   []string
	}{
		"exception":                   {Settings{Run: printing(traceback) + "exit 1"}, checks.Fail, []string{"app.py:7: ", "exited with code 1", "KeyError: 'pear'"}},
		"a watcher that cannot build": {Settings{Run: printing("Application bundle generation failed.\nsrc/app.ts:3:1: error: no such name") + "sleep 600"}, checks.Fail, []string{"src/app.ts:3: ", "no such name"}},
		"unknown words":               {Settings{Run: "echo one; printf 'so long'; exit 9"}, checks.Fail, []string{"code 9", "one\nso long"}},
		"silent success":              {Settings{Run: "true"}, checks.Fail, []string{"code 0 before it was ready"}},
		"node --watch":                {Settings{Run: printing(traceback+"Failed running 'server.js'") + "sleep 600"}, checks.Fail, []string{"crashed", "KeyError"}},
		"Django's watcher":            {Settings{Run: printing("Exception in thread django-main-thread:\n"+traceback) + "sleep 600"}, checks.Fail, []string{"app.py:7"}},
		"ready raises":                {Settings{Run: `"$APP"`, Ready: "/raises"}, checks.Fail, []string{"app.py:7: ", "/raises answers 500", "KeyError"}},
		"missing program":             {Settings{Run: "no-such-server"}, checks.Error, []string{"no-such-server was not found"}},
		"missing folder":              {Settings{Run: "true", Dir: "web"}, checks.Error, []string{`dir "web"`}},
		"unset variable":              {Settings{URL: "${VERIFY_TEST_UNSET}"}, checks.Error, []string{"VERIFY_TEST_UNSET is not set"}},
		"second Rails":                {Settings{Run: printing("A server is already running. Check tmp/pids/server.pid.") + "exit 1"}, checks.Error, []string{"-P tmp/pids"}},
		"second Vite":                 {Settings{Run: printing("Error: Found another Vite dev process for this project") + "exit 1"}, checks.Error, []string{"--bypass-lock"}},
		"second Nuxt":                 {Settings{Run: printing("Another Nuxt dev server is already running:") + "exit 1"}, checks.Error, []string{"NUXT_IGNORE_LOCK"}},
		"second Astro":                {Settings{Run: printing("Another astro dev server is already running.") + "exit 1"}, checks.Error, []string{"--ignore-lock"}},
	} {
		t.Run(name, func(t *testing.T) { newProject(t).wantBlocked(c.Settings, c.status, c.want...) })
	}
}

func TestAStartupTimeoutNamesTheStageReached(t *testing.T) {
	for name, c := range map[string]struct {
		Settings
		want string
	}{
		"silent":        {Settings{Run: "sleep 600"}, "did not listen within"},
		"ignores PORT":  {Settings{Run: `PORT=0 "$APP"`}, "pass it $PORT"},
		"hangs":         {Settings{Run: `"$APP"`, Env: map[string]string{"FRONT": "hangs"}}, "listens, but did not answer GET /"},
		"mistyped path": {Settings{Run: `"$APP"`, Ready: "/pu"}, "/pu answers 404"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			var got checks.Result
			// On a loaded machine, the app may need a longer timeout to reach that state.
			for c.Timeout = time.Second / 2; c.Timeout < time.Minute; c.Timeout *= 3 {
				_, blocked := p.try(t.Context(), c.Settings)
				if got = *blocked; strings.Contains(got.Failures[0].Message, c.want) {
					break
				}
			}
			wantResult(t, got, checks.Fail, c.want)
		})
	}
}

func TestAnInterruptedStartLeavesNothing(t *testing.T) {
	p := newProject(t)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		testenv.WaitFor(func() bool { return p.Read("pid") != "" })
		cancel()
	}()
	if app, _ := p.try(ctx, Settings{Run: `"$APP"`, Ready: "/never"}); app != nil {
		t.Error("the server counts as ready")
	}
	p.wantAppGone()
}

func TestACrashDuringTheRunReportsItsCause(t *testing.T) {
	for name, run := range map[string]string{
		"plain":           `"$APP"`,
		"under a watcher": `"$APP"; echo "[nodemon] app crashed - waiting for file changes"; sleep 600`,
	} {
		t.Run(name, func(t *testing.T) {
			app := newProject(t).start(Settings{Run: run})
			get(app.Address.String() + "/crash")
			<-app.Crashed()
			wantResult(t, *app.Crash(), checks.Fail, "app.py:7: ", "during the run", "KeyError: 'pear'")
		})
	}
}

func TestAKillIsNotBlamedOnAnOldError(t *testing.T) {
	p := newProject(t)
	app := p.start(Settings{Run: `exec "$APP"`})
	get(app.Address.String() + "/say?text=" + url.QueryEscape(traceback))
	pid, err := strconv.Atoi(p.Read("pid"))
	p.Must(err)
	process, err := os.FindProcess(pid)
	p.Must(err)
	p.Must(process.Kill())
	<-app.Crashed()
	if f := app.Crash().Failures[0]; f.Message != "the server was killed by SIGKILL during the run" || f.Path != "" {
		t.Errorf("got %+v", f)
	}
}

func TestAnotherProcessOnThePortIsNeitherCheckedNorStopped(t *testing.T) {
	p, other := newProject(t), otherServer(t)
	port := other.URL[strings.LastIndex(other.URL, ":")+1:]
	p.wantBlocked(Settings{Run: "touch ran", URL: "http://localhost:" + port}, checks.Error, "port "+port+" is in use", "reuse = true")
	p.wantBlocked(Settings{Run: "touch ran", Env: map[string]string{"PORT": port}}, checks.Error, "port "+port+" is in use")
	p.wantBlocked(Settings{Run: "PORT=" + port + ` "$APP"`}, checks.Error, "listen on $PORT", port)
	if got := get(other.URL); got != "stranger" || exists(p.Path("ran")) {
		t.Errorf("the stranger answers %q, and the command ran: %t", got, exists(p.Path("ran")))
	}
}

func TestOfTwoRunsOnOneFixedPortOnlyOneStarts(t *testing.T) {
	p, address := newProject(t), freeURL()
	apps := make([]*Server, 2)
	var both sync.WaitGroup
	for i := range apps {
		both.Go(func() { apps[i], _ = p.try(t.Context(), Settings{Run: `echo >>runs; sleep 0.2; "$APP"`, URL: address}) })
	}
	both.Wait()
	if (apps[0] == nil) == (apps[1] == nil) || p.Read("runs") != "\n" {
		t.Errorf("got the servers %v after the runs %q", apps, p.Read("runs"))
	}
}

func TestReuseAttachesToARunningServerOrStartsOne(t *testing.T) {
	p, other := newProject(t), otherServer(t)
	app := p.start(Settings{Run: "exit 1", URL: other.URL, Reuse: true})
	if app.Stop(); app.Started() || get(app.Address.String()) != "stranger" {
		t.Errorf("the running server was not reused and left alone")
	}
	if address := freeURL(); !p.start(Settings{Run: `"$APP"`, URL: address, Reuse: true}).Started() {
		t.Error("no server was started")
	}
}

func TestARunningNextServerIsReused(t *testing.T) {
	p, first := newProject(t), otherServer(t)
	second := Settings{Dir: "web", Run: "echo '⨯ Another next dev server is already running.'; exit 1"}
	p.Write("web/.next/dev/lock", fmt.Sprintf(`{"pid":1,"appUrl":%q}`, first.URL))
	if app := p.start(second); app.Address.String() != first.URL || app.Started() || !app.Traits.Compiles {
		t.Errorf("got %s; started %t, compiles %t", app.Address.String(), app.Started(), app.Traits.Compiles)
	}
	p.wantBlocked(Settings{Dir: "web", Run: "exit 1"}, checks.Fail, "exited with code 1")
	p.Write("web/.next/dev/lock", fmt.Sprintf(`{"pid":1,"appUrl":%q}`, freeURL()))
	p.wantBlocked(second, checks.Error, "another next dev server")
}

func TestFollowReadsOnlyNewOutput(t *testing.T) {
	p := newProject(t)
	p.target.Secrets = []string{"hunter2-hunter2"}
	p.Write("log/app.log", "old\n")
	app := p.start(Settings{Run: `echo compiling; "$APP"`, Log: "log/app.log"})
	readLog := app.Log().Follow()
	get(app.Address.String() + "/say?text=" + url.QueryEscape("\x1b[31mred\x1b[0m hunter2-hunter2"))
	p.Write("log/app.log", "old\nfiled hunter2-hunter2\n")
	testenv.Eventually(t, "both are logged", func() bool { return strings.HasSuffix(readLog(), "red [redacted]\nfiled [redacted]\n") })
	if strings.Contains(readLog(), "old") || strings.Contains(readLog(), "compiling") || !app.Traits.Compiles {
		t.Errorf("got %q; compiles %t", readLog(), app.Traits.Compiles)
	}
	p.Write("log/app.log", "x\n")
	if !strings.HasSuffix(readLog(), "\nx\n") {
		t.Errorf("after the file was rotated, got %q", readLog())
	}
}

func TestAServerThatIsAlreadyUpHasOnlyItsLogFile(t *testing.T) {
	p, other := newProject(t), otherServer(t)
	readLog := p.start(Settings{URL: other.URL, Log: "app.log"}).Log().Follow()
	p.Write("app.log", "made later\n")
	if readLog() != "made later\n" || p.start(Settings{URL: other.URL}).Log() != nil {
		t.Errorf("got %q, or a log without the key", readLog())
	}
}

func TestTheLogKeepsOnlyItsEnd(t *testing.T) {
	var j serverLog
	readLog := j.Follow()
	for i := range 300_000 {
		fmt.Fprintln(&j, "line", i)
	}
	if text := readLog(); len(text) != maxLogTail || !strings.HasSuffix(text, "line 299999\n") || len(j.tail) > 2*maxLogTail {
		t.Errorf("got %d bytes of %d held", len(text), len(j.tail))
	}
}

func TestValidate(t *testing.T) {
	for want, s := range map[string]Settings{
		"":                       {Run: "x", URL: "http://${HOST}:${PORT}/app", Ready: "/up"},
		`url: "localhost:3000"`:  {URL: "localhost:3000"},
		`url: "http://x/?a=b"`:   {URL: "http://x/?a=b"},
		`url: "http://x:$PORT"`:  {Run: "x", URL: "http://x:$PORT"},
		"reuse: needs a fixed":   {Run: "x", Reuse: true},
		`ready: "up" is not a p`: {Run: "x", Ready: "up"},
	} {
		if err := s.Validate(); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
}

func TestAServersStdinStaysOpen(t *testing.T) {
	p := newProject(t)
	p.start(Settings{Run: `"$APP"`, Env: map[string]string{"NEEDS_INPUT": "yes"}})
}
