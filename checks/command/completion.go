package command

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/textfile"
	"github.com/verify/verify/internal/toolchain"
)

// These match a call's words, joined by spaces.
var (
	bailFlag = lazyre.New(`(?m)(?:^|[ =])(?:--?(?:test\.)?fail-?fast|--bail|--stop-on-\w+|--gtest_fail_fast|--exitfirst|--maxfail|--max-failures|--stepwise)(?:=(?:true|[1-9]\d*))?(?:\s|$)|` +
		`\b(?:mocha|jest) (?:.* )?-b(?: |$)|\b(?:unittest|manage\.py test|rails test) (?:.* )?-f(?: |$)|\b(?:pytest(?:-3)?|playwright test) (?:.* )?-[qsvl]*x[qsvl]*(?: |$)`)
	runsTests = lazyre.New(`(?:^|[ /])(?:(?:--)?test|pytest(?:-3)?|unittest|jest|vitest|_?mocha|jasmine|ava|tape?|rspec|nextest|phpunit|ctest|bats|prove|ginkgo|gotestsum|\S+_test\.rb)(?: |$)`)
	compiles  = lazyre.New(`^(?:\S*/)?go (?:build|install)\b`)
	// branches matches a script that may decide by a command's status what runs next.
	branches   = lazyre.New(`\|\||\b(?:if|case|while|until|trap|set)\s`)
	cutsOutput = lazyre.New(`^(?:head|tail)(?: |$)`)
)

// stopsAtAPart lists the tools that by default go no further than the first package or target that fails, with the option against that.
var stopsAtAPart = []struct{ call, option string }{
	{"cargo test", "--no-fail-fast"}, {"cargo nextest", "--no-fail-fast"}, {"pnpm -r", "--no-bail"}, {"pnpm --recursive", "--no-bail"}, {"lerna run", "--no-bail"},
	{"turbo", "--continue"}, {"gradle", "--continue"}, {"gradlew", "--continue"}, {"ginkgo -r", "--keep-going"},
	{"run-s", "--continue-on-error"}, {"run-p", "--continue-on-error"}, {"npm-run-all", "--continue-on-error"},
}

// bailSetting matches what makes a runner stop at a failure, which not all say in their output.
var bailSetting = lazyre.New(`(?m)\bbail["']?: *(?:true|[1-9])|^\s*(?:--fail-fast|\w+\.fail_fast *= *(?:true|[1-9]))`)

// addCommandFacts adds what a failed command's calls say to what its output showed of how far it got.
func addCommandFacts(report *parse.Report, kind checks.Kind, calls []toolchain.Call, s Settings) {
	steps := stepsOf(calls, kind)
	halting := slices.DeleteFunc(slices.Clone(steps), func(step toolchain.Call) bool { return !step.Halts })
	// Each run of a test runner ends with its counts, so those show how many steps ran.
	isCountable := kind == checks.Tests && !slices.ContainsFunc(steps, func(step toolchain.Call) bool { return slices.ContainsFunc(step.Words, isUnknown) })
	allRan := isCountable && report.Runs >= len(steps) && len(steps) > len(halting)
	unread, optionDoubt := slices.IndexFunc(calls, runsUnreadTasks), missingOption(calls)
	switch {
	case kind == checks.Tests && (bailFlag().MatchString(s.Env["GOFLAGS"]) || slices.ContainsFunc(calls, bails)):
		report.Completion, report.Doubt = checks.Bailed, parse.StopsAtAFailure
	case report.Completion == checks.Bailed:
	case len(halting) > 0 && !allRan:
		if report.Completion != checks.CutShort {
			report.Completion = "" // nothing shows which step failed
		}
		if kind == checks.Tests && slices.ContainsFunc(halting, matching(runsTests().MatchString)) {
			report.Completion = checks.CutShort
		}
		report.Doubt = fmt.Sprintf("a failure of `%.60s` keeps the commands after it from running; give it a check of its own", textOf(halting[0]))
	case len(steps) > 1 && !allRan && (branches().MatchString(s.Run) || slices.ContainsFunc(steps, func(step toolchain.Call) bool { return step.Depth > 0 })):
		report.Doubt = fmt.Sprintf("nothing shows that both `%.40s` and `%.40s` ran, and which of them failed; give each a check of its own", textOf(steps[0]), textOf(steps[1]))
	case unread >= 0:
		report.Doubt = fmt.Sprintf("`%.60s` may stop at a failure with more to run; call the runner or linter itself", textOf(calls[unread]))
	case optionDoubt != "" && (report.Doubt == "" || report.Doubt == parse.EndedTooSoon):
		report.Doubt = optionDoubt
	case kind != checks.Lint || report.Doubt != "":
	case slices.ContainsFunc(calls, matching(compiles().MatchString)):
		report.Doubt = "an error of the build hides other findings"
	case len(steps) > 1 && report.Stray != "":
		report.Doubt = "it runs several programs, and printed a line that is no finding: " + report.Stray
	case !report.HasTotal && slices.ContainsFunc(calls, matching(cutsOutput().MatchString)):
		report.Doubt = "head or tail cuts its output; leave that out"
	}
}

