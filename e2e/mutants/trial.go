//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/verify/verify/e2e/mutants/plant"
	"github.com/verify/verify/e2e/mutants/suite"
)

// trial is one run of a suite by its runner alone, and one by verify.
type trial struct {
	truth   suite.Result
	passed  bool
	summary string
}

// measure plants bugs in a copy of the project, one at a time, until its tests have caught enough.
func measure(ctx context.Context, project suite.Project, parent string) (tally, error) {
	var total tally
	c, err := project.CopyTo(ctx, parent, *tools)
	if err != nil {
		return total, err
	}
	limit, err := timeLimit(ctx, c)
	if err != nil {
		return total, err
	}
	bugs, err := plant.Shuffled(c.Root, c.Sources(), *seed)
	if err != nil {
		return total, err
	}
	for _, bug := range bugs {
		if total.killed() == *wanted {
			break
		}
		if err := bug.Plant(c.Root); err != nil {
			return total, err
		}
		t, err := try(ctx, c, limit)
		if err == nil {
			faults := total.add(t, os.DirFS(c.Root))
			if *keep != "" && (len(t.truth.Failed) > 0 || len(faults) > 0) {
				err = save(ctx, filepath.Join(*keep, fmt.Sprintf("%s-%d", c.Name, total.mutants)), c, bug, t, faults, limit)
			}
		}
		if err := errors.Join(err, bug.Remove(c.Root)); err != nil {
			return total, fmt.Errorf("%w, with %s", err, bug.Diff())
		}
	}
	return total, nil
}

// timeLimit requires that the suite passes as it is, and returns the time after which a run counts as hung.
func timeLimit(ctx context.Context, c suite.Copy) (time.Duration, error) {
	start := time.Now()
	t, err := try(ctx, c, 5*time.Minute)
	if err == nil && (!t.truth.Passed || !t.passed) {
		err = fmt.Errorf("fails with no bug planted: %q\n%s", t.truth.Failed, t.summary)
	}
	return 5*time.Second + 2*time.Since(start), err
}

func try(ctx context.Context, c suite.Copy, limit time.Duration) (trial, error) {
	truth, err := c.Test(ctx, limit)
	if err != nil {
		return trial{}, err
	}
	// A suite that ended must not time out under verify, and one that hung need not be awaited again.
	timeout := 4 * limit
	if truth.Hung {
		timeout = 2 * time.Second
	}
	config := fmt.Sprintf("[[tests]]\nrun = %q\ntimeout = %q\n", c.Runner.Command, timeout.Round(time.Second))
	// With no earlier result, a summary does not depend on the bug before.
	if err := errors.Join(os.RemoveAll(filepath.Join(c.Root, ".verify")), os.WriteFile(filepath.Join(c.Root, "checks.toml"), []byte(config), 0o644)); err != nil {
		return trial{}, err
	}
	summary, code, err := c.Run(ctx, timeout+time.Minute, `exec "$1" tests`, *verify)
	if err == nil && code != 0 && code != 1 {
		err = fmt.Errorf("verify exited with %d: %s", code, summary)
	}
	return trial{truth, code == 0, summary}, err
}

// save writes a mutant's folder. It runs the plain command once more, for output that verify has not handled.
func save(ctx context.Context, dir string, c suite.Copy, bug plant.Bug, t trial, faults []string, limit time.Duration) error {
	output, code, err := c.Run(ctx, 4*limit, c.Runner.Command)
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	err = errors.Join(err, os.MkdirAll(dir, 0o755))
	for name, content := range map[string]string{
		"diff":        bug.Diff(),
		"output.txt":  output,
		"exit":        strconv.Itoa(code),
		"root":        c.Root,
		"truth.txt":   strings.Join(t.truth.Failed, "\n"),
		"summary.txt": t.summary,
		"faults":      strings.Join(faults, "\n"),
	} {
		if content != "" && !strings.HasSuffix(content, "\n") {
			content += "\n"
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return err
}
