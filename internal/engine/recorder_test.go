//go:build unix

package engine

import (
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
)

const twoSuites = `tests = [{ name = "a", run = "true" }, { name = "b", run = "true" }]`

// startRecording does what Run does up to the first job. The test then plays the scheduler.
func (f fixture) startRecording() (*recorder, []state.Job) {
	p := f.open("v1")
	s, err := p.Loader.Load(f.t.Context())
	f.Must(err)
	request := state.Request{Checks: p.Config.Checks, Force: true}
	r, jobs := newRecorder(p, s, request, "", func() bool { return false }), s.Plan(request)
	r.markPending(jobs)
	return r, jobs
}

func (f fixture) end(r *recorder, job state.Job, status checks.Status) {
	r.End(f.t.Context(), job, schedule.Outcome{Results: []checks.Result{{Name: job.Check.Name, Kind: job.Check.Kind, Status: status}}})
}

func (f fixture) recordAll(status checks.Status) {
	r, jobs := f.startRecording()
	for _, job := range jobs {
		r.Begin(job, false)
		f.end(r, job, status)
	}
}

func (f fixture) stored() store.Records {
	return store.At(f.Path("app")).Load(config.FileName, checks.Tests)
}

func TestEachCommandIsPublishedWhenItEnds(t *testing.T) {
	f := newFixture(t, twoSuites, "")
	r, jobs := f.startRecording()
	for i, job := range jobs {
		if dotfile := f.Read("app/.test-summary"); len(f.stored()) != i || strings.Count(dotfile, "OK   ") != i || !strings.Contains(dotfile, unfinished) {
			t.Fatalf("before %s: stored %v, and the dotfile says:\n%s", job.Check.Name, f.stored(), dotfile)
		}
		r.Begin(job, false)
		f.end(r, job, checks.Pass)
	}
	if !f.fresh("v1") || strings.Contains(f.Read("app/.test-summary"), unfinished) {
		t.Errorf("stored %v, and the dotfile says:\n%s", f.stored(), f.Read("app/.test-summary"))
	}
}

func TestAKillAfterAFailureDoesNotBringBackTheOlderPass(t *testing.T) {
	f := newFixture(t, twoSuites, "")
	f.recordAll(checks.Pass)
	r, jobs := f.startRecording()
	r.Begin(jobs[0], false)
	f.end(r, jobs[0], checks.Fail)
	if record := f.stored()["a"]; checks.Passed(record.Results) {
		t.Errorf("stored %+v", record)
	}
}

func TestAnInterruptKeepsTheJobsThatEnded(t *testing.T) {
	f := newFixture(t, twoSuites, "")
	r, jobs := f.startRecording()
	r.Begin(jobs[0], false)
	f.end(r, jobs[0], checks.Pass)
	r.saveInterrupted(t.Context())
	if _, ok := f.stored()["a"]; !ok || len(f.stored()) != 1 || !strings.Contains(f.Read("app/.test-summary"), "the run was interrupted") {
		t.Errorf("stored %v, and the dotfile says:\n%s", f.stored(), f.Read("app/.test-summary"))
	}
}

func TestARecordWhoseInputChangedDuringTheJobHasNoFingerprint(t *testing.T) {
	f := newFixture(t, `tests = [{ name = "a", run = "true" }]`, "before")
	r, jobs := f.startRecording()
	r.Begin(jobs[0], false)
	f.Write("app/state", "after")
	f.end(r, jobs[0], checks.Pass)
	if record := f.stored()["a"]; record.Fingerprint != (store.Fingerprint{}) || !strings.HasPrefix(strings.Join(record.Results[0].Warnings, ""), "state changed during the run") {
		t.Errorf("stored %+v", record)
	}
}
