//go:build e2e

// Package windows tests what differs on Windows. It needs neither git nor sh, so that it runs under Wine:
// copies of the test binary stand in for sh and for a project's programs.
package windows

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"mvdan.cc/sh/v3/interp"

	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/testenv"
)

var verifyPath = flag.String("verify", "", "the absolute path of the program under test")

// underWine is set by the build tag wine.
var underWine bool

func TestMain(m *testing.M) {
	self, _ := os.Executable()
	switch strings.TrimSuffix(filepath.Base(self), ".exe") {
	case "sh":
		os.Exit(runShell(os.Args[2], os.Args[min(4, len(os.Args)):]))
	case "tool":
		if err := runTool(self, os.Args[1], os.Args[2:]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
	default:
		m.Run()
	}
}

func runShell(script string, args []string) int {
	self, _ := os.Executable()
	os.Setenv("SHELL_PATH", self)
	file, err := shell.Parse(script)
	if err == nil {
		runner, _ := interp.New(interp.StdIO(os.Stdin, os.Stdout, os.Stderr), interp.Params(append([]string{"--"}, args...)...))
		err = runner.Run(context.Background(), file)
	}
	if status, ok := err.(interp.ExitStatus); ok { //nolint:errorlint // Run does not wrap it
		return int(status)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 2
	}
	return 0
}

func runTool(self, action string, args []string) error {
	switch action {
	case "sleep":
		time.Sleep(5 * time.Minute)
	case "spawn", "spawn-and-wait": // the child keeps the output open
		child := exec.Command(self, "sleep")
		child.Stdout = os.Stdout
		if err := child.Start(); err != nil {
			return err
		}
		if fmt.Println(child.Process.Pid); len(args) > 0 {
			_ = os.WriteFile(args[0], fmt.Appendln(nil, child.Process.Pid), 0o600)
		}
		if action == "spawn-and-wait" {
			return child.Wait()
		}
	case "test": // prints a file of TAP, and notes the run outside the project
		runs, _ := os.OpenFile(os.Getenv("RUNS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprintln(runs, "run")
		text, err := os.ReadFile(args[0])
		if fmt.Printf("TAP version 13\n%s1..1\n", text); strings.Contains(string(text), "not ok") {
			os.Exit(1)
		}
		return err
	case "serve":
		fmt.Println("listening")
		return http.ListenAndServe("127.0.0.1:"+args[0], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/broken" {
				w.WriteHeader(http.StatusInternalServerError)
			}
			fmt.Fprintln(w, "hello from", os.Getpid())
		}))
	}
	return nil
}

func exe(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// place puts a program at a path.
func place(p testenv.Project, program, name string) {
	p.Must(os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	data, err := os.ReadFile(program)
	p.Must(err)
	p.Must(os.WriteFile(p.Path(name), data, 0o755))
}

// useTools puts tool and verify on PATH, and sh where the system has neither that nor git. It returns their folder.
func useTools(t *testing.T) testenv.Project {
	bin := testenv.NewProject(t, nil)
	self, _ := os.Executable()
	place(bin, self, exe("tool"))
	place(bin, *verifyPath, exe("verify"))
	if underWine {
		place(bin, self, "sh.exe")
	} else if runtime.GOOS != "windows" {
		bin.Must(os.Symlink("verify", bin.Path("verify.exe")))
	}
	t.Setenv("PATH", bin.Root+string(filepath.ListSeparator)+os.Getenv("PATH"))
	t.Setenv("RUNS", bin.Path("runs"))
	return bin
}

// run returns the output of a command in the project, and its exit code.
func run(p testenv.Project, cmd *exec.Cmd, input string) (string, int) {
	cmd.Dir, cmd.Stdin = p.Root, strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		p.Must(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

const (
	passing = "ok 1 - test_total\n"
	failing = "not ok 1 - test_total\n"
	// unitCheck waits long, so that a loaded machine changes no reply.
	unitCheck = "tests = [{ name = \"unit\", run = \"tool test cases\" }]\n[hooks]\nwait = \"30s\"\nedit_wait = \"30s\"\n"
)
