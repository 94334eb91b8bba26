package explain

import (
	"github.com/verify/verify/internal/parse/pattern"
	"github.com/verify/verify/internal/parse/text"
)

var (
	// wrapperLine matches what build tools and package managers add to Noise when a command fails.
	wrapperLine = pattern.OneOf(
		`(?:\W*ELIFECYCLE|npm (?:error|ERR!))`,
		`error: script "[^"]*" exited with code`,                   // Bun
		`exit status \d+$|FAIL$`,                                   // Go
		`error: (?:doctest failed, to rerun|\d+ targets? failed:)`, // Cargo
		`error: test run failed$`,                                  // nextest
		`Failed$|ERROR +\S+@\S+ \S+: `,                             // pnpm
		`(?:rake|rails) aborted!$`,
		`Errors while running CTest$`,
		`ERROR: InvocationError|\S+: (?:FAIL code|exit) \d+ |evaluation failed`, // tox
		`verify: the script failed with`,
	)
	// death matches how a shell, a runtime or a logger says that a program has failed as a whole.
	death = pattern.New(`(?i)\b(?:segmentation fault|core dumped|bus error|illegal instruction|out of memory|stack overflow|internal(?: compiler)? ?error|unhandled ?(?:promise ?)?rejection|` +
		`command not found|something went wrong|timeout exceeded)|(?:^|: |\d )(?:killed|aborted|terminated|not found)(?:$|:? {2}|: \d)|\blevel=(?:error|fatal)|can't run linter|: permission denied$`)
)

// IsWrapperLine reports whether a line comes from a program that only started the tool.
func IsWrapperLine(s string) bool {
	return Noise.Matches(s) || wrapperLine.Matches(s)
}

// FirstCrash returns the first line that shows a program's crash, or "".
func FirstCrash(lines []text.Line) string {
	for _, l := range lines {
		if s := LogPrefix.Replace(l.Text, ""); !IsWrapperLine(s) && (startsCrash(s) || death.Matches(s) || afterProgress.Matches(s)) {
			return s
		}
	}
	return ""
}
