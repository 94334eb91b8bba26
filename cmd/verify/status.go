package main

import (
	"github.com/spf13/cobra"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Print the last results, each fresh or stale, without running a check",
		Long:    "Print the last results without running a check. The exit code is 0 only if all are fresh and passed.",
		Example: "  verify status\n  verify status --format json",
		Args:    cobra.NoArgs,
		RunE:    a.status,
	}
}

func (a *app) status(cmd *cobra.Command, _ []string) error {
	p, err := a.open()
	if err != nil {
		return err
	}
	if len(p.Config.Checks) == 0 {
		return nothingToRun(p.Config)
	}
	s, err := p.State(cmd.Context())
	if err != nil {
		return err
	}
	if err := a.reportVerdict(cmd.Context(), p.Config.Root, s.Results(p.Config.Checks...)); err != nil {
		return err
	}
	if !s.Fresh(p.Config.Checks...) {
		return errFailed
	}
	return nil
}
