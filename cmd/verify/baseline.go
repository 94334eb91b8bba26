package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/atomicfile"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

func (a *app) baselineCommand() *cobra.Command {
	var prune bool
	cmd := &cobra.Command{
		Use:   "baseline [KIND|NAME...]",
		Short: "List today's failures in checks.baseline, so that only new ones fail",
		Long: `Run the checks, or the named ones, and write their failures to checks.baseline. Commit
that file: a check passes while it has no other failure.

Exit codes: 0 written, 1 a failure could not be listed.`,
		Example: "  verify baseline\n  verify baseline eslint\n  verify baseline --prune   # after fixing some",
		RunE:    func(cmd *cobra.Command, names []string) error { return a.baseline(cmd.Context(), names, prune) },
	}
	cmd.ValidArgsFunction = a.completeNames(checks.Kinds()...)
	cmd.Flags().BoolVar(&prune, "prune", false, "add nothing, and only remove what a complete run shows to be fixed")
	return cmd
}

func (a *app) baseline(ctx context.Context, names []string, prune bool) error {
	if a.noBaseline {
		return errors.New("--no-baseline does not apply to this command\nhint: to start anew, delete " + checks.BaselineFile)
	}
	p, err := a.openToRun()
	if err != nil {
		return err
	}
	cfg := p.Config
	selected := cfg.Checks
	if len(names) > 0 {
		if selected, err = cfg.Select(names); err != nil {
			return err
		}
	}
	if len(selected) == 0 {
		return nothingToRun(cfg)
	}
	p.Loader.Baseline = baseline.Off(cfg.Root)
	progress, erase := liveProgress()
	results, err := p.Run(ctx, state.Request{Checks: selected, Force: true, Tolerant: true}, engine.Options{Progress: progress})
	if erase(); err != nil {
		return err
	}
	outcome, refused, err := updateBaseline(cfg, selected, results, prune)
	if err != nil {
		return err
	}
	if p.Loader.Baseline, err = baseline.Working(cfg.Root); err != nil {
		return err
	}
	s, err := p.State(ctx)
	if err != nil {
		return err
	}
	if p.SyncDotfiles(s); a.format != formatText {
		err = a.report(ctx, cfg.Root, s.Results(selected...))
	} else {
		_, err = fmt.Print(outcome)
	}
	if len(git.Ignored(ctx, cfg.Root, []string{checks.BaselineFile})) > 0 {
		warn("git ignores %s, so nobody else gets it; remove that rule from .gitignore", checks.BaselineFile)
	}
	if reportRefused(refused, prune); err != nil || len(refused) > 0 {
		return cmp.Or(err, errFailed)
	}
	return nil
}

// updateBaseline writes the results to the file as it is after the run, and says what changed.
func updateBaseline(cfg *config.Config, selected []*config.Check, results []checks.Result, prune bool) (outcome string, refused []checks.Result, err error) {
	text, err := baseline.Read(cfg.Root)
	if err != nil {
		return "", nil, err
	}
	before, err := baseline.Parse(text)
	if err != nil {
		return "", nil, err
	}
	file, byCheck := before.Clone(), map[config.Key][]checks.Result{}
	for _, r := range results {
		byCheck[config.KeyOf(r)] = append(byCheck[config.KeyOf(r)], r)
	}
	update := file.Record
	if prune {
		update = file.Prune
	} else if len(selected) == len(cfg.Checks) {
		file.KeepOnly(checksBeside(cfg))
	}
	for _, check := range selected {
		refused = append(refused, update(check.Name, byCheck[check.Key()])...)
	}
	added, removed := file.Beyond(before), before.Beyond(file)
	outcome = fmt.Sprintf("%s lists %s: %d added, %d removed.\n", checks.BaselineFile, phrase.Count(file.Len(), "known failure"), added, removed)
	updated := file.Text()
	switch {
	case text == "" && file.Len() == 0:
		return "No failure was listed, so " + checks.BaselineFile + " was not written.\n", refused, nil
	case updated == before.Text():
		return outcome, refused, nil
	}
	path := filepath.Join(cfg.Root, checks.BaselineFile)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := atomicfile.Write(path, []byte(updated), 0o644); err != nil {
		return "", nil, fmt.Errorf("cannot write %s: %w", checks.BaselineFile, err)
	}
	return outcome + "Review it, and commit it.\n", refused, nil
}

// checksBeside returns the checks of all configurations in the project's root, since they share its baseline.
func checksBeside(cfg *config.Config) []*config.Check {
	all := slices.Clone(cfg.Checks)
	names, _ := fs.Glob(os.DirFS(cfg.Root), "*.toml")
	for _, name := range names {
		if other, err := config.Read(filepath.Join(cfg.Root, name)); err == nil {
			all = append(all, other.Checks...)
		}
	}
	return all
}

func reportRefused(refused []checks.Result, prune bool) {
	const most = 10
	verb := "list"
	if prune {
		verb = "prune"
	}
	for _, r := range refused[:min(len(refused), most)] {
		warn("cannot %s the failures of %s: %s", verb, phrase.OneLine(r.Name), phrase.Printable(r.Doubt))
	}
	if len(refused) > most {
		warn("nor those of %d more; `verify` shows them", len(refused)-most)
	}
}

// manyFailures is from how many on a first run suggests a baseline.
const manyFailures = 10

// suggestBaseline tells a person, once, that old failures can be set aside. An agent could use that to hide its own.
func suggestBaseline(p *engine.Project, results []checks.Result) {
	if !isTerminal(os.Stderr) || agents.IsCaller() || prompt.InLoop(p.Config.Root) || p.Loader.Baseline.ID != "" || p.Loader.Baseline.IsOff {
		return
	}
	old := 0
	for _, r := range results {
		for _, f := range r.Failures {
			if r.Status == checks.Fail && !f.New && !f.Blocking {
				old += 1 + f.More
			}
		}
	}
	if old >= manyFailures && store.At(p.Config.Root).MarkOnce("suggested-baseline") {
		fmt.Fprintf(os.Stderr, "\nhint: if these %d failures are old, `verify baseline` sets them aside, so that only new ones fail\n", old)
	}
}
