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

// processes looks for newcomers again, since a daemon may fork and exit while the list is read.
func processes() []process {
	var all []process
	seen := map[int]bool{}
	for round, missed := 0, true; missed && round < 5; round++ {
		missed = false
		entries, _ := os.ReadDir("/proc")
		for _, entry := range entries {
			id, err := strconv.Atoi(entry.Name())
			if err != nil || seen[id] {
				continue
			}
			seen[id], missed = true, true
			if p, alive := readProcess(id); alive {
				all = append(all, p)
			}
		}
	}
	return all
}

func readProcess(id int) (p process, alive bool) {
	// proc(5) numbers the fields from 1. The second, a name in parentheses, may hold anything.
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 15 || fields[0] == "Z" || fields[0] == "X" {
		return p, false
	}
	field := func(number int) int {
		n, _ := strconv.Atoi(fields[number-3])
		return n
	}
	busy := time.Duration(field(14)+field(15)+field(16)+field(17)) * clockTick
	return process{id: id, parent: field(4), group: field(5), session: field(6), busy: busy}, true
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

// marks gives a test for the marks that the process carries.
func (p process) marks() func(string) bool {
	var limit unix.Rlimit
	// A git that verify starts at the same moment as a command has the limit too, but stays in verify's session.
	if own, _ := unix.Getsid(0); p.session != own {
		_ = unix.Prlimit(p.id, unix.RLIMIT_LOCKS, nil, &limit) // another user's process is not ours
	}
	env, _ := os.ReadFile("/proc/" + strconv.Itoa(p.id) + "/environ")
	_, marks, _ := bytes.Cut(env, []byte(markVariable+"="))
	return func(mark string) bool { return limit.Cur == limitFor(mark) || bytes.Contains(marks, []byte(mark)) }
}
