package engine

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/digest"
	"github.com/verify/verify/internal/failures"
	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/phrase"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

// newRecord turns a job's outcome into a record. It gets a fingerprint only if its
// inputs stayed the same while it ran; otherwise it is stale from the start.
func (r *recorder) newRecord(job endedJob) store.Record {
	check := job.Check
	record := store.Record{Results: slices.Clone(job.outcome.Results), Snapshot: r.state.Snapshot.ID(), Finished: job.at, ExternalServer: job.outcome.ExternalServer}
	record.UsedTmp = job.outcome.UsedTmp
	record.Baseline, record.Unjudged, record.HidesKnown = r.project.Loader.Baseline.ID, slices.Clone(job.outcome.Unjudged), job.outcome.Unjudged != nil
	if check.Command() != nil {
		record.SearchPath = os.Getenv("PATH")
	}
	warnings := r.state.InputWarnings(check)
	if reason := r.whyUnreliable(job, &record); reason != "" {
		warnings = slices.Insert(warnings, 0, reason)
	} else {
		record.Fingerprint = r.state.Fingerprint(check)
	}
	for _, results := range [][]checks.Result{record.Results, record.Unjudged} {
		for i := range results {
			results[i].Warnings, results[i].Partial = slices.Concat(results[i].Warnings, warnings), job.Scope.Part
		}
	}
	if !checks.Passed(record.Results) {
		previous, repeated := r.repeats[check]
		if !repeated {
			previous, _ = r.state.Record(check)
		}
		if job.IsNarrowed() && previous.Partial != nil {
			previous.Results = slices.Concat(previous.Results, previous.Partial.Results)
		}
		failures.MarkNewSince(record.Results, previous.Results)
		r.traceFailure(job, &record)
	}
	if check.Kind == checks.Tests {
		r.markFlaky(job, &record)
	}
	return record
}

// wholeRecord is the record that replaces a check's last one.
func (r *recorder) wholeRecord(ctx context.Context, job endedJob) store.Record {
	check, record := job.Check, r.newRecord(job)
	passed := checks.Passed(record.Results)
	if passed && check.Command() == nil {
		return record // without loading the old records
	}
	previous, _ := r.state.Record(check)
	record.LastPass, record.QuickTime = r.state.LastPass(check), previous.QuickTime
	if passed && record.Fingerprint != (store.Fingerprint{}) {
		record.LastPass = store.Revision{Snapshot: record.Snapshot, Commit: r.state.Commit}
	}
	record.UsedTmp = record.UsedTmp || previous.UsedTmp // a kept folder may have its file already
	if !passed && len(record.FailedTests) == 0 {
		record.FailedTests = previous.FailedTests // the run ended before any test could fail
	}
	if check.Kind == checks.Lint {
		r.trackWeakening(check, previous, &record)
	}
	if check.Kind == checks.Tests {
		record.SuiteSizes = r.state.SuiteSizes(ctx, check, record)
		record.Unresolved, record.LastEvaded = previous.Unresolved, previous.LastEvaded
		r.trackFixes(ctx, check, record.Results, &record.History)
	}
	return record
}

// whyUnreliable says why the record may not describe the files as they are now, or
// is empty. It fills in record.Rewritten, and may have the check repeated.
//
// An input that was written during the run and has its old content may have had
// other content in between, as under `git stash`. A generator or formatter in the
// check itself looks the same, but it rewrites the same files on every run.
func (r *recorder) whyUnreliable(job endedJob, record *store.Record) string {
	check, before := job.Check, job.before
	if err := cmp.Or(before.ListError(), r.state.Snapshot.ListError()); err != nil {
		return listErrorMessage(err) + "; until then no result is reused"
	}
	changes := r.state.ChangesSince(check, before)
	if len(changes.Edited) > 0 {
		return phrase.ShortList(changes.Edited) + " changed during the run; run again, and if a check writes there, have git ignore it or exclude it in inputs"
	}
	if job.IsNarrowed() && job.Scope.Part == nil {
		return "" // the files of a commit, whose result is not stored
	}
	record.Rewritten = nameHashes(changes.Rewritten)
	unexpected := r.unexpectedRewrites(check, changes.Rewritten)
	if len(unexpected) == 0 && !r.sawHeadMove {
		return ""
	}
	r.sawRevert = r.sawRevert || len(check.Servers()) > 0
	if _, repeated := r.repeats[check]; !repeated && !job.IsNarrowed() && isRepeatable(check, record.Results) {
		r.repeats[check], _ = r.state.Record(check)
	}
	if len(unexpected) == 0 {
		return "git checked out, stashed or reset files during the run; run again"
	}
	return phrase.ShortList(unexpected) + " changed and changed back during the run; run again"
}

// unexpectedRewrites drops the files that the check's last run rewrote too, and those that another command is known to rewrite.
func (r *recorder) unexpectedRewrites(check *config.Check, rewritten []string) []string {
	if len(rewritten) == 0 {
		return nil
	}
	expected := map[string]bool{}
	expect := func(record store.Record) {
		for hash := range strings.FieldsSeq(record.Rewritten) {
			expected[hash] = true
		}
	}
	previous, _ := r.state.Record(check)
	expect(previous)
	for _, kind := range []checks.Kind{checks.Tests, checks.Lint} {
		for _, record := range r.state.Records(kind) {
			if record.Fingerprint != (store.Fingerprint{}) {
				expect(record)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(rewritten), func(name string) bool { return expected[nameHash(name)] })
}

func nameHash(name string) string {
	return digest.Of(name)[:8]
}

func nameHashes(names []string) string {
	hashes := make([]string, len(names))
	for i, name := range names {
		hashes[i] = nameHash(name)
	}
	return strings.Join(hashes, " ")
}

// maxRepeatTime is the longest run that is repeated at once when its result is unreliable.
const maxRepeatTime = 30 * time.Second

// isRepeatable is false for checks that use a server, and those that need them, because a second request may have another effect.
func isRepeatable(check *config.Check, results []checks.Result) bool {
	return results[0].Duration < maxRepeatTime &&
		!slices.ContainsFunc(config.WithNeeds([]*config.Check{check}), func(c *config.Check) bool { return c.Command() == nil || len(c.Servers()) > 0 })
}

// planRepeats scans the files again, and returns the jobs for the second pass.
func (r *recorder) planRepeats(ctx context.Context, first []state.Job) []state.Job {
	r.headMoved = git.WatchReflog(r.state.Config.Root)
	r.rescan(ctx)
	var again []*config.Check
	for _, job := range first {
		if _, repeated := r.repeats[job.Check]; repeated {
			again = append(again, job.Check)
		}
	}
	return state.Jobs(again, r.request)
}

// listErrorMessage keeps all that git said, because its last line is often the remedy.
func listErrorMessage(err error) string {
	return "git cannot list the files: " + strings.TrimPrefix(strings.Join(strings.Fields(err.Error()), " "), "git: ")
}
