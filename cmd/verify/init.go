package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/verify/verify/internal/agents"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/install"
	"github.com/verify/verify/internal/scaffold"
)

const nextSteps = `
Next:
  verify                  run the checks
  verify install claude   put their results in the agent's prompt (or %s)
  verify install git      run the tests and linters before each commit
`

func (a *app) initCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a checks.toml for this project",
		Long: `Read the project in this folder, and write a checks.toml with its tests, linters, dev
server and the routes that need no parameters. Add what the checks write to .gitignore.
Runs none of the project's code, and never overwrites a checks.toml.`,
		Example:           "  verify init\n  verify init --print   # show the draft, and write nothing",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return a.initProject(cmd, printOnly) },
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the configuration, and write nothing")
	return cmd
}

func (a *app) initProject(cmd *cobra.Command, printOnly bool) error {
	file := a.path(cmp.Or(a.configFile, config.FileName))
	root, err := filepath.Abs(filepath.Dir(file))
	if info, statErr := os.Stat(root); err != nil || statErr != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder\nhint: correct -C or --config", filepath.Dir(file))
	}
	draft, err := scaffold.Read(cmd.Context(), root)
	if err != nil {
		return err
	}
	if printOnly {
		for _, note := range draft.Notes {
			warn("%s", note)
		}
		_, err := fmt.Print(draft.Text)
		return err
	}
	if outer, err := config.Find(root, ""); err == nil && a.configFile == "" {
		draft.Notes = append(draft.Notes, "in this folder and below, verify now reads the new file in place of "+outer)
	}
	for _, conflict := range install.NameConflicts(root) {
		draft.Notes = append(draft.Notes, conflict.Error())
	}
	if err := createFile(file, draft.Text); err != nil {
		return err
	}
	fmt.Print(describeDraft(file, draft))
	ignoreGenerated(root, draft.Generated)
	for _, note := range draft.Notes {
		fmt.Println("Note:", note)
	}
	fmt.Printf(nextSteps, strings.Join(agents.Names()[1:], ", "))
	return nil
}

// createFile writes a file that does not exist yet, whole or not at all.
func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and was left as it is\nhint: `verify init --print` shows what would be written", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}

func describeDraft(file string, draft scaffold.Draft) string {
	if len(draft.Found) == 0 {
		return fmt.Sprintf("Found no tests, linters or server here. Wrote %s with examples; fill in your own commands.\n", file)
	}
	return fmt.Sprintf("Wrote %s\n  %s\n", file, strings.Join(draft.Found, "\n  "))
}

// ignoreGenerated adds to .gitignore. An error is only a warning, because the configuration is already written.
func ignoreGenerated(root string, patterns []string) {
	const added = "Added to .gitignore:"
	changed, err := install.IgnoreDotfiles(root)
	if changed {
		fmt.Println(added, "verify's summaries")
	}
	if err == nil && len(patterns) > 0 {
		if err = install.Ignore(root, "What the checks write", patterns); err == nil {
			fmt.Println(added, strings.Join(patterns, " "))
		}
	}
	if err != nil {
		warn("%v", err)
	}
}
