// Package programs knows the flags with which common tools check files, fix them or wait.
package programs

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

// Tool says how to stop a program from fixing files or waiting, and how to make a formatter fix them.
type Tool struct {
	// names is a comma-separated list of programs, each with an optional subcommand.
	names string
	// fixFlags edit files, besides those that do in every program. waitFlags wait, or otherwise do not suit
	// a check. One that ends in = takes a value.
	fixFlags, waitFlags string
	// waits is set if CheckFlags or Subcommand stops it from waiting, and not from fixing.
	waits bool
	// CheckFlags make it exit, and fail on findings. The first is added if the call has none.
	CheckFlags string
	// PrintsCode is set if it prints the formatted text by default.
	PrintsCode bool
	// AlwaysSucceeds is set if it exits 0 despite findings.
	AlwaysSucceeds bool
	// StrictFlag turns the warnings of its check mode into errors.
	StrictFlag string
	// WriteFlags make it a formatter that has no check mode.
	WriteFlags string
	// Subcommand replaces the one in names.
	Subcommand string
	// Unusable says why it cannot be a check.
	Unusable error

	// formats lists the extensions of a formatter's files.
	formats string
	// reportFlags also make it only report, like CheckFlags. fixFlag or fixSubcommand makes it write.
	reportFlags, fixFlag, fixSubcommand string
}

// DropFlags lists the flags that a check must not have.
func (t Tool) DropFlags() string {
	return t.fixFlags + " " + t.waitFlags
}

// Reasons why a program cannot be a check.
var (
	ErrWaits    = errors.New("waits for changes or for a person")
	ErrRewrites = errors.New("rewrites files")
)

