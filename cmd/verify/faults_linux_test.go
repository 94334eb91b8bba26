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

const keptProject = `
servers = [
  { name = "db", run = "(setsid sleep 600 &); site", url = "tcp://localhost:${PORT}", inputs = [] },
  { name = "api", run = "layer api", needs = ["db", "migrate"], keep = "10m", reloads = ["src/**"], env = { WATCH = "yes" } },
]
lint = [{ name = "migrate", run = "mkdir -p $VERIFY_TMP/tables", needs = "db", inputs = "checks.toml" }]
tests = [{ run = 'layer get $VERIFY_URL | grep -x "/ $(cat src/api.txt)"', server = "api" }]
`

// The victims are matched by their command lines. Each round edits the app, starts a run, and kills some of them.
var victims = []string{`verify -C `, `verify keeper `, `^layer api`, `^site`, `verify keeper |verify-watchdog`, `verify -C |verify keeper |verify-watchdog`}

func TestASignalAtAnyMomentLeavesNoKeptServerBehind(t *testing.T) {
	testenv.Need(t, "ps")
	adoptOrphans(t)
	p := testenv.NewProject(t, map[string]string{"app/checks.toml": keptProject, "app/src/api.txt": "", "tmp/.keep": ""})
	t.Setenv("WORK", p.Root)
	random := rand.New(rand.NewPCG(3, 4))
	pass := func(round int, args ...string) time.Duration {
		cmd, started := faultRun(p), time.Now()
		cmd.Args = append(cmd.Args, args...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("round %d: %v %v\n%s", round, args, err, out)
		}
		return time.Since(started)
	}
	p.Write("app/src/api.txt", "first\n")
	took := pass(0)
	for round := range max(*rounds, len(victims)) {
		p.Write("app/src/api.txt", fmt.Sprintln("round", round))
		cmd, victim := faultRun(p), victims[round%len(victims)]
		p.Must(cmd.Start())
		time.Sleep(time.Duration(random.Int64N(int64(took))))
		killDescendants(regexp.MustCompile(victim))
		_ = cmd.Wait() // it may have been killed, or have lost a server
		if victim == `verify keeper ` && !testenv.WaitFor(func() bool { return len(survivors()) == 0 || hasKeeper() }) {
			t.Fatalf("round %d: these outlive their keeper: %q", round, survivors())
		}
		if random.IntN(2) == 0 {
			p.Write("app/src/api.txt", fmt.Sprintln("after", round))
			if pass(round, "--force"); random.IntN(2) == 0 {
				continue // the next round begins with kept servers
			}
		}
		pass(round, "down")
		if !testenv.WaitFor(func() bool { return len(survivors()) == 0 }) {
			t.Fatalf("round %d: after killing %s, these live: %q", round, victim, survivors())
		}
	}
	pass(*rounds, "--force")
	pass(*rounds, "down")
	testenv.Eventually(t, "all has ended", func() bool { return len(survivors()) == 0 })
	if left, _ := filepath.Glob(p.Path("tmp/[^.]*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

// hasKeeper is true if the run started a new one after the kill.
func hasKeeper() bool {
	return slices.ContainsFunc(survivors(), func(line string) bool { return strings.Contains(line, "verify keeper ") })
}

// killDescendants kills those of the test's own descendants whose command line matches.
func killDescendants(pattern *regexp.Regexp) {
	out, _ := exec.Command("ps", "-e", "-o", "pid=,ppid=,args=").Output()
	parents, matches := map[int]int{}, []int{}
	for line := range strings.Lines(string(out)) {
		var id, parent int
		_, _ = fmt.Sscan(line, &id, &parent)
		if parents[id] = parent; pattern.MatchString(strings.Join(strings.Fields(line)[2:], " ") + " ") {
			matches = append(matches, id)
		}
	}
	for _, id := range matches {
		for ancestor := parents[id]; ancestor != 0; ancestor = parents[ancestor] {
			if ancestor == os.Getpid() {
				_ = syscall.Kill(id, syscall.SIGKILL)
			}
		}
	}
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
