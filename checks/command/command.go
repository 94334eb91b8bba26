// Package command runs tests and linters, and reads what they print.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
)

const defaultTimeout = 10 * time.Minute

// Run runs the command and judges it by its exit status, its output and its reports.
func Run(ctx context.Context, kind checks.Kind, s Settings, target checks.Target) checks.Result {
	command := proc.Command{Script: s.Run, Args: s.Args, Root: target.Root, Dir: s.Dir, Env: s.Env, Timeout: cmp.Or(s.Timeout, defaultTimeout)}
	if info, err := os.Stat(command.Folder()); err != nil || !info.IsDir() {
		return unable(fmt.Sprintf("dir %q is not a folder; create it, or correct the key", s.Dir))
	}
	batches := [][]string{s.Args}
	if s.UsesFiles() {
		if len(target.Files) == 0 {
			return withoutFiles(kind, s)
		}
		command.Script, batches = withArguments(s.Run), inBatches(arguments(target, command.Folder()))
	}
	parser := parse.New(parse.Options{
		Root: target.Root, Dir: command.Folder(), Files: os.DirFS(target.Root),
		Lint: kind == checks.Lint, AllowEmpty: s.AllowEmpty, FailOnOutput: s.FailOnOutput,
	})
	output := redact.Writer(io.MultiWriter(parser, cmp.Or(target.Output, io.Discard)), target.Secrets)
	command.Stdout = output
	reports := watchReports(command.Folder(), s.Report)
	exit, err := runBatches(ctx, command, batches)
	_ = output.Close() // the parser takes all, and a log that cannot be written changes no verdict
	if err != nil {
		return unable(whyNotStarted(err, s))
	}
	unread, warnings := reports.read(parser, target.Secrets)
	report := parser.Finish(endingOf(exit, command.Timeout))
	tail := strings.Join(parser.Tail(), "\n")
	if missing := cmp.Or(proc.Missing(exit, tail), passedOver(s.Run, tail)); missing != "" {
		if !report.Understood || len(report.Failures) == 0 {
			return unable(missing)
		}
		warnings = append(warnings, missing)
	}
	failures := slices.Concat(report.Failures, unread)
	if len(failures) == 0 && hidesFailures(s.Run) {
		warnings = append(warnings, lastLineWarning)
	}
	return checks.Result{
		Status:   checks.Verdict(checks.Evidence{ExitCode: exit.Code, Signaled: exit.Signal != "", TimedOut: exit.TimedOut, Failures: len(failures)}),
		Note:     noteOf(report, unread),
		Counts:   report.Counts,
		Failures: failures,
		Warnings: append(report.Warnings, warnings...),
	}
}

// passedOver says which of a script's programs the shell did not find, although
// a later command, as in a pipeline, gave the exit status.
func passedOver(script, output string) string {
	if program := proc.Unfound(output); program != "" && reliesOn(script, program) {
		return proc.NotFound(program)
	}
	return ""
}

// runBatches runs the command once for each list of arguments, within one
// time-out, and gives the first bad exit.
func runBatches(ctx context.Context, command proc.Command, batches [][]string) (proc.Exit, error) {
	var worst proc.Exit
	deadline := time.Now().Add(command.Timeout)
	for _, batch := range batches {
		command.Args, command.Timeout = batch, max(time.Until(deadline), time.Nanosecond)
		exit, err := proc.Run(ctx, command)
		if err != nil || exit.TimedOut {
			return exit, err
		}
		worst = cmp.Or(worst, exit)
	}
	return worst, nil
}

func endingOf(exit proc.Exit, timeout time.Duration) parse.Ending {
	switch {
	case exit.TimedOut:
		return parse.Ending{Failure: "timed out after " + brief(timeout), Stopped: true}
	case exit.Signal != "":
		return parse.Ending{Failure: "killed by " + exit.Signal, Stopped: true}
	case exit.Code != 0:
		return parse.Ending{Failure: fmt.Sprintf("exit %d", exit.Code)}
	default:
		return parse.Ending{}
	}
}

// brief writes ten minutes as 10m rather than 10m0s.
func brief(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

func noteOf(report parse.Report, unread []checks.Failure) string {
	if len(report.Failures) == 0 && len(unread) > 0 {
		return "unreadable report"
	}
	return report.Note
}

func whyNotStarted(err error, s Settings) string {
	switch {
	case len(s.Args) > 0 && (errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)):
		return proc.NotFound(s.Args[0])
	case len(s.Args) > 0 && errors.Is(err, fs.ErrPermission):
		return s.Args[0] + " is not executable; run chmod +x on it"
	default:
		return err.Error()
	}
}

func unable(cause string) checks.Result {
	return checks.Result{Status: checks.Verdict(checks.Evidence{Unable: true}), Failures: []checks.Failure{{Message: cause}}}
}

// withoutFiles does not run the command, which would read its input or check everything.
func withoutFiles(kind checks.Kind, s Settings) checks.Result {
	var failures []checks.Failure
	if kind == checks.Tests && !s.AllowEmpty {
		failures = []checks.Failure{{Message: "no tests ran: inputs match no file"}}
	}
	return checks.Result{Status: checks.Verdict(checks.Evidence{Failures: len(failures)}), Note: "no files", Failures: failures}
}
