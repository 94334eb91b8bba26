package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/store"
)

// Request says what to run, and how.
type Request struct {
	Checks []*config.Check
	Reuse  Reuse
	// Background runs never queue, and give way when their inputs are outdated.
	Background bool
	// Staged, unless nil, narrows {files} to these files. Such a run is not stored.
	Staged   []string
	Progress Progress
}

// run is one call of Project.Run.
type run struct {
	Request
	// The run waited for its locks from asked until locked, which is zero if it did not.
	asked, locked time.Time
	locks         *store.Locks
	executor      *executor
	// planned are the checks that this run may have to execute, each after its needs.
	planned []*config.Check
	needed  map[*config.Check]bool

	mu sync.Mutex
	*ledger
	// serverSaw is the project as it was when each server started.
	serverSaw map[*config.Server]*inputs.Snapshot
	finished  map[*config.Check]finished
	// left counts the planned checks of each kind that have yet to finish.
	left map[checks.Kind]int
	// overtaken holds the kinds whose stored passes have been withdrawn.
	overtaken map[checks.Kind]bool
	// hasMoved tells whether git has put other files in place since the checks began, and moved is its last answer.
	hasMoved  func() bool
	moved     bool
	intervals map[intervalKey]interval
	// repeats holds the checks that run a second time, with the record from before the first.
	repeats map[*config.Check]store.Record
	// unsaved is why results could not be written, and broken why files could not be read.
	unsaved, broken error
}

// finished is a check's outcome, until its kind is recorded.
type finished struct {
	outcome
	before *inputs.Snapshot
	at     time.Time
}

// Run runs what cannot be reused of the checks and their needs, and writes the
// dotfiles. It returns the checks' results, and those of needs that did not pass.
func (p *Project) Run(ctx context.Context, request Request) ([]checks.Result, error) {
	if proc.Active(p.config.Root) {
		return nil, ErrNested
	}
	r := &run{
		Request: request, asked: time.Now(), locks: p.store.Locks(),
		serverSaw: map[*config.Server]*inputs.Snapshot{},
		finished:  map[*config.Check]finished{},
		left:      map[checks.Kind]int{},
		overtaken: map[checks.Kind]bool{},
		intervals: map[intervalKey]interval{},
		repeats:   map[*config.Check]store.Record{},
	}
	kinds := kindsOf(config.WithNeeds(request.Checks))
	defer r.locks.Release()
	if err := r.lock(ctx, p, kinds); err != nil {
		return nil, err
	}
	r.hasMoved = git.WatchMoves(p.config.Root)
	var err error
	if r.ledger, err = p.openLedger(ctx); err != nil {
		Withdraw(p.config.File, kinds, err)
		return nil, err
	}
	r.plan()
	r.publish(kinds...)
	if len(r.planned) > 0 {
		err = r.execute(ctx, kinds)
	}
	if err == nil && len(r.repeats) > 0 {
		err = r.repeat(ctx, kinds)
	}
	r.refresh(kinds)
	if err != nil {
		return nil, err
	}
	return r.report(), nil
}

// repeat runs the commands again whose results are in doubt.
func (r *run) repeat(ctx context.Context, kinds []checks.Kind) error {
	r.hasMoved = git.WatchMoves(r.config.Root)
	r.rescan(ctx)
	first := r.planned
	defer func() { r.planned = first }()
	r.schedule(slices.DeleteFunc(slices.Clone(first), func(check *config.Check) bool {
		_, repeated := r.repeats[check]
		return !repeated
	}))
	r.publish(kinds...)
	return r.execute(ctx, kinds)
}

func kindsOf(selected []*config.Check) []checks.Kind {
	return slices.DeleteFunc(checks.Kinds(), func(kind checks.Kind) bool {
		return !slices.ContainsFunc(selected, func(check *config.Check) bool { return check.Kind == kind })
	})
}

func (r *run) execute(ctx context.Context, kinds []checks.Kind) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel(nil)
	if r.Background {
		started := r.snapshot
		watcher.Go(func() { r.giveWay(ctx, cancel, kinds, started) })
	}
	r.store.Sweep()
	r.executor = newExecutor(r.config, r.store.Log, r.Progress)
	r.executor.schedule(ctx, r.planned, r.step)
	if ctx.Err() == nil {
		return r.broken
	}
	for check := range r.pending {
		r.pending[check] = "the run was interrupted"
	}
	r.settle(context.WithoutCancel(ctx), kinds...)
	return context.Cause(ctx)
}

// step is one planned check's turn, once its needs have ended.
func (r *run) step(ctx context.Context, check *config.Check, needs groundwork) outcome {
	before, out, reused := r.begin(check, needs)
	if !reused {
		adapted, cleanUp := r.adapt(ctx, check, before)
		out = r.executor.run(ctx, adapted, needs, r.files(check, before))
		cleanUp()
	}
	if ctx.Err() != nil {
		return out
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if reused {
		delete(r.pending, check)
	} else {
		r.finished[check] = finished{out, before, time.Now()}
	}
	if r.left[check.Kind]--; r.left[check.Kind] == 0 {
		r.settle(context.WithoutCancel(ctx), check.Kind)
		return out
	}
	if !reused && !checks.Passed(out.results) {
		r.overtake(check.Kind)
	}
	if check.Command() != nil && r.isNeeded(check) {
		r.rescan(ctx) // what it built is the starting point of those that need it
	}
	return out
}

// begin gives the files that the check starts from, and its stored outcome if that will do.
func (r *run) begin(check *config.Check, needs groundwork) (before *inputs.Snapshot, out outcome, reused bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before = r.snapshot
	if needs.failed != nil {
		return before, out, false
	}
	if r.reusable(check, r.isNeeded(check)) {
		record, _ := r.record(check)
		return before, outcome{results: record.Results}, true
	}
	if check.Server != nil {
		if r.serverSaw[check.Server] == nil {
			r.serverSaw[check.Server] = before
		}
		before = r.serverSaw[check.Server]
	}
	return before, out, false
}

// partial reports whether the check sees only the staged files.
func (r *run) partial(check *config.Check) bool {
	return r.Staged != nil && check.UsesFiles()
}

func (r *run) files(check *config.Check, snapshot *inputs.Snapshot) []string {
	if !check.UsesFiles() {
		return nil
	}
	files := snapshot.Files(check.Files)
	if !r.partial(check) {
		return files
	}
	staged := slices.Sorted(slices.Values(r.Staged))
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, found := slices.BinarySearch(staged, file)
		return !found
	})
}

// report gives the selected checks' results, and those of needs that stood in their way.
func (r *run) report() []checks.Result {
	shown := map[*config.Check]bool{}
	for _, check := range r.planned {
		shown[check] = !r.lastPassed(check)
	}
	for check, f := range r.finished { // only partial runs are left
		r.stored(check.Kind)[check.Name] = r.newRecord(check, f)
		r.own[check], shown[check] = true, !checks.Passed(f.results)
	}
	for _, check := range r.Checks {
		shown[check] = true
	}
	results := r.results(slices.DeleteFunc(slices.Clone(r.config.Checks), func(check *config.Check) bool { return !shown[check] }))
	if r.unsaved != nil {
		for i := range results {
			results[i].Warnings = append(slices.Clip(results[i].Warnings), "results were not saved, so do not trust the dotfile: "+r.unsaved.Error())
		}
	}
	return results
}
