//go:build unix

package engine

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/schedule"
	"github.com/verify/verify/internal/state"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/testenv"
)

// gated counts its runs, and ends when the test opens the gate.
const gated = `tests = [{ name = "unit", run = "echo run >>../runs; until [ -e ../gate ]; do sleep 0.01; done; grep -q green state" }]`

// fixture keeps the project in app/, so that the files beside that folder are not inputs.
type fixture struct {
	testenv.Project
	t *testing.T
}

func newFixture(t *testing.T, configuration, content string) fixture {
	t.Parallel()
	return fixture{testenv.NewProject(t, map[string]string{"app/checks.toml": configuration, "app/state": content}), t}
}

func (f fixture) open(version string) *Project {
	cfg, err := config.Load(f.Path("app"), "")
	f.Must(err)
	p, err := Open(cfg, version, baseline.Version{})
	f.Must(err)
	return p
}

type answer struct {
	results []checks.Result
	err     error
}

func (f fixture) start(request state.Request, options Options) <-chan answer {
	p := f.open("v1")
	request.Checks = p.Config.Checks
	done := make(chan answer, 1)
	go func() {
		results, err := p.Run(f.t.Context(), request, options)
		done <- answer{results, err}
	}()
	return done
}

func (f fixture) runs() int {
	return strings.Count(f.Read("runs"), "run")
}

func (f fixture) awaitStart() {
	testenv.Eventually(f.t, "the check starts", func() bool { return f.runs() == 1 })
}

func (f fixture) fresh(version string) bool {
	p := f.open(version)
	s, err := p.State(f.t.Context())
	f.Must(err)
	return s.Fresh(p.Config.Checks...)
}

func TestTwentyRunsAtOnceShareOneEvenIfItFails(t *testing.T) {
	f := newFixture(t, gated, "red")
	answers := []<-chan answer{f.start(state.Request{}, Options{})}
	f.awaitStart()
	var queued atomic.Int32
	for range 19 {
		var once sync.Once
		answers = append(answers, f.start(state.Request{}, Options{Progress: func(schedule.Activity) { once.Do(func() { queued.Add(1) }) }}))
	}
	testenv.Eventually(t, "the others queue", func() bool { return queued.Load() == 19 })
	f.Write("gate", "")
	for _, done := range answers {
		if a := <-done; a.err != nil || a.results[0].Status != checks.Fail {
			t.Errorf("got %+v", a)
		}
	}
	if f.runs() != 1 {
		t.Errorf("the check ran %d times", f.runs())
	}
}

func TestQueuedQuickRunsShareTheirResult(t *testing.T) {
	f := newFixture(t, gated, "green")
	quick := func(p *Project) state.Request {
		return state.Request{Checks: p.Config.Checks, Parts: map[*config.Check]state.Scope{p.Config.Checks[0]: {Part: &checks.Part{Files: []string{"state"}, Of: 2}, IsQuick: true}}}
	}
	first, second := f.open("v1"), f.open("v1")
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { _, _ = first.Run(t.Context(), quick(first), Options{}) })
	f.awaitStart()
	results, err := second.Run(t.Context(), quick(second), Options{Progress: func(schedule.Activity) { f.Write("gate", "") }})
	if err != nil || results[0].Status != checks.Pass || results[0].Partial == nil || f.runs() != 1 {
		t.Errorf("got %+v, %v after %d runs", results, err, f.runs())
	}
}

// startTask starts a background run, whose jobs other runs can see.
func (f fixture) startTask(options Options) <-chan answer {
	options.Task = "task"
	f.Must(store.At(f.Path("app")).UpdateTask(func(task *store.Task) bool {
		task.ID = options.Task
		return true
	}))
	done := f.start(state.Request{Reuse: state.ReuseFresh}, options)
	f.awaitStart()
	return done
}

func TestARunJoinsABackgroundRunOfTheSameFiles(t *testing.T) {
	f := newFixture(t, gated, "red")
	background := f.startTask(Options{EndIfOutdated: true})
	foreground := f.start(state.Request{}, Options{Progress: func(schedule.Activity) { f.Write("gate", "") }})
	f.Must((<-background).err)
	if a := <-foreground; a.err != nil || a.results[0].Status != checks.Fail || f.runs() != 1 {
		t.Errorf("got %+v after %d runs", a, f.runs())
	}
}

