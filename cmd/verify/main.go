// Command verify runs a project's routes, tests, linters and DOM assertions, and
// writes summaries that are small enough for an agent's prompt.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

const (
	exitPassed      = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// errFailed makes a command exit with 1 and print nothing more.
var errFailed = errors.New("a check failed")

func main() {
	postponeCollection()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	root := newRoot()
	root.SetArgs(args)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return exitPassed
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "verify: interrupted")
		return exitInterrupted
	case errors.Is(err, errFailed):
		return exitFailed
	case replyIfAgentHook(ctx, args, err):
		return exitPassed
	default:
		fmt.Fprintln(os.Stderr, "verify:", err)
		return exitUsage
	}
}
