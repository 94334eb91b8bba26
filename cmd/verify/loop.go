package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/loop"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/reporters"
)

func (a *app) loopCommand() *cobra.Command {
	var options loop.Options
	var limits config.Loop
	cmd := &cobra.Command{
		Use:   "loop FILE [flags] -- AGENT...",
		Short: "Run a fresh agent per iteration, until the checks pass",
		Long: `Give the prompt for FILE to a new AGENT process on standard input, run the checks, and
repeat. The loop is done when all checks pass on the final files and every box of its
plan is ticked, whatever the agent says. An interrupted loop resumes where it was.

Exit codes: 0 done, 1 stopped by the breaker or the limit.`,
		Example: `  verify loop PROMPT.md --role fixer -- claude -p --output-format json --permission-mode acceptEdits
  verify loop PROMPT.md --max-iterations 5 -- codex exec --json -s workspace-write -`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return errors.New("give the task's file, then -- and the agent's command\nhint: write `verify loop PROMPT.md -- claude -p`")
			}
			if cmd.Flags().Changed("max-iterations") && limits.MaxIterations <= 0 || cmd.Flags().Changed("timeout") && limits.Timeout <= 0 {
				return errors.New("--max-iterations and --timeout must be above zero")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.loop(cmd.Context(), args, options, limits) },
	}
	addRoleFlag(cmd, &options.Role)
	cmd.Flags().IntVar(&limits.MaxIterations, "max-iterations", 0, "stop after `N` iterations, in place of [loop] max_iterations")
	cmd.Flags().DurationVar(&limits.Timeout, "timeout", 0, "end an agent after `TIME`, in place of [loop] timeout")
	cmd.Flags().BoolVar(&options.Restart, "restart", false, "begin anew, even if the last loop was interrupted")
	return cmd
}

func (a *app) loop(ctx context.Context, args []string, options loop.Options, limits config.Loop) (err error) {
	if options.Task, err = prompt.ReadTask(a.path(args[0])); err != nil {
		return err
	}
	p, err := a.openToRun()
	if err != nil {
		return err
	}
	cfg := p.Config
	options.Baseline = p.Loader.Baseline
	if len(cfg.Checks) == 0 {
		return nothingToRun(cfg)
	}
	cfg.Loop.MaxIterations, cfg.Loop.Timeout = cmp.Or(limits.MaxIterations, cfg.Loop.MaxIterations), cmp.Or(limits.Timeout, cfg.Loop.Timeout)
	options.Config, options.Version, options.Force = cfg, buildID(), a.force
	options.Agent = append([]string{a.program(args[1])}, args[2:]...)
	options.Out, options.Watch, options.Warn = a.messageWriter(), liveProgress, func(message string) { warn("%s", message) }
	outcome, err := loop.Run(ctx, options)
	if err != nil {
		return err
	}
	return a.reportLoop(ctx, cfg.Root, outcome)
}

// program makes a relative path absolute, because the agent starts in the project's root.
func (a *app) program(name string) string {
	if !strings.Contains(filepath.ToSlash(name), "/") {
		return name
	}
	path, _ := filepath.Abs(a.path(name)) // the configuration was found from the same folder
	return path
}

// messageWriter is where lines for people go: stderr, if stdout holds a report for programs.
func (a *app) messageWriter() io.Writer {
	if a.format != formatText {
		return os.Stderr
	}
	return os.Stdout
}

func (a *app) reportLoop(ctx context.Context, root string, outcome loop.Outcome) (err error) {
	if a.format == formatText {
		err = printText("\n" + reporters.BriefSummary(outcome.Results) + "\n")
	} else {
		err = a.report(ctx, root, outcome.Results)
	}
	if outcome.Spent != "" {
		fmt.Fprintln(a.messageWriter(), "in all:", outcome.Spent)
	}
	fmt.Fprintln(a.messageWriter(), outcome.Verdict)
	if !outcome.Done {
		return errFailed
	}
	return err
}
