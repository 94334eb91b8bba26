package inputs

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/verify/verify/internal/testenv"
)

func sample(t *testing.T) testenv.Project {
	return testenv.NewProject(t, map[string]string{
		".gitignore": "build/\n.env*\n*.log\n", ".env": "A=1", "main.go": "one", "docs/guide.md": "guide", "build/app": "binary",
	})
}

func scan(t *testing.T, p testenv.Project, globs ...[]string) *Snapshot {
	t.Helper()
	p.Write(".verify/.gitignore", "*\n")
	snapshot, err := Scan(t.Context(), Options{Root: p.Root, StateDir: p.Path(".verify"), Globs: globs, Exclude: []string{"reports/*.xml"}})
	p.Must(err)
	return snapshot
}

// scanUntilCached scans until every hash is cached, so that only a stamp can reveal a change.
func scanUntilCached(t *testing.T, p testenv.Project) (snapshot *Snapshot) {
	testenv.Eventually(t, "hashes are remembered", func() bool {
		snapshot = scan(t, p)
		return !slices.ContainsFunc(snapshot.files, func(f file) bool { return !f.trusted })
	})
	return snapshot
}

func inAndOutsideGit(t *testing.T, test func(*testing.T, testenv.Project)) {
	t.Run("git", func(t *testing.T) { test(t, sample(t).Commit()) })
	t.Run("folder", func(t *testing.T) { test(t, sample(t)) })
}

func TestChangesAreSeen(t *testing.T) {
	for name, test := range map[string]struct {
		edit func(testenv.Project)
		want []string
	}{
		"an edit that keeps the size and time": {func(p testenv.Project) {
			info, err := os.Stat(p.Path("main.go"))
			p.Must(err)
			p.Write("main.go", "two")
			p.Must(os.Chtimes(p.Path("main.go"), info.ModTime(), info.ModTime()))
		}, []string{"main.go"}},
		"a rename":      {func(p testenv.Project) { p.Must(os.Rename(p.Path("main.go"), p.Path("app.go"))) }, []string{"app.go", "main.go"}},
		"a mode":        {func(p testenv.Project) { p.Must(os.Chmod(p.Path("main.go"), 0o755)) }, []string{"main.go"}},
		"a deletion":    {func(p testenv.Project) { p.Must(os.Remove(p.Path("main.go"))) }, []string{"main.go"}},
		"a new file":    {func(p testenv.Project) { p.Write("new/é \"x\".go", "") }, []string{"new/é \"x\".go"}},
		"ignored .env":  {func(p testenv.Project) { p.Write(".env", "A=2") }, []string{".env"}},
		"a link":        {func(p testenv.Project) { p.Must(os.Symlink("main.go", p.Path("link"))) }, []string{"link"}},
		"a touch":       {func(p testenv.Project) { p.Must(os.Chtimes(p.Path("main.go"), time.Now(), time.Now())) }, nil},
		"ignored files": {func(p testenv.Project) { p.Write("build/app", "new"); p.Write("docs/run.log", "") }, nil},
		"our own files": {func(p testenv.Project) { p.Write(".test-summary", ""); p.Write("reports/a.xml", "") }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inAndOutsideGit(t, func(t *testing.T, p testenv.Project) {
				before := scanUntilCached(t, p)
				test.edit(p)
				after := scan(t, p)
				if got := Changed(before, after, nil); !slices.Equal(got, test.want) {
					t.Errorf("changed %q, want %q", got, test.want)
				}
				if same := before.Digest(nil) == after.Digest(nil); same != (test.want == nil) {
					t.Errorf("the digests are equal: %v", same)
				}
			})
		})
	}
}

func TestEachQuickEditOfADirtyFileIsSeen(t *testing.T) {
	p := sample(t).Commit()
	seen := map[string]bool{}
	for _, text := range []string{"aaa", "bbb", "ccc", "ddd"} {
		p.Write("main.go", text)
		seen[scan(t, p).Digest(nil)] = true
	}
	if len(seen) != 4 {
		t.Errorf("4 contents gave %d digests", len(seen))
	}
}

func TestStagingAndCommittingChangeNothing(t *testing.T) {
	p := sample(t).Commit()
	p.Write("new.go", "new")
	p.Must(os.Remove(p.Path("main.go")))
	want := scan(t, p).ID()
	for _, args := range [][]string{{"add", "-A"}, {"commit", "-qm", "Move"}} {
		if p.Git(args...); scan(t, p).ID() != want {
			t.Errorf("git %s changed the snapshot", args[0])
		}
	}
}

func TestScanningLeavesTheIndexAlone(t *testing.T) {
	p := sample(t).Commit()
	index := p.Read(".git/index")
	p.Must(os.Chtimes(p.Path("main.go"), time.Now(), time.Now().Add(time.Hour)))
	if scan(t, p); p.Read(".git/index") != index {
		t.Error("the index was rewritten")
	}
}

