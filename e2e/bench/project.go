//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

const noOps = "tests = [{ name = 'unit', run = 'true' }]\nlint = [{ name = 'style', run = 'true' }]\n"

// createRepository commits that many files, stages one change, and runs verify so that its results are cached.
func createRepository(dir string, files int) {
	for i := range files {
		write(dir, fmt.Sprintf("pkg%d/f%d.txt", i/100, i%100), fmt.Sprintln("file", i))
	}
	write(dir, "checks.toml", noOps)
	write(dir, ".gitignore", ".*-summary\n")
	write(dir, "lefthook.yml", "pre-commit:\n  commands:\n    noop:\n      run: \"true\"\n")
	time.Sleep(2 * time.Second) // otherwise every git status rehashes the files, which are as new as the index
	const script = `git init -q && git config gc.auto 0 && git add -A &&
		git -c user.name=bench -c user.email=bench@example.com commit -qm Start &&
		echo change >>pkg0/f0.txt && sleep 2 && git add pkg0/f0.txt && "$0" && sync`
	command{dir: dir, args: []string{"sh", "-c", script, *verify}}.run()
}

func promptHook(dir string, size int) comparison {
	createRepository(dir, size)
	return comparison{
		command{dir: dir, args: []string{*verify, "hook", "prompt"}, wantOutput: "cached"},
		command{dir: dir, args: []string{"git", "status", "--porcelain"}, wantOutput: "pkg0/f0.txt"},
		"git status",
	}
}

func editHook(dir string, size int) comparison {
	createRepository(dir, size)
	event := fmt.Sprintf(`{"hook_event_name": "PostToolUse", "session_id": "bench", "cwd": %q, "tool_name": "Bash", "tool_input": {"command": "ls"}}`, dir)
	return comparison{
		command{dir: dir, args: []string{*verify, "hook", "edit", "--agent", "claude"}, input: event, wantSilence: true},
		command{dir: dir, args: []string{"git", "status", "--porcelain"}, wantOutput: "pkg0/f0.txt"},
		"git status",
	}
}

func commitHook(dir string, size int) comparison {
	createRepository(dir, size)
	lefthook := must(filepath.Glob(filepath.Join(*peers, "node_modules/lefthook-*/bin/lefthook"))) // the binary itself, without its Node launcher
	return comparison{
		command{dir: dir, args: []string{*verify, "hook", "pre-commit"}, wantOutput: "cached"},
		command{dir: dir, args: []string{lefthook[0], "run", "pre-commit", "--no-auto-install"}, wantOutput: "noop"},
		"lefthook",
	}
}

// hugeOutput is a verbose Go test run with one failure in the middle.
func hugeOutput(dir string, megabytes int) comparison {
	const chunk = 10
	var passes strings.Builder
	for i := 0; passes.Len() < chunk*1_000_000; i++ {
		fmt.Fprintf(&passes, "=== RUN   TestCase%d\n    cart_test.go:12: order %[1]d was stored, with 3 items and no discount\n--- PASS: TestCase%[1]d (0.00s)\n", i)
	}
	write(dir, "passes", passes.String())
	write(dir, "failure", "=== RUN   TestNeedle\n    cart_test.go:40: got 1, want 2\n--- FAIL: TestNeedle (0.00s)\n")
	write(dir, "end", "FAIL\nFAIL\texample.com/shop\t9.000s\nFAIL\n")
	half := strings.Repeat(" passes", megabytes/chunk/2)
	write(dir, "checks.toml", fmt.Sprintf("[[tests]]\nrun = 'cat%s failure%[1]s end; exit 1'\n", half))
	return comparison{ours: command{dir: dir, args: []string{*verify, "tests"}, wantOutput: "got 1, want 2", wantFailure: true}}
}
