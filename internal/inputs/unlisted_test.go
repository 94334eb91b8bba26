package inputs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/testenv"
)

// watched returns the files whose change would make a check with these inputs stale.
func watched(t *testing.T, root, dir string, globs ...string) string {
	t.Helper()
	wide := Widen(root, dir, globs)
	snapshot, err := Scan(t.Context(), Options{Root: root, Globs: [][]string{wide}})
	if err != nil || snapshot.ListError() != nil {
		t.Fatal(err, snapshot.ListError())
	}
	return strings.Join(Changed(&Snapshot{}, snapshot, wide), " ")
}

func project(t *testing.T, gitignore string, names ...string) testenv.Project {
	p := testenv.NewProject(t, map[string]string{".gitignore": gitignore})
	for _, name := range names {
		p.Write(name, name)
	}
	return p
}

func TestGlobsAsPeopleTypeThem(t *testing.T) {
	p := project(t, "", "a.ts", "app/[id]/page.js", "src/b.js", "src/c.ts", "src/deep/d.ts", "web/src/e.ts").Commit()
	for glob, want := range map[string]string{
		"src/*.{js, ts}":       "src/b.js src/c.ts",
		" src/*.js ":           "src/b.js",
		`src\**\*.ts`:          "src/c.ts src/deep/d.ts",
		`.\src\deep\`:          "src/deep/d.ts",
		"/src/deep":            "src/deep/d.ts",
		p.Path("src/deep/**"):  "src/deep/d.ts",
		"src/*.@(js|ts)":       "src/b.js src/c.ts",
		"src/*.(js|ts)":        "src/b.js src/c.ts",
		"src/deep/**, web/**":  "src/deep/d.ts web/src/e.ts",
		"{src/{deep,b.js},a*}": "a.ts app/[id]/page.js src/b.js src/deep/d.ts",
		"app/[id]/**":          "app/[id]/page.js",
		`app/\[id\]/**`:        "app/[id]/page.js",
		"web/*":                "web/src/e.ts",
		"**/deep":              "src/deep/d.ts",
		"*.ts":                 "a.ts src/c.ts src/deep/d.ts web/src/e.ts",
	} {
		if got := watched(t, p.Root, ".", glob); got != want || !ValidGlob(glob) {
			t.Errorf("%q watches %q, want %q", glob, got, want)
		}
	}
	if got := watched(t, p.Root, "web", "src/*.ts"); got != "src/c.ts web/src/e.ts" {
		t.Errorf("a glob that may be meant from dir watches %q", got)
	}
	if ValidGlob(strings.Repeat("{a,b}", 40)) || ValidGlob("src/{a") {
		t.Error("a glob with too many alternatives, or an open brace, is valid")
	}
}

func TestGlobsReachIgnoredFiles(t *testing.T) {
	p := project(t, "gen/\n*.json\n*.log\ndist/\nnode_modules/\n",
		"gen/api.ts", "local.json", "src/a.ts", "src/data.json", "src/gen/b.ts", "src/run.log", "src/dist/a.js", "src/node_modules/x/i.ts").Commit()
	for glob, want := range map[string]string{
		"{src,gen}/**/*.ts": "gen/api.ts src/a.ts src/gen/b.ts",
		"src":               "src/a.ts src/data.json src/gen/b.ts",
		"src/*.log":         "src/run.log",
		"src/dist":          "src/dist/a.js",
		"**/gen/**":         "gen/api.ts src/gen/b.ts",
		"**/dist/*.js":      "src/dist/a.js",
		"**/*.json":         "local.json src/data.json",
		"**/*.ts":           "src/a.ts",
		"**":                ".gitignore src/a.ts",
	} {
		if got := watched(t, p.Root, ".", glob); got != want {
			t.Errorf("%q watches %q, want %q", glob, got, want)
		}
	}
	if got := scan(t, p, []string{"src"}).Files([]string{"src"}); !slices.Equal(got, []string{"src/a.ts"}) {
		t.Errorf("{files} stands for %q", got)
	}
}

func TestANewIgnoredFileIsFoundInACachedDirectory(t *testing.T) {
	p, globs := project(t, "*.json\n", "src/a.ts", "src/b.txt").Commit(), []string{"src"}
	var before *Snapshot
	testenv.Eventually(t, "the folder is remembered", func() bool {
		before = scan(t, p, globs)
		return p.Read(".verify/folders") != ""
	})
	p.Git("rm", "-q", "--cached", "src/b.txt")
	p.Write(".gitignore", "*.json\n*.txt\n")
	if got := Changed(before, scan(t, p, globs), globs); got != nil {
		t.Errorf("once git ignores a file, %q changed", got)
	}
	p.Write("src/data.json", "")
	if got := Changed(before, scan(t, p, globs), globs); !slices.Equal(got, []string{"src/data.json"}) {
		t.Errorf("changed %q", got)
	}
}

