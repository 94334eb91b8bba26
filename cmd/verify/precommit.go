package main

import (
	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/precommit"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/reporters"
)

func (a *app) preCommitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pre-commit",
		Short: "Check the commit that is under way",
		Long: `Run the checks of pre_commit under [hooks] whose inputs or settings the commit
changes, and reuse fresh passes. Exit code 1 stops the commit.`,
		Example: "  verify hook pre-commit\n  verify -C web hook pre-commit",
		Args:    cobra.ArbitraryArgs, // some hook managers add the staged files, which git tells us anyway
		RunE:    a.preCommit,
	}
}

func (a *app) preCommit(cmd *cobra.Command, _ []string) error {
	p, err := a.openToRun()
	if err != nil || proc.InsideCheck(p.Config.Root) {
		return err
	}
	progress, erase := liveProgress()
	results, err := precommit.Run(cmd.Context(), p, state.Request{Checks: p.Config.HookChecks.PreCommit, Force: a.force}, engine.Options{Progress: progress})
	erase()
	if err != nil || len(results) == 0 {
		return err
	}
	defer suggestBaseline(p, results)
	if a.format != formatText {
		return a.reportVerdict(cmd.Context(), p.Config.Root, results)
	}
	if printText(reporters.BriefSummary(results)) != nil || !checks.Passed(results) {
		return errFailed
	}
	return nil
}
