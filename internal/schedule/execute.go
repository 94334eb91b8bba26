package schedule

import (
	"cmp"
	"context"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/state"
)

// execute runs a job whose needs have ended, unless something prevents it.
func (s *Scheduler) execute(ctx context.Context, job state.Job, start Start) Outcome {
	check := job.Check
	if cause := s.whyNotRun(check, start); cause != "" {
		return s.notRun(check, cause)
	}
	kind, label := kinds.Of(check.Kind), string(check.Kind)
	if kind.Command {
		select {
		case s.slots <- struct{}{}:
			defer func() { <-s.slots }()
		case <-ctx.Done():
			return Outcome{}
		}
		label = check.Name
	}
	defer s.activity.begin(label)()
	call := s.newCall(job)
	call.Target.Files, call.Target.KeepAll = start.Files, start.KeepAll
	if job.Scope.Command != nil {
		call.Settings = job.Scope.Command
	}
	if start.ReadsIndex {
		settings, remove, err := withIndexCopy(ctx, call.Target.Root, *call.Settings.(*command.Settings))
		defer remove()
		if err != nil {
			return s.notRun(check, err.Error())
		}
		call.Settings = &settings
	}
	if start.Grace > 0 {
		var cancel func()
		ctx, cancel = withGrace(ctx, start.Grace)
		defer cancel()
	}
	return s.runCall(ctx, check, call, kind.Run)
}

// withGrace returns a context that ends some time after its parent.
func withGrace(parent context.Context, grace time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

func (s *Scheduler) whyNotRun(check *config.Check, start Start) string {
	if err := cmp.Or(start.Unable, check.Unable); err != nil {
		return err.Error()
	}
	if need := s.failedNeed(check); need != nil {
		return state.BlockedBy(need)
	}
	return ""
}

func (s *Scheduler) notRun(check *config.Check, cause string) Outcome {
	return Outcome{Results: []checks.Result{redact.Result(state.NotRun(check, cause), s.pool.Secrets.Known())}}
}

func (s *Scheduler) newCall(job state.Job) kinds.Call {
	check := job.Check
	var session checks.Session
	if check.Login != nil {
		session = s.tasks[check.Login].outcome.session
	}
	return kinds.Call{
		Kind: check.Kind, Name: check.Name, Settings: check.Settings, Path: check.Source.Path,
		Target: s.pool.Target(session), IsNeeded: job.IsNeeded, IsLogin: job.IsLogin, Partial: job.IsNarrowed(),
	}
}

// runCall starts the check's server, if it has one, and then runs its command or visits its paths.
func (s *Scheduler) runCall(ctx context.Context, check *config.Check, call kinds.Call, run kinds.Runner) Outcome {
	kind, started := kinds.Of(check.Kind), time.Now()
	complete := func(result checks.Result, name string) checks.Result {
		result.Name, result.Kind, result.Started = name, check.Kind, started
		result.Duration = cmp.Or(result.Duration, time.Since(started))
		if result.Status != checks.Pass {
			result.Log = cmp.Or(result.Log, call.Target.LogPath)
		}
		return s.pool.Secrets.Redactor(check.Kind).Result(result)
	}
	app, failure := s.serve(ctx, check, &call.Target)
	if failure != nil {
		return Outcome{Results: []checks.Result{complete(*failure, check.Name)}}
	}
	external := kind.Server && !call.Target.Started
	if call.Target.Started {
		run = untilCrash(app, run)
	}
	if kind.Command || call.Path != "" {
		output := run(ctx, s.pool, call)
		return Outcome{Results: []checks.Result{complete(output.Result, check.Name)}, ExternalServer: external, session: output.Session, outline: output.Outline}
	}
	paths, failure := check.Source.Resolve(ctx, call.Target)
	if failure != nil {
		s.pool.Secrets.Refresh() // paths_from may have written an .env file
		return Outcome{Results: []checks.Result{complete(*failure, check.Name)}}
	}
	results, limit := make([]checks.Result, len(paths)), maxVisits
	if check.MayWrite() {
		limit = 1
	}
	forEach(len(paths), limit, func(i int) {
		visit := call
		visit.Path = paths[i]
		results[i] = complete(run(ctx, s.pool, visit).Result, check.Label(paths[i]))
	})
	return Outcome{Results: results, ExternalServer: external}
}
