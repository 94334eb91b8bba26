package command_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/command"
	"github.com/verify/verify/internal/testenv"
)

const unformattedGo = "package a\nfunc  A(){}\n"

func TestSuggestedCommandFormatsTheFiles(t *testing.T) {
	for _, run := range []string{
		"gofmt -l .",
		"gofmt -s -d .",
		`test -z "$(gofmt -l .)"`,
		"find . -name '*.go' -exec gofmt -l {} +",
		"find . -name '*.go' -print0 | xargs -0 gofmt -l",
		"cd 'my dir' && gofmt -l ./*.go",
		"sh check.sh",
	} {
		root := testenv.NewProject(t, map[string]string{
			"a.go": unformattedGo, "my dir/it's $(b).go": unformattedGo,
			"check.sh": `out=$(gofmt -l .); [ -z "$out" ] || { echo "$out"; exit 1; }`,
		}).Root
		lint := func() checks.Result {
			return command.Run(t.Context(), checks.Lint, command.Settings{Run: run, FailOnOutput: true}, checks.Target{Root: root})
		}
		note := lint().Note
		parts := strings.Split(note, "`")
		if len(parts) != 3 || strings.Contains(note, "if files") {
			t.Errorf("%s: the note is %q", run, note)
			continue
		}
		fix := exec.CommandContext(t.Context(), "sh", "-c", parts[1])
		fix.Dir = root
		if out, err := fix.CombinedOutput(); err != nil || lint().Status != checks.Pass {
			t.Errorf("%s still fails after %s: %v\n%s", run, parts[1], err, out)
		}
	}
}

func TestEachFormatterGetsItsOwnFlags(t *testing.T) {
	for run, want := range map[string]string{
		"npm run fmt":                         "run `npx prettier --write '**/*.js'`",
		"make fmt":                            "run `gofumpt -w -extra a.go`",
		"uv run black --check --diff src":     "run `uv run black src`",
		"isort -c .; ruff format --check .":   "run `isort .` and `ruff format .`",
		"cargo +nightly fmt --all -- --check": "run `cargo +nightly fmt --all`",
		"clang-format -n --Werror *.c":        "run `clang-format -i a.c`",
		"terraform fmt -check -recursive":     "run `terraform fmt -recursive`",
		"dprint check":                        "run `dprint fmt`",
		"biome ci src":                        "run `biome format --write src`",
		"shfmt -l -i 2 .":                     "run `shfmt -w -i 2 .`",
		`goimports -local "$(cat name)" -l .`: "run `goimports -w` with the check's other arguments",
	} {
		root := testenv.NewProject(t, map[string]string{
			"package.json": `{"scripts": {"fmt": "prettier --check \"**/*.js\""}}`,
			"Makefile":     "FILES := $(shell git ls-files)\nfmt:\n\tgofumpt -l -extra $(FILES)\n",
		}).Root
		// The tools need not be installed: the script lists the files and ends before it calls one.
		prettier := filepath.Join(root, "node_modules", ".bin", "prettier")
		if err := errors.Join(os.MkdirAll(filepath.Dir(prettier), 0o755), os.WriteFile(prettier, nil, 0o755)); err != nil {
			t.Fatal(err)
		}
		s := command.Settings{Run: `printf 'a.%s\n' js go py rs c tf sh; exit 1; ` + run}
		r := command.Run(t.Context(), checks.Lint, s, checks.Target{Root: root})
		if !strings.HasSuffix(r.Note, "; to format, "+want) || r.Failures[0].Message != "is not formatted" {
			t.Errorf("%s: got %q and %q, want %q", run, r.Note, r.Failures[0].Message, want)
		}
	}
}

func TestOnlyAFormatterIsSaidToListUnformattedFiles(t *testing.T) {
	files := map[string]string{"a.go": "package a // TODO\n"}
	for _, s := range []scenario{
		{settings: command.Settings{Run: "gofmt -l .; ! grep -l TODO a.go"}, want: []string{"a.go is listed", "if files are not formatted"}},
		{settings: command.Settings{Run: "! grep -l TODO a.go"}, want: []string{"a.go is listed"}, wantAbsent: []string{"gofmt"}},
		{settings: command.Settings{Run: "gofmt -l .; echo 'a.go:1:1: unused'; exit 1"}, wantAbsent: []string{"gofmt"}},
		{settings: command.Settings{Run: "gofmt -l .; echo 'error: no licence'; exit 1"}, wantAbsent: []string{"gofmt"}},
		{settings: command.Settings{Run: "gofmt -l missing"}, want: []string{"exit 2", "no such file"}, wantAbsent: []string{"not formatted"}},
		{settings: command.Settings{Run: "echo 'would reformat -a.py'; exit 1"}, want: []string{"to format, run `black ./-a.py`"}},
	} {
		s.lint, s.files, s.status = true, files, checks.Fail
		s.check(t)
	}
}
