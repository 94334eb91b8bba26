package proc

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// zombie is SZOMB of <sys/proc.h>.
const zombie = 5

func processes() []process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []process
	for _, info := range infos {
		if info.Proc.P_stat != zombie {
			all = append(all, process{id: int(info.Proc.P_pid), parent: int(info.Eproc.Ppid), group: int(info.Eproc.Pgid), started: time.Unix(info.Proc.P_starttime.Unix())})
		}
	}
	return all
}

func startMarked(cmd *exec.Cmd, _ string) error {
	return cmd.Start()
}

// markMatcher returns a function that reports whether the process has a mark. It also searches the
// arguments, which kern.procargs2 returns before the environment.
func (p process) markMatcher() func(string) bool {
	raw, _ := unix.SysctlRaw("kern.procargs2", p.id)
	return func(mark string) bool { return strings.Contains(string(raw), mark) }
}

// totalCPUTime runs ps, because kern.proc.all leaves the CPU times at zero. A sandbox forbids ps, which is
// setuid. The clock then stands in, so that a busy command never counts as idle. Children that have
// ended are not counted: Apple's ps ignores -S.
func totalCPUTime(members []process) (sum time.Duration) {
	if len(members) == 0 {
		return 0 // without -p, ps would list others
	}
	args := []string{"-o", "time="}
	for _, p := range members {
		args = append(args, "-p", strconv.Itoa(p.id))
	}
	times, _ := exec.Command("/bin/ps", args...).Output()
	if len(times) == 0 {
		return time.Duration(time.Now().UnixNano())
	}
	for line := range strings.Lines(string(times)) {
		var minutes, seconds float64
		if _, err := fmt.Sscanf(strings.TrimSpace(line), "%f:%f", &minutes, &seconds); err == nil {
			sum += time.Duration((minutes*60 + seconds) * float64(time.Second))
		}
	}
	return sum
}
