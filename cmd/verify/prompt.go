package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/state"
)

func (a *app) promptCommand() *cobra.Command {
	var role prompt.Role
	var system bool
	cmd := &cobra.Command{
		Use:   "prompt [FILE]",
		Short: "Print a task with its packs and the current state, for an agent",
		Long: `Run the checks that are not fresh, then print FILE, the packs that bear on it, an
orientation and the state. The exit code is 0 even when checks fail.`,
		Example: `  verify prompt PROMPT.md | claude -p
  verify prompt PROMPT.md --role fixer | claude -p --append-system-prompt "$(verify prompt --system)"`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if a.format != formatText {
				return errors.New("a prompt is text\nhint: for the state in another format, run `verify --format " + a.format + "`")
			}
			if system {
				_, err := fmt.Print(role.System())
				return err
			}
			return a.prompt(cmd, args, role)
		},
	}
	addRoleFlag(cmd, &role)
	cmd.Flags().BoolVar(&system, "system", false, "print only the text for the agent's system prompt")
	return cmd
}

func addRoleFlag(cmd *cobra.Command, role *prompt.Role) {
	cmd.Flags().Var(choiceFlag{(*string)(role), "ROLE", config.Roles()}, "role", "the agent's part: builder, reviewer, fixer, scout or planner")
	_ = cmd.RegisterFlagCompletionFunc("role", cobra.FixedCompletions(config.Roles(), cobra.ShellCompDirectiveNoFileComp))
}

func (a *app) prompt(cmd *cobra.Command, args []string, role prompt.Role) (err error) {
	request := prompt.Request{Role: role}
	if len(args) > 0 {
		if request.Task, err = prompt.ReadTask(a.path(args[0])); err != nil {
			return err
		}
	}
	p, err := a.openToRun()
	if err != nil {
		return err
	}
	if len(p.Config.Checks) == 0 && len(p.Config.Packs) == 0 {
		return nothingToRun(p.Config)
	}
	progress, erase := liveProgress()
	request.Results, err = p.Run(cmd.Context(), state.Request{Checks: p.Config.Checks, Reuse: state.ReuseFresh, Force: a.force}, engine.Options{Progress: progress})
	erase()
	if err != nil {
		return err
	}
	text, problems := prompt.Build(cmd.Context(), p.Config, request)
	for _, problem := range problems {
		warn("%s", problem)
	}
	_, err = fmt.Print(text)
	return err
}
