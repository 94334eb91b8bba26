package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/hostpath"
	"github.com/verify/verify/internal/store"
)

// app holds the flags that every command takes.
type app struct {
	dir, configFile string
	force, quick    bool
	noBaseline      bool
	format          string
}

func newRoot() *cobra.Command {
	a := &app{format: formatText}
	root := &cobra.Command{
		Use:   "verify",
		Short: "Run the checks of checks.toml, and summarise them for an agent",
		Long: `verify runs the routes, tests, linters and DOM assertions of checks.toml. It prints a
summary of under 20 lines for each kind, and writes it to a dotfile in the project.

Exit codes: 0 passed, 1 a check failed or could not run, 2 bad usage or
configuration, 130 interrupted.`,
		Example: `  verify              # every check
  verify --quick      # what is likeliest to fail, in a few seconds
  verify tests unit   # one named check
  verify -C web --format json`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          a.runAll,
	}
	root.SetVersionTemplate("verify {{.Version}}\n")
	root.SetFlagErrorFunc(flagError)
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	flags.StringVar(&a.configFile, "config", "", "read `FILE` in place of checks.toml; its folder is the project's root")
	flags.BoolVar(&a.force, "force", false, "reuse no earlier result")
	flags.BoolVar(&a.noBaseline, "no-baseline", false, "ignore checks.baseline, so that known failures fail")
	a.addQuickFlag(root)
	addFormatFlag(root, &a.format)
	_ = root.MarkPersistentFlagDirname("directory")

	for _, kind := range checks.Kinds() {
		root.AddCommand(a.kindCommand(kind))
	}
	root.AddCommand(a.initCommand(), a.statusCommand(), a.showCommand(), a.pageCommand(), a.baselineCommand())
	root.AddCommand(a.upCommand(), a.downCommand(), keeperCommand())
	root.AddCommand(a.promptCommand(), a.loopCommand(), a.budgetCommand())
	root.AddCommand(a.hookCommand(), a.installCommand(), a.uninstallCommand())
	root.AddCommand(completionCommand())
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Example = "  verify help tests"
	}
	return root
}

// open loads the project for a command that leaves the dotfiles alone.
func (a *app) open() (*engine.Project, error) {
	cfg, err := config.Load(a.dir, a.configFile)
	if err != nil {
		return nil, err
	}
	known, err := a.knownFailures(cfg.Root)
	if err != nil {
		return nil, err
	}
	return engine.Open(cfg, buildID(), known)
}

func (a *app) knownFailures(root string) (baseline.Version, error) {
	if a.noBaseline {
		return baseline.Off(root), nil
	}
	return baseline.Working(root)
}

// openToRun loads the project for a command that runs checks. An error in the
// configuration or the baseline is written to every existing dotfile, and to those of the wanted kinds.
func (a *app) openToRun(wanted ...checks.Kind) (*engine.Project, error) {
	file, err := config.Find(a.dir, a.configFile)
	if err != nil {
		writeErrorDotfiles(a.path(cmp.Or(a.configFile, config.FileName)), err) // it may have been deleted
		return nil, err
	}
	var known baseline.Version
	cfg, err := config.Read(file)
	if err == nil {
		known, err = a.knownFailures(cfg.Root)
	}
	if err != nil {
		writeErrorDotfiles(file, err, wanted...)
		return nil, err
	}
	return engine.Open(cfg, buildID(), known)
}

func writeErrorDotfiles(file string, cause error, wanted ...checks.Kind) {
	root := filepath.Dir(file)
	engine.WriteErrorDotfiles(root, slices.DeleteFunc(checks.Kinds(), func(kind checks.Kind) bool {
		return !slices.Contains(wanted, kind) && !store.At(root).HasDotfile(kind)
	}), cause)
}

// path resolves a file named on the command line, which -C applies to.
func (a *app) path(name string) string {
	return hostpath.Resolve(a.dir, name)
}

func warn(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "verify: "+format+"\n", args...)
}
