package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/budget"
	"github.com/verify/verify/internal/config"
)

func (a *app) budgetCommand() *cobra.Command {
	var options budget.Options
	cmd := &cobra.Command{
		Use:   "budget",
		Short: "Measure what fills an agent's context before it starts work",
		Long: `Count the tokens of the agent's built-in prompt and tools, its instruction files and
skills, the packs, the summaries and its MCP servers. The exit code is 1 above 40% of
the window.`,
		Example: "  verify budget\n  verify budget --agent codex --window 400000 --mcp",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.budget(cmd.Context(), options) },
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Agent, "agent", "", "measure for `NAME`: "+strings.Join(agents.Names(), ", ")+" (default: the first with files in the project)")
	flags.IntVar(&options.Window, "window", 200_000, "the context window holds `N` tokens")
	flags.BoolVar(&options.StartServers, "mcp", false, "start each MCP server and ask for its tools")
	flags.DurationVar(&options.Timeout, "timeout", 20*time.Second, "give each MCP server `TIME` to answer")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(agents.Names(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) budget(ctx context.Context, options budget.Options) error {
	if options.Window <= 0 || options.Timeout <= 0 {
		return errors.New("--window and --timeout must be above zero\nhint: write --window 200000")
	}
	if a.format != formatText && a.format != formatJSON {
		return errors.New("a budget is text or json\nhint: leave out --format, or write --format json")
	}
	if err := a.addProjectOptions(ctx, &options); err != nil {
		return err
	}
	report, err := budget.Measure(ctx, options)
	if err != nil {
		return err
	}
	if a.format == formatJSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(report)
	} else {
		err = printText(report.Table(isTerminal(os.Stdout)))
	}
	if err == nil && !report.Passed {
		return errFailed
	}
	return err
}

// addProjectOptions accepts a missing checks.toml, because an agent has a budget without one.
func (a *app) addProjectOptions(ctx context.Context, options *budget.Options) (err error) {
	if options.Dir, err = config.RealFolder(a.dir); err != nil {
		return err
	}
	home, _ := os.UserHomeDir() // without a home directory there are no user files
	options.Home, options.Version = filepath.Clean(home), version()
	p, err := a.open()
	if errors.Is(err, config.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	s, err := p.State(ctx)
	if err == nil {
		options.Config, options.Results = p.Config, s.Results(p.Config.Checks...)
	}
	return err
}
