package server

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
)

const watchInterval = 100 * time.Millisecond

// child is the process of a server that this run started.
type child struct {
	process *proc.Process
	target  checks.Target
	log     *serverLog
	// output returns the most recent part of the server's log.
	output func() string
	// dead is closed once the server has exited on its own and all its output has been read.
	dead chan struct{}
	// supervised is set when the server crashed under a file watcher, which is still running.
	supervised bool
	crash      func() checks.Result

	stopping chan struct{}
	stop     func()
}

func startChild(s Settings, port portLock, target checks.Target) (*child, error) {
	target.Dir = s.WorkDir(target.Root)
	c := &child{
		target: target,
		log:    newServerLog(s.LogFile(target.Root), target.Secrets),
		dead:   make(chan struct{}), stopping: make(chan struct{}),
	}
	if info, err := os.Stat(target.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("the server's dir %q is not a folder", s.Dir)
	}
	env, err := s.environment(port.port)
	if err != nil {
		return nil, err
	}
	c.output = c.log.Follow()
	redacted := redact.Writer(io.MultiWriter(c.log, cmp.Or(target.Output, io.Discard)), target.Secrets)
	// Keep stdin open, because some servers exit when it closes, as esbuild 0.28 does.
	stdin, stdinWriter, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("the server could not start: %w", err)
	}
	defer stdin.Close()
	c.process, err = proc.Start(proc.Command{Script: s.Run, Root: target.Root, Dir: s.Dir, Env: env, Stdin: stdin, Stdout: redacted})
	if err != nil {
		stdinWriter.Close()
		return nil, fmt.Errorf("the server could not start: %w", err)
	}
	c.stop = sync.OnceFunc(func() {
		close(c.stopping)
		c.process.Stop()
		stdinWriter.Close()
		redacted.Close()
		port.release()
	})
	c.crash = sync.OnceValue(c.crashResult)
	go c.watch()
	return c, nil
}

// watch closes dead when the server dies, unless it is stopped first.
func (c *child) watch() {
	exited, sinceLastTick := c.process.Done(), c.log.Follow()
	tick := time.NewTicker(watchInterval)
	defer tick.Stop()
	for recent := c.output; !c.hasExited(); recent, sinceLastTick = sinceLastTick, c.log.Follow() {
		if c.supervised = watcherReportsCrash(recent()); c.supervised {
			time.Sleep(3 * watchInterval) // the stack trace may follow the watcher's notice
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

// hasExited is false for a command that succeeded after starting the server in the background.
func (c *child) hasExited() bool {
	select {
	case <-c.process.Done():
		return c.process.Exit().Code != 0 || !c.process.Alive()
	default:
		return false
	}
}

func (c *child) describeExit() string {
	switch exit := c.process.Exit(); {
	case c.supervised:
		return "the server crashed"
	case exit.Signal != "":
		return "the server was killed by " + exit.Signal
	default:
		return fmt.Sprintf("the server exited with code %d", exit.Code)
	}
}
