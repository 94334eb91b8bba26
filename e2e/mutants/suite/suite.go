//go:build linux

// Package suite copies test suites that others wrote, and asks their runners which tests fail.
package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Project is a suite and the code that it tests.
type Project struct {
	Name   string
	Runner Runner
	// sources matches the files in which to plant bugs.
	sources []string
	fill    func(context.Context, Copy) error
}

// Copy is a project in a folder of its own.
type Copy struct {
	Project
	Root string
	// tools holds node_modules and the downloaded Go modules.
	tools string
	// scratch takes reports and the suite's temporary files.
	scratch string
}

// Result is what a runner reported.
type Result struct {
	// Failed holds each failed test's own name, without its file, class or group. Go's subtests keep their parents.
	Failed []string
	Passed bool
	Hung   bool
}

// CopyTo makes a copy in a new folder under parent.
func (p Project) CopyTo(ctx context.Context, parent, tools string) (Copy, error) {
	c := Copy{p, filepath.Join(parent, p.Name), tools, filepath.Join(parent, ".tmp", p.Name)}
	if err := errors.Join(os.MkdirAll(c.scratch, 0o755), os.Mkdir(c.Root, 0o755)); err != nil {
		return c, err
	}
	return c, p.fill(ctx, c)
}

// Sources lists the files under test, relative to the root.
func (c Copy) Sources() []string {
	var files []string
	for _, pattern := range c.sources {
		matches, _ := doublestar.Glob(os.DirFS(c.Root), pattern)
		files = append(files, matches...)
	}
	return slices.DeleteFunc(files, func(file string) bool {
		source, _ := os.ReadFile(filepath.Join(c.Root, file))
		return testCode.MatchString(file) || generatedOrUnused.Match(source)
	})
}

var (
	testCode          = regexp.MustCompile(`_test\.go$|(?:^|/)(?:tests|__tests__|testdata)/|conftest\.py$`)
	generatedOrUnused = regexp.MustCompile(`(?m)^//(?:.*DO NOT EDIT|go:build ignore)`)
)

// Test runs the suite with the runner's machine-readable report.
func (c Copy) Test(ctx context.Context, limit time.Duration) (Result, error) {
	path := filepath.Join(c.scratch, "report")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		return Result{}, err
	}
	_, code, err := c.Run(ctx, limit, "REPORT=$1; "+c.Runner.reporting, path)
	if errors.Is(err, context.DeadlineExceeded) {
		return Result{Hung: true}, nil
	} else if err != nil {
		return Result{}, err
	}
	report, err := os.ReadFile(path)
	if err != nil || len(report) == 0 && code != 0 {
		return Result{}, err
	}
	failed, err := c.Runner.failedTests(report)
	slices.Sort(failed)
	return Result{Failed: slices.Compact(failed), Passed: code == 0 && len(failed) == 0}, err
}

// A planted bug can make a loop allocate or print without end: 2 GiB of data, and files of 256 MiB.
const resourceLimits = "ulimit -d 2097152; ulimit -f 524288; ulimit -c 0; "

// Run runs a shell script in the copy, and returns its output and exit code. The error is
// context.DeadlineExceeded if it took longer than limit.
func (c Copy) Run(ctx context.Context, limit time.Duration, script string, args ...string) (output string, code int, err error) {
	log, err := os.Create(filepath.Join(c.scratch, "output"))
	if err != nil {
		return "", 0, err
	}
	defer log.Close()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", resourceLimits + script, "sh"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Root, log, log
	// Python would reuse the bytecode of a file whose size and second are unchanged.
	cmd.Env = append(cmd.Environ(), "PYTHONDONTWRITEBYTECODE=1", "PYTHONHASHSEED=0", "TMPDIR="+c.scratch, "GOMODCACHE="+filepath.Join(c.tools, "go"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The first signal lets verify end the process groups that it started.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Run(); cmd.ProcessState == nil {
		return "", 0, err
	}
	if ctx.Err() != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
	printed, err := os.ReadFile(log.Name())
	return string(printed), cmd.ProcessState.ExitCode(), errors.Join(err, ctx.Err())
}

// ask runs a script that must succeed, and returns the last line that it printed.
func (c Copy) ask(ctx context.Context, script string, args ...string) (string, error) {
	output, code, err := c.Run(ctx, 5*time.Minute, script, args...)
	if err == nil && code != 0 {
		err = fmt.Errorf("%s: %s", script, output)
	}
	output = strings.TrimSpace(output)
	return output[strings.LastIndex(output, "\n")+1:], err
}
