package proc

import (
	"bytes"
	"hash/fnv"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// clockTick is the unit of the times in /proc.
const clockTick = 10 * time.Millisecond

// processes rereads /proc until it finds no new process, because a daemon may fork and exit during a read.
func processes() []process {
	var all []process
	seen, boot := map[int]bool{}, bootTime()
	for round, foundNew := 0, true; foundNew && round < 5; round++ {
		foundNew = false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			id, err := strconv.Atoi(entry.Name())
			if err != nil || seen[id] {
				continue
			}
			seen[id], foundNew = true, true
			if p, alive := readProcess(id, boot); alive {
				all = append(all, p)
			}
		}
	}
	return all
}

func bootTime() time.Time {
	now := time.Now().Round(0)
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // it fails only for an unknown clock
	return now.Add(-time.Duration(uptime.Nano()))
}

func readProcess(id int, boot time.Time) (p process, alive bool) {
	// proc(5) numbers the fields from 1. The second is a name in parentheses, which may contain anything.
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 20 || fields[0] == "Z" || fields[0] == "X" {
		return p, false
	}
	field := func(number int) int {
		n, _ := strconv.Atoi(fields[number-3])
		return n
	}
	cpuTime := time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick
	return process{id: id, parent: field(4), group: field(5), session: field(6), cpuTime: cpuTime, started: boot.Add(time.Duration(field(22)) * clockTick)}, true
}

func totalCPUTime(members []process) (sum time.Duration) {
	for _, p := range members {
		sum += p.cpuTime
	}
	return sum
}

// startMarked also encodes the mark in RLIMIT_LOCKS, which children inherit and Linux does not
// enforce. That identifies a daemon that has cleared its environment, or overwritten it with its
// process title as Redis and nginx do.
func startMarked(cmd *exec.Cmd, mark string) error {
	startLock.Lock()
	defer startLock.Unlock()
	var own unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &own) == nil && unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: limitFor(mark), Max: own.Max}) == nil {
		defer func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &own) }() // restoring the previous limit cannot fail
	}
	return cmd.Start()
}

func limitFor(mark string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(mark))
	return hash.Sum64()>>2 | 1<<62
}

// markMatcher returns a function that reports whether the process has a mark.
func (p process) markMatcher() func(string) bool {
	var limit unix.Rlimit
	// Skip verify's own session: a git process started during startMarked inherits the limit too.
	if own, _ := unix.Getsid(0); p.session != own {
		_ = unix.Prlimit(p.id, unix.RLIMIT_LOCKS, nil, &limit) // it fails for another user's process, which is not ours
	}
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(p.id) + "/environ")
	_, marks, _ := bytes.Cut(env, []byte(markVariable+"="))
	return func(mark string) bool { return limit.Cur == limitFor(mark) || bytes.Contains(marks, []byte(mark)) }
}
