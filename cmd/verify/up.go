package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/keeper"
)

func (a *app) upCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "up [NAME...]",
		Short: "Start servers, keep them running and print their URLs",
		Long: `Start the named servers of checks.toml, or all of them, after what they need. They stay up
until verify down. Each later run uses them, and first restarts one whose code has changed.`,
		Example: "  verify up\n  verify up api",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			if cfg, err := config.Load(a.dir, a.configFile); err == nil {
				return cfg.ServerNames(), cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: a.up,
	}
}

func (a *app) up(cmd *cobra.Command, names []string) error {
	p, err := a.open()
	if err != nil {
		return err
	}
	servers, err := p.Config.NamedServers(names)
	if err != nil {
		return err
	}
	progress, erase := liveProgress()
	addresses, failures, err := p.Up(cmd.Context(), servers, progress)
	switch erase(); {
	case err != nil:
		return err
	case len(failures) > 0:
		return a.reportVerdict(cmd.Context(), p.Config.Root, failures)
	case a.format == formatJSON:
		return json.NewEncoder(os.Stdout).Encode(addresses)
	}
	if len(p.Config.Servers) == 1 && servers[0].Name == "" {
		fmt.Println(addresses[servers[0].Label])
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, s := range config.WithNeededServers(servers) {
		fmt.Fprintf(table, "%s\t%s\n", s.Label, addresses[s.Label])
	}
	return table.Flush()
}

func (a *app) downCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "down",
		Short:   "End the servers that keep or verify up has left running",
		Example: "  verify down",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := config.Find(a.dir, a.configFile) // it need not be valid
			if err != nil {
				return err
			}
			hadKeeper, err := engine.Down(cmd.Context(), filepath.Dir(file))
			if err == nil && !hadKeeper {
				fmt.Println("no server is kept")
			} else if err == nil {
				fmt.Println("ended the kept servers")
			}
			return err
		},
	}
}

// keeperCommand is the process that holds kept servers.
func keeperCommand() *cobra.Command {
	return &cobra.Command{
		Use:    keeper.Command + " FILE",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return keeper.Serve(cmd.Context(), args[0]) },
	}
}
