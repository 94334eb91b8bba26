//go:build linux

package quick

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/verify/verify/e2e/mutants/plant"
	"github.com/verify/verify/e2e/mutants/suite"
)

// bench is a committed copy of a project, whose suite has passed under verify.
type bench struct {
	Options
	suite.Slow
	copy suite.Copy
	// kept lasts between runs of this program. It holds what depends only on the project.
	kept string
	result
}

// measure plants bugs, one at a time, until there were enough that the whole suite finds.
func measure(ctx context.Context, project suite.Slow, options Options) (result, error) {
	// Go's caches go by the path, so it is the same every time.
	copies := filepath.Join(options.Tools, "copies", project.Name)
	defer os.RemoveAll(copies)
	b := &bench{Options: options, Slow: project, kept: filepath.Join(options.Tools, "kept", project.Name)}
	if err := errors.Join(os.RemoveAll(copies), b.setUp(ctx, copies)); err != nil {
		return result{}, err
	}
	bugs, err := plant.Shuffled(b.copy.Root, b.copy.Sources(), b.Seed)
	for _, bug := range bugs {
		if len(b.quick) == b.Bugs || err != nil {
			break
		}
		if err = errors.Join(bug.Plant(b.copy.Root), b.try(ctx, bug), bug.Remove(b.copy.Root)); err != nil {
			err = fmt.Errorf("%w, with %s", err, bug.Diff())
		}
	}
	return b.result, err
}

func (b *bench) setUp(ctx context.Context, parent string) (err error) {
	if b.copy, err = b.CopyTo(ctx, parent, b.Tools); err != nil {
		return err
	}
	config := fmt.Sprintf("[[tests]]\nrun = %q\ntimeout = \"30m\"\n", b.Runner.Command)
	err = errors.Join(os.MkdirAll(b.kept, 0o755), os.WriteFile(filepath.Join(b.copy.Root, "checks.toml"), []byte(config), 0o644))
	const commit = `printf '%s\n' node_modules '.*-summary' >.gitignore && git init -q && git add -A &&
		git -c user.name=bench -c user.email=bench@example.com commit -qm Start`
	for _, script := range []string{commit, b.Prepare, `"$VERIFY" tests`, `cp -a .verify "$TMPDIR/passed"`} {
		if err != nil {
			break
		}
		var run testRun
		if run, err = b.run(ctx, 30*time.Minute, script, ""); err == nil && (run.hasFailed || run.hasHung) {
			err = fmt.Errorf("%s fails with no bug planted:\n%s", script, run.output)
		}
		if strings.HasSuffix(script, " tests") {
			b.whole = run
		}
	}
	return err
}

// try counts a bug unless it does not compile, hangs, or is found by no test.
func (b *bench) try(ctx context.Context, bug plant.Bug) error {
	b.planted++
	// A bug that does not count is remembered, because finding that out takes longest.
	mark := filepath.Join(b.kept, fmt.Sprintf("uncounted-%x", sha256.Sum256([]byte(bug.Diff()))))
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	quick, outcome, err := b.judge(ctx, bug)
	if err != nil {
		return err
	}
	if b.Verbose {
		heading, _, _ := strings.Cut(quick.output, "\n")
		log.Printf("%s in %.1f s: %s\n%s", outcome, quick.wall.Seconds(), heading, bug.Diff())
	}
	switch outcome {
	case "hangs":
		return nil
	case "does not compile", "harmless":
		return os.WriteFile(mark, []byte(outcome+": "+bug.Diff()), 0o644)
	}
	b.quick = append(b.quick, quick)
	if b.Peer != "" && len(b.peer) < b.PeerBugs {
		peer, err := b.run(ctx, 3*b.whole.wall, b.Peer+` "$1"`, bug.File)
		b.peer = append(b.peer, peer)
		return err
	}
	return nil
}

// judge starts each quick run from the stored pass, so that no earlier bug helps it.
func (b *bench) judge(ctx context.Context, bug plant.Bug) (quick testRun, outcome string, err error) {
	if _, err := b.run(ctx, time.Minute, `rm -r .verify && cp -a "$TMPDIR/passed" .verify`, ""); err != nil {
		return quick, "", err
	}
	quick, err = b.run(ctx, 2*b.whole.wall, `exec "$VERIFY" --quick`, "")
	switch {
	case err != nil || quick.hasHung:
		return quick, "hangs", err
	case quick.hasFailed && !strings.Contains(quick.output, "\nFAIL"):
		return quick, "", fmt.Errorf("verify did not run the tests:\n%s", quick.output)
	case quick.hasFailed:
		build, err := b.run(ctx, 10*time.Minute, b.Builds, bug.File)
		if build.hasFailed {
			return quick, "does not compile", err
		}
		return quick, "found", err
	}
	whole, err := b.run(ctx, 4*b.whole.wall, "{ "+b.Verdict+"; } || "+b.Runner.Command, bug.File)
	if whole.hasFailed || whole.hasHung {
		return quick, "missed", err
	}
	return quick, "harmless", err
}

func (b *bench) run(ctx context.Context, limit time.Duration, script, file string) (testRun, error) {
	started, used := time.Now(), childrensTime()
	output, code, err := b.copy.Run(ctx, limit, "export GOPROXY=off; KEPT=$2 VERIFY=$3; "+script, file, b.kept, b.Verify)
	run := testRun{wall: time.Since(started), cpu: childrensTime() - used, output: output}
	if errors.Is(err, context.DeadlineExceeded) {
		run.hasHung = true
		return run, nil
	}
	run.hasFailed = code != 0
	return run, err
}

func childrensTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
