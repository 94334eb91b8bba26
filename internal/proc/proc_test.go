//go:build unix

package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/verify/verify/internal/testenv"
)

func run(t *testing.T, c Command) (Exit, string) {
	t.Helper()
	var out strings.Builder
	c.Stdout = &out
	exit, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return exit, out.String()
}

func TestExitAndOutput(t *testing.T) {
	t.Setenv("GIT_DIR", "/elsewhere")
	root := testenv.NewProject(t, map[string]string{"sub/file": ""}).Root
	for name, test := range map[string]struct {
		command Command
		exit    Exit
		output  string
	}{
		"both streams in order": {Command{Script: "echo a; echo b >&2; echo c; exit 3"}, Exit{Code: 3}, "a\nb\nc\n"},
		"a signal":              {Command{Script: "kill -KILL $$"}, Exit{Code: 137, Signal: "SIGKILL"}, ""},
		"no input":              {Command{Script: "read answer || echo none"}, Exit{}, "none\n"},
		"no terminal":           {Command{Script: "(: </dev/tty) 2>/dev/null || echo none"}, Exit{}, "none\n"},
		"arguments stay text":   {Command{Script: `printf '<%s>' "$@"`, Args: []string{"a b", "$(id)"}}, Exit{}, "<a b><$(id)>"},
		"the folder":            {Command{Script: "ls", Dir: "sub"}, Exit{}, "file\n"},
		"the variables": {
			Command{Script: `echo "$CI $NO_COLOR $VERIFY_ACTIVE [$GIT_DIR]"`, Env: map[string]string{"CI": "no"}},
			Exit{}, "no 1 " + root + " []\n",
		},
	} {
		test.command.Root = root
		if exit, output := run(t, test.command); exit != test.exit || output != test.output {
			t.Errorf("%s: got %+v and %q", name, exit, output)
		}
	}
}

func TestABackgroundChildEndsWithTheCommand(t *testing.T) {
	exit, child := run(t, Command{Script: "sleep 600 & echo $!"})
	if exit != (Exit{}) || child == "" || testenv.Alive(child) {
		t.Errorf("got %+v, and child %q is alive: %v", exit, child, testenv.Alive(child))
	}
}

func TestNoDaemonOutlivesItsCommand(t *testing.T) {
	testenv.Need(t, "setsid")
	const daemon = `sh -c 'echo $$ >id; exec sleep 600'`
	for name, start := range map[string]string{
		"in its own session":  `setsid ` + daemon + ` &`,
		"forked twice":        `(setsid ` + daemon + ` >/dev/null 2>&1 &);`,
		"without environment": `(env -i setsid ` + daemon + ` &);`,
	} {
		p := testenv.NewProject(t, nil)
		exit, _ := run(t, Command{Root: p.Root, Script: start + ` until [ -s id ]; do sleep 0.01; done`})
		if exit != (Exit{}) || testenv.Alive(p.Read("id")) {
			t.Errorf("%s: got %+v, and it is alive: %v", name, exit, testenv.Alive(p.Read("id")))
		}
	}
}

func TestADaemonServesOtherCommandsUntilTheLastEnds(t *testing.T) {
	testenv.Need(t, "setsid")
	p := testenv.NewProject(t, nil)
	ended := make(chan Exit)
	go func() {
		exit, _ := Run(t.Context(), Command{Root: p.Root, Script: `echo >begun; until [ -e go ]; do sleep 0.01; done; kill -0 $(cat id)`})
		ended <- exit
	}()
	testenv.Eventually(t, "the other command runs", func() bool { return p.Read("begun") != "" })
	run(t, Command{Root: p.Root, Script: `setsid sh -c 'echo $$ >id; exec sleep 600' & until [ -s id ]; do sleep 0.01; done`})
	served := testenv.Alive(p.Read("id"))
	p.Write("go", "")
	if exit := <-ended; !served || exit != (Exit{}) || testenv.Alive(p.Read("id")) {
		t.Errorf("alive meanwhile: %v, and afterwards: %v; the other got %+v", served, testenv.Alive(p.Read("id")), exit)
	}
}

func TestTheEndOfOneCommandLeavesAnotherAlone(t *testing.T) {
	other, err := Start(Command{Script: "exec sleep 600"})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Kill()
	if run(t, Command{Script: "true"}); !other.Alive() {
		t.Error("the other command has ended")
	}
}

