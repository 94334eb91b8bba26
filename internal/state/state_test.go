package state

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/store"
	"github.com/verify/verify/internal/testenv"
)

const chain = `
lint = [{ name = "build", run = "true", inputs = ["src/**"] }, { name = "style", run = "true", inputs = ["docs/**"] }]
tests = [{ name = "unit", run = "true", inputs = ["test/**"], needs = ["build"] }]
routes = [{ name = "home", path = "http://127.0.0.1:1/", inputs = ["docs/**"] }]`

// fixture stores records without running anything.
type fixture struct {
	testenv.Project
	t *testing.T
}

func newFixture(t *testing.T, configuration string) fixture {
	t.Parallel()
	return fixture{testenv.NewProject(t, map[string]string{"checks.toml": configuration, "src/a": "1", "test/a": "1", "docs/a": "1"}), t}
}

func (f fixture) load() *State {
	cfg, err := config.Load(f.Root, "")
	f.Must(err)
	loader, err := NewLoader(cfg, "v1")
	f.Must(err)
	s, err := loader.Load(f.t.Context())
	f.Must(err)
	return s
}

func (f fixture) selectChecks(s *State, names string) []*config.Check {
	selected, err := s.Config.Select(strings.Fields(names))
	f.Must(err)
	return selected
}

// record saves a result for each named check, on the files as they are now.
func (f fixture) record(names string, status checks.Status, finished time.Time) {
	s := f.load()
	f.Must(s.Snapshot.Save())
	for _, check := range f.selectChecks(s, names) {
		s.Update(check.Kind, map[*config.Check]store.Record{check: {
			Results:     []checks.Result{{Name: check.Name, Kind: check.Kind, Status: status}},
			Fingerprint: s.Fingerprint(check), Snapshot: s.Snapshot.ID(), Finished: finished,
		}})
		f.Must(store.At(f.Root).Save(config.FileName, check.Kind, s.Records(check.Kind)))
	}
}

func TestLoadSaysWhyAResultIsStale(t *testing.T) {
	for want, change := range map[string]func(fixture){
		"":               func(f fixture) { f.Write("docs/a", "2") },
		"test/a changed": func(f fixture) { f.Write("test/a", "2") },
		"src/b changed":  func(f fixture) { f.Write("src/b", "an input of the need") },
		"the check's settings or verify's version changed": func(f fixture) {
			f.Write("checks.toml", strings.Replace(chain, `"unit", run = "true"`, `"unit", run = "true && true"`, 1))
		},
		"older than max_age (1h0m0s)": func(f fixture) { f.record("unit", checks.Pass, time.Now().Add(-time.Hour)) },
	} {
		t.Run(want, func(t *testing.T) {
			f := newFixture(t, chain)
			f.record("build unit", checks.Pass, time.Now())
			change(f)
			s := f.load()
			unit := f.selectChecks(s, "unit")
			if got := s.Results(unit...)[0]; got.Stale != want || !got.Cached || s.Fresh(unit...) != (want == "") {
				t.Errorf("got %+v; fresh: %v", got, s.Fresh(unit...))
			}
		})
	}
}

