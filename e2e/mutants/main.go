//go:build linux

// Command mutants plants one-token bugs in projects that others wrote, and judges verify's summaries
// by the test runners' own reports. `make mutants` sets it up.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/verify/verify/e2e/mutants/suite"
)

var (
	verify = flag.String("verify", "verify", "the binary to measure")
	tools  = flag.String("tools", "", "the folder in which package.json was installed")
	seed   = flag.Uint64("seed", 1, "decides which bugs are planted")
	wanted = flag.Int("n", 9, "killed mutants for each project")
	only   = flag.String("only", "", "measure only the projects whose name holds this")
	keep   = flag.String("keep", "", "save each killed or misjudged mutant's diff, output, truth and summary in this `folder`")
	copies = flag.String("copies", "", "copy the projects to this `folder` and leave them there")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	parent, err := filepath.Abs(*copies)
	if *copies == "" {
		parent, err = os.MkdirTemp("", "verify-mutants-")
		defer os.RemoveAll(parent)
	}
	if err != nil {
		return err
	}
	var (
		group    errgroup.Group
		mutex    sync.Mutex
		total    tally
		problems []error
	)
	group.SetLimit(runtime.NumCPU())
	fmt.Println(tableHead)
	for _, project := range suite.Projects {
		if !strings.Contains(project.Name, *only) {
			continue
		}
		group.Go(func() error {
			result, err := measure(ctx, project, parent)
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			mutex.Lock()
			defer mutex.Unlock()
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", project.Name, err))
			}
			total.merge(result)
			fmt.Println(result.row(project.Name))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	fmt.Println(total.row("All"))
	for _, goal := range total.missedGoals() {
		problems = append(problems, errors.New(goal))
	}
	return errors.Join(problems...)
}
