package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/scaffold/source"
)

// tool says how to stop a program from fixing files or waiting.
type tool struct {
	// names is a comma-separated list of programs, each with an optional subcommand.
	names string
	// dropFlags fix or wait, in addition to fixOrWaitFlag. One that ends in = takes a value.
	dropFlags string
	// checkFlags make it exit, and fail on findings. The first is added if the call has none.
	checkFlags string
	// printsCode is set if it prints the formatted text by default.
	printsCode bool
	// alwaysSucceeds is set if it exits 0 despite findings.
	alwaysSucceeds bool
	// strictFlag turns the warnings of its check mode into errors.
	strictFlag string
	// writeFlags make it a formatter that has no check mode.
	writeFlags string
	// subcommand replaces the one in names.
	subcommand string
	// unusable says why it cannot be a check.
	unusable error
}

var (
	errWaits    = errors.New("waits for changes or for a person")
	errRewrites = errors.New("rewrites files")
	errIndirect = errors.New("runs something that fixes or watches")
)

var tools = []tool{
	{names: "prettier", dropFlags: "--write -w", checkFlags: "--check -c --list-different -l", printsCode: true},
	{names: "oxfmt", dropFlags: "--write", checkFlags: "--check --list-different"},
	{names: "biome,rome", dropFlags: "--write --apply --apply-unsafe --unsafe --suppress --reason="},
	{names: "eslint,eslint_d", dropFlags: "--suppress-all --suppress-rule= --prune-suppressions"},
	{names: "stylelint", dropFlags: "--suppress"},
	{names: "markdownlint", dropFlags: "-f"},
	{names: "vue-cli-service lint", checkFlags: "--no-fix"},
	{names: "gts fix", subcommand: "lint"},
	{names: "ultracite fix", dropFlags: "--unsafe --claude --codex", subcommand: "check"},
	{names: "remark", dropFlags: "-w", writeFlags: "-o --output"},
	{names: "dprint fmt", subcommand: "check"},
	{names: "sort-package-json", checkFlags: "--check -c"},
	{names: "ruff format", checkFlags: "--check --diff"},
	{names: "ruff check", dropFlags: "-w --unsafe-fixes --add-noqa"},
	{names: "isort", checkFlags: "--check-only --check -c"},
	{names: "autopep8", dropFlags: "-i --in-place", checkFlags: "--exit-code", printsCode: true},
	{names: "yapf", dropFlags: "-i --in-place", checkFlags: "--diff -d", printsCode: true},
	{names: "autoflake", dropFlags: "-i --in-place", checkFlags: "--check -c --check-diff", printsCode: true},
	{names: "codespell,typos", dropFlags: "-w --write-changes"},
	{names: "rubocop,standardrb", dropFlags: "-a -A -x --auto-gen-config --disable-uncorrectable"},
	{names: "gofmt,gofumpt,goimports", dropFlags: "-w --w", checkFlags: "-l -d", printsCode: true, alwaysSucceeds: true},
	{names: "golangci-lint run"},
	{names: "golangci-lint fmt", checkFlags: "--diff -d"},
	{names: "shfmt", dropFlags: "-w --write", checkFlags: "-d --diff", printsCode: true},
	{names: "clang-format", dropFlags: "-i", checkFlags: "--dry-run -n", printsCode: true, strictFlag: "--Werror"},
	{names: "cargo clippy", dropFlags: "--allow-dirty --allow-staged --allow-no-vcs --broken-code"},
	{names: "black,pretty-quick,prettier-standard,cargo fmt,rustfmt,deno fmt,zig fmt,stylua", checkFlags: "--check"},
	{names: "terraform fmt,tofu fmt", checkFlags: "-check --check"},
	{names: "mix format", checkFlags: "--check-formatted"},
	{names: "dotnet format", checkFlags: "--verify-no-changes"},
	{names: "pint", dropFlags: "--repair", checkFlags: "--test --bail"},
	{names: "php-cs-fixer fix", checkFlags: "--dry-run"},
	{names: "go fmt,go fix,cargo fix,pyupgrade,phpcbf,lint-staged,pre-commit run,syncpack format,fixpack", unusable: errRewrites},

	{names: "vitest watch,vitest dev", dropFlags: vitestDropFlags, subcommand: "run"},
	{names: "vitest", dropFlags: vitestDropFlags},
	{names: "jest,react-scripts test,craco test,react-app-rewired test,vue-cli-service test:unit,bun test", dropFlags: "-u"},
	{names: "ava", dropFlags: "-u -w"},
	{names: "tap", dropFlags: "-w --snapshot"},
	{names: "pytest", dropFlags: "--looponfail --trace --force-regen"},
	{names: "playwright test", dropFlags: "-u --ui --ui-host= --ui-port= --debug --headed"},
	{names: "cypress run", dropFlags: "--no-exit --headed"},
	// Karma 6.4 takes the word after a bare --single-run, such as its config file, as the flag's value.
	{names: "karma start", dropFlags: "--auto-watch --no-single-run --single-run=false", checkFlags: "--single-run=true --single-run --singleRun"},
	{names: "ng test", checkFlags: "--watch=false --watch --no-watch"},
	{names: "mocha inspect,mocha debug,node inspect,cypress open,playwright codegen,playwright open,playwright show-report,tap repl," +
		"nodemon,node-dev,ts-node-dev,tsc-watch,chokidar,onchange,watch,npm-watch,watchexec,entr,ptw,pytest-watch,guard,gow,bacon," +
		"jasmine-browser-runner serve", unusable: errWaits},
	{names: "mocha,_mocha,ts-mocha,mochapack,tsc,vue-tsc,esw,webpack,rollup,babel,swc,sass,vite build", dropFlags: "-w"},
}

