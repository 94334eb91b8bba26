package engine

import (
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/store"
)

// withPartial returns the check's record with a partial run beside the whole one.
// isNews is false if that run says nothing about the check.
func (r *recorder) withPartial(job endedJob, partial store.Record) (record store.Record, isNews bool) {
	check, result := job.Check, partial.Results[0]
	record, _ = r.state.Record(check)
	if job.Scope.Part == nil || check.Kind == checks.Lint && len(job.Scope.Part.Files) == 0 || !isEvidence(result, record) {
		return record, false
	}
	if job.Scope.IsQuick {
		record.QuickTime = result.Duration
	}
	if r.state.Unchanged(check) && !failures.KnownOf(record.Results).MarkNew(&result) {
		return record, true // the whole run of these files has the last word
	}
	switch earlier := record.Partial; {
	case r.state.Unchanged(check):
		partial.Results = []checks.Result{r.withUncleared(check, partial.Results[0], record.Results[0])}
	case earlier == nil:
	case earlier.Fingerprint == partial.Fingerprint:
		partial.Results = []checks.Result{r.withUncleared(check, partial.Results[0], earlier.Results[0])}
	case !job.Scope.IsQuick && result.Status == checks.Pass && r.withUncleared(check, result, earlier.Results[0]).Status != checks.Pass:
		return record, false // the stale failure says more than a pass of other tests
	}
	if !checks.Passed(partial.Results) && (checks.Passed(record.Results) || r.state.Unchanged(check)) {
		record.LastPass = r.state.LastPass(check)
		record.Fingerprint, record.Superseded = store.Fingerprint{}, true
	}
	notRun := slices.DeleteFunc(slices.Clone(record.FailedTests), func(file string) bool { return slices.Contains(job.Scope.Part.Files, file) })
	record.FailedTests = slices.Compact(slices.Sorted(slices.Values(slices.Concat(notRun, partial.FailedTests))))
	partial.History, record.Partial = store.History{}, &partial
	return record, true
}

// ownFault matches what a partial run may fail with although the whole one would pass.
var ownFault = lazyre.New(`(?i)^no tests ran|coverage|\busage:|(?:unknown|unrecognized|invalid|bad|illegal|unexpected) (?:option|argument|flag)|flag provided but not defined|\bno tests? (?:files? )?(?:found|match)|file or directory not found`)

// isEvidence reports whether a partial run passed, or had a failing test, finding or compile error. Any other failure may
// come from how it was started. If the whole check's output is in no known format either, most such failures count.
func isEvidence(r checks.Result, whole store.Record) bool {
	if r.Status != checks.Fail || r.NotRun || r.Known.Refused {
		return r.Status == checks.Pass
	}
	isCounted := r.Counts.Unit != "" || len(whole.Results) > 0 && whole.Results[0].Counts.Unit != ""
	return r.Counts.Failed > 0 && r.Counts.Unit == "tests" || slices.ContainsFunc(r.Failures, func(f checks.Failure) bool {
		if f.Name != "" || f.Line > 0 || f.Rule != "" {
			return !ownFault().MatchString(f.Message) || f.Line > 0
		}
		return !isCounted && !slices.ContainsFunc(slices.Concat([]string{f.Message}, f.Detail), ownFault().MatchString)
	})
}

// withUncleared adds to a partial result the failures of an earlier result, unless it ran those tests again.
func (r *recorder) withUncleared(check *config.Check, latest, earlier checks.Result) checks.Result {
	if earlier.Status != checks.Fail {
		return latest
	}
	latest.Check, earlier.Check = check.Name, check.Name
	run := failures.Run{Config: r.state.Config, Sources: r.sources(), Results: []checks.Result{earlier}}
	failed := run.Unresolved(nil)
	run.Results = []checks.Result{latest}
	again, open := run.Unresolved(nil), run.Unresolved(failed)
	uncleared := slices.DeleteFunc(slices.Clone(earlier.Failures), func(f checks.Failure) bool {
		id := failures.EntryID(earlier, f)
		return open[id].Count == 0 || again[id].Count > 0
	})
	if len(uncleared) == 0 {
		return latest
	}
	if latest.Status == checks.Pass {
		return earlier
	}
	for _, f := range uncleared {
		latest.Counts.Failed += 1 + f.More
	}
	if earlier.Partial != nil {
		files := slices.Sorted(slices.Values(slices.Concat(latest.Partial.Files, earlier.Partial.Files)))
		latest.Partial = &checks.Part{Files: slices.Compact(files), Of: max(latest.Partial.Of, earlier.Partial.Of)}
	}
	latest.Failures = slices.Concat(latest.Failures, uncleared)
	return latest
}
