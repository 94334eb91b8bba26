// Package engine runs a project's checks in five stages:
//
//  1. Load reads the files, the commit and the stored records (package state).
//  2. Plan leaves out the checks whose results can be reused (package state).
//  3. Execute runs the other checks in the order of their needs (package schedule).
//  4. Record scans the files again and saves the results (recorder).
//  5. Publish writes the dotfiles (publish).
//
// It is the only package that locks a kind, saves a result or writes a dotfile.
package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

var (
	// ErrNested is returned to a run that one of the project's own checks started. It would wait for itself.
	ErrNested = errors.New("a check of this project runs verify itself\nhint: have its `run` call the test runner or linter directly")
	// ErrDisplaced is returned to a background run that ended so that another need not wait.
	ErrDisplaced = errors.New("another run needs these checks")
	// ErrOutdated is returned to a background run that ended because its inputs changed.
	ErrOutdated = errors.New("the inputs have changed")
)

// Project is a configuration that is ready to run.
type Project struct {
	Config *config.Config
	Loader *state.Loader
	store  store.Store
}

// Open reads the commands and manifests of the checks, so open a project again after it was edited.
// Its results go by the given baseline.
func Open(cfg *config.Config, version string, known baseline.Version) (*Project, error) {
	loader, err := state.NewLoader(cfg, version)
	if err == nil {
		loader.Baseline = known
	}
	return &Project{Config: cfg, Loader: loader, store: store.At(cfg.Root)}, err
}

// State loads the last result of every check. It runs nothing and takes no lock.
func (p *Project) State(ctx context.Context) (*state.State, error) {
	return p.Loader.Load(ctx, checks.Kinds()...)
}

// Options says how to run.
type Options struct {
	// Task is the id of the store.Task of a background run. Such a run goes last, and ends as
	// soon as another waits that cannot use its results.
	Task string
	// EndIfOutdated ends a background run when the inputs of a running check change.
	EndIfOutdated bool
	Progress      schedule.Progress
}

// Run runs the requested checks and their needs, except those that can be reused, and
// writes the dotfiles. It returns the checks' results, and those of needs that did not pass.
func (p *Project) Run(ctx context.Context, request state.Request, options Options) (_ []checks.Result, err error) {
	if proc.InsideCheck(p.Config.Root) {
		return nil, ErrNested
	}
	kinds, locks := kindsOf(request.Checks), p.store.Locks()
	defer locks.Release()
	if options.Task != "" {
		err = locks.WaitLast(ctx, kinds...)
	} else if !locks.Try(kinds...) {
		var reused []checks.Result
		if reused, request.Queued, err = p.queue(ctx, locks, request, options); reused != nil {
			return reused, nil
		}
	}
	if err != nil {
		return nil, err
	}
	headMoved := git.WatchReflog(p.Config.Root)

	s, err := p.Loader.Load(ctx)
	if err != nil {
		WriteErrorDotfiles(p.Config.Root, kinds, err)
		return nil, err
	}
	jobs := s.Plan(request)
	if len(jobs) > 0 && options.Task == "" {
		if err := locks.Displace(ctx); err != nil {
			return nil, err
		}
	}
	r := newRecorder(p, s, request, options.Task, headMoved)
	err = p.execute(ctx, jobs, r, options)
	if err == nil && len(r.repeats) > 0 {
		err = p.execute(ctx, r.planRepeats(ctx, jobs), r, options)
	}
	if len(jobs) > 0 && len(kinds) > 1 { // a later kind may have changed the inputs of an earlier one
		r.noteSaveError(publish(s, kinds...))
	}
	for _, kind := range kinds {
		if !slices.ContainsFunc(jobs, func(job state.Job) bool { return job.Check.Kind == kind }) {
			saveRejudged(s, kind)
		}
	}
	r.noteSaveError(publishOthers(s, locks, kinds))
	if len(jobs) > 0 {
		s.KeepLastPasses()
	}

	if err != nil {
		return nil, err
	}
	return r.results(jobs), nil
}

// execute runs the jobs into the recorder, which saves and publishes their results as they end.
func (p *Project) execute(ctx context.Context, jobs []state.Job, r *recorder, options Options) error {
	if r.markPending(jobs); len(jobs) == 0 {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watching, stopWatching := context.WithCancel(ctx)
	var watchers sync.WaitGroup
	watchers.Go(func() { r.saveBatches(watching) })
	if options.Task != "" {
		watchers.Go(func() { p.cancelForWaiters(watching, cancel) })
	}
	if options.EndIfOutdated {
		watchers.Go(func() { p.cancelIfOutdated(watching, cancel, r) })
	}
	go p.Loader.Baseline.File() // so that it is parsed when the first job ends
	p.store.RemoveOldFiles()
	pool := newPool(p.Config, true)
	scheduler := schedule.New(pool, p.Config.Jobs, options.Progress)
	scheduler.Run(ctx, jobs, r)
	scheduler.RestartPinned(ctx, p.Config.Servers)
	stopWatching()
	if watchers.Wait(); r.sawRevert {
		pool.Servers.MarkStale()
	}
	pool.Close()
	if ctx.Err() != nil {
		if options.Task == "" || p.store.HasTask() {
			r.saveInterrupted(ctx)
		}
		return context.Cause(ctx)
	}
	return r.scanErr
}

// startOf says how to run a job on the files of a snapshot.
func (p *Project) startOf(job state.Job, snapshot *inputs.Snapshot) schedule.Start {
	known := p.Loader.Baseline
	return schedule.Start{
		Files: job.Files(snapshot), ReadsIndex: p.Loader.ReadsIndex(job.Check), KeepAll: known.ID != "" || known.HasWorking,
		Judge: func(results []checks.Result) ([]checks.Result, bool) {
			return p.Loader.Judge(context.Background(), job.Check.Name, job.IsNarrowed(), results)
		},
	}
}

// kindsOf returns the kinds of the checks and of their needs.
func kindsOf(selected []*config.Check) []checks.Kind {
	all := config.WithNeeds(selected)
	return slices.DeleteFunc(checks.Kinds(), func(kind checks.Kind) bool {
		return !slices.ContainsFunc(all, func(check *config.Check) bool { return check.Kind == kind })
	})
}
