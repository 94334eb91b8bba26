package schedule

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/parallel"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/services"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/web"
)

// execute runs a job whose needs have ended, unless something prevents it.
func (s *Scheduler) execute(ctx context.Context, job state.Job, start Start) Outcome {
	check := job.Check
	if cause := s.whyNotRun(check, start); cause != "" {
		return s.notRun(check, cause)
	}
	if check.IsStateful() {
		s.statefulBegun.Add(1)
		defer s.statefulEnded.Add(1)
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
	if !kind.Command || job.IsNarrowed() {
		return s.runCall(ctx, check, call, kind.Run)
	}
	usedTmp := false
	outcome := s.runCall(ctx, check, call, s.unlessStillDone(job, &usedTmp, kind.Run))
	outcome.UsedTmp = usedTmp
	return outcome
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
		return state.BlockedBy(need) + s.causeOf(check, need)
	}
	return ""
}

// causeOf quotes the failure of a need, such as a migration, if that is in another summary.
func (s *Scheduler) causeOf(check, need *config.Check) string {
	failing := checks.Failing(s.tasks[need].outcome.Results, "")
	if need.Kind == check.Kind || len(failing) == 0 || len(failing[0].Failures) == 0 {
		return ""
	}
	first := failing[0].Failures[0]
	return ": " + text.Join(": ", first.Name, first.Place(), cmp.Or(first.Message, strings.Join(first.Detail, " ")))
}

// notRun gives a check whose need lacked a server that server's failure, so that all share one entry.
func (s *Scheduler) notRun(check *config.Check, cause string) Outcome {
	if need := s.failedNeed(check); need != nil && s.tasks[need].outcome.lacksServer {
		result := s.tasks[need].outcome.Results[0]
		result.Name, result.Kind, result.Started, result.Duration = check.Name, check.Kind, time.Now(), 0
		return Outcome{Results: []checks.Result{result}, lacksServer: true}
	}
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
			for _, other := range call.Target.OtherServers {
				result.OtherLogs = append(result.OtherLogs, other.LogPath)
			}
		}
		if !kind.Command && len(result.Failures) > 0 {
			for _, other := range call.Target.OtherServers {
				if other.Variable != "" {
					result = services.WithVariable(result, other.Origin, other.Variable)
				}
			}
		}
		return s.pool.Secrets.Redactor(check.Kind).Result(result)
	}
	servers, failure := s.serve(ctx, check, &call.Target)
	if failure != nil {
		return Outcome{Results: []checks.Result{complete(*failure, check.Name)}, lacksServer: true}
	}
	source, err := bind(check, &call)
	if err != nil {
		return s.notRun(check, err.Error())
	}
	external := servers.HasExternal() || !kind.Command && servers.Count() == 0
	if kind.Command && call.Target.Log != nil {
		run = withServerCause(run)
	}
	if servers.HasStarted() {
		run = untilCrash(servers, check.Server, run)
	}
	if kind.Command || call.Path != "" {
		output := run(ctx, s.pool, call)
		if output.Result.Status == checks.Fail && !output.Result.NotRun && check.MayChangeData() && servers.HasOldData() {
			output.Result.Warnings = append(output.Result.Warnings, "kept servers hold the data of earlier runs; `verify down` clears it")
		}
		if err := servers.KeepError(); err != nil {
			output.Result.Warnings = append(output.Result.Warnings, "no server is kept: "+err.Error())
		}
		return Outcome{
			Results: []checks.Result{complete(output.Result, check.Name)}, ExternalServer: external,
			lacksServer: output.Result.NotRun && servers.Crash() != nil, session: output.Session, captures: output.Captures,
		}
	}
	paths, failure := source.Resolve(ctx, call.Target)
	if failure != nil {
		s.pool.Secrets.Refresh() // paths_from may have written an .env file
		return Outcome{Results: []checks.Result{complete(*failure, check.Name)}}
	}
	results, limit := make([]checks.Result, len(paths)), maxVisits
	if check.MayWrite() {
		limit = 1
	}
	parallel.ForEach(len(paths), limit, func(i int) {
		visit := call
		visit.Path = paths[i]
		results[i] = complete(run(ctx, s.pool, visit).Result, check.Label(paths[i]))
	})
	return Outcome{Results: results, ExternalServer: external}
}

// bind puts the run's variables into a call whose servers are ready, and returns where its paths come from.
func bind(check *config.Check, call *kinds.Call) (web.Source, error) {
	if len(check.Variables) == 0 {
		return check.Source, nil
	}
	source, sourceErr := config.Bind(check.Source, call.Target.Variables)
	settings, err := config.Bind(call.Settings, call.Target.Variables)
	call.Path, call.Settings = source.Path, settings
	return source, cmp.Or(sourceErr, err)
}
