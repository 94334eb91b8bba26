package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/verify/verify/internal/testenv"
)

var (
	rounds   = flag.Int("rounds", 3, "how often to kill verify")
	patience = flag.Duration("patience", time.Minute, "how long after the signal a process may live")
)

// While ../hang exists, a command, a server and a spinning page all keep running.
const faultProject = `
servers = [{ run = "site" }]
routes = [{ paths_from = "test -e ../hang && echo /broken/slow || echo /", timeout = "5m" }]
dom = [{ paths_from = "test -e ../hang && echo /broken/spin || echo /", timeout = "5m" }]
tests = [{ run = "test -e ../hang || exit 0; trap '' TERM; setsid sleep 600 & sleep 600" }]
lint = [{ run = "test -e ../hang || exit 0; (setsid sleep 600 &); while echo noise; do sleep 0.01; done" }]
jobs = 2
`

var wholeSummary = regexp.MustCompile(`\A## \w+ Verification \(.+\)\n\d+ passed, \d+ failed \(of \d+ \w+\)\n((FAIL|ERR |WARN|OK  |  \||\.\.\.) .*\n)+\z`)

func TestASignalAtAnyMomentLeavesNothingBehind(t *testing.T) {
	testenv.Need(t, "ps")
	adoptOrphans(t)
	p := testenv.NewProject(t, map[string]string{"app/checks.toml": faultProject, "app/round": "", "tmp/.keep": ""})
	random := rand.New(rand.NewPCG(1, 2))
	took := passAndCleanUp(t, p)
	var slowest time.Duration
	for round := range *rounds {
		signal := []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGTERM}[round%3]
		p.Write("hang", "")
		p.Write("app/round", fmt.Sprint(round))
		cmd := faultRun(p)
		p.Must(cmd.Start())
		// A signal before the run has written `not run` leaves the earlier summaries.
		testenv.Eventually(t, "the run is announced", func() bool { return strings.Contains(p.Read("app/.dom-summary"), "not finished") })
		time.Sleep(time.Duration(random.Int64N(int64(2 * took))))
		p.Must(cmd.Process.Signal(signal))
		signalled := time.Now()
		if err := cmd.Wait(); signal != syscall.SIGKILL && cmd.ProcessState.ExitCode() != exitInterrupted {
			t.Errorf("round %d: after %v: %v", round, signal, err)
		}
		for len(survivors()) > 0 && time.Since(signalled) < *patience {
			time.Sleep(10 * time.Millisecond)
		}
		if slowest = max(slowest, time.Since(signalled)); len(survivors()) > 0 || slowest > *patience {
			t.Fatalf("round %d: %v after %v, these live: %q", round, slowest, signal, survivors())
		}
		for _, name := range []string{".route-summary", ".test-summary", ".lint-summary", ".dom-summary"} {
			if text := p.Read("app/" + name); !wholeSummary.MatchString(text) || strings.Contains(text, " 0 failed") {
				t.Errorf("round %d: after %v, %s is torn or green:\n%s", round, signal, name, text)
			}
		}
		p.Must(os.Remove(p.Path("hang")))
		passAndCleanUp(t, p)
	}
	t.Logf("%d rounds; the last process ended at most %v after its signal", *rounds, slowest.Round(time.Millisecond))
}

func faultRun(p testenv.Project) *exec.Cmd {
	cmd := exec.Command("verify", "-C", p.Path("app"))
	cmd.Env = append(os.Environ(), "TMPDIR="+p.Path("tmp"), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// passAndCleanUp checks that a run passes, and removes its own browser profile and those of killed runs.
func passAndCleanUp(t *testing.T, p testenv.Project) time.Duration {
	t.Helper()
	started := time.Now()
	if out, err := faultRun(p).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if left, _ := filepath.Glob(p.Path("tmp/[^.]*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
	return time.Since(started)
}

// adoptOrphans makes whatever outlives verify a child of the test.
func adoptOrphans(t *testing.T) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0) })
}

func survivors() []string {
	for id := 1; id > 0; { // reap the adopted
		id, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	}
	out, _ := exec.Command("ps", "-o", "stat=,args=", "--ppid", fmt.Sprint(os.Getpid())).Output()
	return slices.DeleteFunc(slices.Collect(strings.Lines(string(out))), func(line string) bool {
		return strings.HasPrefix(line, "Z") || strings.Contains(line, "--ppid")
	})
}
