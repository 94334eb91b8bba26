package web

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/textfile"
)

const (
	listingTimeout = time.Minute
	maxListing     = 16 << 20
)

// addPrinted adds the paths that a paths_from command prints.
func (l *pathList) addPrinted(ctx context.Context, command string, target checks.Target) *checks.Result {
	listing, blocked := runListing(ctx, command, target)
	if blocked != nil {
		return blocked
	}
	for i, line := range strings.Split(listing, "\n") {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		if err := validPath(line); err != nil {
			return BlockedResult(fmt.Sprintf("line %d of its output", i+1), checks.Failure{Message: err.Error()})
		}
		if err := l.add(line); err != nil {
			return BlockedResult("it lists "+err.Error(), checks.Failure{})
		}
	}
	return nil
}

func runListing(ctx context.Context, command string, target checks.Target) (string, *checks.Result) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdout, stderr := cappedBuffer{onFull: cancel}, cappedBuffer{onFull: cancel}
	exit, err := proc.Run(ctx, proc.Command{Script: command, Root: target.Root, Env: target.Variables, Stdout: &stdout, Stderr: &stderr, Timeout: listingTimeout})
	errorText := redact.String(ansi.Strip(string(stderr.text)), target.Secrets)
	switch missing := proc.MissingProgramMessage(exit, errorText); {
	case stdout.overflowed || stderr.overflowed:
		return "", BlockedResult(fmt.Sprintf("it prints more than the limit of %d MiB", maxListing>>20), checks.Failure{})
	case err != nil:
		return "", ErrorResult(err.Error())
	case missing != "":
		return "", ErrorResult(missing)
	case exit.TimedOut:
		return "", BlockedResult("it did not end within "+listingTimeout.String(), checks.Failure{Detail: LastLines(errorText)})
	case exit.Code != 0:
		return "", BlockedResult(fmt.Sprintf("it exited with code %d", exit.Code), CauseOrLastLines(errorText, checks.Target{Root: target.Root}))
	}
	listing, err := textfile.Decode(stdout.text) // the command is often `cat` of a file, in any encoding
	if err != nil {
		return "", BlockedResult("its output is not text", checks.Failure{Message: err.Error()})
	}
	return listing, nil
}

// cappedBuffer keeps up to maxListing bytes, and calls onFull when it gets more.
type cappedBuffer struct {
	text       []byte
	overflowed bool
	onFull     func()
}

func (c *cappedBuffer) Write(p []byte) (int, error) {
	if c.overflowed = c.overflowed || len(c.text)+len(p) > maxListing; c.overflowed {
		c.onFull()
	} else {
		c.text = append(c.text, p...)
	}
	return len(p), nil
}
