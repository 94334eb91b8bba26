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

func (a *app) pageCommand() *cobra.Command {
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
		RunE:              a.page,
	}
	cmd.Flags().String("viewport", "", "the window's size, as `WIDTHxHEIGHT` (default 1280x800)")
	cmd.Flags().String("login", "", "start with what the [[dom]] check `NAME` leaves behind")
	cmd.Flags().String("server", "", "open the path on the server `NAME`")
	cmd.Flags().String("timeout", "", "give up after `DURATION`, such as 30s")
	return cmd
}

func (a *app) page(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return errors.New("give one path or URL\nhint: write `verify page /cart` or `verify page http://localhost:3000/`")
	}
	keys := map[string]string{"path": args[0]} // the flags are named after the keys of a [[dom]] table
	for _, flag := range []string{"viewport", "login", "server", "timeout"} {
		keys[flag] = cmd.Flag(flag).Value.String()
	}
	cfg, err := config.Load(a.dir, a.configFile)
	if err != nil && web.IsURL(args[0]) && a.configFile+keys["login"]+keys["server"] == "" {
		cfg, err = config.AdHoc(a.dir, checks.DOM, nil)
	}
	if err != nil {
		return err
	}
	candidates, err := cfg.Page(keys)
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
		err = reporters.JSON(os.Stdout, []checks.Result{result}, outline...)
	default:
		return a.reportVerdict(cmd.Context(), cfg.Root, []checks.Result{result})
	}
	if err == nil && result.Status != checks.Pass {
		return errFailed
	}
	return err
}