func TestAnIdleCommandIsStopped(t *testing.T) {
	exit, _ := run(t, Command{Script: "sleep 600", IdleLimit: func() time.Duration { return time.Millisecond }})
	if exit.Idle != time.Millisecond || exit.TimedOut {
		t.Errorf("got %+v", exit)
	}
}

func TestOutputAndCPUUseCountAsActivity(t *testing.T) {
	for _, script := range []string{"while echo; do sleep 0.01; done", "(while :; do :; done) & wait"} {
		p, err := Start(Command{Script: script})
		if err != nil {
			t.Fatal(err)
		}
		idle := idleWatch{process: p, limit: func() time.Duration { return time.Second }}
		idle.since, idle.cpuTime = time.Now().Add(-time.Hour), p.tree.cpuTime()
		testenv.Eventually(t, "it has printed or worked", func() bool {
			return p.printed.Load() > idle.printed || p.tree.cpuTime() > idle.cpuTime+time.Second/idleCPUDivisor
		})
		if idle.reached() > 0 {
			t.Errorf("%s is taken for idle", script)
		}
		p.Kill()
	}
}

func TestAnInterruptEndsEveryDescendant(t *testing.T) {
	testenv.Need(t, "setsid")
	const sleeper = `sh -c 'echo $$ >id; exec sleep 600'`
	for name, script := range map[string]string{
		"ignores SIGTERM":          `trap '' TERM; ` + sleeper,
		"left the group":           `setsid ` + sleeper + ` & wait`,
		"is an orphan":             `(setsid ` + sleeper + ` &); sleep 600`,
		"left without a variable":  `env -i setsid ` + sleeper + ` & wait`,
		"prints for ever, quickly": `sh -c 'echo $$ >id; exec yes'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, nil)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			ended := make(chan error)
			go func() {
				_, err := Run(ctx, Command{Root: p.Root, Script: script, Stdout: io.Discard})
				ended <- err
			}()
			testenv.Eventually(t, "the descendant runs", func() bool { return p.Read("id") != "" })
			cancel()
			if err := <-ended; !errors.Is(err, context.Canceled) || testenv.Alive(p.Read("id")) {
				t.Errorf("got %v, and it is alive: %v", err, testenv.Alive(p.Read("id")))
			}
		})
	}
}

func TestCommandsEndWhereProcessesCannotBeListed(t *testing.T) {
	listProcesses = func() []process { return nil }
	defer func() { listProcesses = processes }()
	var out Tail
	p, err := Start(Command{Script: "sleep 600 & echo $!; wait", Stdout: &out})
	if err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the child has started", func() bool { return out.String() != "" })
	if p.Stop(); testenv.Alive(out.String()) {
		t.Error("the child is alive")
	}
}

func TestACheckIsRecognisedUnderAnotherNameOfItsProject(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"app/file": "", "other/file": ""})
	p.Must(os.Symlink("app", p.Path("link")))
	t.Setenv(activeVariable, p.Path("link"))
	if !InsideCheck(p.Path("app")) || InsideCheck(p.Path("other")) {
		t.Error("want only app to be inside")
	}
}

func TestATimeOutCountsEvenIfTheCommandThenExitsZero(t *testing.T) {
	exit, _ := run(t, Command{Script: "trap 'exit 0' TERM; sleep 600 & wait", Timeout: 200 * time.Millisecond})
	if !exit.TimedOut {
		t.Errorf("got %+v", exit)
	}
}

func TestMissingNamesTheProgram(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"plain.sh": "true\n", "package.json": `{"scripts": {"test": "CI=1 no-such-tool src"}}`, "Makefile": "all:\n\t@no-such-tool\n"})
	testenv.Need(t, "make")
	testenv.Need(t, "npm")
	for script, want := range map[string]string{
		"npm test --no-update-notifier": "no-such-tool was not found; install the project's packages, as with `npm install`, or put it on PATH",
		"no-such-tool --flag":           NotFoundMessage("no-such-tool"),
		"bash -c no-such-tool":          NotFoundMessage("no-such-tool"),
		"env no-such-tool":              NotFoundMessage("no-such-tool"),
		"make":                          NotFoundMessage("no-such-tool"),
		"./plain.sh":                    "./plain.sh is not executable; run chmod +x on it",
		"echo 'sh: 1: quoted: not found'; exit 1":   "",
		"echo 'the test exits with this'; exit 127": "",
	} {
		if got := MissingProgramMessage(run(t, Command{Root: p.Root, Script: script, Env: map[string]string{"LC_ALL": "C"}})); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
