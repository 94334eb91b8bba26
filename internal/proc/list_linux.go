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

func processes() []process {
	entries, _ := os.ReadDir("/proc")
	var all []process
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// proc(5) numbers the fields from 1. The second, a name in parentheses, may hold anything.
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		field := func(number int) int {
			n, _ := strconv.Atoi(fields[number-3])
			return n
		}
		if len(fields) >= 15 && fields[0] != "Z" && fields[0] != "X" {
			busy := time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick
			all = append(all, process{id: id, parent: field(4), group: field(5), session: field(6), busy: busy})
		}
	}
	return all
}

func busyTime(members []process) (sum time.Duration) {
	for _, p := range members {
		sum += p.busy
	}
	return sum
}

// startMarked also puts the mark into the limit on file locks, which children
// inherit and Linux does not enforce. It finds a daemon that has cleared its
// environment, or has written its title over it as Redis and nginx do.
func startMarked(cmd *exec.Cmd, mark string) error {
	starting.Lock()
	defer starting.Unlock()
	var own unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_LOCKS, &own) == nil && unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: limitFor(mark), Max: own.Max}) == nil {
		defer func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &own) }() // it was allowed a moment ago
	}
	return cmd.Start()
}

func limitFor(mark string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(mark))
	return hash.Sum64()>>2 | 1<<62
}

func (p process) carries(mark string) bool {
	var limit unix.Rlimit
	if unix.Prlimit(p.id, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == limitFor(mark) {
		// A git that verify started at the same moment has the limit too, but stays in verify's session.
		own, _ := unix.Getsid(0)
		return p.session != own
	}
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(p.id) + "/environ")
	return bytes.Contains(env, []byte(mark))
}
