// Package loop runs a fresh agent repeatedly, until the checks pass or it stops
// making progress. An iteration makes progress if it ticks a box of the plan, or
// fixes a failure without returning to an earlier set of failures. Any other is a stall.
package loop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/prompt"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/textfile"
)

// Options says what to loop on.
type Options struct {
	Config *config.Config
	// Version is verify's version, which goes into fingerprints.
	Version string
	// Baseline is the working checks.baseline when the loop is started.
	Baseline baseline.Version
	Task     prompt.Task
	Role     prompt.Role
	Agent    []string
	// Force reuses no result.
	Force bool
	// Restart drops the progress of an interrupted loop.
	Restart bool
	// Out gets a line for each iteration.
	Out  io.Writer
	Warn func(message string)
	// Watch shows a progress line on a terminal until erase is called.
	Watch func() (show schedule.Progress, erase func())
}

// Outcome is how a loop ended.
type Outcome struct {
	Done bool
	// Verdict is one line, which starts with "done" or "stopped".
	Verdict string
	// Spent is the token usage that the agents reported, if any.
	Spent   string
	Results []checks.Result
}

type loop struct {
	Options
	progress *progress
	results  []checks.Result
	// snapshot is the project's files after the last checks.
	snapshot *inputs.Snapshot
	warned   map[string]bool
}

// Run loops until the work is done or the breaker trips. If it is interrupted,
// the next call for the same task goes on from there. No lock is held while the
// agent works, so it can run verify itself; nothing prevents two loops in one tree.
func Run(ctx context.Context, options Options) (Outcome, error) {
	if prompt.InLoop(options.Config.Root) {
		return Outcome{}, errors.New("the agent of a loop cannot start another in the same project\nhint: run `verify` to see the checks")
	}
	l := &loop{Options: options, warned: map[string]bool{}}
	if err := l.begin(ctx); err != nil {
		return Outcome{}, err
	}
	for {
		if outcome, ended := l.outcome(); ended {
			l.progress.Ended = outcome.Verdict
			l.save()
			return outcome, nil
		}
		if err := l.iterate(ctx); err != nil {
			return Outcome{}, err
		}
	}
}

// begin runs the checks before the first iteration, or after an interruption.
func (l *loop) begin(ctx context.Context) (err error) {
	resumed := l.resume()
	if !resumed {
		if l.progress, err = l.newProgress(); err != nil {
			return err
		}
	}
	l.Baseline.File()                                                               // read it now, since the agent could delete the stored copy
	l.snapshot, _ = inputs.Load(store.At(l.Config.Root).Dir(), l.progress.Snapshot) // without it, the changed files are just not named
	entry := iteration{Number: len(l.progress.Iterations) + 1, Agent: "interrupted"}
	if err := l.checkProject(ctx, &entry); err != nil {
		return err
	}
	if resumed && entry.hasChanges() {
		entry.Stall = "" // an interruption is not a stall
		l.record(entry)
	}
	l.save()
	return nil
}

// resume continues an interrupted loop on the same task. It uses the checks that
// the loop began with, because its agent may have edited them since.
func (l *loop) resume() bool {
	saved := loadProgress(l.Config.Root)
	if l.Restart || saved == nil || saved.Ended != "" || saved.Task != l.taskName() {
		return false
	}
	original, err := config.Parse(l.Config.File, saved.Config)
	if err != nil {
		return false
	}
	limits := l.Config.Loop
	limits.Plan = original.Loop.Plan
	original.Loop = limits
	l.Config, l.progress = original, saved
	if earlier, found := baseline.Kept(l.Config.Root, saved.Baseline); found && !l.Baseline.IsOff {
		l.Baseline = earlier
	}
	fmt.Fprintf(l.Out, "resuming an interrupted loop after %s; --restart begins anew\n", phrase.Count(len(saved.Iterations), "iteration"))
	return true
}

func (l *loop) newProgress() (*progress, error) {
	if plan := l.Config.Loop.Plan; plan != "" {
		boxes, err := readPlan(l.Config.Root, plan)
		if err != nil {
			return nil, fmt.Errorf("%s: [loop]: plan: %w\nhint: write the plan, with a line `- [ ] STEP` for each step", l.Config.BaseName(), err)
		}
		if len(boxes) == 0 {
			l.warn(plan + " has no box, so the checks alone decide; write each step as `- [ ] STEP`")
		}
	}
	return &progress{Version: progressVersion, Task: l.taskName(), Config: l.Config.Text, Baseline: l.Baseline.ID}, nil
}

// taskName is the same from whichever folder the loop is started.
func (l *loop) taskName() string {
	file, _ := filepath.Abs(l.Task.File)
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		file = resolved
	}
	if name, err := filepath.Rel(l.Config.Root, file); err == nil {
		return filepath.ToSlash(name)
	}
	return file
}

func (l *loop) iterate(ctx context.Context) error {
	entry := iteration{Number: len(l.progress.Iterations) + 1}
	cannotStart := l.runAgent(ctx, l.prompt(ctx), &entry)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if cannotStart != "" {
		l.progress.fatal = "the agent cannot start: " + phrase.OneLine(cannotStart)
		return nil
	}
	if err := l.checkProject(ctx, &entry); err != nil {
		return err
	}
	l.record(entry)
	l.save()
	return nil
}

