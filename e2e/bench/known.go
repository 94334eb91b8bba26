//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// writeFindings gives a project a linter that only prints that many distinct findings, in ESLint's format.
// A real one takes far longer, so this shows the largest share that the baseline can have of a run.
func writeFindings(dir string, size int) {
	var out strings.Builder
	for i := range size {
		if i%25 == 0 {
			fmt.Fprintf(&out, "\n%s/src/part%d/file%d.js\n", dir, i/2500, i/25)
		}
		fmt.Fprintf(&out, "  %d:7  error  'value%d' is assigned a value but never used  rule-number-%c\n", 3*(i%25)+1, i, 'a'+i%12)
	}
	write(dir, "findings", fmt.Sprintf("%s\n✖ %d problems (%[2]d errors, 0 warnings)\n", &out, size))
	write(dir, "checks.toml", "lint = [{ name = 'eslint', run = 'cat findings; exit 1' }]\n")
}

func knownFindings(dir string, size int) comparison {
	with, without := filepath.Join(dir, "with"), filepath.Join(dir, "without")
	writeFindings(with, size)
	writeFindings(without, size)
	command{dir: with, args: []string{*verify, "baseline"}, wantOutput: fmt.Sprint(size, " added")}.run()
	return comparison{
		command{dir: with, args: []string{*verify, "--force"}, wantOutput: fmt.Sprint(size, " known failures")},
		command{dir: without, args: []string{*verify, "--force"}, wantOutput: fmt.Sprint(size, " errors"), wantFailure: true},
		"no baseline",
	}
}

// knownFindingsHook compares with the same files, and a linter that passes.
func knownFindingsHook(dir string, size int) comparison {
	const files, commit = 10_000, `git add -A && git -c user.name=bench -c user.email=bench@example.com commit -qm Known && sleep 2 && "$0" && git status`
	with, without := filepath.Join(dir, "with"), filepath.Join(dir, "without")
	for _, project := range []string{with, without} {
		createRepository(project, files)
		writeFindings(project, size)
	}
	write(without, "checks.toml", "lint = [{ name = 'eslint', run = 'cat findings; exit 0' }]\n")
	command{dir: with, args: []string{"sh", "-c", `"$0" baseline && ` + commit, *verify}}.run()
	command{dir: without, args: []string{"sh", "-c", commit, *verify}}.run()
	return comparison{
		command{dir: with, args: []string{*verify, "hook", "prompt"}, wantOutput: fmt.Sprint(size, " known failures")},
		command{dir: without, args: []string{*verify, "hook", "prompt"}, wantOutput: "cached"},
		"no failures",
	}
}
