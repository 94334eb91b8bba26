package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/reporters"
)

// The formats that some commands treat specially.
const (
	formatText = "text"
	formatJSON = "json"
)

// formats has a row for each value of --format. root is the project's root.
var formats = []struct {
	name  string
	print func(ctx context.Context, root string, results []checks.Result) error
}{
	{formatText, func(_ context.Context, _ string, r []checks.Result) error { return printText(reporters.Summary(r)) }},
	{formatJSON, func(_ context.Context, _ string, r []checks.Result) error { return reporters.JSON(os.Stdout, r) }},
	{"junit", func(_ context.Context, _ string, r []checks.Result) error { return reporters.JUnit(os.Stdout, r) }},
	{"github", func(ctx context.Context, root string, r []checks.Result) error {
		return reporters.GitHub(os.Stdout, r, git.Prefix(ctx, root))
	}},
}

func formatNames() (names []string) {
	for _, row := range formats {
		names = append(names, row.name)
	}
	return names
}

func addFormatFlag(root *cobra.Command, value *string) {
	names := formatNames()
	last := len(names) - 1
	root.PersistentFlags().Var(choiceFlag{value, "FORMAT", names}, "format", "print the report as "+strings.Join(names[:last], ", ")+" or "+names[last])
	_ = root.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

// reportVerdict prints the results, and returns errFailed unless they passed.
func (a *app) reportVerdict(ctx context.Context, root string, results []checks.Result) error {
	if err := a.report(ctx, root, results); err != nil {
		warn("cannot print the report: %v", err)
		return errFailed
	}
	if !checks.Passed(results) {
		return errFailed
	}
	return nil
}

func (a *app) report(ctx context.Context, root string, results []checks.Result) error {
	return formats[slices.Index(formatNames(), a.format)].print(ctx, root, results)
}

func printText(report string) error {
	if isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" {
		report = reporters.Colored(report)
	}
	_, err := fmt.Print(report)
	return err
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
