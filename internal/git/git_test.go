package git_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/verify/verify/internal/git"
	"github.com/verify/verify/internal/testenv"
)

func TestWithoutRepositoryKeepsOnlyConfigVariables(t *testing.T) {
	env := []string{"GIT_AUTHOR_NAME=kept"}
	for name := range strings.FieldsSeq(testenv.NewProject(t, nil).Git("rev-parse", "--local-env-vars")) {
		env = append(env, name+"=x")
	}
	want := []string{"GIT_AUTHOR_NAME=kept", "GIT_CONFIG_PARAMETERS=x", "GIT_CONFIG_COUNT=x"}
	if left := git.WithoutRepositoryEnv(env); !slices.Equal(left, want) {
		t.Errorf("of %q, these are left: %q", env, left)
	}
}

func TestCommittedGivesTheFileAsItIsAtHead(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"web/checks.toml": "first\n"})
	if commit, _, tracked := git.FileAtHead(t.Context(), p.Path("web"), "checks.toml"); commit != "" || tracked {
		t.Errorf("outside git: commit %q, tracked %v", commit, tracked)
	}
	p.Commit().Write("web/checks.toml", "second\n")
	commit, content, tracked := git.FileAtHead(t.Context(), p.Path("web"), "checks.toml")
	if commit+"\n" != p.Git("rev-parse", "HEAD") || string(content) != "first\n" || !tracked {
		t.Errorf("commit %q, content %q, tracked %v", commit, content, tracked)
	}
	if commit, _, tracked := git.FileAtHead(t.Context(), p.Root, "checks.toml"); commit == "" || tracked {
		t.Errorf("of an untracked file: commit %q, tracked %v", commit, tracked)
	}
}

func TestCommittedFollowsALink(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"config/verify.toml": "linked\n"})
	p.Must(os.Symlink("config/verify.toml", p.Path("checks.toml")))
	if _, content, _ := git.FileAtHead(t.Context(), p.Commit().Root, "checks.toml"); string(content) != "linked\n" {
		t.Errorf("got %q", content)
	}
}

func TestChangedNamesFilesFromTheProjectsRoot(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"apps/web/old": "", "apps/web/same": "", "lib/shared": ""}).Commit()
	p.Git("mv", "apps/web/old", "apps/web/né w")
	p.Write("lib/shared", "edited")
	p.Write("apps/webby/new", "")
	want := []string{"../../lib/shared", "../webby/new", "né w", "old"}
	if got, err := git.Changed(t.Context(), p.Path("apps/web")); !slices.Equal(got, want) || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFilesAtLeavesOutWhatIsMissing(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"web/a": "one\n", "web/b c": "x missing\n", "web/empty": ""})
	names := []string{"new 1", "a", "line\nbreak", "empty", "b c"}
	if found := git.FilesAt(t.Context(), p.Path("web"), "HEAD", names); len(found) > 0 {
		t.Errorf("outside git: %q", found)
	}
	p.Commit().Write("web/a", "two\n")
	want := map[string]string{"a": "one\n", "b c": "x missing\n", "empty": ""}
	if found := git.FilesAt(t.Context(), p.Path("web"), "HEAD", names); !maps.Equal(found, want) {
		t.Errorf("got %q", found)
	}
}

func TestIsAtKnowsALooseRefAndADetachedHead(t *testing.T) {
	p := testenv.NewProject(t, map[string]string{"web/a": "1"}).Commit()
	first := strings.TrimSpace(p.Git("rev-parse", "HEAD"))
	linked := t.TempDir()
	p.Git("worktree", "add", "-b", "feature/side", linked)
	p.Write("web/a", "2")
	second := strings.TrimSpace(p.Commit().Git("rev-parse", "HEAD"))
	if !git.IsAt(p.Path("web"), second) || git.IsAt(p.Path("web"), first) || !git.IsAt(linked, first) || git.IsAt(linked, second) {
		t.Error("a working tree is not at its own branch")
	}
	p.Git("pack-refs", "--all")
	if git.IsAt(p.Root, "") || git.IsAt(t.TempDir(), "") {
		t.Error("a ref that cannot be read is taken for no commit")
	}
	if p.Git("checkout", "--detach", first); !git.IsAt(p.Root, first) {
		t.Error("a detached HEAD is not known")
	}
}
