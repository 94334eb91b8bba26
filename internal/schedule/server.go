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

// expectServers tells the pool which servers the jobs need, and notes which of them need each check.
func (s *Scheduler) expectServers(jobs []state.Job) {
	var servers []*config.Server
	hasCaptures := false
	for _, job := range jobs {
		for _, one := range job.Check.Servers() {
			if !slices.Contains(servers, one) {
				servers = append(servers, one)
			}
		}
		hasCaptures = hasCaptures || job.Check.Captures()
	}
	s.expect(servers, hasCaptures)
}

func (s *Scheduler) expect(servers []*config.Server, hasCaptures bool) {
	s.pool.Servers.Expect(config.SettingsOf(servers), hasCaptures)
	for _, one := range servers {
		for _, check := range config.WithNeeds(one.NeededChecks()) {
			s.neededBy[check] = append(s.neededBy[check], one)
		}
	}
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
func untilCrash(servers services.Running, run kinds.Runner) kinds.Runner {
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

// oncePerKept does not run a needed command again while its effects last, in kept servers or their folder.
func (s *Scheduler) oncePerKept(job state.Job, run kinds.Runner) kinds.Runner {
	return func(ctx context.Context, pool *services.Pool, call kinds.Call) kinds.Output {
		check, servers := job.Check, config.SettingsOf(s.neededBy[job.Check])
		preparation := pool.Servers.Preparation(ctx, string(check.Key()), config.SettingsOf(check.Servers()))
		// A build's files may be gone, so it runs before a server starts.
		lasts := check.Cache || len(servers) > 0 && !check.AlwaysRuns && (check.IsStateful() || pool.Servers.AreUp(servers))
		if preparation.Earlier != nil && lasts && !job.IsForced {
			return kinds.Output{Result: *preparation.Earlier}
		}
		preparation.Record(checks.Result{})
		output := run(ctx, pool, call)
		preparation.Record(output.Result)
		return output
	}
}

// watchTmp returns a function that reports whether a command has made a file in the run's folder since. It
// says no if a check that plainly uses the folder, or starts a server that may, ran at the same time.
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
	s.expect(servers, false)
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

// RestartPinned starts the servers of `verify up` that were stopped with one that they need, unless they need a check that has not passed in this run.
func (s *Scheduler) RestartPinned(ctx context.Context, configured []*config.Server) {
	stopped := s.pool.Servers.PinnedDependents()
	for _, one := range configured {
		needs := one.NeededChecks()
		isBlocked := func(need *config.Check) bool {
			return s.tasks[need] == nil || !checks.Passed(s.tasks[need].outcome.Results)
		}
		if slices.Contains(stopped, &one.Settings) && !slices.ContainsFunc(needs, isBlocked) && ctx.Err() == nil {
			target := s.pool.Target(checks.Session{})
			all := config.SettingsOf(config.WithNeededServers([]*config.Server{one}))
			s.pool.Servers.Serve(ctx, services.Need{All: all, Captures: s.capturesOf(needs)}, &target) // the next check on it reports a failure
		}
	}
}
