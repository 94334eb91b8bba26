package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/quick"
)

func (a *app) addQuickFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.quick, "quick", false, "run only what is likeliest to fail, in a few seconds")
}

// splitPaths separates the names of test checks from the arguments that are, or look like, paths.
func (a *app) splitPaths(cfg *config.Config, args []string) (names, paths []string) {
	known := cfg.Names(checks.Tests)
	for _, arg := range args {
		_, missing := os.Lstat(a.path(arg))
		if len(known) == 0 || slices.Contains(known, arg) || missing != nil && !strings.ContainsAny(arg, `/\.`) {
			names = append(names, arg)
		} else {
			paths = append(paths, arg)
		}
	}
	return names, paths
}

func (a *app) runPaths(cmd *cobra.Command, p *engine.Project, names, paths []string) (err error) {
	var named []*config.Check
	if len(names) > 0 {
		if named, err = p.Config.Named(checks.Tests, names); err != nil {
			return err
		}
	}
	for i, path := range paths {
		if paths[i], err = a.inProject(p.Config, path); err != nil {
			return err
		}
	}
	s, err := p.State(cmd.Context())
	if err != nil {
		return err
	}
	plan, err := quick.ForPaths(cmd.Context(), s, named, paths)
	if err != nil {
		return err
	}
	return a.runPlan(cmd, p, plan)
}

// afterPath matches what summaries and runners write after a path: a line, a test's name, or Go's /...
var afterPath = lazyre.New(`(?::\d+)+$|::.*|/\.\.\.$`)

// inProject returns a path from the project's root. One that is not in the working
// directory may be from the root already, as those in a summary are.
func (a *app) inProject(cfg *config.Config, arg string) (string, error) {
	bare := afterPath().ReplaceAllString(arg, "")
	for _, path := range []string{a.path(arg), filepath.Join(cfg.Root, arg), a.path(bare), filepath.Join(cfg.Root, bare)} {
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		dir, err := config.RealFolder(filepath.Dir(filepath.Clean(path)))
		if err != nil {
			return "", err
		}
		relative, err := filepath.Rel(cfg.Root, filepath.Join(dir, filepath.Base(filepath.Clean(path))))
		return filepath.ToSlash(relative), err
	}
	return "", fmt.Errorf("no check is called %q, and no file\nhint: give a name (%s) or a path; to choose tests as the runner does, write `verify tests NAME -- ARG`",
		arg, phrase.ShortList(cfg.Names(checks.Tests)))
}

func (a *app) runWithArgs(cmd *cobra.Command, p *engine.Project, selected []*config.Check, args []string) error {
	if a.quick {
		return errors.New("--quick and the arguments after -- both choose what runs\nhint: leave one out")
	}
	plan, err := quick.WithArgs(p.Config, selected, args)
	if err != nil {
		return err
	}
	return a.runPlan(cmd, p, plan)
}
