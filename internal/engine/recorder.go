package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/inputs"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

// unfinished is shown for a check from the start of a run until its result is saved, in case the run is killed.
const unfinished = "a run has started and not finished"

// recorder is the schedule.Sink of a run whose results are stored. It keeps the
// State current while the jobs run, and saves a kind when its last job ends.
type recorder struct {
	project *Project
	request state.Request
	// kinds are those whose locks the run holds.
	kinds []checks.Kind

	mu    sync.Mutex
	state *state.State
	// startedOn holds the files as they were when each job began, and serverStartedOn when each server did.
	startedOn       map[*config.Check]*inputs.Snapshot
	serverStartedOn map[*config.Server]*inputs.Snapshot
	// unsaved holds the jobs that have ended, until their kind is saved.
	unsaved map[*config.Check]endedJob
	// remaining counts the jobs of each kind that have not ended.
	remaining map[checks.Kind]int
	// superseded holds the kinds for which supersede has been called.
	superseded map[checks.Kind]bool
	// headMoved reports whether git has checked out, stashed or reset files since the
	// jobs began. sawHeadMove is its answer at the last save.
	headMoved   func() bool
	sawHeadMove bool
	// repeats holds the checks that must run again, each with its record from before this run.
	repeats          map[*config.Check]store.Record
	saveErr, scanErr error
}

type endedJob struct {
	state.Job
	outcome schedule.Outcome
	at      time.Time
}

func newRecorder(p *Project, s *state.State, request state.Request, kinds []checks.Kind, headMoved func() bool) *recorder {
	return &recorder{
		project: p, request: request, kinds: kinds, state: s, headMoved: headMoved,
		startedOn: map[*config.Check]*inputs.Snapshot{}, serverStartedOn: map[*config.Server]*inputs.Snapshot{},
		unsaved: map[*config.Check]endedJob{}, remaining: map[checks.Kind]int{},
		superseded: map[checks.Kind]bool{}, repeats: map[*config.Check]store.Record{},
	}
}

// markPending publishes the jobs as not run, before any of them starts.
func (r *recorder) markPending(jobs []state.Job) {
	for _, job := range jobs {
		r.remaining[job.Check.Kind]++
		if !job.IsNarrowed() {
			r.state.Pending[job.Check] = unfinished
		}
	}
	r.noteSaveError(publish(r.state, r.kinds...))
}

// Begin says how to run a job. It selects {files} outside the lock, because that goes over the whole project.
func (r *recorder) Begin(job state.Job, blocked bool) schedule.Start {
	reused, snapshot := r.reuseOrStart(job, blocked)
	if snapshot == nil {
		return schedule.Start{Reuse: reused}
	}
	start := schedule.Start{Files: job.Files(snapshot), ReadsIndex: r.project.Loader.ReadsIndex(job.Check)}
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
		record, _ := r.state.Record(check)
		return record.Results, nil
	}
	if !blocked && check.Server != nil { // a server runs the code that it started with
		snapshot = cmp.Or(r.serverStartedOn[check.Server], snapshot)
		r.serverStartedOn[check.Server] = snapshot
	}
	r.startedOn[check] = snapshot
	return nil, snapshot
}

// End takes a job's outcome, and saves its kind if that was the last job.
func (r *recorder) End(ctx context.Context, job state.Job, outcome schedule.Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	check := job.Check
	if outcome.Reused {
		delete(r.state.Pending, check)
	} else {
		r.unsaved[check] = endedJob{job, outcome, time.Now()}
	}
	if r.remaining[check.Kind]--; r.remaining[check.Kind] == 0 {
		r.save(ctx, check.Kind)
		return
	}
	if !outcome.Reused && !checks.Passed(outcome.Results) {
		r.supersede(check.Kind)
	}
	if check.Command() != nil && job.IsNeeded {
		r.rescan(ctx) // the jobs that need it start on what it built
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
		for check, job := range r.unsaved {
			if check.Kind != kind || job.IsNarrowed() {
				continue
			}
			record := r.newRecord(job)
			if kind == checks.Tests {
				record.SuiteSizes = r.state.SuiteSizes(ctx, check, record)
			}
			latest[check] = record
			delete(r.unsaved, check)
		}
		r.state.Update(kind, latest)
		r.noteSaveError(r.project.store.Save(r.state.Config.BaseName(), kind, r.state.Records(kind)))
	}
	r.noteSaveError(publish(r.state, kinds...))
}

// saveInterrupted stores the jobs that ended before an interrupt.
func (r *recorder) saveInterrupted(ctx context.Context) {
	for check := range r.state.Pending {
		r.state.Pending[check] = "the run was interrupted"
	}
	r.save(ctx, r.kinds...)
}

// supersede marks the stored records of a kind's pending checks as stale, once a job
// has failed. Otherwise a kill before the kind is saved would bring back the older pass.
func (r *recorder) supersede(kind checks.Kind) {
	if r.superseded[kind] {
		return
	}
	r.superseded[kind] = true
	records := maps.Clone(r.state.Records(kind))
	for check := range r.state.Pending {
		if record, ok := records[check.Name]; ok && check.Kind == kind {
			record.Fingerprint, record.Superseded = store.Fingerprint{}, true
			records[check.Name] = record
		}
	}
	r.noteSaveError(r.project.store.Save(r.state.Config.BaseName(), kind, records))
}

func (r *recorder) rescan(ctx context.Context) {
	if err := r.state.Rescan(ctx); err != nil && ctx.Err() == nil {
		r.scanErr = err
	}
}

func (r *recorder) noteSaveError(err error) {
	r.saveErr = cmp.Or(err, r.saveErr)
}

// results returns the results of the requested checks, and of the jobs that did not
// pass. Call it after the last publish, because it puts narrowed results in the State.
func (r *recorder) results(jobs []state.Job) []checks.Result {
	shown := map[*config.Check]bool{}
	for check, job := range r.unsaved {
		r.state.Update(check.Kind, map[*config.Check]store.Record{check: r.newRecord(job)})
	}
	for _, job := range jobs {
		shown[job.Check] = !r.state.Passed(job.Check)
	}
	for _, check := range r.request.Checks {
		shown[check] = true
	}
	results := r.state.Results(slices.DeleteFunc(slices.Clone(r.state.Config.Checks), func(check *config.Check) bool { return !shown[check] })...)
	if r.saveErr != nil {
		for i := range results {
			results[i].Warnings = append(slices.Clip(results[i].Warnings), "results were not saved, so do not trust the dotfile: "+r.saveErr.Error())
		}
	}
	return results
}