var tools = []Tool{
	{names: "prettier", fixFlags: "--write -w", CheckFlags: "--check -c --list-different -l", PrintsCode: true, formats: webFiles, fixFlag: "--write"},
	{names: "oxfmt", fixFlags: "--write", CheckFlags: "--check --list-different", formats: webFiles},
	{names: "biome format,biome check,biome ci", fixFlags: biomeFixFlags, formats: webFiles, fixFlag: "--write", fixSubcommand: "format"},
	{names: "biome,rome", fixFlags: biomeFixFlags},
	{names: "eslint,eslint_d", fixFlags: "--suppress-all --suppress-rule= --prune-suppressions"},
	{names: "stylelint", fixFlags: "--suppress"},
	{names: "markdownlint", fixFlags: "-f"},
	{names: "vue-cli-service lint", CheckFlags: "--no-fix"},
	{names: "gts fix", Subcommand: "lint"},
	{names: "ultracite fix", fixFlags: "--unsafe --claude --codex", Subcommand: "check"},
	{names: "remark", waitFlags: "-w", WriteFlags: "-o --output"},
	{names: "dprint fmt", Subcommand: "check"},
	{names: "dprint check", formats: webFiles + " toml", reportFlags: "--list-different", fixSubcommand: "fmt"},
	{names: "sort-package-json", CheckFlags: "--check -c"},
	{names: "ruff format", CheckFlags: "--check --diff", formats: pythonFiles},
	{names: "ruff check", fixFlags: "--add-noqa", waitFlags: "-w --unsafe-fixes"},
	{names: "isort", CheckFlags: "--check-only --check -c", formats: pythonFiles, reportFlags: "--diff --df"},
	{names: "autopep8", fixFlags: "-i --in-place", CheckFlags: "--exit-code", PrintsCode: true},
	{names: "yapf", fixFlags: "-i --in-place", CheckFlags: "--diff -d", PrintsCode: true, formats: pythonFiles, reportFlags: "--quiet -q", fixFlag: "-i"},
	{names: "autoflake", fixFlags: "-i --in-place", CheckFlags: "--check -c --check-diff", PrintsCode: true},
	{names: "codespell,typos", fixFlags: "-w --write-changes"},
	{names: "rubocop,standardrb", fixFlags: "-a -A -x --auto-gen-config --disable-uncorrectable"},
	{names: "gofmt,gofumpt,goimports", fixFlags: "-w --w", CheckFlags: "-l -d", PrintsCode: true, AlwaysSucceeds: true, formats: "go", fixFlag: "-w"},
	{names: "golangci-lint run"},
	{names: "golangci-lint fmt", CheckFlags: "--diff -d", formats: "go"},
	{names: "shfmt", fixFlags: "-w --write", CheckFlags: "-d --diff", PrintsCode: true, formats: "sh bash bats ksh zsh .", reportFlags: "-l --list", fixFlag: "-w"},
	{names: "clang-format", fixFlags: "-i", CheckFlags: "--dry-run -n", PrintsCode: true, StrictFlag: "--Werror", formats: cFiles, reportFlags: "--Werror -Werror -dry-run", fixFlag: "-i"},
	{names: "cargo clippy", waitFlags: "--allow-dirty --allow-staged --allow-no-vcs --broken-code"},
	{names: "black", CheckFlags: "--check", formats: pythonFiles, reportFlags: "--diff"},
	{names: "pretty-quick,prettier-standard,deno fmt", CheckFlags: "--check", formats: webFiles},
	{names: "cargo fmt,rustfmt", CheckFlags: "--check", formats: "rs"},
	{names: "zig fmt", CheckFlags: "--check", formats: "zig zon"},
	{names: "stylua", CheckFlags: "--check", formats: "lua luau"},
	{names: "terraform fmt,tofu fmt", CheckFlags: "-check --check", formats: "tf tfvars hcl tofu", reportFlags: "-write=false -diff --diff"},
	{names: "mix format", CheckFlags: "--check-formatted", formats: "ex exs heex", reportFlags: "--dry-run"},
	{names: "dotnet format", CheckFlags: "--verify-no-changes", formats: "cs vb"},
	{names: "pint", fixFlags: "--repair", CheckFlags: "--test --bail", formats: "php"},
	{names: "php-cs-fixer fix", CheckFlags: "--dry-run", formats: "php", reportFlags: "--diff"},
	{names: "go fmt,go fix,cargo fix,pyupgrade,phpcbf,lint-staged,pre-commit run,syncpack format,fixpack", Unusable: ErrRewrites},

	{names: "vitest watch,vitest dev", fixFlags: vitestFixFlags, waitFlags: vitestWaitFlags, Subcommand: "run", waits: true},
	{names: "vitest", fixFlags: vitestFixFlags, waitFlags: vitestWaitFlags},
	{names: "jest,react-scripts test,craco test,react-app-rewired test,vue-cli-service test:unit,bun test", fixFlags: "-u"},
	{names: "ava", fixFlags: "-u", waitFlags: "-w"},
	{names: "tap", fixFlags: "--snapshot", waitFlags: "-w"},
	{names: "pytest", fixFlags: "--force-regen", waitFlags: "--looponfail --trace"},
	{names: "playwright test", fixFlags: "-u", waitFlags: "--ui --ui-host= --ui-port= --debug --headed"},
	{names: "cypress run", waitFlags: "--no-exit --headed"},
	// Karma 6.4 takes the word after a bare --single-run, such as its config file, as the flag's value.
	{names: "karma start", waits: true, waitFlags: "--auto-watch --no-single-run --single-run=false", CheckFlags: "--single-run=true --single-run --singleRun"},
	{names: "ng test", waits: true, CheckFlags: "--watch=false --watch --no-watch"},
	{names: "mocha inspect,mocha debug,node inspect,cypress open,playwright codegen,playwright open,playwright show-report,tap repl," +
		"nodemon,node-dev,ts-node-dev,tsc-watch,chokidar,onchange,watch,npm-watch,watchexec,entr,ptw,pytest-watch,guard,gow,bacon," +
		"jasmine-browser-runner serve", Unusable: ErrWaits},
	{names: "mocha,_mocha,ts-mocha,mochapack,tsc,vue-tsc,esw,webpack,rollup,babel,swc,sass,vite build", waitFlags: "-w"},
}

const (
	vitestFixFlags  = "-u --update"
	vitestWaitFlags = "-w --ui --open --standalone"
	biomeFixFlags   = "--write --apply --apply-unsafe --unsafe --suppress --reason="

	webFiles    = "js jsx cjs mjs ts tsx cts mts vue svelte astro css scss less html json jsonc json5 md mdx yaml yml graphql gql"
	pythonFiles = "py pyi ipynb"
	cFiles      = "c h cc cpp cxx hh hpp hxx cu m mm proto java"
)

var (
	globalFlag = lazyre.New(`^(?:\+.*|-.*=.*|-q|--quiet)$`) // may precede a subcommand, as in cargo +nightly fmt
	// programSuffix matches a file extension or an @version.
	programSuffix = lazyre.New(`(?:\.[cm]?js|\.exe|@[\w.^~-]+)$`)
)

// Name returns the name of the program that a word calls.
func Name(word string) string {
	return programSuffix().ReplaceAllString(path.Base(word), "")
}

// Find returns the tool that the words start with, and the number of words in its name.
func Find(words []string) (t Tool, length int) {
	program := Name(words[0])
	sub := 1 + slices.IndexFunc(words[1:], func(word string) bool { return !globalFlag().MatchString(word) })
	for _, t := range tools {
		for name := range strings.SplitSeq(t.names, ",") {
			if name == program {
				return t, 1
			}
			if sub > 0 && name == program+" "+words[sub] {
				return t, sub + 1
			}
		}
	}
	return Tool{}, 0
}