func TestAnOldPassIsNotShownWhileItsCheckIsPendingOrItsNeedFails(t *testing.T) {
	f := newFixture(t, chain)
	f.record("unit style", checks.Pass, time.Now().Add(-time.Second))
	f.record("build", checks.Fail, time.Now())
	s := f.load()
	s.Pending[f.selectChecks(s, "style")[0]] = "running"
	for name, want := range map[string]string{"unit": "needs build, which did not pass", "style": "running", "home": "no result yet; run `verify routes`"} {
		if got := s.Results(f.selectChecks(s, name)...)[0]; got.Status != checks.Error || !got.NotRun || got.Failures[0].Message != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestLoadTakesNoLockAndSavesNoResult(t *testing.T) {
	f := newFixture(t, chain)
	s := f.load()
	s.Results(s.Config.Checks...)
	s.Plan(Request{Checks: s.Config.Checks})
	for _, name := range []string{".verify/locks", ".verify/results", ".test-summary"} {
		if _, err := os.Stat(f.Path(name)); err == nil {
			t.Errorf("%s exists", name)
		}
	}
}

func TestPlan(t *testing.T) {
	now := time.Now()
	queued := Interval{Start: now.Add(-time.Second), End: now.Add(time.Second)}
	for name, c := range map[string]struct {
		passed, failed, edit, selected string
		request                        Request
		want                           string
	}{
		"nothing stored":                      {selected: "unit style", want: "build unit style"},
		"fresh passes":                        {passed: "build unit style", selected: "unit style"},
		"a needed check is not cached":        {passed: "build unit", selected: "build", want: "build"},
		"an edited check brings its need":     {passed: "build unit style", edit: "test/a", selected: "unit style", want: "build unit"},
		"a need that failed":                  {passed: "unit", failed: "build", selected: "unit", want: "build unit"},
		"routes are not cached":               {passed: "home", selected: "home", want: "home"},
		"a failure runs again":                {failed: "style", selected: "style", want: "style"},
		"any fresh result will do":            {passed: "home", failed: "style", selected: "home style", request: Request{Reuse: ReuseFresh}},
		"nothing will do":                     {passed: "style", selected: "style", request: Request{Force: true}, want: "style"},
		"a failure from the run it queued on": {failed: "style home", selected: "style home", request: Request{Queued: queued}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, chain)
			f.record(c.passed, checks.Pass, now)
			f.record(c.failed, checks.Fail, now)
			if c.edit != "" {
				f.Write(c.edit, "2")
			}
			s := f.load()
			c.request.Checks = f.selectChecks(s, c.selected)
			var got []string
			for _, job := range s.Plan(c.request) {
				got = append(got, job.Check.Name)
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("planned %q, want %q", got, c.want)
			}
		})
	}
}

func TestJobsKnowTheirRoleAndScope(t *testing.T) {
	f := newFixture(t, `
lint = [{ name = "format", run = "true {files}", inputs = ["src/**", "docs/**"] }]
dom = [{ name = "in", path = "http://127.0.0.1:1/in" }, { name = "account", path = "http://127.0.0.1:1/me", login = "in", needs = ["format"] }]`)
	s := f.load()
	var got []string
	for _, job := range Jobs(f.selectChecks(s, "account"), Request{Staged: []string{"test/a", "src/a"}}) {
		got = append(got, fmt.Sprint(job.Check.Name, " ", job.IsNeeded, job.IsLogin, job.IsNarrowed(), job.Files(s.Snapshot)))
	}
	if want := []string{"format true false true [src/a]", "in true true false []", "account false false false []"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLoadFollowsHeadWhereverGitKeepsIt(t *testing.T) {
	f := newFixture(t, chain)
	check := func(f fixture, when string, differs bool) {
		t.Helper()
		for range 2 { // the second load may not ask git
			if s := f.load(); s.Commit+"\n" != f.Git("rev-parse", "HEAD") || (len(s.warnings) > 0) != differs {
				t.Errorf("%s: at %s, with the warnings %q", when, s.Commit, s.warnings)
			}
		}
	}
	f.Commit()
	check(f, "committed", false)
	f.Write("checks.toml", chain+"\n# edited\n")
	check(f, "edited", true)
	f.Commit().Git("tag", "edited")
	check(f, "committed again", false)
	f.Git("reset", "--soft", "HEAD~")
	check(f, "reset", true)
	f.Git("reset", "--soft", "edited")
	f.Git("pack-refs", "--all")
	check(f, "packed", false)
	f.Git("update-ref", "--no-deref", "HEAD", "edited~")
	check(f, "detached", true)

	linked := fixture{testenv.NewProject(t, nil), t}
	f.Git("worktree", "add", "-b", "side", linked.Root, "edited")
	check(linked, "in a linked tree", false)
	f.Git("update-ref", "refs/heads/side", "edited~")
	check(linked, "moved from outside", true)
}
