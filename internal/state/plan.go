package state

import (
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/inputs"
)

// Reuse says which stored results may stand in for a run.
type Reuse int

const (
	// ReusePasses takes fresh passes of tests and linters.
	ReusePasses Reuse = iota
	// ReuseFresh takes any fresh result.
	ReuseFresh
)

// Request says which results are wanted.
type Request struct {
	Checks []*config.Check
	Reuse  Reuse
	// Force runs every check, whatever Reuse says.
	Force bool
	// Tolerant runs a check although its need failed, if checks.baseline could list those failures.
	Tolerant bool
	// Staged, unless nil, narrows {files} to these files.
	Staged []string
	// Parts narrows the checks that it names. None of them may be a need of another in the request.
	Parts map[*config.Check]Scope
	// Queued is when the run waited for its locks. A result that another run
	// finished in that time is reused even if it failed, so that queued runs share one.
	Queued Interval
}

// Interval is a span of time. The zero Interval is empty.
type Interval struct{ Start, End time.Time }

// Contains reports whether t is in the interval.
func (i Interval) Contains(t time.Time) bool {
	return t.After(i.Start) && !t.After(i.End)
}

// Job is one check of a plan.
type Job struct {
	Check *config.Check
	Scope Scope
	// IsNeeded is set if another job needs this one, and IsLogin if that job takes its session.
	IsNeeded, IsLogin bool
	// IsForced is set if it is a command, and the request names it and lets nothing stand in for it.
	IsForced bool
}

// Scope narrows a job to a part of its check. The zero Scope is the whole check.
type Scope struct {
	// Files, unless nil, are the only files that {files} may stand for.
	Files []string
	// Command, unless nil, runs in place of the check's own.
	Command *command.Settings
	// Part is set for a partial run, which is stored beside the last whole one. The files of a commit have none.
	Part *checks.Part
	// IsQuick is set if verify chose the part.
	IsQuick bool
}

// IsNarrowed reports whether the job covers only a part of its check. It never gives the check's result.
func (j Job) IsNarrowed() bool {
	return j.Scope.Files != nil || j.Scope.Part != nil
}

// JobID is equal for two jobs that would do the same work.
func (s *State) JobID(job Job) string {
	scope, _ := json.Marshal(job.Scope) // settings that were decoded always encode
	return digest.Short(s.FingerprintID(job.Check), string(scope))
}

// Plan returns the jobs that may have to run, each after its needs. It returns none
// if every result can be reused. A check whose need runs is always planned, because
// the need may fail or change its inputs; ask CanReuse again once the need has ended.
func (s *State) Plan(r Request) []Job {
	selected, mayRun := map[*config.Check]bool{}, map[*config.Check]bool{}
	for _, check := range r.Checks {
		selected[check] = true
	}
	var planned []*config.Check
	for _, check := range config.WithNeeds(r.Checks) {
		// A need that passed last time runs only for a check that runs anyway.
		mayRun[check] = (selected[check] || !s.Passed(check)) && !s.CanReuse(Job{Check: check, Scope: r.Parts[check]}, r) ||
			slices.ContainsFunc(check.Needs, func(need *config.Check) bool { return mayRun[need] })
		if selected[check] && mayRun[check] {
			planned = append(planned, check)
		}
	}
	return Jobs(planned, r)
}

// Jobs returns a job for each of the checks and their needs, each after its needs.
func Jobs(selected []*config.Check, r Request) []Job {
	ordered := config.WithNeeds(selected)
	isNeeded, isLogin := map[*config.Check]bool{}, map[*config.Check]bool{}
	for _, check := range ordered {
		isLogin[check.Login] = true
		for _, need := range check.Needs {
			isNeeded[need] = true
		}
	}
	isForced := map[*config.Check]bool{}
	for _, check := range r.Checks {
		if r.Force && check.Command() != nil {
			isForced[check] = true
		}
	}
	jobs := make([]Job, len(ordered))
	for i, check := range ordered {
		jobs[i] = Job{Check: check, Scope: r.Parts[check], IsNeeded: isNeeded[check], IsLogin: isLogin[check], IsForced: isForced[check]}
		if check.UsesFiles() && r.Staged != nil {
			jobs[i].Scope.Files = r.Staged
		}
	}
	return jobs
}

// CanReuse reports whether the stored record can stand in for running the job. For a
// partial job that is only the same quick run, which ended while this one was queued.
func (s *State) CanReuse(job Job, r Request) bool {
	check := job.Check
	if job.Scope.Part != nil {
		last, ok := s.Current(check)
		return ok && job.Scope.IsQuick && !r.Force && r.Queued.Contains(last.Finished) && reflect.DeepEqual(last.Results[0].Partial, job.Scope.Part)
	}
	if r.Force || r.Reuse == ReusePasses && !check.Cache && r.Queued.End.IsZero() {
		return false // decided without loading the records
	}
	record, ok := s.Record(check)
	if !ok || !s.isValid(check, record) {
		return false
	}
	switch passed := checks.Passed(record.Results); {
	case job.IsNeeded && passed && !check.Cache:
		return false // a needed check with caching off runs again, because it may build something
	case job.IsNeeded && passed && (record.UsedTmp || check.IsStateful()):
		return false // what it did has gone with the last run's folder and servers, unless they were kept
	case r.Queued.Contains(record.Finished):
		return true
	case isExpired(check, record):
		return false
	default:
		return r.Reuse == ReuseFresh || passed && check.Cache
	}
}

// Files returns what {files} stands for in the job's command.
func (j Job) Files(snapshot *inputs.Snapshot) []string {
	if !j.Check.UsesFiles() {
		return nil
	}
	files := snapshot.Files(j.Check.Files)
	if j.Scope.Files == nil {
		return files
	}
	allowed := slices.Sorted(slices.Values(j.Scope.Files))
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, found := slices.BinarySearch(allowed, file)
		return !found
	})
}
