package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/install"
)

func (a *app) installCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install " + strings.Join(install.Targets(), "|"),
		Short: "Add verify's hooks for git or an agent to this project",
		Long: `Add verify's hooks for git or an agent to this project, and have git ignore the
summaries. An agent also gets a short skill. Other settings and hooks stay as they are.

The hooks run the commands of checks.toml with your rights, outside any sandbox.`,
		Example:   "  verify install claude\n  verify install git codex",
		ValidArgs: install.Targets(),
		Args:      checkTargets,
		RunE: func(cmd *cobra.Command, targets []string) error {
			file, err := config.Find(a.dir, a.configFile)
			if err != nil {
				return err
			}
			return install.Install(cmd.Context(), file, targets, say)
		},
	}
}

func (a *app) uninstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "uninstall " + strings.Join(install.Targets(), "|"),
		Short:     "Remove verify's hooks for git or an agent from this project",
		Example:   "  verify uninstall claude\n  verify uninstall git codex",
		ValidArgs: install.Targets(),
		Args:      checkTargets,
		RunE: func(cmd *cobra.Command, targets []string) error {
			file, err := config.Find(a.dir, a.configFile)
			if errors.Is(err, config.ErrNotFound) { // checks.toml may have been deleted first
				file, err = filepath.Abs(a.path(config.FileName))
			}
			if err != nil {
				return err
			}
			return install.Uninstall(cmd.Context(), file, targets, say)
		},
	}
}

func checkTargets(cmd *cobra.Command, targets []string) error {
	hint := "hint: choose from " + strings.Join(cmd.ValidArgs, ", ")
	if len(targets) == 0 {
		return fmt.Errorf("%s needs git or an agent's name\n%s", cmd.Name(), hint)
	}
	for _, target := range targets {
		if !slices.Contains(cmd.ValidArgs, target) {
			return fmt.Errorf("there are no hooks for %q\n%s", target, hint)
		}
	}
	return nil
}

func say(format string, args ...any) {
	fmt.Printf(format+"\n", args...)
}
