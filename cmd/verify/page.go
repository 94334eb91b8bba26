package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/reporters"
)

// pageFlags are those of `verify page` that are no key of a [[dom]] table.
type pageFlags struct {
	steps                     []string
	check, within, screenshot string
}

func (a *app) pageCommand() *cobra.Command {
	var flags pageFlags
	cmd := &cobra.Command{
		Use:   "page [URL|PATH]",
		Short: "Print a text outline of a rendered page, in place of a screenshot",
		Long: `Open one page in the browser, and print its status, errors, visual faults, headings, forms
and controls, with selectors that a [[dom]] check can use. A path is opened on the
server of checks.toml. If a check lists it, it gets that check's server, needs, login, headers
and viewport. Writes no dotfile.`,
		Example: `  verify page /cart
  verify page /account --login sign-in --viewport 390x844
  verify page /cart --step '{ click = "text=Pay" }' --within dialog
  verify page --check checkout         # as that check leaves it
  verify page http://localhost:5173/   # needs no checks.toml`,
		ValidArgsFunction: cobra.NoFileCompletions,
		PreRun:            restorePaths,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.page(cmd, args, flags) },
	}
	a.addServerFlags(cmd)
	cmd.Flags().String("viewport", "", "the window's size, as `WIDTHxHEIGHT` (default 1280x800)")
	cmd.Flags().String("timeout", "", "give up after `DURATION`, such as 30s")
	cmd.Flags().StringArrayVar(&flags.steps, "step", nil, "first do `STEP`, an item of a check's steps; may be repeated")
	cmd.Flags().StringVar(&flags.check, "check", "", "show the page as the [[dom]] check `NAME` leaves it, passed or failed")
	cmd.Flags().StringVar(&flags.within, "within", "", "outline only the element `SELECTOR`, in more depth")
	cmd.Flags().StringVar(&flags.screenshot, "screenshot", "", "also save a PNG of the window as `FILE`")
	for _, flag := range []string{"viewport", "timeout", "step", "within"} {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.NoFileCompletions)
	}
	_ = cmd.RegisterFlagCompletionFunc("check", a.completeFlag(func(cfg *config.Config) []string { return cfg.Names(checks.DOM) }))
	_ = cmd.MarkFlagFilename("screenshot", "png")
	return cmd
}

func (a *app) page(cmd *cobra.Command, args []string, flags pageFlags) error {
	keys := flagValues(cmd, "viewport", "login", "server", "timeout")
	if keys["path"] = strings.Join(args, ""); len(args) > 1 || keys["path"]+flags.check == "" {
		return errors.New("give one path or URL, or --check NAME\nhint: write `verify page /cart` or `verify page http://localhost:3000/`")
	}
	if err := a.checkScreenshotFile(flags.screenshot); err != nil {
		return fmt.Errorf("--screenshot: %w", err)
	}
	cfg, err := a.configToVisit(checks.DOM, keys["path"], keys["login"]+keys["server"]+flags.check != "")
	if err != nil {
		return err
	}
	candidates, err := cfg.Page(config.PageRequest{Kind: checks.DOM, Keys: keys, Steps: flags.steps, Check: proc.TypedPath(flags.check)})
	if err != nil {
		return err
	}
	look := kinds.Look{Outline: true, Within: flags.within, Screenshot: flags.screenshot != ""}
	visit := schedule.Visit{Paths: [][]config.PageCandidate{candidates}, Look: look}
	visited, err := visitPaths(cmd.Context(), cfg, visit)
	if err != nil {
		return err
	}
	defer printHints(cfg, visit, visited)
	unsaved := a.saveScreenshot(flags.screenshot, &visited)
	if err := a.reportVisit(cmd.Context(), cfg.Root, visited, reporters.Page); unsaved == nil {
		return err
	}
	warn("--screenshot: %v", unsaved)
	return errFailed
}

// checkScreenshotFile finds a mistake before the server starts. A mistyped flag must not overwrite a source file.
func (a *app) checkScreenshotFile(name string) error {
	if name == "" {
		return nil
	}
	if !strings.EqualFold(filepath.Ext(name), ".png") {
		return fmt.Errorf("the picture is a PNG, and %q does not end in .png\nhint: write --screenshot page.png", name)
	}
	if info, err := os.Stat(filepath.Dir(a.path(name))); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s\nhint: create it, or choose another", filepath.Dir(name))
	}
	return nil
}

// saveScreenshot writes the picture, if one was asked for, and names it in the outline.
func (a *app) saveScreenshot(name string, visited *schedule.Visited) error {
	switch {
	case name == "":
		return nil
	case visited.Screenshot == nil:
		return fmt.Errorf("there is no page to picture, so %s was not written", name)
	}
	if err := os.WriteFile(a.path(name), visited.Screenshot, 0o600); err != nil {
		return err
	}
	visited.Outline = append([]string{"screenshot: " + name}, visited.Outline...)
	return nil
}
