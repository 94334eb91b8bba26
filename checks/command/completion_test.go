package command

import (
	"reflect"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/parse/lint"
	"github.com/verify/verify/internal/testenv"
	"github.com/verify/verify/internal/toolchain"
)

func TestTheCommandSaysWhetherAFailureStoppedIt(t *testing.T) {
	project := testenv.NewProject(t, map[string]string{
		"package.json":        `{"scripts": {"test": "tsc && jest", "test:all": "jest && eslint .", "lint": "eslint . && tsc"}}`,
		"Makefile":            "test:\n\tgo test ./...\n\tpytest\n",
		"unit.sh":             "cat out.txt; exit 1\n",
		"strict.sh":           "#!/bin/sh -e\npytest\n./e2e\n",
		"last.sh":             "set -e\n[ -f .env ] || exit 1\nnpm ci\n./build.sh\npytest\n",
		"guarded.sh":          "if ! pytest; then exit 1; fi\n./e2e\n",
		"post/package.json":   `{"scripts": {"test": "jest", "posttest": "./e2e"}}`,
		"pre/package.json":    `{"scripts": {"pretest": "eslint .", "test": "jest"}}`,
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
		{checks.Tests, "pytest && echo done", 1, checks.CutShort},
		{checks.Tests, "pytest a && pytest b", 2, checks.Complete},
		{checks.Tests, "pytest && exit 0", 1, checks.Complete},
		{checks.Tests, "./strict.sh", 1, checks.CutShort},
		{checks.Tests, "sh last.sh", 1, checks.Complete},
		{checks.Tests, "sh guarded.sh", 1, checks.CutShort},
		{checks.Tests, "sh -ec 'pytest; ./e2e'", 1, checks.CutShort},
		{checks.Tests, "cd post && npm test", 1, checks.CutShort},
		{checks.Tests, "cd pre && npm test", 1, checks.Complete},
		{checks.Tests, "sh unit.sh && jest", 1, ""},
		{checks.Tests, "(cat out.txt; exit 1) && ./e2e", 1, ""},
		{checks.Tests, "node db.test.js && ./e2e", 1, ""},
		{checks.Tests, "npm run test:setup && ./e2e", 1, ""},
		{checks.Tests, "set -o errexit; pytest; echo done", 1, checks.CutShort},
		{checks.Tests, "set -e; for f in t/*.sh; do sh $f; done", 2, ""},
		{checks.Tests, "docker compose up -d; python manage.py migrate && pytest; docker compose down", 1, checks.Complete},
		{checks.Tests, `run() { "$@"; }; set -e; run ./unit; run ./e2e`, 1, ""},
		{checks.Tests, `t() { pytest $1; }; set -e; t a; t b`, 1, ""},
		{checks.Tests, `log() { echo "$1"; }; set -e; log a; log b; pytest`, 1, checks.Complete},
		{checks.Tests, "main() { pytest; }; main", 1, checks.Complete},
		{checks.Tests, "sh unit.sh", 1, checks.Complete},
		{checks.Tests, "python -m pytest -qx", 1, checks.Bailed},
		{checks.Tests, "go test -failfast ./...", 1, checks.Bailed},
		{checks.Tests, "npx mocha -b", 1, checks.Bailed},
		{checks.Tests, "cd bail && npx mocha", 1, checks.Bailed},
		{checks.Tests, "python manage.py test --failfast", 1, checks.Bailed},
		{checks.Tests, "./build && ./check", 1, checks.Complete},
		{checks.Tests, "./unit && ./e2e", 1, ""},
		{checks.Lint, "eslint .", 0, checks.Complete},
		{checks.Lint, "npm run lint", 0, ""},
	} {
		report := parse.Report{Failures: []checks.Failure{{Name: "total"}}, Completion: checks.Complete, Runs: c.runs}
		addCommandFacts(&report, c.kind, toolchain.NewAnalyzer(project.Root).Analyze(toolchain.Command{Script: c.script, Dir: project.Root}).Calls, Settings{Run: c.script})
		if report.Completion != c.want || (report.Doubt == "") != (c.want == checks.Complete) {
			t.Errorf("%s, after %d runs: got %q with the doubt %q, want %q", c.script, c.runs, report.Completion, report.Doubt, c.want)
		}
	}
}

func TestSomeCommandsLeaveADoubtWhateverTheyPrint(t *testing.T) {
	for script, want := range map[string]string{
		"cargo test":                               "add --no-fail-fast",
		"npx turbo run test":                       "add --continue",
		"pnpm -r test":                             "add --no-bail",
		"pnpm -r --no-bail test":                   "",
		"go build ./...":                           "build",
		"flake8 | head -20":                        "head or tail",
		"flake8 | tee log":                         "",
		"bundle exec rake":                         "call the runner",
		"rake test spec":                           "call the runner",
		"bundle exec rake rubocop":                 "",
		"just lint":                                "call the runner",
		"./lint src/sync && ./other":               "keeps",
		"! grep -n TODO a.js && ./other":           "keeps",
		"./lint || die; ./other":                   "nothing shows",
		"if ./lint; then ./other; else exit 1; fi": "nothing shows",
		"sh -c './lint; ./other'":                  "nothing shows",
		"flake8; ./other":                          "several programs",
		"cd web && npm ci && npx eslint .":         "",
		"grep -n TODO *.js | sort; exit 1":         "",
		"set -e; cat findings; exit 1":             "",
		"npm run build && npx eslint .":            "`npm run build` keeps",
		"for d in a b; do ./lint $d || exit; done": "`./lint a` keeps",
	} {
		report, dir := parse.Report{Failures: []checks.Failure{{Path: "a.py"}}, Completion: checks.Complete, Stray: "hello"}, t.TempDir()
		addCommandFacts(&report, checks.Lint, toolchain.NewAnalyzer(dir).Analyze(toolchain.Command{Script: script, Dir: dir}).Calls, Settings{Run: script})
		if !strings.Contains(report.Doubt, want) || want == "" && report.Doubt != "" {
			t.Errorf("%s: got the doubt %q, want %q", script, report.Doubt, want)
		}
	}
}

func TestGolangciLimitsComeFromFlagsAndSettings(t *testing.T) {
	project := testenv.NewProject(t, map[string]string{
		"set/.golangci.yml": "issues:\n  # max-issues-per-linter: 7\n  max-same-issues: 0\n",
		"set/sub/x":         "",
		"other.toml":        "[issues]\nmax-issues-per-linter = 9\n",
	})
	for script, want := range map[string]*lint.Limits{
		"go vet ./...":                    nil,
		"golangci-lint run --no-config":   {PerLinter: 50, PerText: 3},
		"cd set/sub && golangci-lint run": {PerLinter: 50},
		"cd set && go tool golangci-lint run --max-issues-per-linter=0 --max-same-issues 5": {PerText: 5},
		"golangci-lint run -c other.toml": {PerLinter: 9, PerText: 3},
	} {
		calls := toolchain.NewAnalyzer(project.Root).Analyze(toolchain.Command{Script: script, Dir: project.Root}).Calls
		if got := golangciLimits(calls); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", script, got, want)
		}
	}
}