func TestABackgroundRunEndsForARunThatCannotUseIt(t *testing.T) {
	for name, request := range map[string]state.Request{"other inputs": {}, "forced": {Force: true}} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, gated, "green")
			background := f.startTask(Options{})
			if !request.Force {
				f.Write("app/state", "green again")
			}
			foreground := f.start(request, Options{})
			if a := <-background; !errors.Is(a.err, ErrDisplaced) {
				t.Errorf("the background run gave %+v", a)
			}
			f.Write("gate", "")
			if a := <-foreground; a.err != nil || !checks.Passed(a.results) || !f.fresh("v1") {
				t.Errorf("the foreground run gave %+v", a)
			}
		})
	}
}

func TestABackgroundRunEndsWhenItsInputsChange(t *testing.T) {
	f := newFixture(t, gated, "red")
	background := f.startTask(Options{EndIfOutdated: true})
	f.Write("app/state", "green")
	if a := <-background; !errors.Is(a.err, ErrOutdated) {
		t.Errorf("got %+v", a)
	}
}

func TestAnEditDuringTheRunIsFreshUnderNeitherFingerprint(t *testing.T) {
	f := newFixture(t, gated, "red")
	done := f.start(state.Request{}, Options{})
	f.awaitStart()
	f.Write("app/state", "green")
	f.Write("gate", "")
	if a := <-done; !checks.Passed(a.results) || a.results[0].Fresh() {
		t.Errorf("got %+v", a)
	}
	for _, content := range []string{"green", "red"} {
		if f.Write("app/state", content); f.fresh("v1") {
			t.Errorf("fresh when the state is %s", content)
		}
	}
}

func TestAnotherVersionOrDefinitionIsNotFresh(t *testing.T) {
	const configuration = `
tests = [{ run = "true", needs = ["build"], inputs = ["state"] }]
lint = [{ name = "build", run = "true", inputs = ["state"] }]`
	f := newFixture(t, configuration, "green")
	f.Must((<-f.start(state.Request{}, Options{})).err)
	if f.Write("app/checks.toml", configuration+" # a comment"); !f.fresh("v1") || f.fresh("v2") {
		t.Errorf("fresh for this version: %v, and for another: %v", f.fresh("v1"), f.fresh("v2"))
	}
	f.Write("app/checks.toml", strings.Replace(configuration, `"build", run = "true"`, `"build", run = ":"`, 1))
	p := f.open("v1")
	if s, _ := p.State(t.Context()); s.Fresh(p.Config.OfKind(checks.Tests)...) {
		t.Error("a test is fresh although what it needs has changed")
	}
}

func TestAnErrorIsNeverFresh(t *testing.T) {
	f := newFixture(t, `tests = [{ run = "echo run >>../runs; no-such-runner" }]`, "")
	for range 2 {
		f.Must((<-f.start(state.Request{Reuse: state.ReuseFresh}, Options{})).err)
	}
	if f.runs() != 2 || f.fresh("v1") {
		t.Errorf("ran %d times; fresh: %v", f.runs(), f.fresh("v1"))
	}
}

func TestANeededBuildRunsOnlyForACheckThatRuns(t *testing.T) {
	f := newFixture(t, `
tests = [{ run = "true", needs = ["build"] }]
lint = [{ name = "build", run = "echo run >>../runs" }]`, "")
	p := f.open("v1")
	for i, want := range []int{1, 1, 2} {
		if i == 2 {
			f.Write("app/state", "edited")
		}
		_, err := p.Run(t.Context(), state.Request{Checks: p.Config.OfKind(checks.Tests)}, Options{})
		if f.Must(err); f.runs() != want {
			t.Errorf("after run %d the build has run %d times", i+1, f.runs())
		}
	}
}

func TestARunOnStagedFilesIsNotStored(t *testing.T) {
	f := newFixture(t, `lint = [{ run = "echo {files} >../seen", inputs = ["*"] }]`, "")
	if a := <-f.start(state.Request{Staged: []string{"state"}}, Options{}); a.err != nil || len(a.results) != 1 || !checks.Passed(a.results) {
		t.Fatalf("got %+v", a)
	}
	if f.Read("seen") != "state\n" || f.fresh("v1") || strings.Contains(f.Read("app/.lint-summary"), "OK") {
		t.Errorf("saw %q; fresh: %v; dotfile:\n%s", f.Read("seen"), f.fresh("v1"), f.Read("app/.lint-summary"))
	}
}
