package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/reporters"
)

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show [TEXT]",
		Short:   "Print the last failures in up to 80 lines, without running a check",
		Long:    "Print, in up to 80 lines, the last failures whose name, place or rule holds TEXT. Runs no check.",
		Example: "  verify show\n  verify show test_total",
		RunE:    a.show,
	}
}

func (a *app) show(cmd *cobra.Command, args []string) error {
	p, err := a.open()
	if err != nil {
		return err
	}
	s, err := p.State(cmd.Context())
	if err != nil {
		return err
	}
	text, results := strings.Join(args, " "), s.Results(p.Config.Checks...)
	if a.format != formatText {
		shown := checks.Failing(results, text)
		if len(shown) == 0 {
			shown = results // an empty report would read as a pass
		}
		return a.report(cmd.Context(), p.Config.Root, shown)
	}
	if report := reporters.Show(results, text); report != "" {
		return printText(report)
	}
	// Print the summary too, because the results without a failure may be stale.
	notice := "No failure in the last results."
	if text != "" {
		notice = fmt.Sprintf("No failure's name holds %q.", text)
	}
	return printText(notice + "\n\n" + reporters.BriefSummary(results))
}