func TestASubmodulesFilesAreInputs(t *testing.T) {
	p := sample(t).Commit()
	p.Git("submodule", "add", "-q", sample(t).Commit().Root, "lib")
	before := scan(t, p.Commit())
	p.Write("lib/main.go", "two")
	p.Write("lib/build/app", "ignored there")
	if got := Changed(before, scan(t, p), nil); !slices.Equal(got, []string{"lib/main.go"}) {
		t.Errorf("changed %q", got)
	}
}

func TestALinkedFilesContentIsAnInput(t *testing.T) {
	p, outside := sample(t), sample(t)
	p.Must(os.Symlink(outside.Path("main.go"), p.Path("shared.go")))
	before := scan(t, p.Commit())
	outside.Write("main.go", "two")
	if got := Changed(before, scan(t, p), nil); !slices.Equal(got, []string{"shared.go"}) {
		t.Errorf("changed %q", got)
	}
}

func TestGlobsSelect(t *testing.T) {
	inAndOutsideGit(t, func(t *testing.T, p testenv.Project) {
		for _, test := range []struct{ globs, want []string }{
			{nil, []string{".env", ".gitignore", "docs/guide.md", "main.go"}},
			{[]string{"**/*.go"}, []string{"main.go"}},
			{[]string{"./docs/"}, []string{"docs/guide.md"}},
			{[]string{"**", "!docs/**", "!.*"}, []string{"main.go"}},
			{[]string{"!docs", "!.*"}, []string{"main.go"}},
			{[]string{"**/*.{go,md}"}, []string{"docs/guide.md", "main.go"}},
			{[]string{"build/**"}, []string{"build/app"}},
			{[]string{"!docs/**", "**/*.{go,md}"}, []string{"main.go"}},
			{[]string{"**.md"}, []string{"docs/guide.md"}},
		} {
			if got := scan(t, p, test.globs).Files(test.globs); !slices.Equal(got, test.want) {
				t.Errorf("%q selects %q, want %q", test.globs, got, test.want)
			}
		}
		if s := scan(t, p); !s.Matches([]string{"*.go"}) || s.Matches([]string{"src/**"}) {
			t.Error("*.go must match, and src/** must not")
		}
	})
}

func TestAnIgnoredFileBelongsOnlyToTheGlobsThatNameIt(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{".gitignore": "gen/*\n!gen/.gitkeep\n", "gen/.gitkeep": "", "gen/api.js": "", "app.js": ""}).Commit()
	generated, sources := []string{"gen/**"}, []string{"**/*.js"}
	snapshot := scan(t, p, generated, sources)
	if got := snapshot.Files(generated); !slices.Equal(got, []string{"gen/.gitkeep", "gen/api.js"}) {
		t.Errorf("the folder's glob selects %q", got)
	}
	if got := snapshot.Files(sources); !slices.Equal(got, []string{"app.js"}) {
		t.Errorf("the other glob selects %q", got)
	}
	if p.Write("gen/api.js", "edited"); scan(t, p, generated, sources).ID() == snapshot.ID() {
		t.Error("the snapshot's id leaves the file out")
	}
}

func TestAReportGlobExcludesOnlyReports(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{
		"junit.xml":    "\ufeff<?xml version='1.0' encoding='ISO-8859-1'?>\n<!-- run 1 -->\n<testsuite name='a'>",
		"empty.xml":    "",
		"pom.xml":      "<project/>",
		"phpunit.xml":  "<phpunit><testsuites/></phpunit>",
		"lint.json":    `{"version": "2.1.0", "runs": []}`,
		"package.json": `{"name": "app"}`,
		"out.txt":      "named outright",
	}).Commit()
	snapshot, err := Scan(t.Context(), Options{Root: p.Root, Reports: []string{"*.xml", "*.json", "out.txt"}})
	p.Must(err)
	if got := snapshot.Files(nil); !slices.Equal(got, []string{"package.json", "phpunit.xml", "pom.xml"}) {
		t.Errorf("the inputs are %q", got)
	}
}

func TestADamagedHashCacheIsIgnored(t *testing.T) {
	p := sample(t).Commit()
	want := scanUntilCached(t, p).ID()
	hashes := []byte(p.Read(".verify/hashes"))
	hashes[len(header)+len(".env\x00")] ^= 1
	for _, damaged := range [][]byte{hashes, hashes[:len(hashes)/2], nil} {
		if p.Write(".verify/hashes", string(damaged)); scan(t, p).ID() != want {
			t.Errorf("%d damaged bytes changed the snapshot", len(damaged))
		}
	}
}

func TestOnlyTheLatestSnapshotsAreKept(t *testing.T) {
	p := sample(t)
	var last *Snapshot
	for i := range 2 * keptSnapshots {
		p.Write("main.go", string(rune('a'+i)))
		last = scan(t, p)
		p.Must(last.Save())
	}
	if entries, _ := os.ReadDir(p.Path(".verify/snapshots")); len(entries) != keptSnapshots {
		t.Errorf("%d snapshots are kept", len(entries))
	}
	if loaded, err := Load(p.Path(".verify"), last.ID()); err != nil || loaded.ID() != last.ID() {
		t.Errorf("the last one does not load: %v", err)
	}
}
