package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/quick"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/web"
)

var kindHelp = map[checks.Kind]cobra.Command{
	checks.Routes: {
		Use:     "routes [NAME... | PATH... | URL...]",
		Short:   "Request the routes, and check what they answer",
		Example: "  verify routes\n  verify routes /cart                    # a check's name, or any path: then it shows the body\n  verify routes /cart --body             # the body, also of a listed path\n  verify routes /api/me --login sign-in\n  verify routes http://localhost:3000/   # needs no checks.toml",
	},
	checks.Tests: {
		Use:     "tests [NAME... | PATH... | NAME -- ARG... | -- CMD...]",
		Short:   "Run the tests",
		Example: "  verify tests\n  verify tests --quick            # those likeliest to fail\n  verify tests unit\n  verify tests src/cart.test.ts   # or a source file, for the tests nearest to it\n  verify tests unit -- -k total   # the runner's own arguments\n  verify tests -- go test ./...   # needs no checks.toml",
	},
	checks.Lint: {
		Use:     "lint [NAME... | NAME -- ARG... | -- CMD...]",
		Short:   "Run the linters, type checkers and builds",
		Example: "  verify lint\n  verify lint --quick\n  verify lint eslint\n  verify lint eslint -- --quiet\n  verify lint -- ruff check .   # needs no checks.toml",
	},
	checks.DOM: {
		Use:     "dom [NAME... | PATH... | URL...]",
		Short:   "Open the pages in a browser, and check what they show",
		Example: "  verify dom\n  verify dom sign-in\n  verify dom /orders --login sign-in  # a path that no check lists\n  verify dom http://localhost:5173/   # needs no checks.toml",
	},
}

func (a *app) kindCommand(kind checks.Kind) *cobra.Command {
	cmd := kindHelp[kind]
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.runKind(cmd, kind, args) }
	cmd.ValidArgsFunction = a.completeNames(kind)
	a.addQuickFlag(&cmd)
	if !kinds.Of(kind).Command {
		a.addServerFlags(&cmd)
		cmd.PreRun = restorePaths
	}
	if kind == checks.Routes {
		cmd.Flags().Bool("body", false, "show the path's body even if a check lists it, and store nothing")
	}
	return &cmd
}

// restorePaths undoes what Git Bash does to the paths of URLs among the arguments.
func restorePaths(_ *cobra.Command, args []string) {
	for i, arg := range args {
		args[i] = proc.TypedPath(arg)
	}
}

func (a *app) runAll(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return errors.New("a command to run needs a kind\nhint: write `verify tests -- CMD` or `verify lint -- CMD`")
	}
	p, err := a.openToRun()
	if err != nil {
		return err
	}
	if len(p.Config.Checks) == 0 {
		err := nothingToRun(p.Config)
		writeErrorDotfiles(p.Config.File, err)
		return err
	}
	return a.runChecks(cmd, p, p.Config.Checks)
}

func nothingToRun(cfg *config.Config) error {
	return fmt.Errorf("%s: nothing to run\nhint: add a [[tests]], [[lint]], [[routes]] or [[dom]] table", cfg.BaseName())
}

func (a *app) runKind(cmd *cobra.Command, kind checks.Kind, args []string) error {
	if hasServerFlags(cmd) || wantsBody(cmd) {
		return a.runAsPaths(cmd, kind, args)
	}
	if adHoc, err := a.isAdHoc(kind, args, cmd.ArgsLenAtDash()); err != nil {
		return err
	} else if adHoc {
		return a.runAdHoc(cmd, kind, args)
	}
	p, err := a.openToRun(kind)
	if err != nil {
		return err
	}
	if !kinds.Of(kind).Command {
		var paths []string
		if paths, args = p.Config.Unlisted(kind, args); len(paths) > 0 {
			return a.runUnlisted(cmd, p.Config, kind, paths, args)
		}
	}
	names, runnerArgs := args, []string(nil)
	if dash := cmd.ArgsLenAtDash(); dash > 0 && kinds.Of(kind).Command {
		names, runnerArgs = args[:dash], args[dash:]
	}
	if kind == checks.Tests && runnerArgs == nil {
		if named, paths := a.splitPaths(p.Config, names); len(paths) > 0 {
			return a.runPaths(cmd, p, named, paths)
		}
	}
	selected, err := p.Config.Named(kind, names)
	if err != nil {
		p.WriteErrorDotfile(kind, err)
		return err
	}
	if runnerArgs != nil {
		return a.runWithArgs(cmd, p, selected, runnerArgs)
	}
	return a.runChecks(cmd, p, selected)
}

// isAdHoc reports whether args are a command or URLs, not names of checks.
func (a *app) isAdHoc(kind checks.Kind, args []string, dash int) (bool, error) {
	if kinds.Of(kind).Command {
		if dash == len(args) {
			return false, fmt.Errorf("nothing follows --\nhint: write `verify %s NAME -- ARG` or `verify %[1]s -- CMD`", kind)
		}
		if dash == 0 && strings.HasPrefix(args[0], "-") {
			return false, fmt.Errorf("%q is no command\nhint: to give a check more arguments, name it: `verify %s NAME -- ARG`", args[0], kind)
		}
		return dash == 0, nil
	}
	urls := slices.ContainsFunc(args, web.IsURL)
	if urls && slices.ContainsFunc(args, func(arg string) bool { return !web.IsURL(arg) }) {
		return false, errors.New("give either names or URLs, not both\nhint: a URL holds ://, as in http://localhost:3000/")
	}
	return urls, nil
}

func (a *app) runAdHoc(cmd *cobra.Command, kind checks.Kind, args []string) error {
	if a.quick {
		return errQuickNeedsChecks
	}
	cfg, err := config.AdHoc(a.dir, kind, args)
	if err != nil {
		return err
	}
	if file, err := config.Find(a.dir, a.configFile); err == nil && kinds.Of(kind).Command {
		defer engine.StandAside(cmd.Context(), filepath.Dir(file))()
	}
	progress, erase := liveProgress()
	results, err := engine.Once(cmd.Context(), cfg, progress)
	erase()
	if err != nil {
		return err
	}
	return a.reportVerdict(cmd.Context(), cfg.Root, results)
}

func (a *app) runChecks(cmd *cobra.Command, p *engine.Project, selected []*config.Check) error {
	plan := quick.Plan{Request: state.Request{Checks: selected, Force: a.force}}
	if a.quick {
		s, err := p.State(cmd.Context())
		if err != nil {
			return err
		}
		plan = quick.Likeliest(cmd.Context(), s, plan.Request)
	}
	return a.runPlan(cmd, p, plan)
}

func (a *app) runPlan(cmd *cobra.Command, p *engine.Project, plan quick.Plan) error {
	if len(plan.Checks) == 0 && checks.Passed(plan.Skipped) {
		return cmp.Or(a.report(cmd.Context(), p.Config.Root, plan.Skipped), errors.New("--quick has skipped every check\nhint: run them without it"))
	}
	if len(plan.Checks) == 0 {
		return a.reportVerdict(cmd.Context(), p.Config.Root, plan.Skipped)
	}
	progress, erase := liveProgress()
	plan.Force = a.force
	results, err := p.Run(cmd.Context(), plan.Request, engine.Options{Progress: progress})
	erase()
	if err != nil {
		return err
	}
	defer suggestBaseline(p, results)
	return a.reportVerdict(cmd.Context(), p.Config.Root, append(results, plan.Skipped...))
}