func bails(call toolchain.Call) bool {
	var files []string
	switch line := textOf(call); {
	case bailFlag().MatchString(line):
		return true
	case strings.Contains(line, "mocha"):
		files = strings.Fields(".mocharc.js .mocharc.cjs .mocharc.json .mocharc.jsonc .mocharc.yml .mocharc.yaml package.json")
	case strings.Contains(line, "jest"), strings.Contains(line, "vitest"):
		files = strings.Fields("jest.config.js jest.config.cjs jest.config.mjs jest.config.ts jest.config.json package.json " +
			"vitest.config.js vitest.config.mjs vitest.config.ts vitest.config.mts vite.config.js vite.config.ts")
	case strings.Contains(line, "rspec"):
		files = []string{".rspec", "spec/spec_helper.rb"}
	}
	return slices.ContainsFunc(files, func(file string) bool {
		return bailSetting().MatchString(textfile.ReadRegular(filepath.Join(call.Dir, file)))
	})
}

var (
	taskRunner = lazyre.New(`^(?:just|task|tox|nox|invoke|mage|composer|grunt|gulp|rake|mvnw? (?:.* )?(?:verify|install))(?: |$)`)
	// rakeOne captures a task that by custom runs one tool.
	rakeOne = lazyre.New(`^rake ((?:test|spec|rubocop)(?::\w+)?)$`)
)

// runsUnreadTasks reports whether a call runs tasks from a file whose steps verify does not follow.
func runsUnreadTasks(call toolchain.Call) bool {
	inner := shell.Call{Words: call.Words}.Innermost()
	line := strings.Join(append([]string{inner.Program()}, inner.Words[1:]...), " ")
	if m := rakeOne().FindStringSubmatch(line); m != nil {
		rakefile := textfile.ReadRegular(filepath.Join(call.Dir, "Rakefile"))
		return strings.Contains(rakefile, "task "+m[1]+": ") || strings.Contains(rakefile, "task :"+m[1]+" ")
	}
	return taskRunner().MatchString(line)
}

// missingOption names a call of stopsAtAPart that lacks its option.
func missingOption(calls []toolchain.Call) (doubt string) {
	for _, call := range calls {
		inner := shell.Call{Words: call.Words}.Innermost()
		for _, tool := range stopsAtAPart {
			program, argument, _ := strings.Cut(tool.call, " ")
			if inner.Program() == program && (argument == "" || slices.Contains(inner.Words, argument)) && !strings.Contains(textOf(call), tool.option) {
				doubt = cmp.Or(doubt, fmt.Sprintf("`%s` stops at the first part that fails; add %s", tool.call, tool.option))
			}
		}
	}
	return doubt
}

// From this exit code on, a shell reports a time-out, a program that cannot start, or a signal.
const firstShellCode = 124

func codeDoubt(code int) string {
	if code < firstShellCode {
		return ""
	}
	return fmt.Sprintf("it ended with exit code %d, as after a crash", code)
}

// exitDoubt is set if several commands of a script have failed, since the failures may all be one's.
func exitDoubt(exit proc.Exit, script watchedScript) string {
	failed := map[string]bool{}
	for _, f := range script.failures() {
		failed[f.Command] = true
		if f.Handled || f.Code == exit.Code && strings.Contains(script.text, "pipefail") {
			exit.Code = 0 // the script passes that status on
		}
	}
	if len(failed) > 1 || len(failed) == 1 && exit.Code != 0 {
		return "more than one of its commands failed; give each a check of its own"
	}
	return ""
}

// tellingCode returns 0 for the usual code of a failure, for one that counts the failed tests, and for
// TypeScript's 2, which an incremental run gives in turn with 1.
func tellingCode(code int, report parse.Report) int {
	isTypeScript := len(report.Failures) > 0 && strings.HasPrefix(report.Failures[0].Rule, "TS")
	if code <= 1 || report.Counts.Unit != "" && code == min(report.Counts.Failed, 255) || code == 2 && isTypeScript {
		return 0
	}
	return code
}
