package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func visibleCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			all = append(all, visibleCommands(sub)...)
		}
	}
	return all
}

func TestHelpOfEveryCommandShowsAnExampleThatParses(t *testing.T) {
	for _, cmd := range visibleCommands(newRoot()) {
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			var help strings.Builder
			root := newRoot()
			root.SetOut(&help)
			root.SetArgs(append(strings.Fields(cmd.CommandPath())[1:], "--help"))
			if err := root.Execute(); err != nil {
				t.Fatal(err)
			}
			_, examples, _ := strings.Cut(help.String(), "\nExamples:\n")
			examples, _, _ = strings.Cut(examples, "\n\n")
			if !strings.Contains(examples, cmd.CommandPath()) {
				t.Fatalf("no example of the command in:\n%s", &help)
			}
			for line := range strings.Lines(examples) {
				if err := parseExample(line); err != nil {
					t.Errorf("%s%v", line, err)
				}
			}
		})
	}
}

// parseExample checks the commands, flags and number of arguments of the call in a line of shell.
func parseExample(line string) error {
	_, call, _ := strings.Cut(line, "verify ")
	if end := strings.IndexAny(call, "#|<>)&;"); end >= 0 {
		call = call[:end]
	}
	cmd, args, err := newRoot().Find(strings.Fields(call))
	if err != nil || cmd.DisableFlagParsing {
		return err
	}
	if err := cmd.ParseFlags(args); err != nil {
		return err
	}
	return cmd.ValidateArgs(cmd.Flags().Args())
}