const vitestDropFlags = "-u --update -w --ui --open --standalone"

var (
	// fixOrWaitFlag matches the flags that mean fixing or waiting in every program.
	fixOrWaitFlag = lazyre.New(`(?i)^--(?:fix(?:-(?:dry-run|unsafe|unsafely|only|layout|suggestions|dangerously))?|(?:safe-)?auto-?(?:correct|fix)(?:-all)?|` +
		`watch(?:-?all|-preserve-output)?|(?:test-)?update-?snapshots?|snapshot-update|inspect-(?:brk|wait)|pdb|exit-zero)$`)
	fixOrWaitFlagWithValue = lazyre.New(`^--(?:fix-type|watch-(?:path|files|ignore|extensions))$`)
	// flagModes are the optional values of such flags.
	flagModes  = []string{"true", "lax", "strict", "all", "changed", "missing", "new"}
	flagGroup  = lazyre.New(`^-[a-zA-Z]{2,3}$`)
	globalFlag = lazyre.New(`^(?:\+.*|-.*=.*|-q|--quiet)$`) // may precede a subcommand, as in cargo +nightly fmt
	// programSuffix matches a file extension or an @version.
	programSuffix = lazyre.New(`(?:\.[cm]?js|\.exe|@[\w.^~-]+)$`)
)

func programName(word string) string {
	return programSuffix().ReplaceAllString(path.Base(word), "")
}

// findTool returns the tool that the words start with, and the number of words in its name.
func findTool(words []string) (t tool, length int) {
	program := programName(words[0])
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
	return tool{}, 0
}

// rewrite rewrites a call of the tool. nameEnd is the index of the first word after its name.
func (t tool) rewrite(c call, nameEnd int, overrides []string) (string, error) {
	if t.unusable != nil {
		return "", c.reject(t.unusable)
	}
	kept, at, dropped := t.removeFlags(c, nameEnd)
	if writes, _, _ := (tool{dropFlags: t.dropFlags + " " + t.writeFlags}).removeFlags(c, nameEnd); !slices.Equal(writes, kept) {
		return "", c.reject(errRewrites)
	}
	if t.strictFlag != "" && dropped {
		overrides = append(overrides, t.strictFlag)
	}
	if t.subcommand != "" {
		kept[nameEnd-1] = t.subcommand
	}
	checks := strings.Fields(t.checkFlags)
	// The script may itself compare what a tool prints.
	needsCheck := len(checks) > 0 && (dropped || !t.printsCode || !c.outputUsed)
	if needsCheck && !slices.ContainsFunc(kept[nameEnd:], func(word string) bool { return hasFlag(word, checks) }) {
		kept = slices.Insert(kept, at, checks[0])
	}
	for _, flag := range overrides {
		if !slices.Contains(kept, flag) {
			kept = append(kept, flag)
		}
	}
	if t.alwaysSucceeds && dropped {
		kept = append(kept, "| { ! grep .; }")
	}
	if slices.Equal(kept, c.raw) {
		return "", nil
	}
	return c.assignments + strings.Join(slices.DeleteFunc(kept, func(word string) bool { return word == "" }), " "), nil
}

