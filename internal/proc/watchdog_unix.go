//go:build unix

package proc

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
)

// The watchdog is a second copy of this program, which reads a pipe that only verify writes to. When
// verify dies, even by SIGKILL, the pipe closes and the watchdog ends every tree that it is watching.
const watchdogName = "verify-watchdog"

const (
	verbWatch  = "watch"
	verbForget = "forget"
)

// This is in init, not main, because every binary that starts commands must act as the watchdog, test
// binaries included.
func init() {
	if len(os.Args) == 1 && os.Args[0] == watchdogName {
		runWatchdog(os.Stdin)
		os.Exit(0)
	}
}

func runWatchdog(messages io.Reader) {
	trees := map[string]tree{}
	for lines := bufio.NewScanner(messages); lines.Scan(); {
		var verb string
		var t tree
		if _, err := fmt.Sscan(lines.Text(), &verb, &t.leader, &t.mark); err == nil && verb == verbWatch {
			trees[t.mark] = t
		} else {
			delete(trees, t.mark)
		}
	}
	endAll(slices.Collect(maps.Values(trees)), gracePeriod)
}

var watchdog = sync.OnceValue(func() io.Writer {
	self, err := os.Executable()
	if err != nil {
		return io.Discard
	}
	cmd := &exec.Cmd{Path: self, Args: []string{watchdogName}, Dir: "/", SysProcAttr: newSession()}
	// Clear the marks of an enclosing verify, which would otherwise end the watchdog together with this process.
	cmd.Env = append(os.Environ(), markVariable+"=")
	messages, err := cmd.StdinPipe()
	if err != nil || startUnmarked(cmd) != nil {
		return io.Discard
	}
	return messages
})

func notifyWatchdog(verb string, t tree) {
	fmt.Fprintln(watchdog(), verb, t.leader, t.mark)
}
