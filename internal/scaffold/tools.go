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
)

// tool says how to make a program report and end, where it would fix files or wait.
type tool struct {
	// names are separated by commas. Each is a program, and perhaps its sub-command.
	names string
	// drops are its flags that fix or wait, beside anyFixOrWait. One that ends in = takes a value.
	drops string
	// checks are flags without which it cannot fail, or does not end. The first is added if it has none.
	checks string
	// prints is set when, without flags, it prints the formatted text.
	prints bool
	// listsOnly is set when it exits 0 whatever it finds.
	listsOnly bool
	// strict is a flag without which its check mode only warns.
	strict string
	// writes are flags that make it a formatter, which has no check mode.
	writes string
	// instead replaces the sub-command.
	instead string
	// unfit is the reason why no check can be made of it.
	unfit error
}

var (
	errWaits    = errors.New("waits for changes or for a person")
	errRewrites = errors.New("rewrites files")
	errIndirect = errors.New("runs something that fixes or watches")
)

var tools = []tool{
	{names: "prettier", drops: "--write -w", checks: "--check -c --list-different -l", prints: true},
	{names: "oxfmt", drops: "--write", checks: "--check --list-different"},
	{names: "biome,rome", drops: "--write --apply --apply-unsafe --unsafe --suppress --reason="},
	{names: "eslint,eslint_d", drops: "--suppress-all --suppress-rule= --prune-suppressions"},
	{names: "stylelint", drops: "--suppress"},
	{names: "markdownlint", drops: "-f"},
	{names: "vue-cli-service lint", checks: "--no-fix"},
	{names: "gts fix", instead: "lint"},
	{names: "ultracite fix", drops: "--unsafe --claude --codex", instead: "check"},
	{names: "remark", drops: "-w", writes: "-o --output"},
	{names: "dprint fmt", instead: "check"},
	{names: "sort-package-json", checks: "--check -c"},
	{names: "ruff format", checks: "--check --diff"},
	{names: "ruff check", drops: "-w --unsafe-fixes --add-noqa"},
	{names: "isort", checks: "--check-only --check -c"},
	{names: "autopep8", drops: "-i --in-place", checks: "--exit-code", prints: true},
	{names: "yapf", drops: "-i --in-place", checks: "--diff -d", prints: true},
	{names: "autoflake", drops: "-i --in-place", checks: "--check -c --check-diff", prints: true},
	{names: "codespell,typos", drops: "-w --write-changes"},
	{names: "rubocop,standardrb", drops: "-a -A -x --auto-gen-config --disable-uncorrectable"},
	{names: "gofmt,gofumpt,goimports", drops: "-w --w", checks: "-l -d", prints: true, listsOnly: true},
	{names: "golangci-lint run"},
	{names: "golangci-lint fmt", checks: "--diff -d"},
	{names: "shfmt", drops: "-w --write", checks: "-d --diff", prints: true},
	{names: "clang-format", drops: "-i", checks: "--dry-run -n", prints: true, strict: "--Werror"},
	{names: "cargo clippy", drops: "--allow-dirty --allow-staged --allow-no-vcs --broken-code"},
	{names: "black,pretty-quick,prettier-standard,cargo fmt,rustfmt,deno fmt,zig fmt,stylua", checks: "--check"},
	{names: "terraform fmt,tofu fmt", checks: "-check --check"},
	{names: "mix format", checks: "--check-formatted"},
	{names: "dotnet format", checks: "--verify-no-changes"},
	{names: "pint", drops: "--repair", checks: "--test --bail"},
	{names: "php-cs-fixer fix", checks: "--dry-run"},
	{names: "go fmt,go fix,cargo fix,pyupgrade,phpcbf,lint-staged,pre-commit run,syncpack format,fixpack", unfit: errRewrites},

	{names: "vitest watch,vitest dev", drops: vitestDrops, instead: "run"},
	{names: "vitest", drops: vitestDrops},
	{names: "jest,react-scripts test,craco test,react-app-rewired test,vue-cli-service test:unit,bun test", drops: "-u"},
	{names: "ava", drops: "-u -w"},
	{names: "tap", drops: "-w --snapshot"},
	{names: "pytest", drops: "--looponfail --trace --force-regen"},
	{names: "playwright test", drops: "-u --ui --ui-host= --ui-port= --debug --headed"},
	{names: "cypress run", drops: "--no-exit --headed"},
	// Karma takes the word after a bare --single-run, such as its settings file, for the flag's value.
	{names: "karma start", drops: "--auto-watch --no-single-run --single-run=false", checks: "--single-run=true --single-run --singleRun"},
	{names: "ng test", checks: "--watch=false --watch --no-watch"},
	{names: "mocha inspect,mocha debug,node inspect,cypress open,playwright codegen,playwright open,playwright show-report,tap repl," +
		"nodemon,node-dev,ts-node-dev,tsc-watch,chokidar,onchange,watch,npm-watch,watchexec,entr,ptw,pytest-watch,guard,gow,bacon," +
		"jasmine-browser-runner serve", unfit: errWaits},
	{names: "mocha,_mocha,ts-mocha,mochapack,tsc,vue-tsc,esw,webpack,rollup,babel,swc,sass,vite build", drops: "-w"},
}

const vitestDrops = "-u --update -w --ui --open --standalone"

