package server

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
)

const watchInterval = 100 * time.Millisecond

// child is the process of a server that verify started.
type child struct {
	process Process
	target  checks.Target
	log     *serverLog
	// input takes the process's output, and redacts it for the logs.
	input io.WriteCloser
	// output returns the most recent part of the server's log.
	output func() string
	// isEnding is set when the server has exited on its own. dead is closed once all its output has been read too.
	isEnding atomic.Bool
	dead     chan struct{}
	// supervised is set when the server crashed under a file watcher, which is still running.
	supervised bool
	crash      func() *checks.Result

	stopping chan struct{}
	stop     func()
}

func newChild(s Settings, target checks.Target) *child {
	target.Dir = s.WorkDir(target.Root)
	c := &child{
		target: target,
		log:    newServerLog(s.LogFile(target.Root), target.Secrets),
		dead:   make(chan struct{}), stopping: make(chan struct{}),
	}
	c.output, c.crash = c.log.Follow(), sync.OnceValue(c.crashResult)
	c.input = redact.Writer(io.MultiWriter(c.log, cmp.Or(target.Output, io.Discard)), target.Secrets)
	return c
}

func (c *child) start(s Settings, address *url.URL, options Options, port Port) error {
	if info, err := os.Stat(c.target.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the server's dir %q is not a folder", s.Dir)
	}
	env, err := s.Environment(address, options.Variables)
	if err != nil {
		return err
	}
	command := proc.Command{Script: s.Run, Root: c.target.Root, Dir: s.Dir, Env: env, OpenStdin: true, Stdout: c.input}
	var process Process
	if options.Spawn != nil {
		process, err = options.Spawn(command)
	} else {
		process, err = proc.Start(command)
	}
	if err != nil {
		return fmt.Errorf("the server could not start: %w", err)
	}
	c.adopt(process, port)
	return nil
}

func (c *child) adopt(process Process, port Port) {
	c.process = process
	c.stop = sync.OnceFunc(func() {
		close(c.stopping)
		process.Stop()
		c.input.Close()
		port.Release()
	})
	go c.watch()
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
		c.isEnding.Store(true)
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
