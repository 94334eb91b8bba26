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
			return Blocked(fmt.Sprintf("line %d of its output", i+1), checks.Failure{Message: err.Error()})
		}
		if err := l.add(line); err != nil {
			return Blocked("it lists "+err.Error(), checks.Failure{})
		}
	}
	return nil
}

func runListing(ctx context.Context, command string, target checks.Target) (string, *checks.Result) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdout, stderr := capped{full: cancel}, capped{full: cancel}
	exit, err := proc.Run(ctx, proc.Command{Script: command, Root: target.Root, Stdout: &stdout, Stderr: &stderr, Timeout: listingTimeout})
	complaint := redact.String(ansi.Strip(string(stderr.text)), target.Secrets)
	switch missing := proc.Missing(exit, complaint); {
	case stdout.over || stderr.over:
		return "", Blocked(fmt.Sprintf("it prints more than the limit of %d MiB", maxListing>>20), checks.Failure{})
	case err != nil:
		return "", Unable(err.Error())
	case missing != "":
		return "", Unable(missing)
	case exit.TimedOut:
		return "", Blocked("it did not end within "+listingTimeout.String(), checks.Failure{Detail: LastLines(complaint)})
	case exit.Code != 0:
		cause, ok := Cause(complaint, checks.Target{Root: target.Root})
		if !ok {
			cause.Detail = LastLines(complaint)
		}
		return "", Blocked(fmt.Sprintf("it exited with code %d", exit.Code), cause)
	}
	listing, err := textfile.Decode(stdout.text) // the command is often `cat` of a list
	if err != nil {
		return "", Blocked("its output is not text", checks.Failure{Message: err.Error()})
	}
	return listing, nil
}

// capped keeps output up to maxListing, and then calls full.
type capped struct {
	text []byte
	over bool
	full func()
}

func (c *capped) Write(p []byte) (int, error) {
	if c.over = c.over || len(c.text)+len(p) > maxListing; c.over {
		c.full()
	} else {
		c.text = append(c.text, p...)
	}
	return len(p), nil
}