func TestGlobsReachOutsideTheRoot(t *testing.T) {
	p := project(t, "*.log\n", "lib/a.js", "lib/a.log", "other/b.js", "web/c.js")
	t.Run("folder", func(t *testing.T) {
		if got := watched(t, p.Path("web"), ".", "../**/*.js"); got != "../lib/a.js ../other/b.js c.js" {
			t.Errorf("watches %q", got)
		}
	})
	p.Commit()
	for glob, want := range map[string]string{
		"../lib":       "../lib/a.js",
		"../lib/a.log": "../lib/a.log",
		"../**/*.js":   "../lib/a.js ../other/b.js c.js",
		"../*/*.js":    "../lib/a.js ../other/b.js c.js",
		"..":           "../.gitignore ../lib/a.js ../other/b.js c.js",
	} {
		if got := watched(t, p.Path("web"), ".", glob); got != want {
			t.Errorf("%q watches %q, want %q", glob, got, want)
		}
	}
}

func TestLinkedFoldersAreFollowed(t *testing.T) {
	p, outside := project(t, "*.log\n", "common/a.sh", "common/a.log", "web/lib/b.sh"), project(t, "", "c.sh")
	for link, target := range map[string]string{
		"web/common": "../common", "web/alias": "lib", "web/self": ".", "common/again": ".", "common/far": outside.Root, "web/broken": "nowhere",
	} {
		p.Must(os.Symlink(target, p.Path(link)))
	}
	p.Commit()
	if got := watched(t, p.Path("web"), ".", "**/*.sh"); got != "alias/b.sh common/a.sh common/far/c.sh lib/b.sh" {
		t.Errorf("watches %q", got)
	}
	snapshot, err := Scan(t.Context(), Options{Root: p.Path("web")})
	if p.Must(err); !slices.Equal(snapshot.Files([]string{"**/*.sh"}), []string{"lib/b.sh"}) {
		t.Errorf("{files} stands for %q", snapshot.Files([]string{"**/*.sh"}))
	}
}

func TestWhenGitFailsNoTwoSnapshotsAreEqual(t *testing.T) {
	p := sample(t).Commit()
	p.Write(".git/index", "damaged")
	first, second := scan(t, p), scan(t, p)
	if first.ListError() == nil || first.Digest(nil) == second.Digest(nil) || first.Files(nil) != nil {
		t.Errorf("error %v, files %q", first.ListError(), first.Files(nil))
	}
}

func TestAnInterruptEndsTheReadingOfAFile(t *testing.T) {
	p := project(t, "", "data")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	p.Must(os.Truncate(p.Path("data"), 1<<30))
	written := 0
	err := copyFile(ctx, writerFunc(func(data []byte) { written += len(data); cancel() }), p.Path("data"), 1<<30)
	if !errors.Is(err, context.Canceled) || written > 1<<20 {
		t.Errorf("read %d bytes, and gave %v", written, err)
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

func TestTheWalkerAppliesGitignoreAsGitDoes(t *testing.T) {
	testenv.FixSeed(t)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	p := project(t, "", "build/a.sh", "build/b.txt", "build/sub/c.sh", "scripts/build", "src/build/d.txt", "src/e.sh", "src/{x}", "#f", "g ")
	p.Git("init", "-q")
	line := rapid.SampledFrom([]string{
		"build", "build/", "/build", "build/**", "build/*", "**/build", "*.sh", "!*.sh", "!build/*.sh", "!build/", "!sub/", "src/*.sh",
		"/e.sh", "{x}", "#f", `\#f`, `g\ `, "*.txt  ", "[a-c].*", "*", "!*/", "src/**/d.txt",
	})
	rapid.Check(t, func(rt *rapid.T) {
		for _, file := range []string{".gitignore", "src/.gitignore"} {
			p.Write(file, strings.Join(rapid.SliceOfN(line, 0, 4).Draw(rt, file), "\n"))
		}
		want, err := List(t.Context(), p.Root)
		p.Must(err)
		if len(want) == 0 {
			rt.Skip("with no file in git, the list comes from the walk itself")
		}
		w := walker{root: p.Root, limit: maxFiles, readsIgnores: true}
		w.walk(t.Context(), "", nil)
		if got, want := fmt.Sprint(slices.Sorted(slices.Values(w.names))), fmt.Sprint(slices.Sorted(slices.Values(want))); got != want {
			rt.Fatalf("the walk finds %s, and git %s", got, want)
		}
	})
}
