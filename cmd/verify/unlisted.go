package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/web"
	"github.com/verify/verify/reporters"
)

// addServerFlags adds the flags for a path on the command line. They are named after the keys of a check.
func (a *app) addServerFlags(cmd *cobra.Command) {
	cmd.Flags().String("login", "", "visit the path signed in by the check `NAME`")
	cmd.Flags().String("server", "", "visit the path on the server `NAME`")
	_ = cmd.RegisterFlagCompletionFunc("login", a.completeFlag((*config.Config).LoginNames))
	_ = cmd.RegisterFlagCompletionFunc("server", a.completeFlag((*config.Config).ServerNames))
}

// completeFlag offers names from the configuration.
func (a *app) completeFlag(names func(*config.Config) []string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		cfg, err := config.Load(a.dir, a.configFile)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return slices.DeleteFunc(names(cfg), func(name string) bool { return strings.ContainsAny(name, "\t\n") }), cobra.ShellCompDirectiveNoFileComp
	}
}

func flagValues(cmd *cobra.Command, names ...string) map[string]string {
	values := map[string]string{}
	for _, name := range names {
		values[name] = cmd.Flag(name).Value.String()
	}
	return values
}

func hasServerFlags(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("login") || cmd.Flags().Changed("server")
}

func wantsBody(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool("body") // only routes has the flag
	return wanted
}

func isPathOrURL(arg string) bool {
	return strings.HasPrefix(arg, "/") || web.IsURL(arg)
}

// runAsPaths visits every argument as a path, even one that a check lists, because the flags ask for another request.
func (a *app) runAsPaths(cmd *cobra.Command, kind checks.Kind, args []string) error {
	if wantsBody(cmd) && (len(args) != 1 || !isPathOrURL(args[0])) {
		return errors.New("--body is for one path\nhint: write `verify routes /api/items --body`")
	}
	if len(args) == 0 || slices.ContainsFunc(args, func(arg string) bool { return !isPathOrURL(arg) }) {
		return fmt.Errorf("--login and --server are for paths; a check has its own\nhint: write `verify %s /account --login NAME`", kind)
	}
	cfg, err := a.configToVisit(kind, args[0], hasServerFlags(cmd))
	if err != nil {
		return err
	}
	return a.runUnlisted(cmd, cfg, kind, args, nil)
}

// configToVisit does without a configuration for a whole URL, unless a flag names a table of it.
func (a *app) configToVisit(kind checks.Kind, path string, namesTable bool) (*config.Config, error) {
	cfg, err := config.Load(a.dir, a.configFile)
	if err != nil && web.IsURL(path) && a.configFile == "" && !namesTable {
		return config.AdHoc(a.dir, kind, nil)
	}
	return cfg, err
}

// runUnlisted visits paths that are not the names of checks, together with any checks that are named, and stores nothing.
func (a *app) runUnlisted(cmd *cobra.Command, cfg *config.Config, kind checks.Kind, paths, names []string) (err error) {
	if a.quick {
		return errQuickNeedsChecks
	}
	var visit schedule.Visit
	if len(names) > 0 {
		if visit.Checks, err = cfg.Named(kind, names); err != nil {
			return err
		}
	}
	for _, path := range paths {
		keys := flagValues(cmd, "login", "server")
		keys["path"] = path
		candidates, err := cfg.Page(config.PageRequest{Kind: kind, Keys: keys, KeepsAssertions: true})
		if err != nil {
			return err
		}
		visit.Paths = append(visit.Paths, candidates)
	}
	visit.Look.Outline = kind == checks.Routes && len(paths)+len(names) == 1
	visited, err := visitPaths(cmd.Context(), cfg, visit)
	if err != nil {
		return err
	}
	defer printHints(cfg, visit, visited)
	return a.reportVisit(cmd.Context(), cfg.Root, visited, reporters.Response)
}

// printHints names the likely mistake on the command line for a path that was not found, or refused.
func printHints(cfg *config.Config, visit schedule.Visit, visited schedule.Visited) {
	for i, result := range visited.Results[len(visited.Results)-len(visit.Paths):] {
		candidate := visit.Paths[i][len(visit.Paths[i])-1]
		switch status, _, _ := strings.Cut(result.Note, " "); {
		case result.Status != checks.Fail:
		case status == "404":
			if hint := cfg.SuggestName(result.Kind, result.Name); hint != "" {
				warn("no check is called %q\nhint: %s", result.Name, hint)
			}
		case (status == "401" || status == "403") && len(candidate.Unsent) > 0:
			warn("the login's ${%s} was not sent, because no route sends it to this server\nhint: choose another with --server, or add a route with headers = { Authorization = \"Bearer ${%[1]s}\" }", candidate.Unsent[len(candidate.Unsent)-1])
			return
		case (status == "401" || status == "403" || strings.Contains(result.Note, "login")) && !candidate.IsSignedIn() && len(cfg.UsedLogins()) > 0:
			warn("the request was not signed in\nhint: add --login %s", strings.Join(cfg.UsedLogins(), " or --login "))
			return
		}
	}
}

var errQuickNeedsChecks = errors.New("--quick chooses among the checks of checks.toml\nhint: leave it out, or give a check's name")

func visitPaths(ctx context.Context, cfg *config.Config, visit schedule.Visit) (schedule.Visited, error) {
	progress, erase := liveProgress()
	defer erase()
	return engine.Visit(ctx, cfg, visit, progress)
}

// reportVisit is reportVerdict, with the outline if there is only one result.
func (a *app) reportVisit(ctx context.Context, root string, visited schedule.Visited, asText func(checks.Result, []string) string) (err error) {
	switch {
	case a.format == formatJSON:
		err = reporters.JSON(os.Stdout, visited.Results, visited.Outline...)
	case a.format == formatText && len(visited.Results) == 1:
		err = printText(asText(visited.Results[0], visited.Outline))
	default:
		return a.reportVerdict(ctx, root, visited.Results)
	}
	if err == nil && !checks.Passed(visited.Results) {
		return errFailed
	}
	return err
}
