// Package command runs tests and linters, and turns their output into results.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/toolchain"
	"github.com/verify/verify/internal/web/errorpage"
)

const defaultTimeout = 10 * time.Minute

// How long a command may stay idle after a runner has reported failures. The longer limit applies when
// a later stage may still be running and waiting for something.
var idleAfterReport, idleBetweenStages = 10 * time.Second, 2 * time.Minute

// Run runs the command and judges it by its exit status, its output and its reports.
func Run(ctx context.Context, kind checks.Kind, s Settings, target checks.Target) checks.Result {
	command := proc.Command{Script: s.Run, Root: target.Root, Dir: s.Dir, Env: s.Env, Timeout: cmp.Or(s.Timeout, defaultTimeout)}
	if info, err := os.Stat(command.WorkDir()); err != nil || !info.IsDir() {
		return checks.ErrorResult(fmt.Sprintf("dir %q is not a folder; create it, or correct the key", s.Dir))
	}
	batches := s.batches(target, command.WorkDir())
	if len(batches) == 0 {
		return noFilesResult(kind, s)
	}
	if s.UsesFiles() {
		command.Script = Replace(s.Run, FilesPlaceholder, AllArguments)
	}
	support, err := s.Part.writeSupport()
	if err != nil {
		return checks.ErrorResult(err.Error())
	}
	defer support.Remove()
	command.Env = map[string]string{}
	maps.Copy(command.Env, target.Variables)
	maps.Copy(command.Env, envWithScriptShell(s, command.WorkDir()))
	if s.Part != nil && s.Part.Support != nil {
		command.Script = supportVariable + "=" + shell.Quote(support.Data()) + "\n" + command.Script
	}
	script, err := watchScript(command.Script)
	if err != nil {
		return checks.ErrorResult(err.Error())
	}
	defer script.folder.Remove()
	command.Script = script.text
	parser := parse.New(parse.Options{
		Root: target.Root, Dir: command.WorkDir(), Files: os.DirFS(target.Root), ReadPage: errorpage.QuotedReader(target.Root, command.WorkDir()),
		Lint: kind == checks.Lint, AllowEmpty: s.AllowEmpty, FailOnOutput: s.FailOnOutput, KeepAll: target.KeepAll,
	})
	redactor := redact.New(target.Secrets, target.IsFixture)
	output := redactor.Writer(io.MultiWriter(parser, cmp.Or(target.Output, io.Discard)))
	command.Stdout, command.IdleLimit = output, func() time.Duration { return idleLimit(parser.Stage(), script) }
	reports := statReports(command.WorkDir(), s.Report)
	exit, err := runBatches(ctx, command, batches, func() { reports.read(parser, redactor) })
	_ = output.Close() // the parser never fails, and a log that cannot be written must not change the verdict
	if err != nil {
		return checks.ErrorResult(describeStartError(err, s))
	}
	var warnings []string
	if s.Part == nil { // `focus` need not write the check's reports
		warnings = reports.missing()
	}
	ending := endingOf(exit, command.Timeout)
	doubt := exitDoubt(exit, script)
	if hidden, found := script.hiddenFailure(); found && ending.Failure == "" {
		exit.Code, ending = hidden.Code, parse.Ending{Failure: describeFailure(hidden, target.Secrets), Hidden: true}
	}
	called := toolchain.Command{Script: s.Script(), Dir: command.WorkDir(), Env: s.Env}
	calls := sync.OnceValue(func() []toolchain.Call { return toolchain.NewAnalyzer(target.Root).Analyze(called).Calls })
	if kind == checks.Lint && (ending.Failure != "" || s.FailOnOutput) {
		ending.Limits = golangciLimits(calls())
		for _, call := range calls() {
			ending.Programs = append(ending.Programs, call.Words[0])
		}
	}
	report := parser.Finish(ending)
	if s.Part != nil {
		dropAllowEmptyAdvice(report.Failures)
	}
	if missing := proc.MissingProgramMessage(exit, strings.Join(parser.Tail(), "\n")); missing != "" {
		if !report.Understood || len(report.Failures) == 0 {
			return checks.ErrorResult(missing)
		}
		warnings, doubt = append(warnings, missing), missing
	}
	if kind == checks.Lint && !ending.Stopped && len(report.Failures) > 0 {
		adviseFormatting(&report, target.Root, called.Dir, calls())
		report.Note = redact.String(report.Note, target.Secrets)
	}
	if len(report.Failures) > 0 {
		addCommandFacts(&report, kind, calls(), s)
		report.Doubt = cmp.Or(report.Doubt, doubt, codeDoubt(tellingCode(exit.Code, report)))
	}
	if len(reports.failures) > 0 {
		if report.Doubt = reports.failures[0].Message; len(report.Failures) == 0 {
			report.Note, report.Completion = "unreadable report", checks.CutShort
		}
	}
	failures := slices.Concat(report.Failures, reports.failures)
	return checks.Result{
		Status:   checks.Verdict(checks.Evidence{ExitCode: exit.Code, Signaled: exit.Signal != "", TimedOut: exit.TimedOut || exit.Idle > 0, Failures: len(failures)}),
		Note:     report.Note,
		Counts:   report.Counts,
		Failures: failures,
		Warnings: append(report.Warnings, warnings...),

		Completion: report.Completion, Roster: report.Roster, Doubt: report.Doubt, HasTotal: report.HasTotal, ExitCode: tellingCode(exit.Code, report),
	}
}