var (
	// anyFixOrWait matches the flags that mean the same to every program.
	anyFixOrWait = lazyre.New(`(?i)^--(?:fix(?:-(?:dry-run|unsafe|unsafely|only|layout|suggestions|dangerously))?|(?:safe-)?auto-?(?:correct|fix)(?:-all)?|` +
		`watch(?:-?all|-preserve-output)?|(?:test-)?update-?snapshots?|snapshot-update|inspect-(?:brk|wait)|pdb|exit-zero)$`)
	anyWithValue = lazyre.New(`^--(?:fix-type|watch-(?:path|files|ignore|extensions))$`)
	// flagModes are the optional values of such flags.
	flagModes        = []string{"true", "lax", "strict", "all", "changed", "missing", "new"}
	flagGroup        = lazyre.New(`^-[a-zA-Z]{2,3}$`)
	beforeSubCommand = lazyre.New(`^(?:\+.*|-.*=.*|-q|--quiet)$`)
	// A program is also named by its file or its module, with a version.
	programEnding = lazyre.New(`(?:\.[cm]?js|\.exe|@[\w.^~-]+)$`)
)

func programName(word string) string {
	return programEnding().ReplaceAllString(path.Base(word), "")
}

// findTool returns the tool that the words start with, and how many of them name it.
func findTool(words []string) (t tool, length int) {
	program := programName(words[0])
	sub := 1 + slices.IndexFunc(words[1:], func(word string) bool { return !beforeSubCommand().MatchString(word) })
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

// checkOnly rewrites a call of the tool, whose name ends before the word at nameEnd.
func (t tool) checkOnly(c call, nameEnd int, overrides []string) (string, error) {
	if t.unfit != nil {
		return "", c.unfit(t.unfit)
	}
	kept, at, dropped := t.withoutFlags(c, nameEnd)
	if writes, _, _ := (tool{drops: t.drops + " " + t.writes}).withoutFlags(c, nameEnd); !slices.Equal(writes, kept) {
		return "", c.unfit(errRewrites)
	}
	if t.strict != "" && dropped {
		overrides = append(overrides, t.strict)
	}
	if t.instead != "" {
		kept[nameEnd-1] = t.instead
	}
	checks := strings.Fields(t.checks)
	// The script may itself compare what a tool prints.
	needsCheck := len(checks) > 0 && (dropped || !t.prints || !c.outputUsed)
	if needsCheck && !slices.ContainsFunc(kept[nameEnd:], func(word string) bool { return hasFlag(word, checks) }) {
		kept = slices.Insert(kept, at, checks[0])
	}
	for _, flag := range overrides {
		if !slices.Contains(kept, flag) {
			kept = append(kept, flag)
		}
	}
	if t.listsOnly && dropped {
		kept = append(kept, "| { ! grep .; }")
	}
	if slices.Equal(kept, c.written) {
		return "", nil
	}
	return c.assignments + strings.Join(slices.DeleteFunc(kept, func(word string) bool { return word == "" }), " "), nil
}

func hasFlag(word string, flags []string) bool {
	name, _, _ := strings.Cut(word, "=")
	return slices.Contains(flags, name) || slices.Contains(flags, word)
}

// withoutFlags drops the flags that fix or wait. at is where a flag can be added.
func (t tool) withoutFlags(c call, nameEnd int) (kept []string, at int, dropped bool) {
	for i := 0; i < len(c.words); i++ {
		own := strings.Fields(t.drops)
		if i < nameEnd { // such as node's, before the tool's file
			own = nil
		}
		name, value, joined := strings.Cut(c.words[i], "=")
		if !joined && i+1 < len(c.words) {
			value = c.words[i+1]
		}
		takesValue := slices.Contains(own, name+"=") || anyWithValue().MatchString(name)
		named := takesValue || slices.Contains(own, name) || anyFixOrWait().MatchString(name)
		if (!named || value == "false" || value == "none") && (!joined || !slices.Contains(own, c.words[i])) {
			kept = append(kept, withoutLetters(c.written[i], own))
			dropped = dropped || kept[len(kept)-1] != c.written[i]
			continue
		}
		if i < nameEnd { // leave its place, so that the name stays at nameEnd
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

// withoutLetters takes one-letter flags out of a group such as -lw.
func withoutLetters(word string, flags []string) string {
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

// setting is a line in a tool's own configuration that has it fix or wait, and the flag that overrides it.
type setting struct {
	program, files string
	line           func() *regexp.Regexp
	override       string
}

const ruffFiles = "{pyproject,ruff,.ruff}.toml"

var settingsThatFixOrWait = []setting{
	{"ruff", ruffFiles, lazyre.New(`(?m)^\s*fix\s*=\s*true`), "--no-fix"},
	{"ruff", ruffFiles, lazyre.New(`(?m)^\s*fix-only\s*=\s*true`), "--no-fix-only"},
	{"standardrb", ".standard.yml", lazyre.New(`(?m)^fix:\s*true`), "--no-fix"},
	{"golangci-lint", ".golangci.*", lazyre.New(`(?m)^\s*"?fix"?\s*[:=]\s*true`), "--fix=false"},
	{"mocha", ".mocharc*", lazyre.New(`\bwatch["']?:\s*true`), "--no-watch"},
	{"vitest", "{vite,vitest}.config.*", lazyre.New(`\bwatch:\s*true`), "--watch=false"},
}

// overrides are the flags that keep a program from fixing or waiting as its configuration tells it to.
func (f *folder) overrides(program string) (flags []string) {
	for _, s := range settingsThatFixOrWait {
		if s.program == program && slices.ContainsFunc(f.lineage(), func(at *folder) bool {
			return s.line().MatchString(withoutComments(at.texts(s.files), "//", "#"))
		}) {
			flags = append(flags, s.override)
		}
	}
	return flags
}

// overriding adds to a command of our own the overrides of its program.
func (f *folder) overriding(program, run string) string {
	return strings.Join(append([]string{run}, f.overrides(program)...), " ")
}

func (c call) unfit(reason error) error {
	return fmt.Errorf("`%.80s` %w", strings.Join(c.written, " "), reason)
}
