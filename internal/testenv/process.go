package testenv

import (
	"os/exec"
	"strings"
)

// Alive reports whether a process is running. A zombie is not.
func Alive(id string) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(id)).Output()
	return len(state) > 0 && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}