func hasFlag(word string, flags []string) bool {
	name, _, _ := strings.Cut(word, "=")
	return slices.Contains(flags, name) || slices.Contains(flags, word)
}

// removeFlags drops the flags that fix or wait. at is the index at which to add a flag.
func (t tool) removeFlags(c call, nameEnd int) (kept []string, at int, dropped bool) {
	for i := 0; i < len(c.words); i++ {
		own := strings.Fields(t.dropFlags)
		if i < nameEnd { // a launcher's flags, as in node --watch tool.js
			own = nil
		}
		name, value, joined := strings.Cut(c.words[i], "=")
		if !joined && i+1 < len(c.words) {
			value = c.words[i+1]
		}
		takesValue := slices.Contains(own, name+"=") || fixOrWaitFlagWithValue().MatchString(name)
		named := takesValue || slices.Contains(own, name) || fixOrWaitFlag().MatchString(name)
		if (!named || value == "false" || value == "none") && (!joined || !slices.Contains(own, c.words[i])) {
			kept = append(kept, removeShortFlags(c.raw[i], own))
			dropped = dropped || kept[len(kept)-1] != c.raw[i]
			continue
		}
		if i < nameEnd { // keep a placeholder, so that nameEnd stays valid
			kept = append(kept, "")
		} else if !joined && (takesValue || slices.Contains(flagModes, value)) {
			i++
		}
		if dropped = true; i >= nameEnd {
			at = cmp.Or(at, len(kept))
		}
	}
	return kept, cmp.Or(at, nameEnd), dropped
}

// removeShortFlags removes one-letter flags from a group such as -lw.
func removeShortFlags(word string, flags []string) string {
	if !flagGroup().MatchString(word) {
		return word
	}
	for _, flag := range flags {
		if len(flag) == 2 {
			word = strings.Replace(word, flag[1:], "", 1)
		}
	}
	return strings.TrimSuffix(word, "-")
}

// configOverride is a configuration line that makes a tool fix or wait, and the flag that overrides it.
type configOverride struct {
	program, files string
	line           func() *regexp.Regexp
	override       string
}

const ruffFiles = "{pyproject,ruff,.ruff}.toml"

var configOverrides = []configOverride{
	{"ruff", ruffFiles, lazyre.New(`(?m)^\s*fix\s*=\s*true`), "--no-fix"},
	{"ruff", ruffFiles, lazyre.New(`(?m)^\s*fix-only\s*=\s*true`), "--no-fix-only"},
	{"standardrb", ".standard.yml", lazyre.New(`(?m)^fix:\s*true`), "--no-fix"},
	{"golangci-lint", ".golangci.*", lazyre.New(`(?m)^\s*"?fix"?\s*[:=]\s*true`), "--fix=false"},
	{"mocha", ".mocharc*", lazyre.New(`\bwatch["']?:\s*true`), "--no-watch"},
	{"vitest", "{vite,vitest}.config.*", lazyre.New(`\bwatch:\s*true`), "--watch=false"},
}

// overrideFlags returns the flags that stop a program from fixing or waiting where its configuration says to.
func overrideFlags(f *source.Folder, program string) (flags []string) {
	for _, s := range configOverrides {
		if s.program == program && slices.ContainsFunc(f.SelfAndOuter(), func(at *source.Folder) bool {
			return s.line().MatchString(source.StripComments(at.Texts(s.files), "//", "#"))
		}) {
			flags = append(flags, s.override)
		}
	}
	return flags
}

func withOverrides(f *source.Folder, program, run string) string {
	return strings.Join(append([]string{run}, overrideFlags(f, program)...), " ")
}

func (c call) reject(reason error) error {
	return fmt.Errorf("`%.80s` %w", strings.Join(c.raw, " "), reason)
}
