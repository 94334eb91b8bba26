//go:build e2e && !windows

package windows

import "os/exec"

func cmdExe(line string) *exec.Cmd {
	return exec.Command("cmd", "/C", line)
}
