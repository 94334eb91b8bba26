package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/hostpath"
	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/reporters"
)

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show [TEXT]",
		Short:   "Print the last failures in up to 80 lines, without running a check",
		Long:    "Print, in up to 80 lines, the last failures whose name, place or rule, or else message, holds TEXT.\nWith TEXT it adds what those tests printed and their whole diffs, and ends with the log's path.\nRuns no check.",
		Example: "  verify show\n  verify show test_total",
		PreRun:  restorePaths,
		RunE:    a.show,
	}
}

func (a *app) show(cmd *cobra.Command, args []string) error {
	p, err := a.open()
	if err != nil {
		return err
	}
	s, err := p.State(cmd.Context())
	if err != nil {
		return err
	}
	text, results := strings.Join(args, " "), s.Results(p.Config.Checks...)
	if a.format != formatText {
		shown := checks.Failing(results, text)
		if len(shown) == 0 {
			shown = results // an empty report would read as a pass
		}
		return a.report(cmd.Context(), p.Config.Root, shown)
	}
	var report string
	if text == "" {
		report = reporters.Show(results)
	} else {
		logs := newLogReader(p.Config)
		for i, r := range results {
			if r.Status != checks.Pass {
				results[i] = logs.redactor.Result(r)
			}
		}
		report = reporters.ShowMatches(results, text, logs)
	}
	if report != "" {
		return printText(report)
	}
	// Print the summary too, because the results without a failure may be stale.
	notice := "No failure in the last results."
	if text != "" {
		notice = fmt.Sprintf("No failure's name holds %q.", text)
	}
	return printText(notice + "\n\n" + reporters.BriefSummary(results))
}

// logReader opens the logs that the stored results name.
type logReader struct {
	config *config.Config
	// redactor has the secrets of today, of which some may be newer than a log.
	redactor redact.Redactor
}

func newLogReader(cfg *config.Config) logReader {
	return logReader{cfg, redact.New(cfg.ReadSecrets().Secrets(), redact.FixtureMatcher(cfg.Root))}
}

func (l logReader) Path(r checks.Result) (path, whyNot string) {
	rerun := "; run `verify " + string(r.Kind) + "` again"
	if r.Log == "" {
		if r.Status == checks.Fail && !r.NotRun && (r.Kind == checks.Tests || r.Kind == checks.Lint) {
			return "", "none was kept" + rerun
		}
		return "", ""
	}
	path = hostpath.Resolve(l.config.Root, filepath.FromSlash(r.Log))
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return "", "the file is gone" + rerun
	}
	if info.Size() == 0 {
		return "", "nothing was printed"
	}
	// From a working directory that is a link, ".." may lead elsewhere.
	here, _ := os.Getwd()
	relative, _ := filepath.Rel(here, path)
	if same, err := os.Stat(relative); err == nil && os.SameFile(info, same) {
		path = relative
	}
	return filepath.ToSlash(path), ""
}

func (l logReader) Quote(r checks.Result, failures []checks.Failure) []checks.Quoted {
	at := slices.IndexFunc(l.config.Checks, func(check *config.Check) bool { return check.Kind == r.Kind && check.Name == r.Check })
	if path, _ := l.Path(r); path == "" || at < 0 || len(failures) == 0 {
		return nil
	}
	root := l.config.Root
	options := parse.Options{Root: root, Dir: proc.Command{Root: root, Dir: l.config.Checks[at].Command().Dir}.WorkDir()}
	if r.Stale == "" {
		options.Files = os.DirFS(root)
	}
	log, whole := store.At(root).ReadLog(r.Log)
	quoted := parse.Quote(options, log, r.Counts, failures)
	for i := range quoted {
		if quoted[i] = l.redactor.Quoted(quoted[i]); !whole {
			quoted[i].Quotes = append(quoted[i].Quotes, checks.Quote{Title: "the output was so long that the log lacks its middle"})
		}
	}
	return quoted
}
