package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
)

var completionScripts = map[string]func(*cobra.Command, io.Writer) error{
	"bash":       func(root *cobra.Command, w io.Writer) error { return root.GenBashCompletionV2(w, true) },
	"fish":       func(root *cobra.Command, w io.Writer) error { return root.GenFishCompletion(w, true) },
	"powershell": (*cobra.Command).GenPowerShellCompletionWithDesc,
	"zsh":        (*cobra.Command).GenZshCompletion,
}

func completionCommand() *cobra.Command {
	shells := slices.Sorted(maps.Keys(completionScripts))
	return &cobra.Command{
		Use:   "completion " + strings.Join(shells, "|"),
		Short: "Print a script that completes commands, flags and the names of checks",
		Example: `  source <(verify completion bash)   # in ~/.bashrc; needs the bash-completion package
  source <(verify completion zsh)    # in ~/.zshrc, after compinit
  verify completion fish > ~/.config/fish/completions/verify.fish
  verify completion powershell | Out-String | Invoke-Expression`,
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || completionScripts[args[0]] == nil {
				return fmt.Errorf("name one shell\nhint: write `verify %s`", cmd.Use)
			}
			return completionScripts[args[0]](cmd.Root(), os.Stdout)
		},
	}
}

// completeNames offers the kinds' checks that are not on the command line yet, and for tests, files once a path is begun.
func (a *app) completeNames(kinds ...checks.Kind) cobra.CompletionFunc {
	return func(_ *cobra.Command, given []string, begun string) ([]string, cobra.ShellCompDirective) {
		if len(kinds) == 1 && kinds[0] == checks.Tests && strings.Contains(begun, "/") {
			return nil, cobra.ShellCompDirectiveDefault
		}
		cfg, err := config.Load(a.dir, a.configFile)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		var names []string
		for _, kind := range kinds {
			names = append(names, cfg.Names(kind)...)
		}
		return slices.DeleteFunc(names, func(name string) bool {
			return slices.Contains(given, name) || strings.ContainsAny(name, "\t\n") // a shell would split such a name
		}), cobra.ShellCompDirectiveNoFileComp
	}
}
