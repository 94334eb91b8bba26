package inputs

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/verify/verify/internal/testenv"
)

// scanUntilListed scans until the next scan can do without git's list.
func scanUntilListed(t *testing.T, p testenv.Project) {
	t.Helper()
	testenv.Eventually(t, "a listing is stored", func() bool {
		scan(t, p)
		stored, _ := readFiles(p.Path(".verify/hashes"))
		_, l := splitListing(stored)
		return len(l) > 0
	})
}

func requireWhatGitLists(t *testing.T, p testenv.Project, after string) {
	t.Helper()
	uncached, err := Scan(t.Context(), Options{Root: p.Root, Exclude: []string{"reports/*.xml"}})
	p.Must(err)
	if got := Changed(scan(t, p), uncached, nil); got != nil {
		t.Fatalf("after %s, the stored listing is wrong about %q", after, got)
	}
}

func TestAStoredListingSeesWhatGitWould(t *testing.T) {
	for name, edit := range map[string]func(testenv.Project){
		"a file in an empty folder":        func(p testenv.Project) { p.Write("app/empty/deep/a.go", "") },
		"a file beside ignored ones":       func(p testenv.Project) { p.Write("app/logs/a.go", "") },
		"a file in an ignored .env folder": func(p testenv.Project) { p.Write("app/.env.d/deep/a", "") },
		"a folder in a file's place":       func(p testenv.Project) { p.Must(os.Remove(p.Path("app/main.go"))); p.Write("app/main.go/a", "") },
		"a deleted file that returns":      func(p testenv.Project) { p.Write("app/gone.go", "") },
		"a rule that ignores its own file": func(p testenv.Project) { p.Write("app/cache/.gitignore", "") },
		"a rule above the root":            func(p testenv.Project) { p.Write(".gitignore", "") },
		"a private rule":                   func(p testenv.Project) { p.Write(".git/info/exclude", "notes\n") },
		"a global rule behind a link":      func(p testenv.Project) { p.Write("rules/target", "notes\n") },
		"a link to other global rules": func(p testenv.Project) {
			p.Must(os.Remove(p.Path("rules/link")))
			p.Must(os.Symlink("other", p.Path("rules/link")))
		},
		"another file of global rules":      func(p testenv.Project) { p.Git("config", "core.excludesFile", p.Path("rules/other")) },
		"an ignored file that gets tracked": func(p testenv.Project) { p.Git("add", "-f", "app/build/app") },
		"a new repository":                  func(p testenv.Project) { p.Git("init", "app/empty"); p.Write("app/empty/a.go", "") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			top := testenv.NewProject(t, map[string]string{
				".gitignore": "build/\n*.log\n.env*\n", "app/main.go": "", "app/gone.go": "", "app/build/app": "", "app/logs/a.log": "",
				"app/cache/.gitignore": "*\n", "app/cache/a": "", "rules/target": "", "rules/other": "notes\n",
			}).Commit()
			top.Must(os.MkdirAll(top.Path("app/empty/deep"), 0o755))
			top.Must(os.MkdirAll(top.Path("app/.env.d/deep"), 0o755))
			top.Must(os.Remove(top.Path("app/gone.go")))
			top.Must(os.Symlink("target", top.Path("rules/link")))
			top.Git("config", "core.excludesFile", top.Path("rules/link"))
			top.Write("app/notes", "")
			p := top
			p.Root = top.Path("app")
			scanUntilListed(t, p)
			before := scan(t, p)
			if edit(top); Changed(before, scan(t, p), nil) == nil {
				t.Error("no change was seen")
			}
			requireWhatGitLists(t, p, name)
		})
	}
}

func TestAStoredListingKeepsTheNamesThatAreNoInputs(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"main.go": "", "reports/a.xml": ""}).Commit()
	scanUntilListed(t, p)
	for _, exclude := range []string{"main.go", "reports/a.xml", "main.go"} {
		snapshot, err := Scan(t.Context(), Options{Root: p.Root, StateDir: p.Path(".verify"), Exclude: []string{exclude}})
		if p.Must(err); len(snapshot.Files(nil)) != 1 || slices.Contains(snapshot.Files(nil), exclude) {
			t.Errorf("without %s, the files are %q", exclude, snapshot.Files(nil))
		}
	}
}

func TestAStoredListingIsRightAfterRandomEdits(t *testing.T) {
	t.Parallel()
	p := sample(t).Commit()
	random := rand.New(rand.NewPCG(7, 0))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 30 {
		scanUntilListed(t, p)
		dir := pick("", "docs/", "build/", "new/", "new/deep/", ":odd/")
		name := dir + pick("a.go", "b.log", ".env", ".gitignore")
		switch random.IntN(6) {
		case 0:
			_ = os.Remove(p.Path(name)) // it may not exist
		case 1:
			p.Must(os.MkdirAll(p.Path(dir), 0o755))
		case 2:
			p.Git("add", "-A")
		default:
			p.Write(name, pick("*.log\n", "deep/\n", "a.go\n", "!*.log\n"))
		}
		requireWhatGitLists(t, p, name)
	}
}
