package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/web"
)

// unfinished is shown for a check from the start of a run until its result is saved, in case the run is killed.
const unfinished = "a run has started and not finished"

// Routes and pages may be thousands, and each save writes them all. So they are saved when none has ended
// for batchQuiet, or batchLimit after the last save.
const batchQuiet, batchLimit = 250 * time.Millisecond, 5 * time.Second

// rewriteGrace is how long a formatter may go on after its background run was ended. Stopping it could leave a file half written.
const rewriteGrace = 30 * time.Second

// recorder is the schedule.Sink of a run whose results are stored. It keeps the
// State current while the jobs run, and saves their results as they end.
type recorder struct {
	project *Project
	request state.Request
	// task is the id of a background run's store.Task.
	task string
	// kinds are those whose locks the run holds.
	kinds []checks.Kind

	mu    sync.Mutex
	state *state.State
	// running holds the files that each job began on, until it ends. serverStartedOn holds those that each server did.
	running         map[*config.Check]*inputs.Snapshot
	serverStartedOn map[*config.Server]*inputs.Snapshot
	// unsaved holds the jobs that have ended since the last save of their kind.
	unsaved           []endedJob
	lastEnd, lastSave time.Time
	// narrowed holds the records of the jobs that covered a part of their check.
	narrowed map[*config.Check]store.Record
	// remaining counts the jobs of each kind that have not ended.
	remaining map[checks.Kind]int
	hasFailed map[checks.Kind]bool
	// suspects holds the warning for each set of changed files, so that checks which share the set share a line.
	suspects map[string]string
	// headMoved reports whether git has checked out, stashed or reset files since the
	// jobs began. sawHeadMove is its answer at the last save.
	headMoved   func() bool
	sawHeadMove bool
	// sawRevert is set once a server may have read a file that has since got its old content back.
	sawRevert bool
	// repeats holds the checks that must run again, each with its record from before this run.
	repeats          map[*config.Check]store.Record
	saveErr, scanErr error
}

type endedJob struct {
	state.Job
	outcome schedule.Outcome
	// before holds the files that the job began on.
	before *inputs.Snapshot
	at     time.Time
}

func newRecorder(p *Project, s *state.State, request state.Request, task string, headMoved func() bool) *recorder {
	return &recorder{
		project: p, request: request, task: task, kinds: kindsOf(request.Checks), state: s, headMoved: headMoved, lastSave: time.Now(),
		running: map[*config.Check]*inputs.Snapshot{}, serverStartedOn: map[*config.Server]*inputs.Snapshot{},
		narrowed: map[*config.Check]store.Record{}, remaining: map[checks.Kind]int{}, hasFailed: map[checks.Kind]bool{},
		suspects: map[string]string{}, repeats: map[*config.Check]store.Record{},
	}
}

// markPending publishes the jobs as not run, before any of them starts.
func (r *recorder) markPending(jobs []state.Job) {
	r.unsaved = slices.Grow(r.unsaved, len(jobs))
	for _, job := range jobs {
		r.remaining[job.Check.Kind]++
		if !job.IsNarrowed() {
			r.state.Pending[job.Check] = unfinished
		}
	}
	r.updateTask(func(task *store.Task) {
		task.Jobs = map[string]string{}
		for _, job := range jobs {
			task.Jobs[string(job.Check.Key())] = r.state.JobID(job)
		}
	})
	r.noteSaveError(publish(r.state, r.kinds...))
}

func (r *recorder) updateTask(change func(*store.Task)) {
	if r.task != "" {
		r.project.store.UpdateOwnTask(r.task, change)
	}
}

// Begin says how to run a job. It selects {files} outside the lock, because that goes over the whole project.
func (r *recorder) Begin(job state.Job, blocked bool) schedule.Start {
	reused, snapshot := r.reuseOrStart(job, blocked)
	if snapshot == nil {
		return schedule.Start{Reuse: reused}
	}
	start := r.project.startOf(job, snapshot)
	start.Tolerant = r.request.Tolerant
	start.KeepAll = start.KeepAll || start.Tolerant
	if r.task != "" && r.state.Config.RewritesSources(job.Check) {
		start.Grace = rewriteGrace
	}
	if err := snapshot.ListError(); err != nil && job.Check.UsesFiles() {
		start.Unable = errors.New(listErrorMessage(err))
	}
	return start
}

// reuseOrStart returns the stored results if they still hold, now that the job's needs
// have run. Otherwise it notes and returns the files that the job starts on.
func (r *recorder) reuseOrStart(job state.Job, blocked bool) ([]checks.Result, *inputs.Snapshot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	check, snapshot := job.Check, r.state.Snapshot
	if !blocked && r.state.CanReuse(job, r.request) {
		record, _ := r.state.Current(check)
		if job.Scope.Part != nil {
			r.narrowed[check] = record
		}
		return record.Results, nil
	}
	if !blocked {
		snapshot = r.oldestOf(check.Servers(), snapshot)
	}
	r.running[check] = snapshot
	return nil, snapshot
}

// oldestOf returns the files that the first of the servers started on, because a server runs the code that it started with.
func (r *recorder) oldestOf(servers []*config.Server, now *inputs.Snapshot) *inputs.Snapshot {
	oldest := now
	for _, s := range servers {
		r.serverStartedOn[s] = cmp.Or(r.serverStartedOn[s], now)
		if startedOn := r.serverStartedOn[s]; startedOn.IsOlderThan(oldest) {
			oldest = startedOn
		}
	}
	return oldest
}

