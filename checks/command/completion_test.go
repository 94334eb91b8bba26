package command

import (
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/toolchain"
)

func TestTheCommandSaysWhetherAFailureStoppedIt(t *testing.T) {
	project := testenv.NewProject(t, map[string]string{
		"package.json":        `{"scripts": {"test": "tsc && jest", "test:all": "jest && eslint .", "lint": "eslint . && tsc"}}`,
		"Makefile":            "test:\n\tgo test ./...\n\tpytest\n",
		"bail/.mocharc.yml":   "bail: true\n",
		"spec/spec_helper.rb": "  # config.fail_fast = true\n",
	})
	for _, c := range []struct {
		kind   checks.Kind
		script string
		runs   int
		want   checks.Completion
	}{
		{checks.Tests, "go test $(go list ./...) | tee log", 1, checks.Complete},
		{checks.Tests, "cd spec && echo start && rspec", 1, checks.Complete},
		{checks.Tests, "rspec", 1, checks.Complete},
		{checks.Tests, "cargo test --no-fail-fast", 1, checks.Complete},
		{checks.Tests, "mocha --bail=false", 1, checks.Complete},
		{checks.Tests, "python -m unittest -b", 1, checks.Complete},
		{checks.Tests, "pytest; ruff check", 1, checks.Complete},
		{checks.Tests, "npm test", 1, checks.Complete},
		{checks.Tests, "make test", 2, checks.Complete},
		{checks.Tests, "make test", 1, checks.CutShort},
		{checks.Tests, "npm run test:all", 1, checks.CutShort},
		{checks.Tests, "pytest a && pytest b", 1, checks.CutShort},
		{checks.Tests, "set -e; pytest; ruff check", 1, checks.CutShort},
		{checks.Tests, "go test -failfast ./...", 1, checks.Bailed},
		{checks.Tests, "npx mocha -b", 1, checks.Bailed},
		{checks.Tests, "cd bail && npx mocha", 1, checks.Bailed},
		{checks.Tests, "python manage.py test --failfast", 1, checks.Bailed},
		{checks.Tests, "./build && ./check", 1, ""},
		{checks.Lint, "eslint .", 0, checks.Complete},
		{checks.Lint, "npm run lint", 0, ""},
	} {
		report := parse.Report{Failures: []checks.Failure{{Name: "total"}}, Completion: checks.Complete, Runs: c.runs}
		if got := completionOf(report, c.kind, project.Root, toolchain.Command{Script: c.script, Dir: project.Root}); got != c.want {
			t.Errorf("%s, after %d runs: got %q, want %q", c.script, c.runs, got, c.want)
		}
	}
}
