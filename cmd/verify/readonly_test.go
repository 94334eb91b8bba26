//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

func TestAReadOnlyProjectGetsItsVerdictAndAWarning(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"checks.toml": `tests = [{ name = "unit", run = "false" }]`})
	// A copy, because the test binary's folder is closed to other users.
	p.Must(exec.Command("cp", "-L", testenv.Need(t, "verify"), p.Root).Run())
	p.Must(os.Chmod(filepath.Dir(p.Root), 0o755))
	p.Must(os.Chmod(p.Root, 0o555))
	t.Cleanup(func() { p.Must(os.Chmod(p.Root, 0o755)) })
	cmd := exec.Command(p.Path("verify"), "-C", p.Root)
	if os.Geteuid() == 0 { // root can write anywhere
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	out, err := cmd.CombinedOutput()
	if text := string(out); cmd.ProcessState.ExitCode() != exitFailed || !strings.Contains(text, "\nFAIL unit") || !strings.Contains(text, "\nWARN results were not saved") {
		t.Errorf("%v\n%s", err, out)
	}
}
