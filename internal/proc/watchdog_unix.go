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

// The watchdog is this program again, reading a pipe that only verify holds.
// When verify dies, even by SIGKILL, the pipe closes and the watchdog ends every
// tree that it was told of.
const watchdogName = "verify-watchdog"

const (
	watch  = "watch"
	forget = "forget"
)

// Every program that can start a command must be able to be its watchdog, so
// this cannot be left to main.
func init() {
	if len(os.Args) == 1 && os.Args[0] == watchdogName {
		guard(os.Stdin)
		os.Exit(0)
	}
}

func guard(orders io.Reader) {
	trees := map[string]tree{}
	for lines := bufio.NewScanner(orders); lines.Scan(); {
		var order string
		var t tree
		if _, err := fmt.Sscan(lines.Text(), &order, &t.leader, &t.mark); err == nil && order == watch {
			trees[t.mark] = t
		} else {
			delete(trees, t.mark)
		}
	}
	endAll(slices.Collect(maps.Values(trees)), grace)
}

var watchdog = sync.OnceValue(func() io.Writer {
	self, err := os.Executable()
	if err != nil {
		return io.Discard
	}
	cmd := &exec.Cmd{Path: self, Args: []string{watchdogName}, Dir: "/", SysProcAttr: ownSession()}
	// Without the marks of an outer verify, which would end it along with us.
	cmd.Env = append(os.Environ(), markVariable+"=")
	orders, err := cmd.StdinPipe()
	if err != nil || startUnmarked(cmd) != nil {
		return io.Discard
	}
	return orders
})

func tell(order string, t tree) {
	fmt.Fprintln(watchdog(), order, t.leader, t.mark)
}
