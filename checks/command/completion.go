package command

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/parse"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/textfile"
	"github.com/verify/verify/internal/toolchain"
)

// These match a call's words, joined by spaces.
var (
	bailFlag = lazyre.New(`(?m)(?:^|[ =])(?:--?(?:test\.)?fail-?fast|--bail|--stop-on-\w+|--gtest_fail_fast)(?:=(?:true|[1-9]\d*))?(?:\s|$)|` +
		`\b(?:mocha|jest) (?:.* )?-b(?: |$)|\b(?:unittest|manage\.py test|rails test) (?:.* )?-f(?: |$)`)
	runsTests = lazyre.New(`(?:^|[ /])(?:(?:--)?test|pytest(?:-3)?|unittest|jest|vitest|_?mocha|jasmine|ava|tape?|rspec|nextest|phpunit|ctest|bats|prove|ginkgo|gotestsum|\S+_test\.rb)(?: |$)`)
	// isNoStep matches a call that checks nothing, or that only starts the calls that are listed after it.
	isNoStep = lazyre.New(`^(?:\S*/)?(?:cd|pushd|popd|echo|printf|export|set|unset|true|:|exit|trap|test|\[|mkdir|rm|cp|mv|cat|tee|pwd|dirname|find|git|go list|\.|source|` +
		`(?:ba|da|z)?sh|\S+\.sh|g?make|run-s|(?:npm|pnpm|yarn) (?:run|run-script|t|test\S*|lint\S*|-\S+))(?: |$)`)
)

// bailSetting matches what makes Mocha or RSpec stop at a failure, which neither says in its output.
var bailSetting = lazyre.New(`(?m)\bbail["']?: *true|^\s*(?:--fail-fast|\w+\.fail_fast *= *(?:true|[1-9]))`)

// completionOf adds what the command says to what the output showed about how far a failed run got.
func completionOf(report parse.Report, kind checks.Kind, root string, c toolchain.Command) checks.Completion {
	if len(report.Failures) == 0 || report.Completion == checks.Bailed {
		return report.Completion
	}
	calls := toolchain.NewAnalyzer(root).Analyze(c).Calls
	var steps []string
	for _, call := range calls {
		if line := strings.Join(call.Words, " "); kind == checks.Tests && (bailFlag().MatchString(line) || bailsBySetting(line, call.Dir)) {
			return checks.Bailed
		} else if !isNoStep().MatchString(line) {
			steps = append(steps, line)
		}
	}
	runners := slices.DeleteFunc(slices.Clone(steps), func(line string) bool { return !runsTests().MatchString(line) })
	goesOn := len(calls) == len(shell.Calls(c.Script)) && !strings.Contains(c.Script, "&&") && !strings.Contains(c.Script, "set -")
	switch {
	case kind == checks.Tests && bailFlag().MatchString(c.Env["GOFLAGS"]):
		return checks.Bailed
	case len(steps) < 2 || goesOn || report.Completion == checks.CutShort:
		return report.Completion
	case kind != checks.Tests || len(runners) == 0:
		return "" // nothing shows which step failed
	case report.Runs < len(runners) || steps[len(steps)-1] != runners[len(runners)-1]:
		return checks.CutShort
	default:
		return report.Completion
	}
}

func bailsBySetting(line, dir string) bool {
	var files []string
	if strings.Contains(line, "mocha") {
		files = strings.Fields(".mocharc.js .mocharc.cjs .mocharc.json .mocharc.jsonc .mocharc.yml .mocharc.yaml")
	} else if strings.Contains(line, "rspec") {
		files = []string{".rspec", "spec/spec_helper.rb"}
	}
	return slices.ContainsFunc(files, func(file string) bool {
		return bailSetting().MatchString(textfile.ReadRegular(filepath.Join(dir, file)))
	})
}
