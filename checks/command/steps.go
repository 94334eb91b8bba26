package command

import (
	"path"
	"slices"
	"strings"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/lazyre"
	"github.com/verify/verify/internal/shell"
	"github.com/verify/verify/internal/toolchain"
)

var (
	// isUtility matches a call that checks nothing itself. One that searches may, if something waits for its answer.
	isUtility = lazyre.New(`^(?:\S*/)?(?:cd|pushd|popd|echo|printf|export|set|unset|true|:|trap|test|\[|mkdir|mktemp|rm|rimraf|cp|mv|ln|touch|chmod|sleep|cat|tee|pwd|ls|date|seq|expr|` +
		`dirname|basename|realpath|git|go list|\.|source|command|which|sed|sort|uniq|cut|tr|wc|head|tail|read|shift|wait|kill|break|continue)(?: |$)`)
	searches = lazyre.New(`^(?:\S*/)?(?:grep|rg|git grep|find|awk)(?: |$)`)

	// These match a taskName.
	installs = lazyre.New(`(?:^|[ :_-])(?:install|sync|generate|codegen|typegen|clean|download)(?:[ :._-]|$)|^npm ci$|^docker(?: compose|-compose) (?:up|down)$`)
	// preparesTests matches what may come before tests, and prints no failing test of its own.
	preparesTests = lazyre.New(`(?:^|[ :_-])(?:build|compile|setup|prepare|migrate|tsc|vet|gofmt|\w*lint|xo|standard|prettier|type-?check|ruff|flake8|mypy|rubocop|clippy)(?:[ :._-]|$)`)
	namesTests    = lazyre.New(`(?i)test|spec|e2e|unit`)
)

// stepsOf returns the calls that may have given the failures, or have others. A call of a script counts only if none within it does.
func stepsOf(calls []toolchain.Call, kind checks.Kind) (steps []toolchain.Call) {
	for len(calls) > 0 {
		call, line := calls[0], textOf(calls[0])
		end := 1
		for end < len(calls) && calls[end].Depth > call.Depth {
			end++
		}
		inner, name := stepsOf(calls[1:end], kind), taskName(call)
		calls = calls[end:]
		isExit := call.Words[0] == "exit" || call.Words[0] == "return" || line == "false"
		isRunner := namesTests().MatchString(name) || slices.ContainsFunc(inner, func(step toolchain.Call) bool { return runsTests().MatchString(taskName(step)) })
		switch {
		case call.IsListed, isExit && (!call.Halts || call.Depth > 0 || strings.HasSuffix(line, " 0")):
		case searches().MatchString(line) && !call.Halts:
		case isUtility().MatchString(line) && !searches().MatchString(line) && len(inner) == 0:
		case !isRunner && (installs().MatchString(name) || kind == checks.Tests && len(steps) == 0 && preparesTests().MatchString(name) && (call.Halts || len(calls) > 0)):
		case len(inner) > 0:
			steps = append(steps, inner...)
		default:
			steps = append(steps, call)
		}
	}
	return steps
}

// taskName is a call's program with the script or the subcommands that it is given, as in "npm run build" and "sh build.sh".
func taskName(call toolchain.Call) string {
	inner := shell.Call{Words: call.Words}.Innermost()
	name := []string{inner.Program()}
	isInterpreter := slices.Contains([]string{"sh", "bash", "node", "python", "python3", "ruby", "php"}, name[0])
	for _, word := range inner.Words[1:min(len(inner.Words), 3)] {
		if isInterpreter && len(name) == 1 && !strings.Contains(word, " ") {
			word = path.Base(word)
		} else if strings.ContainsAny(word, "/. =") {
			break
		}
		name = append(name, word)
	}
	return strings.Join(name, " ")
}

func textOf(call toolchain.Call) string {
	return strings.ReplaceAll(strings.Join(call.Words, " "), toolchain.Unknown, "…")
}

func matching(matches func(string) bool) func(toolchain.Call) bool {
	return func(call toolchain.Call) bool { return matches(textOf(call)) }
}
