package schedule

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/kinds"
	"github.com/verify/verify/internal/parse/text"
	"github.com/verify/verify/internal/services"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/web"
)

// expectServers tells the pool which servers the jobs need.
func (s *Scheduler) expectServers(jobs []state.Job) {
	var servers []*config.Server
	hasCaptures := false
	for _, job := range jobs {
		for _, one := range job.Check.Servers() {
			if !slices.Contains(servers, one) {
				servers = append(servers, one)
			}
		}
		if hasCaptures = hasCaptures || job.Check.Captures(); job.IsForced {
			s.pool.Servers.Force(string(job.Check.Key()))
		}
	}
	s.pool.Servers.Expect(config.SettingsOf(servers), hasCaptures)
}

// serve starts the check's servers, and completes its target.
func (s *Scheduler) serve(ctx context.Context, check *config.Check, target *checks.Target) (services.Running, *checks.Result) {
	need := services.Need{
		All: config.SettingsOf(check.Servers()), Captures: s.capturesOf(check.Needs),
		WantsVariables: check.Command() != nil || len(check.Variables) > 0 || check.Source.PathsFrom != "",
	}
	if check.Server != nil {
		need.Own = &check.Server.Settings
	}
	if check.Command() == nil {
		need.Visited = need.Own
	}
	return s.pool.Servers.Serve(ctx, need, target)
}

// capturesOf returns what checks that have ended captured, with what their own needs did.
func (s *Scheduler) capturesOf(needs []*config.Check) (captures map[string]string) {
	for _, need := range needs {
		captures = merged(captures, s.tasks[need].outcome.captures)
	}
	return captures
}

// merged changes neither map.
func merged(first, second map[string]string) map[string]string {
	if len(first) == 0 {
		return second
	}
	both := maps.Clone(first)
	maps.Copy(both, second)
	return both
}

// How long to wait to learn whether a server has exited: after a connection has
// dropped, and after a failure that the death of another than the asked server may have caused.
const crashDelay, otherCrashDelay = 500 * time.Millisecond, 150 * time.Millisecond

// untilCrash cancels a call when one of its servers dies, and reports the crash in place of its result.
func untilCrash(servers services.Running, own *config.Server, run kinds.Runner) kinds.Runner {
	return func(parent context.Context, pool *services.Pool, call kinds.Call) kinds.Output {
		ctx, cancel := servers.UntilCrash(parent)
		defer cancel()
		var output kinds.Output
		if servers.Crash() == nil {
			output = run(ctx, pool, call)
		}
		if output.Result.Status == checks.Error {
			_ = web.Sleep(ctx, crashDelay) // a crash ends it early
		} else if output.Result.Status == checks.Fail && (servers.Count() > 1 || call.Path == "") {
			_ = web.Sleep(ctx, otherCrashDelay)
		}
		if crash := servers.Crash(); crash != nil {
			output.Result = *crash
		} else if own != nil && slices.ContainsFunc(output.Result.Failures, checks.Failure.IsTimeOut) {
			servers.MarkHung(&own.Settings)
		}
		return output
	}
}

// withServerCause adds to a failed command what its server logged meanwhile, which a browser test cannot see.
func withServerCause(run kinds.Runner) kinds.Runner {
	return func(ctx context.Context, pool *services.Pool, call kinds.Call) kinds.Output {
		logged := call.Target.Log.Follow()
		output := run(ctx, pool, call)
		if output.Result.Status != checks.Fail {
			return output
		}
		if cause, found := web.Cause(logged(), call.Target); found {
			output.Result.Warnings = append(output.Result.Warnings, text.Join(": ", "the server logged meanwhile", cause.Place(), cause.Message))
		}
		return output
	}
}

// unlessStillDone skips a command whose work lasts in kept servers, and notes whether a needed one writes in the run's folder.
func (s *Scheduler) unlessStillDone(job state.Job, usedTmp *bool, run kinds.Runner) kinds.Runner {
	return func(ctx context.Context, pool *services.Pool, call kinds.Call) kinds.Output {
		return kinds.Output{Result: pool.Servers.RunPrerequisite(ctx, string(job.Check.Key()), func() (checks.Result, bool) {
			if !job.IsNeeded {
				return run(ctx, pool, call).Result, false
			}
			hasWritten := s.watchTmp()
			result := run(ctx, pool, call).Result
			*usedTmp = hasWritten()
			return result, *usedTmp
		})}
	}
}

// watchTmp returns a function that reports whether a file has appeared in the run's folder since the call.
// It says no if a stateful check ran meanwhile, because the file may be that check's.
func (s *Scheduler) watchTmp() (hasWritten func() bool) {
	ended := s.statefulEnded.Load()
	before := s.pool.Servers.TmpEntries()
	return func() bool {
		return s.pool.Servers.TmpEntries() > before && s.statefulBegun.Load() == ended
	}
}

// Up runs what the servers need, and starts them. It returns their addresses by label, or the results that kept one from starting.
func (s *Scheduler) Up(ctx context.Context, servers []*config.Server, begin func(state.Job) Start) (map[string]string, []checks.Result, error) {
	servers = config.WithNeededServers(servers)
	var needs []*config.Check
	for _, one := range servers {
		needs = append(needs, one.NeededChecks()...)
	}
	s.pool.Servers.Expect(config.SettingsOf(servers), false)
	jobs := state.Jobs(needs, state.Request{})
	for i := range jobs {
		jobs[i].IsNeeded = true
	}
	if results := slices.Concat(s.Collect(ctx, jobs, begin)...); !checks.Passed(results) || ctx.Err() != nil {
		return nil, checks.Failing(results, ""), ctx.Err()
	}
	target := s.pool.Target(checks.Session{})
	running, failure := s.pool.Servers.Serve(ctx, services.Need{All: config.SettingsOf(servers), Captures: s.capturesOf(needs)}, &target)
	if failure != nil {
		result := s.pool.Secrets.Redactor(checks.Routes).Result(*failure)
		result.Name, result.Kind, result.Started = "up", checks.Routes, time.Now()
		return nil, []checks.Result{result}, ctx.Err()
	}
	return running.Addresses(), nil, running.KeepError()
}

// RestartPinned starts the servers of `verify up` that the run has stopped. The next check on one reports its failure.
func (s *Scheduler) RestartPinned(ctx context.Context, configured []*config.Server) {
	stopped := s.pool.Servers.StoppedPins()
	for _, one := range configured {
		if slices.Contains(stopped, &one.Settings) && ctx.Err() == nil {
			_, _, _ = s.Up(ctx, []*config.Server{one}, AsConfigured)
		}
	}
}
