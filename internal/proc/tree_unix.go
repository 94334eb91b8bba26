//go:build unix

package proc

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// markVariable is inherited by every descendant, even one that becomes a daemon.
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
	// busy is the processor time of the process and of the children that it has waited for.
	busy time.Duration
}

func shell() string {
	return "/bin/sh"
}

// ownSession also takes the terminal away, so that no program can ask a question there.
func ownSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true}
}

func startTree(cmd *exec.Cmd, mark string) (tree, error) {
	t := tree{mark: mark}
	cmd.Env = append(cmd.Env, markVariable+"="+strings.TrimSpace(os.Getenv(markVariable)+" "+mark))
	cmd.SysProcAttr = ownSession()
	tell(watch, t) // in case verify dies before it learns the id
	if err := startMarked(cmd, mark); err != nil {
		t.release()
		return t, err
	}
	t.leader = cmd.Process.Pid
	tell(watch, t)
	return t, nil
}

func (t tree) release() {
	tell(forget, t)
}

func exitOf(state *os.ProcessState) Exit {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
	return Exit{Code: state.ExitCode()}
}

func (t tree) endGroup(grace time.Duration) {
	if syscall.Kill(-t.leader, 0) != nil {
		return // as nearly always, the group is empty
	}
	terminate(grace, func() []process {
		return slices.DeleteFunc(processes(), func(p process) bool { return p.group != t.leader })
	})
}

func endAll(trees []tree, grace time.Duration) {
	if ours := map[int]bool{}; len(trees) > 0 {
		terminate(grace, func() []process { return members(trees, ours) })
	}
}

// withoutLeader is the tree once its group has ended, when another process may get the leader's id.
func (t tree) withoutLeader() tree {
	t.leader = 0
	tell(watch, t)
	return t
}

func (t tree) alive() bool {
	return len(members([]tree{t}, map[int]bool{})) > 0
}

// busy is the processor time that the tree has used.
func (t tree) busy() time.Duration {
	return busyTime(members([]tree{t}, map[int]bool{}))
}

// members lists the trees' live processes. ours remembers the verdicts, since a
// child is an orphan once its parent has ended.
func members(trees []tree, ours map[int]bool) []process {
	all := processes()
	for _, p := range all {
		if _, judged := ours[p.id]; !judged {
			carries := p.marks()
			ours[p.id] = slices.ContainsFunc(trees, func(t tree) bool { return t.leader != 0 && p.group == t.leader || carries(t.mark) })
		}
	}
	for grew := true; grew; {
		grew = false
		for _, p := range all {
			if ours[p.parent] && !ours[p.id] {
				ours[p.id], grew = true, true
			}
		}
	}
	return slices.DeleteFunc(all, func(p process) bool { return !ours[p.id] })
}

// killPatience bounds the wait for a process that even SIGKILL cannot end.
const killPatience = 2 * time.Second

// terminate sends SIGTERM, and SIGKILL to what is alive after the grace period.
func terminate(grace time.Duration, alive func() []process) {
	start, asked := time.Now(), map[int]bool{}
	for pause := time.Millisecond; time.Since(start) < grace+killPatience; pause = min(2*pause, 25*time.Millisecond) {
		left := alive()
		if len(left) == 0 {
			return
		}
		for _, p := range left {
			if id := p.id; time.Since(start) >= grace {
				_ = syscall.Kill(id, syscall.SIGKILL) // it may have ended meanwhile
			} else if !asked[id] {
				asked[id] = true
				_ = syscall.Kill(id, syscall.SIGTERM)
			}
		}
		time.Sleep(pause)
	}
}
