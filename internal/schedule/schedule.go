// Package schedule runs jobs in the order of their needs. This is the third stage
// of a run. It knows nothing of stored results: a Sink decides what is reused, and
// takes each outcome.
package schedule

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/parallel"
	"github.com/verify/verify/internal/services"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/web"
)

// Sink is told when each job begins and ends. Calls for different jobs are concurrent.
type Sink interface {
	// Begin is called once the job's needs have ended. blocked is set if one did not pass.
	Begin(job state.Job, blocked bool) Start
	// End is called before the jobs that need this one begin. After an interrupt it is not called.
	End(ctx context.Context, job state.Job, outcome Outcome)
}

// Start says how to run a job. The zero Start runs it as configured.
type Start struct {
	// Reuse, if set, stands in for running the job.
	Reuse []checks.Result
	// Unable, if set, says why the job cannot run.
	Unable error
	// Files are what {files} stands for.
	Files []string
	// ReadsIndex is set if the command must see what the commit under way has staged.
	ReadsIndex bool
	// Grace is how long the job may go on after an interrupt.
	Grace time.Duration
	// Judge, if set, leaves out the known failures of the job's results, and reports whether there were any.
	Judge func([]checks.Result) ([]checks.Result, bool)
	// KeepAll is that of checks.Target, and Tolerant that of state.Request.
	KeepAll, Tolerant bool
}

// Outcome holds a job's results.
type Outcome struct {
	Results []checks.Result
	// Unjudged, if set, are the results with the failures that Start.Judge left out.
	Unjudged []checks.Result
	// Earlier holds the results of the attempts before a retry.
	Earlier [][]checks.Result
	// Reused is set if the results are those of Start.Reuse.
	Reused bool
	// ExternalServer is set if the job asked a server that this run did not start.
	ExternalServer bool
	// UsedTmp is set if a needed command was seen to write in the run's folder.
	UsedTmp bool

	// lacksServer is set if the one result is the failure of a server.
	lacksServer bool
	// captures are the job's own and those of its needs.
	captures map[string]string
	// isTolerated is set if the job's failures do not keep those that need it from running.
	isTolerated bool
	session     checks.Session
}

// Scheduler runs jobs with the services of a pool, which it leaves open.
type Scheduler struct {
	pool *services.Pool
	// slots is a semaphore that limits how many commands run at once.
	slots    chan struct{}
	activity tracker
	tasks    map[*config.Check]*task
	// These count the jobs that plainly use the run's folder or a server.
	statefulBegun, statefulEnded atomic.Int64
}

type task struct {
	outcome Outcome
	done    chan struct{}
}

// New returns a scheduler that runs up to maxCommands commands at once.
func New(pool *services.Pool, maxCommands int, progress Progress) *Scheduler {
	return &Scheduler{
		pool: pool, slots: make(chan struct{}, maxCommands), activity: tracker{progress: progress, running: map[string]int{}},
	}
}

// maxVisits limits the goroutines for paths, of which there may be 50,000. It is well above
// the number of requests in flight, because a visit that fails goes on to wait for the server's log.
const maxVisits = 96

// Run starts each job once its needs have ended, and returns when all have ended.
// Each job must come after its needs in the list. No check runs twice under one scheduler.
func (s *Scheduler) Run(ctx context.Context, jobs []state.Job, sink Sink) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job state.Job) bool { return s.tasks[job.Check] != nil })
	s.warm(jobs)
	s.activity.total += len(jobs)
	if s.tasks == nil {
		s.tasks = make(map[*config.Check]*task, len(jobs))
	}
	for _, job := range jobs {
		s.tasks[job.Check] = &task{done: make(chan struct{})}
	}
	predecessors := routeOrder(jobs)
	run := func(job state.Job) {
		defer close(s.tasks[job.Check].done)
		for _, earlier := range slices.Concat(predecessors[job.Check], job.Check.Needs) {
			<-s.tasks[earlier].done
		}
		if ctx.Err() == nil {
			s.tasks[job.Check].outcome = s.runJob(ctx, job, sink)
			s.activity.update(func() { s.activity.done++ })
		}
	}
	var others sync.WaitGroup
	var routes []state.Job
	for _, job := range jobs {
		if job.Check.Kind == checks.Routes {
			routes = append(routes, job)
		} else {
			others.Go(func() { run(job) })
		}
	}
	parallel.ForEachGrowing(len(routes), web.MaxParallel, maxVisits, func(i int) { run(routes[i]) })
	others.Wait()
}

// Collect runs every job as begin says, and returns the results of each.
func (s *Scheduler) Collect(ctx context.Context, jobs []state.Job, begin func(state.Job) Start) (results [][]checks.Result) {
	s.Run(ctx, jobs, beginFunc(begin))
	for _, job := range jobs {
		results = append(results, s.tasks[job.Check].outcome.Results)
	}
	return results
}

// AsConfigured starts every job with the zero Start.
func AsConfigured(state.Job) Start {
	return Start{}
}

// beginFunc is a Sink that keeps nothing.
type beginFunc func(state.Job) Start

func (f beginFunc) Begin(job state.Job, _ bool) Start     { return f(job) }
func (beginFunc) End(context.Context, state.Job, Outcome) {}

func (s *Scheduler) warm(jobs []state.Job) {
	s.expectServers(jobs)
	for _, kind := range kinds.All {
		if kind.Warm != nil && slices.ContainsFunc(jobs, func(job state.Job) bool { return job.Check.Kind == kind.Name }) {
			kind.Warm(s.pool)
		}
	}
}

func (s *Scheduler) runJob(ctx context.Context, job state.Job, sink Sink) Outcome {
	start := sink.Begin(job, s.failedNeed(job.Check) != nil)
	outcome := Outcome{Results: start.Reuse, Reused: true}
	if start.Reuse == nil {
		outcome = s.executeWithRetries(ctx, job, start)
	}
	outcome.captures = merged(s.capturesOf(job.Check.Needs), outcome.captures)
	if ctx.Err() == nil {
		sink.End(ctx, job, outcome)
	}
	return outcome
}

// failedNeed returns the first need that did not pass. All must have ended.
func (s *Scheduler) failedNeed(check *config.Check) *config.Check {
	for _, need := range check.Needs {
		if outcome := s.tasks[need].outcome; !outcome.isTolerated && !checks.Passed(outcome.Results) {
			return need
		}
	}
	return nil
}

// routeOrder returns the routes that each route must wait for. A request that may
// change data, such as a POST, runs after all routes above it and before all below it.
func routeOrder(jobs []state.Job) map[*config.Check][]*config.Check {
	predecessors := map[*config.Check][]*config.Check{}
	var lastWrite, readsSince []*config.Check
	for _, job := range jobs {
		switch check := job.Check; {
		case check.Kind != checks.Routes:
		case check.MayWrite():
			predecessors[check] = slices.Concat(lastWrite, readsSince)
			lastWrite, readsSince = []*config.Check{check}, nil
		default:
			predecessors[check] = lastWrite
			readsSince = append(readsSince, check)
		}
	}
	return predecessors
}