// isOutdated reports whether the inputs of a job that has begun and not ended have been edited.
// It is false while a linter runs, which may be a formatter that is making those edits.
func (r *recorder) isOutdated(now *inputs.Snapshot) (isEdited bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for check, before := range r.running {
		if check.Kind == checks.Lint {
			return false
		}
		isEdited = isEdited || len(r.project.Loader.EditedBetween(check, before, now)) > 0
	}
	return isEdited
}

// End takes a job's outcome. It saves a command's result at once, and also a kind's first failure and its last result.
func (r *recorder) End(ctx context.Context, job state.Job, outcome schedule.Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	check := job.Check
	r.lastEnd = time.Now()
	r.unsaved = append(r.unsaved, endedJob{job, outcome, r.running[check], r.lastEnd})
	delete(r.running, check)
	r.remaining[check.Kind]--
	isFirstFailure := !r.hasFailed[check.Kind] && !checks.Passed(outcome.Results)
	r.hasFailed[check.Kind] = r.hasFailed[check.Kind] || isFirstFailure
	if r.remaining[check.Kind] == 0 || !outcome.Reused && (isFirstFailure || check.Command() != nil) {
		r.save(ctx, check.Kind) // its scan also shows the jobs that need this one what it built
	}
}

// saveBatches saves the jobs that End has left, until ctx is done.
func (r *recorder) saveBatches(ctx context.Context) {
	for web.Sleep(ctx, batchQuiet) == nil {
		r.mu.Lock()
		if len(r.unsaved) > 0 && (time.Since(r.lastEnd) >= batchQuiet || time.Since(r.lastSave) >= batchLimit) {
			r.save(ctx, slices.DeleteFunc(slices.Clone(r.kinds), func(kind checks.Kind) bool {
				return !slices.ContainsFunc(r.unsaved, func(job endedJob) bool { return job.Check.Kind == kind })
			})...)
		}
		r.mu.Unlock()
	}
}

// save scans the files again, stores the ended jobs of the kinds, and publishes them. An interrupt does not stop it.
func (r *recorder) save(ctx context.Context, kinds ...checks.Kind) {
	ctx = context.WithoutCancel(ctx)
	if r.rescan(ctx); r.scanErr != nil {
		return // the dotfiles still say that the checks have not run
	}
	r.sawHeadMove = r.headMoved()
	r.saveErr = cmp.Or(r.saveErr, r.state.Snapshot.Save())
	for _, kind := range kinds {
		latest := make(map[*config.Check]store.Record, len(r.unsaved))
		var failed []string
		for _, job := range r.unsaved {
			if job.Check.Kind == kind && !job.outcome.Reused && !checks.Passed(job.outcome.Results) {
				failed = append(failed, job.Check.Name)
			}
			switch check := job.Check; {
			case check.Kind != kind:
			case job.outcome.Reused:
				delete(r.state.Pending, check)
			case !job.IsNarrowed():
				latest[check] = r.wholeRecord(ctx, job)
			default:
				r.narrowed[check] = r.newRecord(job)
				if record, isNews := r.withPartial(job, r.narrowed[check]); isNews {
					r.trackFixes(ctx, check, r.narrowed[check].Results, &record.History)
					latest[check] = record
				}
			}
		}
		r.state.Update(kind, latest)
		r.noteSaveError(r.project.store.Save(r.state.Config.BaseName(), kind, r.state.Records(kind)))
		r.project.store.NoteFailed(kind, failed)
	}
	r.noteSaveError(publish(r.state, kinds...))
	isSaved := func(job endedJob) bool { return slices.Contains(kinds, job.Check.Kind) }
	r.updateTask(func(task *store.Task) {
		for _, job := range r.unsaved {
			if isSaved(job) && task.Jobs != nil {
				task.Jobs[string(job.Check.Key())] = ""
			}
		}
	})
	r.unsaved, r.lastSave = slices.DeleteFunc(r.unsaved, isSaved), time.Now()
}

// saveInterrupted stores the jobs that ended before an interrupt. For the others,
// a background run shows their last results again, because it is often ended on purpose.
func (r *recorder) saveInterrupted(ctx context.Context) {
	if r.task != "" {
		clear(r.state.Pending)
	}
	for check := range r.state.Pending {
		r.state.Pending[check] = "the run was interrupted"
	}
	r.save(ctx, r.kinds...)
}

func (r *recorder) rescan(ctx context.Context) {
	if err := r.state.Rescan(ctx); err != nil && ctx.Err() == nil {
		r.scanErr = err
	}
}

func (r *recorder) noteSaveError(err error) {
	r.saveErr = cmp.Or(err, r.saveErr)
}

// results returns the results of the requested checks, and of the jobs that did not pass.
func (r *recorder) results(jobs []state.Job) (results []checks.Result) {
	shown := make(map[*config.Check]bool, len(jobs))
	for _, job := range jobs {
		own, isNarrowed := r.narrowed[job.Check]
		shown[job.Check] = !checks.Passed(own.Results) || !isNarrowed && !r.state.Passed(job.Check)
	}
	for _, check := range r.request.Checks {
		shown[check] = true
		if _, ran := r.narrowed[check]; !ran && r.request.Parts[check].Part != nil {
			r.narrowed[check], _ = r.state.Current(check) // the same part ended while this run was queued
		}
	}
	results = make([]checks.Result, 0, len(shown))
	for _, check := range r.state.Config.Checks {
		if own, isNarrowed := r.narrowed[check]; shown[check] && isNarrowed {
			results = append(results, r.state.ResultsOf(check, own)...)
		} else if shown[check] {
			results = r.state.AppendResults(results, check)
		}
	}
	if r.saveErr != nil {
		for i := range results {
			results[i].Warnings = append(slices.Clip(results[i].Warnings), "results were not saved, so do not trust the dotfile: "+r.saveErr.Error())
		}
	}
	return results
}