// batches returns the arguments for each run of the command. There is none if a placeholder stands for no file.
func (s Settings) batches(target checks.Target, dir string) [][]string {
	switch {
	case s.UsesFiles():
		if files := fileArguments(target, dir); len(files) > 0 {
			return splitIntoBatches(files)
		}
		return nil
	case s.Part != nil:
		return s.Part.Batches
	case s.Run != "":
		return [][]string{s.Args}
	default:
		return [][]string{wrapInlineScript(s.Args)}
	}
}

func idleLimit(stage parse.Stage, script watchedScript) time.Duration {
	switch {
	case stage == parse.Working:
		return 0
	case stage == parse.PartlyReported || len(script.failures()) > 0:
		return idleBetweenStages
	default:
		return idleAfterReport
	}
}

// runBatches runs the command once for each list of arguments, under one timeout. It returns the first
// failed exit, or that of a crash.
func runBatches(ctx context.Context, command proc.Command, batches [][]string, afterEach func()) (proc.Exit, error) {
	var firstFailure proc.Exit
	deadline := time.Now().Add(command.Timeout)
	for _, batch := range batches {
		command.Args, command.Timeout = batch, max(time.Until(deadline), time.Nanosecond)
		exit, err := proc.Run(ctx, command)
		if afterEach(); err != nil || exit.TimedOut || exit.Idle > 0 {
			return exit, err
		}
		if firstFailure = cmp.Or(firstFailure, exit); exit.Signal != "" || exit.Code >= firstShellCode {
			firstFailure = exit
		}
	}
	return firstFailure, nil
}

func endingOf(exit proc.Exit, timeout time.Duration) parse.Ending {
	switch {
	case exit.TimedOut:
		return parse.Ending{Failure: "timed out after " + formatDuration(timeout), Stopped: true}
	case exit.Idle > 0:
		return parse.Ending{Failure: "did not exit after reporting its failures, and was stopped when idle for " + formatDuration(exit.Idle), Stopped: true, Idle: true}
	case exit.Signal != "":
		return parse.Ending{Failure: "killed by " + exit.Signal, Stopped: true}
	case exit.Code != 0:
		return parse.Ending{Failure: fmt.Sprintf("exit %d", exit.Code)}
	default:
		return parse.Ending{}
	}
}

// formatDuration writes ten minutes as 10m rather than 10m0s.
func formatDuration(d time.Duration) string {
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}

func describeStartError(err error, s Settings) string {
	switch {
	case s.Run == "" && (errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)):
		return proc.NotFoundMessage(s.Args[0])
	case s.Run == "" && errors.Is(err, fs.ErrPermission):
		return s.Args[0] + " is not executable; run chmod +x on it"
	default:
		return err.Error()
	}
}

// noFilesResult stands in for a command whose placeholder is empty. Without arguments, it would read stdin
// or check everything.
func noFilesResult(kind checks.Kind, s Settings) checks.Result {
	var failures []checks.Failure
	if kind == checks.Tests && !s.AllowEmpty {
		failures = []checks.Failure{{Message: "no tests ran: inputs match no file"}}
	}
	return checks.Result{Status: checks.Verdict(checks.Evidence{Failures: len(failures)}), Note: "no files", Failures: failures}
}
