package store

import (
	"bytes"
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/testenv"
)

// firstFormat is what the first release stores. Every later one must read it.
const firstFormat = `{"version":1,"checks":{"unit":{
 "results":[{"name":"unit","kind":"tests","status":"fail","counts":{"passed":2,"failed":1,"skipped":0,"unit":"tests"},
  "failures":[{"name":"TestTotal","path":"cart_test.go","line":9,"message":"got 1, want 2","detail":["more"],"new":true}],
  "warnings":["careful"],"started":"2026-01-02T03:04:05Z","duration":1000000000}],
 "fingerprint":{"definition":"d","inputs":"i"},"snapshot":"s","finished":"2026-01-02T03:04:06Z","outside":true,
 "baselines":[{"commit":"c","counts":{"passed":4,"failed":0,"skipped":0,"unit":"tests"}}]}}}`

func TestTheFirstFormatLoadsWhole(t *testing.T) {
	started := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	want := Records{"unit": {
		Results: []checks.Result{{
			Name: "unit", Kind: checks.Tests, Status: checks.Fail, Counts: checks.Counts{Passed: 2, Failed: 1, Unit: "tests"},
			Failures: []checks.Failure{{Name: "TestTotal", Path: "cart_test.go", Line: 9, Message: "got 1, want 2", Detail: []string{"more"}, New: true}},
			Warnings: []string{"careful"}, Started: started, Duration: time.Second,
		}},
		Fingerprint: Fingerprint{"d", "i"}, Snapshot: "s", Finished: started.Add(time.Second), Outside: true,
		Baselines: []Baseline{{"c", checks.Counts{Passed: 4, Unit: "tests"}}},
	}}
	p := testenv.NewProject(t, map[string]string{".verify/results/tests.json": firstFormat})
	s := At(p.Root)
	if diff := cmp.Diff(want, s.Load(checks.Tests)); diff != "" {
		t.Error(diff)
	}
	p.Must(s.Save(checks.Tests, want))
	if diff := cmp.Diff(want, s.Load(checks.Tests)); diff != "" {
		t.Error("after saving: " + diff)
	}
}

func TestDamagedResultsCountAsAbsent(t *testing.T) {
	for name, text := range map[string]string{
		"cut short":      firstFormat[:200],
		"a later format": strings.Replace(firstFormat, `"version":1`, `"version":2`, 1),
		"no status":      strings.Replace(firstFormat, `"status":"fail",`, "", 1),
		"no results":     `{"version":1,"checks":{"unit":{}}}`,
	} {
		p := testenv.NewProject(t, map[string]string{".verify/results/tests.json": text})
		if got := At(p.Root).Load(checks.Tests); len(got) > 0 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestADotfileThatIsALinkIsReplacedNotFollowed(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"precious": "keep"})
	p.Must(os.Symlink("precious", p.Path(".test-summary")))
	p.Must(At(p.Root).WriteDotfile(checks.Tests, "summary"))
	if p.Read("precious") != "keep" || p.Read(".test-summary") != "summary" {
		t.Errorf("the target holds %q and the dotfile %q", p.Read("precious"), p.Read(".test-summary"))
	}
}

func TestALogIsPrivateAndKeepsItsStartAndEnd(t *testing.T) {
	p := testenv.NewProject(t, nil)
	log := At(p.Root).Log("tests", "unit")
	_, _ = log.Write([]byte("start"))
	for range 200 {
		_, _ = log.Write(bytes.Repeat([]byte("x"), 64<<10))
	}
	_, _ = log.Write([]byte("end"))
	p.Must(log.Close())
	info, err := os.Stat(p.Path(".verify/logs/tests-unit.log"))
	p.Must(err)
	text := p.Read(".verify/logs/tests-unit.log")
	if info.Mode().Perm() != 0o600 || len(text) > 3*logKeep+1<<17 || !strings.HasPrefix(text, "start") || !strings.HasSuffix(text, "end") {
		t.Errorf("mode %v, %d bytes, from %.5s to %s", info.Mode(), len(text), text, text[len(text)-3:])
	}
}

func TestSweepRemovesOnlyWhatIsOld(t *testing.T) {
	old := map[string]bool{".verify/logs/gone.log": true, ".verify/.tmp-1": true, ".verify/logs/new.log": false, ".verify/.tmp-2": false}
	p := testenv.NewProject(t, nil)
	for name := range old {
		if p.Write(name, "text"); old[name] {
			p.Must(os.Chtimes(p.Path(name), time.Time{}, time.Now().Add(-2*logLife)))
		}
	}
	At(p.Root).Sweep()
	for name := range old {
		if removed := p.Read(name) == ""; removed != old[name] {
			t.Errorf("%s was removed: %v", name, removed)
		}
	}
}

func TestALockHasOneHolderWhoSeesTheQueue(t *testing.T) {
	s := At(t.TempDir())
	first, second := s.Locks(), s.Locks()
	defer second.Release()
	if !first.Try(checks.Routes) || second.Try(checks.DOM) || !second.Try(checks.Tests) || s.Wanted(checks.Routes) {
		t.Fatal("routes and pages must share a lock, and tests have their own")
	}
	queued := make(chan error)
	go func() { queued <- second.Queue(context.Background(), checks.DOM) }()
	testenv.Eventually(t, "the queue shows", func() bool { return s.Wanted(checks.Routes) })
	first.Release()
	if err := <-queued; err != nil || first.Try(checks.Routes) {
		t.Errorf("the lock did not pass on: %v", err)
	}
}
