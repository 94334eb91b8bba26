package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/reporters"
)

// pageFlags stand for the keys of a [[dom]] table.
type pageFlags struct {
	viewport, login, server, timeout string
}

func (a *app) pageCommand() *cobra.Command {
	var flags pageFlags
	cmd := &cobra.Command{
		Use:   "page URL|PATH",
		Short: "Print a text outline of a rendered page, in place of a screenshot",
		Long: `Open one page in the browser, and print its status, errors, title, headings, landmarks,
forms and controls, with selectors that a [[dom]] check can use. A path is opened on the
server of checks.toml. If a check lists it, it gets that check's server, needs, login, headers
and viewport. Writes no dotfile.`,
		Example: `  verify page /cart
  verify page /account --login sign-in --viewport 390x844
  verify page http://localhost:5173/   # needs no checks.toml`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.page(cmd, args, flags) },
	}
	cmd.Flags().StringVar(&flags.viewport, "viewport", "", "the window's size, as `WIDTHxHEIGHT` (default 1280x800)")
	cmd.Flags().StringVar(&flags.login, "login", "", "start with what the [[dom]] check `NAME` leaves behind")
	cmd.Flags().StringVar(&flags.server, "server", "", "open the path on the server `NAME`")
	cmd.Flags().StringVar(&flags.timeout, "timeout", "", "give up after `DURATION`, such as 30s")
	return cmd
}

func (a *app) page(cmd *cobra.Command, args []string, flags pageFlags) error {
	if len(args) != 1 || args[0] == "" {
		return errors.New("give one path or URL\nhint: write `verify page /cart` or `verify page http://localhost:3000/`")
	}
	cfg, err := config.Load(a.dir, a.configFile)
	if err != nil && web.IsURL(args[0]) && a.configFile+flags.login+flags.server == "" {
		cfg, err = config.AdHoc(a.dir, checks.DOM, nil)
	}
	if err != nil {
		return err
	}
	candidates, err := cfg.Page(map[string]string{
		"path": args[0], "viewport": flags.viewport, "login": flags.login, "server": flags.server, "timeout": flags.timeout,
	})
	if err != nil {
		return err
	}
	result, outline, err := engine.Page(cmd.Context(), cfg, candidates)
	if err != nil {
		return err
	}
	switch a.format {
	case formatText:
		err = printText(reporters.Page(result, outline))
	case formatJSON:
		err = reporters.PageJSON(os.Stdout, result, outline)
	default:
		return a.reportVerdict(cmd.Context(), cfg.Root, []checks.Result{result})
	}
	if err == nil && result.Status != checks.Pass {
		return errFailed
	}
	return err
}
