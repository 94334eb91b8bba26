//go:build e2e

package windows

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/windows"

	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/testenv"
)

func cmdExe(line string) *exec.Cmd {
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /C "` + line + `"`}
	return cmd
}

func isAlive(t *testing.T, id string) bool {
	t.Helper()
	number, err := strconv.Atoi(strings.TrimSpace(id))
	if err != nil {
		t.Fatal(err)
	}
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(number))
	if err != nil {
		return false
	}
	defer windows.CloseHandle(handle)
	event, _ := windows.WaitForSingleObject(handle, 0)
	return event != windows.WAIT_OBJECT_0
}

func expectEnd(t *testing.T, id string) {
	t.Helper()
	testenv.Eventually(t, "process "+id+" has ended", func() bool { return !isAlive(t, id) })
}

func output(t *testing.T, c proc.Command) (string, proc.Exit) {
	t.Helper()
	var out proc.Tail
	c.Stdout = &out
	exit, err := proc.Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), exit
}

func TestExitOutputAndArguments(t *testing.T) {
	useTools(t)
	args := []string{"a b", `c\\d`, "bob's", "*", "{e,f}", `C:\g\`, `"`, ""}
	out, exit := output(t, proc.Command{Script: `printf '<%s>' "$@" 'h\\i'; echo j >&2; exit 3`, Args: args})
	if want := "<" + strings.Join(args, "><") + `><h\\i>j` + "\n"; out != want || exit.Code != 3 {
		t.Errorf("got %q and %+v, want %q", out, exit, want)
	}
}

func TestADaemonHoldsUpNoCommandAndEndsWithTheLast(t *testing.T) {
	useTools(t)
	end := proc.KeepDaemons()
	daemon, _ := output(t, proc.Command{Args: []string{"tool", "spawn"}})
	if !isAlive(t, daemon) {
		t.Error("the daemon ended with its command")
	}
	end()
	expectEnd(t, daemon)
}

func TestStopEndsEveryDescendant(t *testing.T) {
	useTools(t)
	var out proc.Tail
	p, err := proc.Start(proc.Command{Script: "tool spawn-and-wait", Stdout: &out})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Stop()
	testenv.Eventually(t, "the child has started", func() bool { return strings.HasSuffix(out.String(), "\n") })
	if !slices.ContainsFunc(p.Members(), func(m proc.Member) bool {
		return strconv.Itoa(m.ID) == out.LastLine() && time.Since(m.Started).Abs() < time.Hour
	}) {
		t.Errorf("%v lacks %s", p.Members(), out.LastLine())
	}
	p.Stop()
	expectEnd(t, out.LastLine())
}

func TestATimeOutEndsTheCommand(t *testing.T) {
	useTools(t)
	if _, exit := output(t, proc.Command{Script: "tool sleep", Timeout: 200 * time.Millisecond}); !exit.TimedOut {
		t.Errorf("got %+v", exit)
	}
}

func TestAKilledRunLeavesNoProcessAndNoLock(t *testing.T) {
	useTools(t)
	p := testenv.NewProject(t, map[string]string{"checks.toml": `tests = [{ run = "tool spawn-and-wait child" }]`})
	cmd := exec.Command("verify")
	cmd.Dir = p.Root
	p.Must(cmd.Start())
	testenv.Eventually(t, "the child has started", func() bool { return p.Read("child") != "" })
	p.Must(cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
	expectEnd(t, p.Read("child"))
	p.Write("checks.toml", unitCheck)
	p.Write("cases", passing)
	expect(t, p, "tests", 0, "1 passed")
}

func TestShIsFoundInEachLayoutOfGit(t *testing.T) {
	self, _ := os.Executable()
	for name, c := range map[string]struct{ onPath, sh string }{
		"cmd":           {"Git/cmd/git.exe", "Git/bin/sh.exe"},
		"bin":           {"Git/bin/git.exe", "Git/bin/sh.exe"},
		"mingw64":       {"Git/mingw64/bin/git.exe", "Git/bin/sh.exe"},
		"in a git hook": {"Git/mingw64/libexec/git-core/git.exe", "Git/bin/sh.exe"},
		"MinGit":        {"Git/cmd/git.exe", "Git/usr/bin/sh.exe"},
		"Scoop's git":   {"shims/git.exe", "Git/bin/sh.exe"},
		"Scoop's sh":    {"shims/sh.exe", "Git/bin/sh.exe"},
		"not on PATH":   {"other/other.exe", "Local/Programs/Git/bin/sh.exe"},
	} {
		t.Run(name, func(t *testing.T) {
			p := testenv.NewProject(t, map[string]string{c.onPath: "", "Git/cmd/git.exe": ""})
			p.Write("shims/git.shim", `path = "`+p.Path("Git/cmd/git.exe")+"\"\r\n")
			p.Write("shims/sh.shim", "path = "+p.Path(c.sh)+"\r\n")
			place(p, self, c.sh)
			onlyPrograms(t, p, filepath.Dir(c.onPath))
			if out, _ := output(t, proc.Command{Script: `printf %s "$SHELL_PATH"`}); out != p.Path(c.sh) {
				t.Errorf("%s ran", out)
			}
		})
	}
}

// onlyPrograms hides the programs that the system has.
func onlyPrograms(t *testing.T, p testenv.Project, dir string) {
	t.Setenv("PATH", p.Path(dir))
	t.Setenv("ProgramFiles", p.Path("Programs"))
	t.Setenv("LocalAppData", p.Path("Local"))
}

func TestWithoutShTheErrorSaysWhatToInstall(t *testing.T) {
	bin := useTools(t)
	os.Remove(bin.Path("sh.exe"))
	onlyPrograms(t, bin, ".")
	expect(t, testenv.NewProject(t, map[string]string{"checks.toml": unitCheck}), "tests", 1, "install Git for Windows")
}

// The expected text follows build_argv and globify in Cygwin's dcrt0.cc.
func TestMinGitsShGetsItsOwnQuotingAndItsTools(t *testing.T) {
	self, _ := os.Executable()
	p := testenv.NewProject(t, map[string]string{"Git/cmd/git.exe": "", "Git/usr/bin/msys-2.0.dll": ""})
	place(p, self, "Git/usr/bin/sh.exe")
	onlyPrograms(t, p, "Git/cmd")
	got := proc.NewCmd([]string{"sh", "*", "bob's", `a\"`, `C:\b`}).SysProcAttr.CmdLine
	if want := `sh.exe" "*" "bob's" "a\\\"" C":\\b"`; !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want it to end in %s", got, want)
	}
	if out, _ := output(t, proc.Command{Script: `printf %s "$PATH"`}); out != p.Path("Git/usr/bin")+";"+p.Path("Git/cmd") {
		t.Errorf("PATH is %s", out)
	}
}
