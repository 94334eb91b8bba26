package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/reporters"
)

// format is the value of --format.
type format string

const (
	formatText   format = "text"
	formatJSON   format = "json"
	formatJUnit  format = "junit"
	formatGitHub format = "github"
)

var formats = []string{string(formatText), string(formatJSON), string(formatJUnit), string(formatGitHub)}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "FORMAT" }

func (f *format) Set(value string) error {
	if !slices.Contains(formats, value) {
		return errors.New("choose from " + strings.Join(formats, ", "))
	}
	*f = format(value)
	return nil
}

// conclude prints the results, and gives their verdict as the command's.
func (a *app) conclude(ctx context.Context, root string, results []checks.Result) error {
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
	switch a.format {
	case formatJSON:
		return reporters.JSON(os.Stdout, results)
	case formatJUnit:
		return reporters.JUnit(os.Stdout, results)
	case formatGitHub:
		return reporters.GitHub(os.Stdout, results, git.Prefix(ctx, root))
	default:
		return printText(reporters.Summary(results))
	}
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
