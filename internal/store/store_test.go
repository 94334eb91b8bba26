package store

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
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
		Fingerprint: Fingerprint{Definition: "d", Inputs: "i"}, Snapshot: "s", Finished: started.Add(time.Second), ExternalServer: true,
		SuiteSizes: []SuiteSize{{"c", checks.Counts{Passed: 4, Unit: "tests"}}},
	}}
	p := testenv.NewProject(t, map[string]string{".verify/results/tests.json": firstFormat})
	s := At(p.Root)
	if diff := cmp.Diff(want, s.Load(defaultConfig, checks.Tests)); diff != "" {
		t.Error(diff)
	}
	p.Must(s.Save(defaultConfig, checks.Tests, want))
	if diff := cmp.Diff(want, s.Load(defaultConfig, checks.Tests)); diff != "" {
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
		if got := At(p.Root).Load(defaultConfig, checks.Tests); len(got) > 0 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

const summary = "## Test Verification (03:04:05)\n1 passed\n"

// listing describes everything in a project.
func listing(p testenv.Project) map[string]string {
	all := map[string]string{}
	p.Must(fs.WalkDir(os.DirFS(p.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		target, _ := os.Readlink(p.Path(name))
		all[name] = entry.Type().String() + target + p.Read(name)
		return err
	}))
	return all
}

func TestAUsersOwnDotVerifyIsLeftAlone(t *testing.T) {
	theirs := map[string]string{".gitignore": "*.bak\n", "logs/old.log": "kept", "results/lint.json": "kept", "conversations": "kept"}
	for what, place := range map[string]func(p testenv.Project){
		"file":        func(p testenv.Project) { p.Write(".verify", "notes") },
		"folder":      func(p testenv.Project) { p.Must(os.Rename(p.Path("theirs"), p.Path(".verify"))) },
		"link":        func(p testenv.Project) { p.Must(os.Symlink("theirs", p.Path(".verify"))) },
		"link broken": func(p testenv.Project) { p.Must(os.Symlink("nowhere", p.Path(".verify"))) },
	} {
		p := testenv.NewProject(t, nil)
		for name, text := range theirs {
			p.Write("theirs/"+name, text)
			p.Must(os.Chtimes(p.Path("theirs/"+name), time.Time{}, time.Now().Add(-2*logMaxAge)))
		}
		place(p)
		want, s := listing(p), At(p.Root)
		locks := s.Locks()
		locks.Try(checks.Lint)
		locks.Release()
		s.Log("lint", "a").Close()
		s.RemoveOldFiles()
		for _, err := range []error{s.Save(defaultConfig, checks.Lint, Records{}), s.SaveConversation("a", nil)} {
			if err == nil || !strings.Contains(err.Error(), ".verify is a "+strings.Fields(what)[0]) {
				t.Errorf("%s: got %v", what, err)
			}
		}
		p.Must(s.WriteDotfile(checks.Tests, summary))
		p.Must(s.RemoveDotfile(checks.Tests))
		if diff := cmp.Diff(want, listing(p)); diff != "" {
			t.Errorf("%s: %s", what, diff)
		}
	}
}

func TestAUsersFileWithADotfilesNameIsLeftAlone(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{".test-summary": "notes", ".lint-summary/a": "notes", "precious": "notes"})
	p.Must(os.Symlink("precious", p.Path(".route-summary")))
	p.Must(os.Mkdir(p.Path(".dom-summary"), 0o755))
	want, s := listing(p), At(p.Root)
	for _, kind := range checks.Kinds() {
		if err := s.WriteDotfile(kind, summary); err == nil || !strings.Contains(err.Error(), Dotfile(kind)+" is a ") {
			t.Errorf("%s: got %v", kind, err)
		}
		if p.Must(s.RemoveDotfile(kind)); s.HasDotfile(kind) || s.ReadDotfile(kind) != "" {
			t.Errorf("%s is taken for a summary", kind)
		}
	}
	if diff := cmp.Diff(want, listing(p)); diff != "" {
		t.Error(diff)
	}
}

func TestALinkedOrOverwrittenSummaryIsReplaced(t *testing.T) {
	const other = "## Test Verification (01:01:01)\n9 passed\n"
	p := testenv.NewProject(t, map[string]string{"other": other})
	p.Must(os.Symlink("other", p.Path(".test-summary")))
	p.Must(At(p.Root).WriteDotfile(checks.Tests, summary))
	p.Write(".test-summary", "all is well")
	p.Must(At(p.Root).WriteDotfile(checks.Tests, summary))
	if p.Read("other") != other || p.Read(".test-summary") != summary {
		t.Errorf("the link's target holds %q and the dotfile %q", p.Read("other"), p.Read(".test-summary"))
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

func TestRemoveOldFilesKeepsNewOnes(t *testing.T) {
	old := map[string]bool{".verify/logs/gone.log": true, ".verify/.tmp-1": true, ".verify/logs/new.log": false, ".verify/.tmp-2": false}
	p := testenv.NewProject(t, nil)
	for name := range old {
		if p.Write(name, "text"); old[name] {
			p.Must(os.Chtimes(p.Path(name), time.Time{}, time.Now().Add(-2*logMaxAge)))
		}
	}
	At(p.Root).RemoveOldFiles()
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
	if !first.Try(checks.Routes) || second.Try(checks.DOM) || !second.Try(checks.Tests) || s.HasWaiters() {
		t.Fatal("routes and pages must share a lock, and tests have their own")
	}
	queued := make(chan error)
	go func() { queued <- second.Queue(context.Background(), func() bool { return true }, checks.DOM) }()
	testenv.Eventually(t, "the queue shows", s.HasWaiters)
	first.Release()
	if err := <-queued; err != nil || first.Try(checks.Routes) {
		t.Errorf("the lock did not pass on: %v", err)
	}
}

func TestEachConfigurationHasItsOwnRecords(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{
		// As the first release wrote it, for whichever configuration ran last.
		".verify/results/tests.json": `{"version":1,"checks":{"old":{"results":[{"name":"old","kind":"tests","status":"fail"}]}}}`,
	})
	s := At(p.Root)
	names := func(config string) string {
		return strings.Join(slices.Sorted(maps.Keys(s.Load(config, checks.Tests))), " ")
	}
	if names(defaultConfig) != "old" || names("ci.toml") != "old" {
		t.Errorf("of the first release's records, checks.toml has %q and ci.toml %q", names(defaultConfig), names("ci.toml"))
	}
	for _, config := range []string{defaultConfig, "ci.toml"} {
		p.Must(s.Save(config, checks.Tests, Records{config: {Results: []checks.Result{{Kind: checks.Tests, Status: checks.Pass}}}}))
	}
	for config, want := range map[string]string{defaultConfig: defaultConfig, "ci.toml": "ci.toml", "other.toml": ""} {
		if got := names(config); got != want {
			t.Errorf("%s has the records %q, want %q", config, got, want)
		}
	}
}
