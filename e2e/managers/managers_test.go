//go:build e2e

// Package managers tests the git hook under the real hook managers.
package managers

import (
	"strings"
	"testing"

	"github.com/verify/verify/e2e/rig"
	"github.com/verify/verify/internal/testenv"
)

func TestMain(m *testing.M) {
	rig.Main(m)
}

type manager struct {
	// config is the file for the entry that install prints, if any.
	config, activate string
	// inCI is the command that runs the hook without a commit.
	inCI string
}

func TestCommitsUnderEachManager(t *testing.T) {
	for name, m := range map[string]manager{
		"husky":      {".husky/pre-commit", "husky", "sh -e .husky/pre-commit"},
		"lefthook":   {"lefthook.yml", "lefthook install", "lefthook run pre-commit --all-files"},
		"pre-commit": {".pre-commit-config.yaml", "pre-commit install", "pre-commit run --all-files"},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Need(t, name)
			r := setUp(t, m)
			for _, step := range []struct {
				script, want string
				passes       bool
			}{
				{"git add -A; git commit -m first", "1 passed", true},
				{"echo BAD >a.js; git commit -am bad", "a.js:1", false},
				{"git add a.js; echo mended >a.js; git commit -m unstaged", "a.js", false},
				{"verify >/dev/null; git commit -am mended", ", cached", true},
				{"echo BAD >b.js; git add b.js; echo more >>a.js; git commit -m only a.js", "not in this commit: b.js", true},
				{"echo more >>a.js; git commit -a --amend --no-edit", "b.js:1", false},
				{"git commit -anm unchecked; " + m.inCI, "b.js:1", false},
				{"git worktree add tree; cd tree; " + m.activate + "; echo more >>b.js; git commit -am tree", "b.js:1", false},
			} {
				out, _, err := r.Try("", "sh", "-c", "exec 2>&1; "+step.script)
				if (err == nil) != step.passes || !strings.Contains(out, step.want) {
					t.Fatalf("%s: %v; want %q in:\n%s", step.script, err, step.want, out)
				}
			}
		})
	}
}

func setUp(t *testing.T, m manager) *rig.Rig {
	r := rig.New(t, "")
	r.Write(map[string]string{
		"checks.toml": `lint = [{ run = "! grep -Hn BAD {files}", inputs = ["*.js"] }]`,
		"a.js":        "fine\n", m.config: "",
	})
	if paragraphs := strings.Split(r.Run("", "verify", "install", "git"), "\n\n"); len(paragraphs) > 1 {
		r.Write(map[string]string{m.config: paragraphs[1] + "\n"})
	}
	r.Run("", "sh", "-c", m.activate)
	return r
}
