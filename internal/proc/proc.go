// Package proc runs commands so that nothing they start outlives them, or verify.
//
// On Unix each command gets its own session and a random mark, which its descendants inherit in
// VERIFY_PROCESS. On Linux the mark is also in RLIMIT_LOCKS, which survives a cleared environment. A
// command's processes are those in its process group, those with its mark, and their descendants. They
// are listed from /proc on Linux and by sysctl on macOS, where a daemon that clears its environment
// escapes. They get SIGTERM, and SIGKILL two seconds later. If verify itself is killed, the watchdog
// ends them: it is the same binary, reading a pipe from verify.
//
// On Windows each command runs in a job object, which it joins before its first instruction. Terminating
// the job kills all its processes, and Windows does so when verify exits.
package proc

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/verify/verify/internal/hostpath"
)

// Command is a shell script or an argument list.
type Command struct {
	// Script runs through sh with Args as "$@". Without it, Args is the command.
	Script string
	Args   []string
	// Root is the project's directory. Dir is absolute, or relative to Root.
	Root, Dir string
	Env       map[string]string
	// Inherited, unless nil, stands in for this process's environment.
	Inherited []string
	// Mark identifies the command and its descendants to EndMarked. It is a rand.Text, and a new one if empty.
	Mark string
	// NotACheck leaves out the variables that checks get, such as CI.
	NotACheck bool
	Stdin     io.Reader
	// OpenStdin gives it a stdin that stays open and empty, because some servers exit when that closes, as esbuild 0.28 does.
	OpenStdin bool
	// Stderr joins Stdout unless it is set. Without Stdout, output is dropped.
	Stdout, Stderr io.Writer
	ExtraFiles     []*os.File
	Timeout        time.Duration
	// IdleLimit, if set, returns how long the command may use no CPU and print nothing new before Run
	// stops it. Zero means no limit until it prints again.
	IdleLimit func() time.Duration
}

// WorkDir returns the command's working directory.
func (c Command) WorkDir() string {
	return hostpath.Resolve(c.Root, c.Dir)
}

// Exit is how a command ended.
type Exit struct {
	Code     int
	Signal   string
	TimedOut bool
	// Idle is how long the command had been idle, if that is why it was stopped.
	Idle time.Duration
	// Lost is set if the command ended with the process that had started it for this one.
	Lost bool
}

// Run runs a command until it exits, times out or ctx is done, and then ends everything it started.
// After a normal exit, its daemons live until the last Run or KeepDaemons ends.
func Run(ctx context.Context, c Command) (Exit, error) {
	defer KeepDaemons()()
	p, err := Start(c)
	if err != nil {
		return Exit{}, err
	}
	timeout := time.Tick(c.Timeout) // nil, which never fires, for a Timeout of zero
	var idleTicks <-chan time.Time
	if c.IdleLimit != nil {
		idleTicks = time.Tick(idleInterval)
	}
	for idle := (idleWatch{process: p, limit: c.IdleLimit}); ; {
		select {
		case <-p.Done():
			p.tree.endGroup(gracePeriod)
			addFinished(p.tree)
			p.drain()
			return p.exit, nil
		case <-timeout:
			p.Stop()
			return Exit{Code: p.exit.Code, Signal: p.exit.Signal, TimedOut: true}, nil
		case <-ctx.Done():
			p.Stop()
			return p.exit, ctx.Err()
		case <-idleTicks:
			if limit := idle.reached(); limit > 0 {
				p.Stop()
				return Exit{Code: p.exit.Code, Signal: p.exit.Signal, Idle: limit}, nil
			}
		}
	}
}

// gracePeriod is the time between SIGTERM and SIGKILL.
const gracePeriod = 2 * time.Second

// killTimeout bounds the wait for a process that even SIGKILL cannot end.
const killTimeout = 2 * time.Second

// Process is a started command. Stop or Kill must be called, even after it exits.
type Process struct {
	tree    tree
	done    chan struct{}
	exit    Exit
	outputs []*output
	stdin   *os.File
	// printed counts bytes of output. novelReads counts the reads that did not just repeat earlier lines.
	printed, novelReads atomic.Int64
	finished            sync.Once
}

// Start starts a command with no terminal, in a process group of its own.
func Start(c Command) (*Process, error) {
	cmd, err := c.build()
	if err != nil {
		return nil, err
	}
	p := &Process{done: make(chan struct{})}
	if cmd.Stdout, err = p.pipeTo(cmp.Or(c.Stdout, io.Discard)); err != nil {
		return nil, err
	}
	if cmd.Stderr = cmd.Stdout; c.Stderr != nil {
		cmd.Stderr, err = p.pipeTo(c.Stderr)
	}
	if err == nil && c.OpenStdin {
		var reader *os.File
		reader, p.stdin, err = os.Pipe() // not StdinPipe, which would close when the shell exits
		cmd.Stdin = reader
		defer reader.Close()
	}
	if err == nil {
		p.tree, err = startTree(cmd, cmp.Or(c.Mark, rand.Text()))
	}
	for _, o := range p.outputs {
		o.writer.Close()
	}
	if err != nil {
		p.drain()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome
		p.exit = exitOf(cmd.ProcessState)
		close(p.done)
	}()
	return p, nil
}

func (c Command) build() (*exec.Cmd, error) {
	args := c.Args
	if c.Script != "" {
		args = append([]string{scriptShell, "-c", c.Script, "sh"}, c.Args...)
	}
	if len(args) == 0 {
		return nil, errors.New("the command is empty")
	}
	cmd := NewCmd(args)
	cmd.Dir, cmd.Stdin, cmd.ExtraFiles = c.WorkDir(), c.Stdin, c.ExtraFiles
	if c.Inherited != nil {
		cmd.Env = append(slices.Clip(c.Inherited), "PWD="+cmd.Dir) // os/exec sets PWD only without Env
	}
	cmd.Env = withShellTools(cmd.Path, c.environment(cmd.Environ()))
	cmd.WaitDelay = gracePeriod // in case the command never reads its stdin
	return cmd, nil
}

// Done is closed when the command itself has exited.
func (p *Process) Done() <-chan struct{} {
	return p.done
}

// Exit says how the command ended, once Done is closed.
func (p *Process) Exit() Exit {
	return p.exit
}

// Alive reports whether the command or any of its descendants still runs.
func (p *Process) Alive() bool {
	return p.tree.alive()
}

// Member is the command or one of its descendants.
type Member struct {
	ID      int
	Started time.Time
}

// Members lists those that still run.
func (p *Process) Members() []Member {
	return p.tree.list()
}

// Stop ends the command and all its descendants, by force after gracePeriod. It returns once all
// output has been written.
func (p *Process) Stop() {
	p.finish(gracePeriod)
}

// Kill is Stop without the grace period.
func (p *Process) Kill() {
	p.finish(0)
}

func (p *Process) finish(grace time.Duration) {
	p.finished.Do(func() {
		endAll([]tree{p.tree}, grace)
		<-p.done
		p.tree.release()
		p.drain()
	})
}

// drain returns once no more output will be written to Stdout and Stderr.
func (p *Process) drain() {
	_ = p.stdin.Close() // it may be nil
	for _, o := range p.outputs {
		o.drain()
	}
}
