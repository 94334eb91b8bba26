//go:build unix

package proc

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// markVariable lists a process's marks. Every descendant inherits it, even a daemon.
const markVariable = "VERIFY_PROCESS"

// tree is a command with its descendants.
type tree struct {
	// leader is the id of the command, its process group and its session.
	leader int
	mark   string
}

// process is a live process. Zombies are left out.
type process struct {
	id, parent, group, session int
	// cpuTime includes that of the children that the process has waited for.
	cpuTime time.Duration
	// started may be early by a clock tick.
	started time.Time
}

// newSession also detaches the terminal, so that no program can prompt on it.
func newSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true}
}

func startTree(cmd *exec.Cmd, mark string) (tree, error) {
	t := tree{mark: mark}
	cmd.Env = append(cmd.Env, markVariable+"="+strings.TrimSpace(os.Getenv(markVariable)+" "+mark))
	cmd.SysProcAttr = newSession()
	notifyWatchdog(verbWatch, t) // in case verify dies before it knows the pid
	if err := startMarked(cmd, mark); err != nil {
		t.release()
		return t, err
	}
	t.leader = cmd.Process.Pid
	notifyWatchdog(verbWatch, t)
	if lowPriority.Load() {
		t.lowerPriority()
	}
	return t, nil
}

// lowerPriority may fail, as for a command that has ended. Where Linux shares the
// cores between sessions first, the session needs the value too (sched(7), "autogroup").
func (t tree) lowerPriority() {
	const nice = 10
	_ = syscall.Setpriority(syscall.PRIO_PGRP, t.leader, nice)
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/autogroup", t.leader), []byte(strconv.Itoa(nice)), 0)
}

func (t tree) release() {
	notifyWatchdog(verbForget, t)
}

func exitOf(state *os.ProcessState) Exit {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
	return Exit{Code: state.ExitCode()}
}

func (t tree) endGroup(grace time.Duration) {
	if syscall.Kill(-t.leader, 0) != nil {
		return // the group is empty, which is the usual case
	}
	terminate(grace, func() []process {
		return slices.DeleteFunc(processesOrGroups([]tree{t}), func(p process) bool { return p.group != t.leader })
	})
}

func endAll(trees []tree, grace time.Duration) {
	if isMember := map[int]bool{}; len(trees) > 0 {
		terminate(grace, func() []process { return members(trees, isMember) })
	}
}

// withoutLeader forgets the leader once its group has ended, because the system may reuse its pid.
func (t tree) withoutLeader() tree {
	t.leader = 0
	notifyWatchdog(verbWatch, t)
	return t
}

func (t tree) alive() bool {
	return len(members([]tree{t}, map[int]bool{})) > 0
}

func (t tree) list() (all []Member) {
	for _, p := range members([]tree{t}, map[int]bool{}) {
		all = append(all, Member{p.id, p.started})
	}
	return all
}

// EndMarked ends what is left of commands that another process started.
func EndMarked(marks []string) {
	var trees []tree
	for _, mark := range marks {
		if len(mark) >= len(rand.Text()) { // a shorter text could be part of any environment
			trees = append(trees, tree{mark: mark})
		}
	}
	endAll(trees, gracePeriod)
}

func (t tree) cpuTime() time.Duration {
	return totalCPUTime(members([]tree{t}, map[int]bool{}))
}

// listProcesses is replaced in tests.
var listProcesses = processes

// processesOrGroups stands each tree's process group in for the processes where they cannot be listed, as in
// a sandbox on macOS. kill(2) takes a negative id for a group.
func processesOrGroups(trees []tree) []process {
	all := listProcesses()
	if len(all) > 0 {
		return all
	}
	for _, t := range trees {
		if t.leader != 0 && syscall.Kill(-t.leader, 0) == nil {
			all = append(all, process{id: -t.leader, group: t.leader})
		}
	}
	return all
}

// members lists the trees' live processes. isMember caches the answers between calls, because a child
// can no longer be traced once its parent has exited.
func members(trees []tree, isMember map[int]bool) []process {
	all := processesOrGroups(trees)
	for _, p := range all {
		if _, known := isMember[p.id]; !known {
			hasMark := p.markMatcher()
			isMember[p.id] = slices.ContainsFunc(trees, func(t tree) bool { return t.leader != 0 && p.group == t.leader || hasMark(t.mark) })
		}
	}
	for grew := true; grew; {
		grew = false
		for _, p := range all {
			if isMember[p.parent] && !isMember[p.id] {
				isMember[p.id], grew = true, true
			}
		}
	}
	return slices.DeleteFunc(all, func(p process) bool { return !isMember[p.id] })
}

// terminate sends SIGTERM, and SIGKILL to what is alive after the grace period.
func terminate(grace time.Duration, alive func() []process) {
	start, signaled := time.Now(), map[int]bool{}
	for pause := time.Millisecond; time.Since(start) < grace+killTimeout; pause = min(2*pause, 25*time.Millisecond) {
		left := alive()
		if len(left) == 0 {
			return
		}
		for _, p := range left {
			if id := p.id; time.Since(start) >= grace {
				_ = syscall.Kill(id, syscall.SIGKILL) // it may have ended meanwhile
			} else if !signaled[id] {
				signaled[id] = true
				_ = syscall.Kill(id, syscall.SIGTERM)
			}
		}
		time.Sleep(pause)
	}
}
