//go:build linux

// Package quick plants bugs in slow suites that others wrote. It measures how many of those that the
// whole suite finds `verify --quick` finds too, and in what part of the time.
package quick

import (
	"context"
	"fmt"
	"strings"

	"github.com/verify/verify/e2e/mutants/suite"
)

// Options says what to measure.
type Options struct {
	// Verify is the binary, and Tools the folder in which package.json was installed.
	Verify, Tools string
	// Only selects the suites whose name, with "quick " before it, holds this.
	Only string
	Seed uint64
	// Bugs is how many to count in each suite, and PeerBugs on how many of them to try the runner's own choice.
	Bugs, PeerBugs int
	// Verbose logs each bug and what became of it.
	Verbose bool
}

// PrintTable measures the suites one at a time.
func PrintTable(ctx context.Context, options Options) error {
	head := tableHead
	for _, project := range suite.SlowProjects {
		if !strings.Contains("quick "+project.Name, options.Only) {
			continue
		}
		result, err := measure(ctx, project, options)
		if err != nil {
			return fmt.Errorf("%s: %w", project.Name, err)
		}
		fmt.Print(head, result.rows(project))
		head = ""
	}
	return nil
}
