package command

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/verify/verify/internal/proc"
	"github.com/verify/verify/internal/shell"
)

// Nested scripts can hide failures too: those of `sh -c` and of package.json. verify runs as a wrapper
// around their shell, and exits with the hidden failure's code.
const (
	wrapperFlag         = "--watch-shell"
	scriptShellVariable = "npm_config_script_shell"
)

// This is in init, not main, because every binary that runs checks must act as the wrapper, test
// binaries included.
func init() {
	switch {
	case len(os.Args) > 2 && os.Args[1] == wrapperFlag:
		os.Exit(runWrapper(os.Args[2:], true))
	case len(os.Args) > 2 && os.Args[1] == "-c" && os.Getenv("npm_lifecycle_event") != "":
		dir, _ := os.Getwd()
		isProjectScript := !slices.Contains(strings.Split(dir, "/"), "node_modules")
		os.Exit(runWrapper(append([]string{"/bin/sh"}, os.Args[1:]...), isProjectScript))
	}
}

// runWrapper runs a command of the form `sh -c SCRIPT`, and returns its exit code.
func runWrapper(args []string, watched bool) int {
	at := shell.Call{Words: args}.InlineScriptIndex()
	if at == 0 || !watched {
		return execOrRun(args)
	}
	script, err := watchScript(args[at])
	if err != nil {
		fmt.Fprintln(os.Stderr, "verify:", err)
		return 1
	}
	if !script.watch.CanHideFailure() {
		return execOrRun(args)
	}
	defer script.folder.Remove()
	args[at] = script.text
	code := runAndWait(args)
	if hidden, found := script.hiddenFailure(); found && code == 0 {
		fmt.Fprintln(os.Stderr, "verify: the script failed with", describeFailure(hidden, nil))
		return hidden.Code
	}
	return code
}

// execOrRun replaces this process where the system can, so that signals and exit codes pass unchanged.
func execOrRun(args []string) int {
	if program, err := exec.LookPath(args[0]); err == nil {
		_ = syscall.Exec(program, args, os.Environ()) // returns only where exec is not supported
	}
	return runAndWait(args)
}

func runAndWait(args []string) int {
	cmd := proc.NewCmd(args)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if err := cmd.Start(); errors.Is(err, exec.ErrNotFound) {
		fmt.Fprintf(os.Stderr, "sh: %s: not found\n", args[0])
		return 127
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "verify:", err)
		return 126
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // it may have exited
		}
	}()
	_ = cmd.Wait() // ProcessState has the outcome
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

// wrapperPrefix returns the words to put before `sh -c` to run it through the wrapper.
func wrapperPrefix() []string {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	return []string{filepath.ToSlash(self), wrapperFlag}
}

// wrapInlineScript inserts the wrapper into an argument list that runs `sh -c SCRIPT`, if the script
// can hide a failure.
func wrapInlineScript(args []string) []string {
	inner := shell.Call{Words: args}.Innermost()
	if at := inner.InlineScriptIndex(); at == 0 || !shell.Instrument(inner.Words[at], wrapperPrefix()).CanHideFailure() {
		return args
	}
	return slices.Concat(args[:len(args)-len(inner.Words)], wrapperPrefix(), inner.Words)
}

// envWithScriptShell returns the command's variables, with verify as the shell for package.json
// scripts. Every command gets it, because any may call npm, pnpm or Yarn, as make can.
func envWithScriptShell(s Settings, dir string) map[string]string {
	self, err := os.Executable()
	// On Windows those scripts run in cmd.exe.
	if err != nil || runtime.GOOS == "windows" || hasCustomScriptShell(s, dir) {
		return s.Env
	}
	env := map[string]string{scriptShellVariable: self}
	maps.Copy(env, s.Env)
	return env
}

// hasCustomScriptShell reports whether the user has configured a shell for package.json scripts.
func hasCustomScriptShell(s Settings, dir string) bool {
	names := slices.Concat(os.Environ(), slices.Collect(maps.Keys(s.Env)))
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), scriptShellVariable) }) {
		return true
	}
	home, _ := os.UserHomeDir()
	files := []string{filepath.Join(home, ".npmrc"), filepath.Join(home, ".yarnrc"), os.Getenv("NPM_CONFIG_USERCONFIG")}
	for last := ""; dir != last; last, dir = dir, filepath.Dir(dir) {
		files = append(files, filepath.Join(dir, ".npmrc"), filepath.Join(dir, ".yarnrc"), filepath.Join(dir, "pnpm-workspace.yaml"))
	}
	return slices.ContainsFunc(files, func(file string) bool {
		text, _ := os.ReadFile(file) // most do not exist
		return strings.Contains(string(text), "script-shell") || strings.Contains(string(text), "scriptShell")
	})
}
