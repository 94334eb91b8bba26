//go:build unix

package proc

import (
	"os"
	"os/exec"
)

const scriptShell = "/bin/sh"

// NewCmd is exec.Command. On Windows it also finds the sh of Git for Windows, and quotes arguments as that expects.
func NewCmd(args []string) *exec.Cmd {
	return exec.Command(args[0], args[1:]...)
}

func withShellTools(_ string, env []string) []string {
	return env
}

func newPipe() (reader, writer *os.File, err error) {
	return os.Pipe()
}

func startDetached(build func() *exec.Cmd) (*exec.Cmd, error) {
	cmd := build()
	cmd.SysProcAttr = newSession()
	return cmd, startUnmarked(cmd)
}
