package precommit

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/verify/verify/internal/baseline"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/engine"
	"github.com/verify/verify/internal/testenv"
)

// The hook asks git only about the files that may differ. Whatever is done to the files
// and the index, it must find what git status would.
func TestDifferencesAreThoseOfGitStatus(t *testing.T) {
	testenv.FixSeed(t)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	p := testenv.NewProject(t, map[string]string{
		"web/checks.toml": `lint = [{ run = "true", inputs = ["**", "../lib/**"] }]`,
		".gitattributes":  "*.txt text\n", ".gitignore": ".env\n", "lib/kept": "",
	}).Commit()
	p.Write("web/staged", "so that the commit touches the check")
	p.Git("add", "web/staged")
	cfg, err := config.Load(p.Path("web"), "")
	p.Must(err)
	project, err := engine.Open(cfg, "test", baseline.Version{})
	p.Must(err)

	files := rapid.SampledFrom([]string{"web/a", "web/a.txt", "web/a-b/c", "web/:(top)*", "web/.env", "lib/b", "other"})
	edit := rapid.Custom(func(t *rapid.T) func() {
		file, text := files.Draw(t, "file"), rapid.SampledFrom([]string{"", "one\n", "one\r\n", "two\n"}).Draw(t, "text")
		return rapid.SampledFrom([]func(){
			func() { os.Remove(p.Path(file)); p.Write(file, text) },
			func() { os.Remove(p.Path(file)) },
			func() { _ = os.Chmod(p.Path(file), 0o755) },
			func() { _ = os.Symlink("checks.toml", p.Path(file)) },
			func() { p.Git("update-index", "--force-remove", file) },
			func() { p.Git("update-index", "--add", "--remove", file) },
		}).Draw(t, "edit")
	})
	for seed := range 80 {
		edit.Example(seed)()
		c, err := openCommit(t.Context(), project, engine.Options{})
		p.Must(err)
		d, err := c.differences(t.Context(), c.touched(cfg.Checks))
		p.Must(err)
		got := slices.Sorted(slices.Values(slices.Concat(d.partial, d.importers, d.other)))
		if want := unstaged(p); !slices.Equal(got, want) {
			t.Fatalf("after edit %d: got %q, want %q", seed, got, want)
		}
	}
}

// unstaged lists the files in web and lib that git status shows as unstaged, relative to web.
func unstaged(p testenv.Project) (paths []string) {
	for entry := range strings.SplitSeq(p.Git("status", "--porcelain", "-z", "--no-renames", "-uall", "web", "lib"), "\x00") {
		if entry != "" && entry[1] != ' ' {
			paths = append(paths, strings.TrimPrefix("../"+entry[3:], "../web/"))
		}
	}
	slices.Sort(paths)
	return paths
}
