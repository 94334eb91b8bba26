package proc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/verify/verify/internal/lazyre"
)

var (
	// The messages of shells, env and make.
	notFound = lazyre.New(`(?m)^(?:\S*(?:sh|env|make(?:\[\d+\])?)|\S+: (?:line )?\d+): (?:(?:line )?\d+: )?(?:exec: )?['‘]?([^:'’\n]+)['’]?: (not found|[Cc]ommand not found|No such file or directory|Permission denied)$`)
	// The messages of python -m, bundle exec, cargo and npx.
	notInstalled = lazyre.New("(?m)^(?:\\S*python[\\d.]*: No module named |bundler: command not found: |error: no such command: `|npm (?:error|ERR!) npx canceled due to missing packages and no YES option: \\[\")([\\w./@-]+)")
	// The message of cmd.exe, in which npm runs scripts on Windows.
	notRecognized = lazyre.New(`(?m)^'([^'\n]+)' is not recognized as an internal or external command`)
	assignment    = lazyre.New(`^\w+=`)
)

// MissingProgramMessage reads the end of a failed command's output. If a program was missing or not
// executable, it returns a message that names it, and otherwise "".
func MissingProgramMessage(exit Exit, output string) string {
	if exit.Code == 0 || exit.TimedOut || exit.Idle > 0 {
		return ""
	}
	couldNotExec := exit.Code == 126 || exit.Code == 127 || strings.Contains(output, "] Error 127")
	if m := notFound().FindStringSubmatch(output); m != nil && couldNotExec {
		if m[2] == "Permission denied" {
			return fmt.Sprintf("%s is not executable; run chmod +x on it", m[1])
		}
		return notFoundIn(output, m[1])
	}
	for _, message := range []*regexp.Regexp{notInstalled(), notRecognized()} {
		if m := message.FindStringSubmatch(output); m != nil {
			return notFoundIn(output, m[1])
		}
	}
	return ""
}

// notFoundIn is NotFoundMessage, unless the program is that of a package's script, which npm and pnpm echo after ">" and Yarn after "$".
func notFoundIn(output, program string) string {
	for line := range strings.Lines(output) {
		if words := strings.Fields(line); len(words) > 1 && (words[0] == ">" || words[0] == "$") && slices.Contains(words, program) {
			return program + " was not found; install the project's packages, as with `npm install`, or put it on PATH"
		}
	}
	return NotFoundMessage(program)
}

// NotFoundMessage returns the message for a missing program, with a hint for common mistakes.
func NotFoundMessage(program string) string {
	first, _, hasSpace := strings.Cut(program, " ")
	switch {
	case program == "[[" || program == "source":
		return program + " is bash's, and commands run in sh; write [ for [[ and . for source, or call bash"
	case assignment().MatchString(program):
		return program + " is no program; to set a variable, put env before it"
	case hasSpace && !strings.ContainsAny(first, `/\`):
		return fmt.Sprintf("%q was taken for one program's name; give each word as an argument of its own", program)
	default:
		return program + " was not found; install it, or put it on PATH"
	}
}
