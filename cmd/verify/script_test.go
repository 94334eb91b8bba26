package main

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/testsite"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"verify": main, "site": serveSite, "layer": serveLayer})
}

// TestScripts runs testdata/script. Beside testscript's own commands, a script has:
//
//	exits N CMD...   run CMD, which must exit with N
//	need PROGRAM...  skip without the programs, or in CI fail
//	await FILE [RE]  wait until FILE exists and matches RE
//	gone FILE...     wait until the processes whose ids the files hold have ended
//	site             a program that serves the fixture site on $PORT; $SITE is one that is up, and $DOWN is not
//	layer NAME       a program that is one part of an app; see serveLayer
//	$RELEASE         a folder with the state that the first release wrote
func TestScripts(t *testing.T) {
	site := httptest.NewServer(testsite.Handler(0))
	t.Cleanup(site.Close)
	// $DOWN is the local port of this connection: nothing listens on it, and no server can take it.
	held, err := net.Dial("tcp", site.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { held.Close() })
	release, _ := filepath.Abs("../../testdata/release-73c1e84")
	testscript.Run(t, testscript.Params{
		Dir:                 "../../testdata/script",
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "need": need, "await": await, "gone": gone, "port": port},
		Setup: func(env *testscript.Env) error {
			env.Vars = slices.Concat(env.Vars, machineVariables(), []string{"SITE=" + site.URL, "DOWN=http://" + held.LocalAddr().String(), "HOME=" + env.Getenv("TMPDIR"), "RELEASE=" + release})
			env.Values[testKey{}] = env.T()
			return nil
		},
	})
}

// machineVariables let a script use the installed tools, but not the user's settings or the network.
func machineVariables() []string {
	cache, _ := exec.Command("go", "env", "GOCACHE").Output()
	return []string{
		"GOCACHE=" + strings.TrimSpace(string(cache)), "GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false",
		"VERIFY_BROWSER=" + os.Getenv("VERIFY_BROWSER"),
		"GORACE=atexit_sleep_ms=0",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

func exits(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 2 {
		ts.Fatalf("usage: exits N CMD...")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// port sets a variable to a free port.
func port(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], testenv.FreePort())
}

func need(ts *testscript.TestScript, _ bool, programs []string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			continue
		} else if os.Getenv("CI") != "" {
			ts.Fatalf("%s is not installed; .ci/run installs it", program)
		}
		ts.Value(testKey{}).(testscript.T).Skip(program + " is not installed")
	}
}

type testKey struct{}

func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + strings.Join(args[1:], ""))
	waitUntil(ts, fmt.Sprint(args), func() bool {
		text, err := os.ReadFile(ts.MkAbs(args[0]))
		return err == nil && pattern.Match(text)
	})
}

func gone(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		id := ts.ReadFile(file)
		waitUntil(ts, "the end of "+file, func() bool { return !testenv.Alive(id) })
	}
}

func waitUntil(ts *testscript.TestScript, what string, holds func() bool) {
	if !testenv.WaitFor(holds) {
		ts.Fatalf("gave up waiting for %s", what)
	}
}

func serveSite() {
	fmt.Println(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), testsite.Handler(0)))
	os.Exit(1)
}
