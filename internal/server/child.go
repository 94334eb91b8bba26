package server

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
)

const watchPause = 100 * time.Millisecond

// child is the command of a server that this run started.
type child struct {
	process *proc.Process
	target  checks.Target
	journal *journal
	// output gives the end of all that the server has said.
	output func() string
	// dead is closed once the server has died by itself, and its last words are in.
	dead chan struct{}
	// supervised is set when the command outlived the server, as a file watcher does.
	supervised bool
	crash      func() checks.Result

	stopping chan struct{}
	stop     func()
}

func startChild(s Settings, port claim, target checks.Target) (*child, error) {
	target.Dir = s.Folder(target.Root)
	c := &child{
		target:  target,
		journal: newJournal(s.logFile(target.Root), target.Secrets),
		dead:    make(chan struct{}), stopping: make(chan struct{}),
	}
	if info, err := os.Stat(target.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the server's dir %q is not a folder", s.Dir)
	}
	env, err := s.environment(port.port)
	if err != nil {
		return nil, err
	}
	c.output = c.journal.Follow()
	var sink io.Writer = c.journal
	if target.Output != nil {
		sink = io.MultiWriter(c.journal, target.Output)
	}
	redacted := redact.Writer(sink, target.Secrets)
	// Some servers, such as esbuild's, end when their standard input does.
	stdin, keptOpen, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("the server could not start: %w", err)
	}
	defer stdin.Close()
	c.process, err = proc.Start(proc.Command{Script: s.Run, Root: target.Root, Dir: s.Dir, Env: env, Stdin: stdin, Stdout: redacted})
	if err != nil {
		keptOpen.Close()
		return nil, fmt.Errorf("the server could not start: %w", err)
	}
	c.stop = sync.OnceFunc(func() {
		close(c.stopping)
		c.process.Stop()
		keptOpen.Close()
		redacted.Close()
		port.release()
	})
	c.crash = sync.OnceValue(c.lateExit)
	go c.watch()
	return c, nil
}

// watch closes dead when the server dies, unless it is stopped first.
func (c *child) watch() {
	exited, said := c.process.Done(), c.journal.Follow()
	tick := time.NewTicker(watchPause)
	defer tick.Stop()
	for recent := c.output; !c.gone(); recent, said = said, c.journal.Follow() {
		if c.supervised = supervisorGaveUp(recent()); c.supervised {
			time.Sleep(3 * watchPause) // the trace may follow the notice
			break
		}
		select {
		case <-c.stopping:
			return
		case <-exited:
			exited = nil
		case <-tick.C:
		}
	}
	select {
	case <-c.stopping:
	default:
		c.stop()
		close(c.dead)
	}
}

// gone allows for a command that puts the server in the background and succeeds.
func (c *child) gone() bool {
	select {
	case <-c.process.Done():
		return c.process.Exit().Code != 0 || !c.process.Alive()
	default:
		return false
	}
}

// ending words how a dead server ended.
func (c *child) ending() string {
	switch exit := c.process.Exit(); {
	case c.supervised:
		return "the server crashed"
	case exit.Signal != "":
		return "the server was killed by " + exit.Signal
	default:
		return fmt.Sprintf("the server exited with code %d", exit.Code)
	}
}
