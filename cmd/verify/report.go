package main

import (
	"context"
	"errors"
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

// format is the value of --format.
type format string

// The formats that some commands treat specially.
const (
	formatText format = "text"
	formatJSON format = "json"
)

// formats has a row for each value of --format. root is the project's root.
var formats = []struct {
	name  format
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
		names = append(names, string(row.name))
	}
	return names
}

func addFormatFlag(root *cobra.Command, value *format) {
	names := formatNames()
	last := len(names) - 1
	root.PersistentFlags().Var(value, "format", "print the report as "+strings.Join(names[:last], ", ")+" or "+names[last])
	_ = root.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "FORMAT" }

func (f *format) Set(value string) error {
	if !slices.Contains(formatNames(), value) {
		return errors.New("choose from " + strings.Join(formatNames(), ", "))
	}
	*f = format(value)
	return nil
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
	return formats[slices.Index(formatNames(), string(a.format))].print(ctx, root, results)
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