// prompt reads the task again each time, so that a person can steer a running loop.
func (l *loop) prompt(ctx context.Context) string {
	if task, err := prompt.ReadTask(l.Task.File); err == nil && task.Text != "" {
		l.Task = task
	}
	text, problems := prompt.Build(ctx, l.Config, prompt.Request{
		Task: l.Task, Role: l.Role, Results: l.results,
		Touched: l.progress.last().Changed, Progress: l.progress.section(l.Config.Loop),
	})
	for _, problem := range problems {
		l.warn(problem)
	}
	return text
}

// checkProject runs the checks, and fills in what has happened since they last ran.
func (l *loop) checkProject(ctx context.Context, entry *iteration) error {
	known, edited := l.Baseline, ""
	if working, err := baseline.Working(l.Config.Root); !known.IsOff && (err != nil || working.ID != known.ID) {
		edited = checks.BaselineFile
		known.HasWorking, known.Warning = true, edited+" has changed; the loop goes by the one that it started with"
	}
	project, err := engine.Open(l.Config, l.Version, known)
	if err != nil {
		return err
	}
	afterAgent, err := project.State(ctx)
	if err != nil {
		return err
	}
	if l.snapshot != nil {
		entry.Changed = inputs.Changed(l.snapshot, afterAgent.Snapshot, nil)
	}
	if err := l.runChecks(ctx, project); err != nil {
		return err
	}
	afterChecks, err := project.State(ctx)
	if err != nil {
		return err
	}
	l.snapshot, l.progress.Snapshot = afterChecks.Snapshot, afterChecks.Snapshot.ID()
	sources := failures.NewSources(l.Config.Root, l.snapshot.Files(nil), entry.Changed)
	l.progress.advance(entry, failures.Run{Config: l.Config, Results: l.results, Sources: sources}, l.readBoxes())
	if now, _ := textfile.Read(l.Config.File, 2*int64(len(l.Config.Text))+1<<10); now != l.Config.Text {
		edited = l.Config.BaseName()
	}
	if entry.ConfigEdited = edited; edited != "" {
		l.warn(edited + " was edited; the loop keeps the checks that it started with")
	}
	return nil
}

// runChecks repeats the run while all checks pass but one has changed another's inputs, as a
// formatter or generator does. The limit is for a check that writes something new on every run.
func (l *loop) runChecks(ctx context.Context, project *engine.Project) (err error) {
	const maxRuns = 3
	show, erase := l.Watch()
	defer erase()
	for range maxRuns {
		l.results, err = project.Run(ctx, state.Request{Checks: l.Config.Checks, Force: l.Force}, engine.Options{Progress: show})
		if err != nil || !checks.Passed(l.results) || len(state.StalePasses(l.results)) == 0 {
			return err
		}
	}
	return nil
}

func (l *loop) readBoxes() []box {
	if l.Config.Loop.Plan == "" {
		return nil
	}
	boxes, err := readPlan(l.Config.Root, l.Config.Loop.Plan)
	if err != nil {
		l.warn(err.Error() + "; its open boxes stay open")
	}
	return boxes
}

func (l *loop) record(entry iteration) {
	fmt.Fprintln(l.Out, l.progress.add(entry).line(l.Config.Loop))
}

func (l *loop) save() {
	if err := l.progress.save(l.Config.Root); err != nil {
		l.warn("an interruption will lose the loop's progress: " + err.Error())
	}
}

func (l *loop) warn(message string) {
	if !l.warned[message] {
		l.warned[message] = true
		l.Warn(message)
	}
}

// outcome says whether the loop is over. What the agent printed plays no part.
func (l *loop) outcome() (outcome Outcome, ended bool) {
	p, limits := l.progress, l.Config.Loop
	outcome.Results, outcome.Spent = l.results, p.totalUsage().String()
	after := " after " + phrase.Count(len(p.Iterations), "iteration") + ": "
	if checks.Passed(l.results) && len(p.Failures) == 0 && len(p.Plan.Open) == 0 {
		if stale := state.StalePasses(l.results); len(stale) > 0 {
			outcome.Verdict = "stopped" + after + "no pass stays fresh for " + phrase.OneLine(stale[0].Name) + " (" + stale[0].Stale +
				"); if a check writes to the project on every run, have git ignore that file or exclude it in inputs"
		} else {
			outcome.Done, outcome.Verdict = true, "done"+after+p.doneReason(limits.Plan)
		}
		return outcome, true
	}
	reason := p.stopReason(limits)
	outcome.Verdict = "stopped" + after + joinClauses(reason, listNames(p.evaded()))
	return outcome, reason != ""
}

func (p *progress) doneReason(plan string) string {
	reason := "all checks pass"
	if len(p.Plan.Ticked) > 0 {
		reason += " and every box in " + plan + " is ticked"
	}
	if len(p.Iterations) == 0 {
		reason += ", so no agent was started; give it a failing check, or open boxes in a [loop] plan"
	}
	return reason
}
